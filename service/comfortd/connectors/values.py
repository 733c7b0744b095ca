"""Between a device's numbers and SI."""

import math
import re
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from comfortd.connectors.contract import Point, PointError, Raw, Report
from comfortd.control.setbacks import WINDOW_OPEN
from comfortd.inputs.errors import InputError, excerpt
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import Quantity, Unit, Units
from comfortd.inputs.units import DEGREES, PRESSURES, SPEEDS
from comfortd.sites.fields import SENSORS
from comfortd.sites.sensing.readings import Reading, read_one

# These follow the zone's occupancy and its window, and so are set back.
SCHEDULED = ("heating_setpoint", "setpoint", "cooling_setpoint")
# These never are, for a controller that keeps its own schedule.
OCCUPIED = ("occupied_heating_setpoint", "base_setpoint", "occupied_cooling_setpoint")
SETPOINTS = (*SCHEDULED, *OCCUPIED)
# Toward the other edge.
SIDES = {x: 1.0 if "heating" in x else -1.0 for x in (*SCHEDULED[::2], *OCCUPIED[::2])}
OFFSETS = ("heating_offset", "cooling_offset")  # from `base_setpoint` to each occupied edge
FLAGS = ("ok", "dehumidify", "warming_up", "in_control")
OUTPUTS = (*SETPOINTS, *OFFSETS, "pmv_now", "action", "status", *FLAGS)
USABLE = (WINDOW_OPEN[0] - 0.5, WINDOW_OPEN[1] + 0.5)  # °C, all that a setpoint can sensibly be
# A register or a multi-state value holds a word as its place here, from 1.
WORDS = {"action": ("hold", "heat", "cool"), "status": ("ok", "degraded", "stale", "fault")}
_KNOWN = {
    Quantity.TEMPERATURE: DEGREES,
    Quantity.TEMPERATURE_DIFFERENCE: {k: Unit(k, x.per_si) for k, x in DEGREES.items()},
    Quantity.SPEED: SPEEDS,
    Quantity.PRESSURE: PRESSURES,
    Quantity.PERCENT: {"%": Unit("%"), "%RH": Unit("%")},
}


def quantity_of(field: str) -> Quantity:
    kind = SENSORS.get("tdb" if field in SETPOINTS else "offset" if field in OFFSETS else field)
    return kind.quantity if isinstance(kind, Number) else Quantity.PLAIN


def _plain(symbol: str) -> str:
    return re.sub(r"^deg(rees?)?|[^a-z%/]", "", symbol.lower())


@lru_cache(maxsize=1024)
def units_of(field: str, symbol: str) -> Units | None:
    """None if no unit is named, or the field has none."""
    quantity = quantity_of(field)
    if not symbol or quantity not in _KNOWN:
        return None
    for name, unit in _KNOWN[quantity].items():
        if _plain(name) == _plain(symbol):
            return Units(symbol, {quantity: unit})
    raise PointError(f"{field} is in {' or '.join(_KNOWN[quantity])}, not '{excerpt(symbol)}'")


def device_units(point: Point, report: Report | None, usual: Units) -> Units:
    """The list's unit, else the device's own, else that of the target's profile."""
    listed, own = units_of(point.field, point.unit), None
    try:
        own = units_of(point.field, (report and report.unit) or "")
    except PointError as error:  # such as a temperature in per cent, which the list overrules
        if not listed:
            raise PointError(
                f"{error}; if the device is wrong, give the unit in the list"
            ) from None
    if listed and own and listed.differing != own.differing:
        raise PointError(f"the list says {listed.name}, but the device says {own.name}")
    return listed or own or usual


def scaled(point: Point, raw: Raw | None) -> Raw | None:
    """In the device's unit. Text that holds a number becomes one."""
    if isinstance(raw, bool) or raw is None:
        return raw
    try:
        return float(f"{float(raw) * point.scale:.7g}")  # without single precision's noise
    except ValueError:
        return raw


def reading_of(point: Point, report: Report, usual: Units, at: float) -> Reading:
    try:
        if report.fault:
            raise PointError(report.fault)
        units = device_units(point, report, usual)
        value = _meant(point, report) if point.values else scaled(point, report.value)
    except PointError as error:
        return Reading(point.field, None, at, InputError("fault", point.field, str(error)))
    return read_one(point.field, SENSORS[point.field], value, units, at)


def plain_raw(raw: Raw | None) -> str:
    """As a key of a point's `values`: 1, 1.0, true and "1" are all the same."""
    text = str(raw).strip().lower()
    with suppress(ValueError):
        return f"{float({'true': '1', 'false': '0'}.get(text, text)):g}"
    return text


def _meant(point: Point, report: Report) -> str:
    meanings = {plain_raw(raw): meaning for raw, meaning in point.values}
    for raw in (report.state_name, report.value):
        if raw is not None and (meaning := meanings.get(plain_raw(raw))):
            return meaning
    shown = excerpt(plain_raw(report.state_name or report.value))
    raise PointError(f"the device has '{shown}', which is not among the row's values")


def as_written(point: Point, value: bool | str) -> Raw:
    """A flag or a word as the row's `values` spell it."""
    raw = next(raw for raw, meaning in point.values if meaning == str(value).lower())
    with suppress(ValueError):
        return float(raw)
    return raw


def as_listed(point: Point, raw: Raw) -> Raw | None:
    """As `as_written` has it, however the device spells it. None if the row lacks it."""
    found = (meaning for own, meaning in point.values if plain_raw(own) == plain_raw(raw))
    return None if (meaning := next(found, None)) is None else as_written(point, meaning)


def same(a: Raw | None, b: Raw | None, within: float = 1e-3) -> bool:
    if isinstance(a, str | None) or isinstance(b, str | None):
        return a == b
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=within)


def setpoint_of(point: Point, report: Report, usual: Units) -> float | None:
    """The setpoint that a device has in force [°C], if it shows a sensible one."""
    as_air = reading_of(replace(point, field="tdb"), report, usual, 0.0)
    return None if as_air.error else float(as_air.value)
