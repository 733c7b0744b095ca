"""A controller's objects as points: which suit a field, what they report, and how to write them."""

import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from comfortd.connectors.bacnet import tags
from comfortd.connectors.bacnet.numbers import (
    ANALOG,
    BINARY,
    INPUTS,
    MULTI_STATE,
    WHOLE,
    Kind,
    Property,
    RefusedError,
    unit_symbol,
)
from comfortd.connectors.bacnet.reader import Result, single
from comfortd.connectors.bacnet.tags import Bits, Enumerated, Identifier
from comfortd.connectors.contract import Point, PointError, Priorities, Raw, Report
from comfortd.connectors.values import OFFSETS, SETPOINTS, WORDS, as_listed, as_written, quantity_of
from comfortd.inputs.errors import excerpt, suggestion
from comfortd.inputs.kinds import Flag, Number, flag_of
from comfortd.inputs.quantities import Quantity
from comfortd.sites.fields import SENSORS

KINDS = {x.name.lower().replace("_", "-"): x for x in Kind if x != Kind.DEVICE}
NAMES: dict[int, str] = {kind: name for name, kind in KINDS.items()}
_FAULT, _OVERRIDDEN, _OUT_OF_SERVICE = 0x40, 0x20, 0x10  # of the status flags
_SLOTS = 16
_MODES = {"heating": "heat", "cooling": "cool"}
_BINARY_TEXTS = (Property.INACTIVE_TEXT, Property.ACTIVE_TEXT)  # of 0 and 1


class Facts(NamedTuple):
    """What does not change while a device runs."""

    unit: str | None
    increment: float  # the change at which it notifies
    states: Mapping[Raw | None, str]  # their names, by number


@cache
def identifier_of(text: str) -> Identifier:
    match = re.fullmatch(r"(.*):(0|[1-9][0-9]{0,6})", text)
    if not match or int(match[2]) >= 0x3FFFFF:
        raise PointError(f"'{excerpt(text)}' is not an object, such as analog-input:1")
    if match[1] not in KINDS:
        raise PointError(
            f"'{excerpt(match[1])}' is not an object type{suggestion(match[1], KINDS)}"
        )
    return Identifier.of(KINDS[match[1]], int(match[2]))


def resolution(point: Point) -> float:
    kind, field = identifier_of(point.point).kind, point.field
    if point.readback:
        raise PointError("a BACnet object is read back itself, so leave readback blank")
    if point.written and kind in INPUTS:
        raise PointError(f"{field} is written, but {point.point} is an input")
    suits = {*ANALOG, *BINARY}
    if point.values:
        suits = _can_hold_values(point)
    elif field in (*SETPOINTS, *OFFSETS, "pmv_now") or isinstance(SENSORS.get(field), Number):
        suits = ANALOG | (MULTI_STATE if field == "demand_level" else set())
    elif field in WORDS or field == "mode":
        suits = {*MULTI_STATE, Kind.CHARACTERSTRING_VALUE, *(ANALOG if point.written else ())}
    elif isinstance(SENSORS.get(field), Flag):
        suits |= MULTI_STATE
    if kind not in suits:
        what = "these values: a state is written by its number" if point.values else field
        raise PointError(f"{point.point} cannot hold {what}")
    return float(kind in WHOLE or (field in WORDS and kind != Kind.CHARACTERSTRING_VALUE))


def _can_hold_values(point: Point) -> set[Kind]:
    if not point.written:
        return set(KINDS.values())
    raws = {as_written(point, meaning) for _, meaning in point.values}
    if all(isinstance(x, float) for x in raws):
        return ANALOG | MULTI_STATE | (BINARY if raws <= {0.0, 1.0} else set())
    return {Kind.CHARACTERSTRING_VALUE} if all(isinstance(x, str) for x in raws) else set()


def lasting(point: Point, *, subscribing: bool) -> tuple[Property, ...]:
    """The properties that `facts_of` needs."""
    kind = identifier_of(point.point).kind
    if kind in ANALOG:
        watched = subscribing and not point.written
        return (Property.UNITS, Property.COV_INCREMENT) if watched else (Property.UNITS,)
    if kind in MULTI_STATE and (point.values or not point.written):
        return (Property.STATE_TEXT,)
    return _BINARY_TEXTS if kind in BINARY and point.values else ()


