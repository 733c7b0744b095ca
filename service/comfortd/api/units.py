"""Inch-pound units, and the choice between them and SI."""

from typing import Any

from comfortd.inputs.kinds import Choice
from comfortd.inputs.quantities import SI, Quantity, Unit, Units

IP = Units(
    "ip",
    {
        Quantity.TEMPERATURE: Unit("°F", 1.8, 32.0),
        Quantity.TEMPERATURE_DIFFERENCE: Unit("°F", 1.8),
        Quantity.TEMPERATURE_RATE: Unit("°F/h", 1.8),
        Quantity.SPEED: Unit("ft/min", 60 / 0.3048),
    },
)
UNITS = Choice("si, or ip for °F and ft/min, in request and reply alike.", ("si", "ip"))


def take_units(given: dict[str, Any], default: Units = SI) -> Units:
    """Remove ``units`` from a request's fields and return the system that it names."""
    if "units" not in given:
        return default
    return IP if UNITS.read("units", given.pop("units"), SI) == "ip" else SI
