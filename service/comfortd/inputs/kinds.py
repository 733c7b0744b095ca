"""The kinds of field, each of which reads and checks one value."""

import math
import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from comfortd.inputs.errors import InputError, excerpt, suggestion
from comfortd.inputs.quantities import Quantity, Units
from comfortd.physics.namespace import Values, all_within

_CONVERSION_SLACK = 1e-9  # lets a limit pass when it was written in another unit
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SENSOR_FAULTS = (-127.0, 85.0)  # a DS18B20 that is disconnected, or has just powered up


def _plain_word(text: str) -> str:
    return text.strip().lower().replace(" ", "_").replace("-", "_")


def _described(raw: object) -> str:
    if isinstance(raw, str):
        return f"'{excerpt(raw)}'" if raw.strip() else "empty"
    if isinstance(raw, bool | np.bool_):
        return "a boolean"
    return "null" if raw is None else f"of type {type(raw).__name__}"


@dataclass(frozen=True, slots=True)
class Number:
    """A number between two limits, given in SI, or a name that stands for one."""

    description: str
    quantity: Quantity
    low: float
    high: float
    default: float | None = None
    names: Mapping[str, float] = field(default_factory=dict)
    whole: bool = False
    nullable: bool = False  # null, or NaN in an array, means that the row has no such value
    overshoot: float = 0.0  # a sensor may read this far past `high`, which counts as `high`

    def read(self, name: str, raw: Any, units: Units) -> float:
        """The value in SI."""
        if self.nullable and (raw is None or (type(raw) is float and math.isnan(raw))):
            return math.nan
        given = raw if type(raw) is float else self._number(name, raw)
        unit = units.differing.get(self.quantity)
        value: float = given if unit is None else unit.to_si(given)
        # The first test passes most readings, in a third of the time.
        if (1.0 < value < self.high and value > self.low and not self.whole) or self.accepts(value):
            return value
        if self.high < value <= self.high + self.overshoot:
            return self.high
        if isinstance(raw, str) and _plain_word(raw) in self.names:
            return given  # a name may stand for a rule, by a number outside the limits
        if self.low - _CONVERSION_SLACK <= value <= self.high + _CONVERSION_SLACK:
            limit = min(self.low, self.high, key=lambda limit: abs(limit - value))
            if abs(limit - value) <= _CONVERSION_SLACK:
                return limit
        raise self._refusal(name, given, units)

    def accepts(self, value: Values) -> Values:
        within = (value >= self.low) & (value <= self.high)
        if self.quantity is Quantity.PERCENT:
            return within & ((value > 1.0) | (value == 0.0))
        return within & (value % 1.0 == 0.0) if self.whole else within

    def accepts_all(self, column: Values) -> bool:
        """A quick test that may say no to a column which `accepts` would pass."""
        lowest = 1.0 + _CONVERSION_SLACK if self.quantity is Quantity.PERCENT else self.low
        return not self.whole and all_within(column, lowest, self.high)

    @property
    def stand_in(self) -> float:
        """A harmless value to calculate with, in a row whose result is thrown away."""
        return (self.low + self.high) / 2 if self.default is None else self.default

    def _number(self, name: str, raw: Any) -> float:
        if isinstance(raw, str):
            try:
                if "_" not in raw:  # Python alone reads 2_5 as 25
                    return float(raw)
            except ValueError:
                pass
            if (word := _plain_word(raw)) in self.names:
                return self.names[word]
            expected = "a number or a known name" if self.names else "a number"
            ending = suggestion(word, self.names)
            if raw.replace(",", "", 1).strip(" -").isdigit():
                ending = "; write decimals with a point."
            message = f"{name} must be {expected}, but is {_described(raw)}{ending}"
            raise InputError("not_a_number", name, message)
        if isinstance(raw, bool) or not isinstance(raw, int | numbers.Real):
            message = f"{name} must be a number, but is {_described(raw)}."
            raise InputError("not_a_number", name, message)
        try:
            return float(raw)
        except OverflowError:
            return math.inf

    def _refusal(self, name: str, given: float, units: Units) -> InputError:
        if not math.isfinite(given):
            what = "NaN" if math.isnan(given) else "infinite"
            return InputError("not_finite", name, f"{name} must be a finite number, but is {what}.")
        if self.quantity is Quantity.PERCENT and 0.0 < given <= 1.0:
            message = f"{name} of {given:g} looks like a fraction; send percent ({100 * given:g})."
            return InputError("looks_like_fraction", name, message)
        if self.whole and given % 1.0:
            return InputError("out_of_range", name, f"{name} must be a whole number.")
        unit = units.of(self.quantity)
        limits = f"{unit.from_si(self.low):g} to {unit.from_si(self.high):g} {unit.symbol}".strip()
        cause = "" if units.differing else self._likely_cause(given)
        return InputError("out_of_range", name, f"{name} of {given:g} is outside {limits}{cause}.")

    def _likely_cause(self, given: float) -> str:
        if self.quantity is Quantity.TEMPERATURE:
            if given in _SENSOR_FAULTS:
                return "; it is a failed sensor's fault code" + (
                    ", or in °F (send units=ip)" if given > 0 else ""
                )
            if self.high < given <= 212.0:
                return "; it looks like °F (send units=ip)"
            if 213.0 <= given <= 374.0:
                return "; it looks like kelvin (subtract 273.15)"
        if self.quantity is Quantity.PRESSURE and 0.0 < given < 1200.0:
            return "; it looks like hPa, kPa or psi (send pascals)"
        if self.quantity is Quantity.SPEED and given > self.high:
            return "; it looks like ft/min (send units=ip)"
        if self.quantity is Quantity.MET and 30.0 < given < 600.0:
            return "; it looks like W/m² (divide by 58.15)"
        return ""


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a few words, in any letter case. The first is the default."""

    description: str
    options: tuple[str, ...]

    def read(self, name: str, raw: Any, units: Units) -> str:
        if isinstance(raw, str) and (word := _plain_word(raw)) in self.options:
            return word
        message = f"{name} must be {' or '.join(self.options)}, but is {_described(raw)}."
        raise InputError("unknown_choice", name, message)

    @property
    def default(self) -> str:
        return self.options[0]

    stand_in = default


_OCCUPIED = ("occupied", "occup", "occ")
_IN_USE = ("{}", "temporary{}", "temp{}", "tmp{}", "{}bypass", "{}override")
_NOT_IN_USE = ("un{}", "not{}", "{}standby")
# As controllers and their exports spell a state, without what stands between its words.
FLAG_WORDS = {
    **dict.fromkeys(("true", "on", "yes", "y", "1", "open", "active", "wahr", "ja"), True),
    **dict.fromkeys(("present", "detected", "home", "bypass"), True),
    **dict.fromkeys(("false", "off", "no", "n", "0", "closed", "inactive", "falsch"), False),
    **dict.fromkeys(("nein", "vacant", "absent", "clear"), False),
    **dict.fromkeys(("away", "nothome", "standby", "stby"), False),
    **{form.format(word): True for form in _IN_USE for word in _OCCUPIED},
    **{form.format(word): False for form in _NOT_IN_USE for word in _OCCUPIED},
}
_FILLING = re.compile(r"(?<=[a-z])[ _./-]+(?=[a-z])|\.0*$")
_FLAG_TYPES = (str, numbers.Real, np.bool_)


def flag_of(text: str) -> bool | None:
    """The state that "On", "Stand-By" or "1.0" stands for; None for any other word."""
    return FLAG_WORDS.get(_FILLING.sub("", text.strip().lower()))


@dataclass(frozen=True, slots=True)
class Flag:
    """True or false, however a controller spells it."""

    description: str
    default: bool | None

    def read(self, name: str, raw: Any, units: Units) -> bool:
        if isinstance(raw, _FLAG_TYPES) and (state := flag_of(str(raw))) is not None:
            return state
        shown = f"{raw:g}" if isinstance(raw, float) else _described(raw)
        message = f"{name} must be true or false (or 1 or 0, on or off), but is {shown}."
        raise InputError("not_a_flag", name, message)

    @property
    def stand_in(self) -> bool:
        return bool(self.default)


@dataclass(frozen=True, slots=True)
class Text:
    """One short line of text."""

    description: str
    most: int
    default: None = None

    def read(self, name: str, raw: Any, units: Units) -> str:
        if (
            type(raw) in (str, int)
            and len(text := str(raw)) <= self.most
            and not _CONTROL.search(text)
        ):
            return text
        message = f"{name} must be one line of text, of at most {self.most} characters."
        raise InputError("not_text", name, message)
