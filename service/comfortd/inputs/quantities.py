"""Kinds of quantity, and how a caller's units map to SI."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from comfortd.physics.namespace import Values


class Quantity(StrEnum):
    """A kind of quantity. Its value is the symbol of its SI unit."""

    PLAIN = ""
    TEMPERATURE = "°C"
    TEMPERATURE_DIFFERENCE = "K"
    TEMPERATURE_RATE = "K/h"
    SPEED = "m/s"
    PERCENT = "%"
    PRESSURE = "Pa"
    MET = "met"
    CLO = "clo"
    SECONDS = "s"
    HEAT_FLUX = "W/m²"
    MASS_RATIO = "kg/kg"
    ENTHALPY = "kJ/kg"
    SPECIFIC_VOLUME = "m³/kg"


@dataclass(frozen=True)
class Unit:
    """A unit that reads ``si * per_si + zero``."""

    symbol: str
    per_si: float = 1.0
    zero: float = 0.0

    def to_si(self, value: Values) -> Values:
        return (value - self.zero) / self.per_si

    def from_si(self, value: Values) -> Values:
        return value * self.per_si + self.zero


@dataclass(frozen=True, eq=False)
class Units:
    """A system of units: those in which it differs from SI."""

    name: str
    differing: Mapping[Quantity, Unit] = field(default_factory=dict)

    def of(self, quantity: Quantity) -> Unit:
        return self.differing.get(quantity) or _SI_UNITS[quantity]


_SI_UNITS = {quantity: Unit(quantity.value) for quantity in Quantity}
SI = Units("si")
