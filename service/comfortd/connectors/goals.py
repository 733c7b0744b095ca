"""What a zone wants of a written point, in the device's own terms."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from comfortd.connectors import values
from comfortd.connectors.contract import Point, Raw
from comfortd.connectors.holds import Goal
from comfortd.inputs.quantities import Quantity, Unit
from comfortd.sites.device import ANYTHING, Takes
from comfortd.sites.profile import Profile, fallback_band
from comfortd.sites.state import Zone

_FINE = 0.1  # of a degree: a step up to this is only how the point spells its numbers
_PMV_STEP = 0.1
_IN_USE = dict(zip(values.SETPOINTS, 2 * values.OCCUPIED, strict=True))
_PLACES = {field: index % 3 for index, field in enumerate(values.SETPOINTS)}


def step_of(point: Point, resolution: float) -> float:
    """By the list, or else by what the point can hold."""
    return max(point.step, resolution * abs(point.scale))


def declared(step: float, unit: Unit) -> Takes:
    return Takes(step, "si" if unit.per_si == 1.0 else "ip") if step > _FINE + 1e-9 else ANYTHING


def goal_of(point: Point, step: float, unit: Unit, zone: Zone, outputs: Mapping[str, Any]) -> Goal:
    """`unit` is the device's, for a temperature or a difference of two."""
    field, made, control = point.field, zone.memory.decision, not zone.profile.values["shadow"]
    if values.quantity_of(field) is Quantity.PLAIN:
        return Goal(_plain(point, step, outputs.get(field)), control)
    # Once a zone has lost its sensors, the device's own setpoints are better than a guess.
    if made is None or not outputs["ok"]:
        return Goal(None)
    intent, (digits, fallback, gap) = made.intent, _terms(zone.profile, field, step, unit)
    if field in values.OFFSETS:
        value = round(unit.from_si(outputs[field]), digits)
        return Goal(value, control, "comfort", intent.asked, True, value)
    use = "comfort" if intent.conditioned else "window" if intent.window_open else "setback"
    use = "standby" if "standby" in made.limited_by else use
    # The device adds its own dial to what it is sent.
    value = in_use = round(unit.from_si(outputs[_IN_USE[field]] - intent.device_dial), digits)
    if field in values.SCHEDULED:
        dial = intent.device_dial * intent.conditioned
        value = round(unit.from_si(outputs[field] - dial), digits)
    forced = bool(intent.forced and intent.forced.occupied is not None)
    return Goal(value, control, use, intent.asked, forced, in_use, fallback, gap)


@lru_cache(maxsize=8192)
def _terms(profile: Profile, field: str, step: float, unit: Unit) -> tuple[int, float, float]:
    """The decimals that a value is spelt with, the fallback and the gap, in the device's unit."""
    grid, own = profile.grid, profile.step_units.of(Quantity.TEMPERATURE).per_si
    digits = 1 if 0.0 < step <= _FINE + 1e-9 or own != unit.per_si else 4
    fallback = grid.temperature(grid.nearest(fallback_band(profile.values)[_PLACES.get(field, 1)]))
    return digits, round(unit.from_si(fallback), digits), grid.gap / grid.per_kelvin * unit.per_si


def _plain(point: Point, step: float, value: Any) -> Raw | None:
    if value is None:
        return None
    if point.values:
        return values.as_written(point, value)
    if isinstance(value, str) and step:
        return values.WORDS[point.field].index(value) + 1.0
    if type(value) is float:
        return round(round(value / (step := step or _PMV_STEP)) * step, 6)
    plain: Raw = value
    return plain