def facts_of(results: Mapping[int, Result]) -> Facts:
    increment, texts = single(results.get(Property.COV_INCREMENT)), results.get(Property.STATE_TEXT)
    if isinstance(texts, list):
        names = dict(enumerate((text for _, text in texts), 1))
    else:
        names = dict(enumerate(single(results.get(x)) for x in _BINARY_TEXTS))
    return Facts(
        unit_symbol(single(results.get(Property.UNITS))),
        increment if isinstance(increment, float | int) and increment > 0 else 0.0,
        {number: x.strip() for number, x in names.items() if isinstance(x, str) and x.strip()},
    )


def notifies_finely(point: Point, facts: Facts) -> bool:
    """Whether notifications alone would show each change that matters to a setpoint."""
    limits = {Quantity.TEMPERATURE: 0.5 if facts.unit == "°F" else 0.3, Quantity.PERCENT: 2.0}
    return facts.increment * abs(point.scale) <= limits.get(quantity_of(point.field), 0.1) + 1e-6


def reading(point: Point, facts: Facts, value: Result, flags: Result) -> Report:
    if isinstance(value, RefusedError):
        return Report(None, f"the device answers {value.code}")
    raw, fault = _raw(single(value)), None
    if raw is None:
        fault = "its value is not a number"
    elif _flags(flags) & _FAULT:
        fault = "the device flags it as faulty"
    elif _flags(flags) & _OUT_OF_SERVICE and not point.written:
        fault = "it is out of service"
    elif point.values:
        if isinstance(raw, str):
            raw = as_listed(point, raw) or raw
        return Report(raw, unit=facts.unit, state_name=facts.states.get(raw))
    elif not point.written and identifier_of(point.point).kind in MULTI_STATE:
        if isinstance(SENSORS[point.field], Number):
            return Report(raw)
        # The numbers mean nothing by themselves: 1 may be occupied, or unoccupied.
        if not (name := facts.states.get(raw, "").lower()):
            return Report(None, "the device has no name for its state; give the row values")
        state = flag_of(name) if isinstance(SENSORS[point.field], Flag) else None
        raw = _MODES.get(name, name) if state is None else state
    return Report(raw, fault, facts.unit)


def commanded(report: Report, flags: Result, array: Result, default: Result, ours: int) -> Report:
    """A written point's report, with who commands it."""
    if report.value is None or (
        isinstance(array, RefusedError) and array.code == "unknown-property"
    ):
        return report
    if isinstance(array, RefusedError) or len(array) != _SLOTS:
        # Restoring it as a plain value would leave that value at our priority for ever.
        return Report(None, "its priority array cannot be read")
    slots = [value for _, value in array]
    stronger = any(x is not None for x in slots[: ours - 1]) or bool(_flags(flags) & _OVERRIDDEN)
    beneath = next((x for x in slots[ours:] if x is not None), single(default))
    priorities = Priorities(_raw(slots[ours - 1]), stronger, _raw(beneath))
    return report._replace(priorities=priorities, writable=True)


def encoded(kind: int, value: Raw | None) -> bytes:
    if value is None or isinstance(value, str):
        return tags.application(value)
    if kind in BINARY:
        return tags.application(Enumerated(bool(value)))
    if kind == Kind.LARGE_ANALOG_VALUE:
        return tags.double(value)
    if kind == Kind.INTEGER_VALUE:
        return tags.signed(round(value))
    if kind in MULTI_STATE or kind == Kind.POSITIVE_INTEGER_VALUE:
        if value < 0:
            raise PointError(f"it cannot hold {value:g}")
        return tags.application(round(value))
    return tags.application(float(value))


def _raw(value: Any) -> Raw | None:
    if isinstance(value, Enumerated | bool):
        return bool(value)
    if isinstance(value, float | int):
        return float(value) if math.isfinite(value) else None
    return value if isinstance(value, str) else None


def _flags(result: Result) -> int:
    bits = single(result)
    return bits.octets[0] if type(bits) is Bits and bits.octets else 0
