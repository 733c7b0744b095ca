"""Between a device's numbers and SI."""

import math
import re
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

SETPOINTS = ("heating_setpoint", "setpoint", "cooling_setpoint")
OUTPUTS = (*SETPOINTS, "pmv_now", "action", "status", "ok", "dehumidify", "warming_up")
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
    kind = SENSORS.get("tdb" if field in SETPOINTS else field)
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
    listed = units_of(point.field, point.unit)
    own = units_of(point.field, (report and report.unit) or "")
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
    except PointError as error:
        return Reading(point.field, None, at, InputError("fault", point.field, str(error)))
    return read_one(point.field, SENSORS[point.field], scaled(point, report.value), units, at)


def same(a: Raw | None, b: Raw | None, within: float = 1e-3) -> bool:
    if isinstance(a, str | None) or isinstance(b, str | None):
        return a == b
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=within)


def setpoint_of(point: Point, report: Report, usual: Units) -> float | None:
    """The setpoint that a device has in force [°C], if it shows a sensible one."""
    as_air = reading_of(replace(point, field="tdb"), report, usual, 0.0)
    return None if as_air.error else float(as_air.value)
