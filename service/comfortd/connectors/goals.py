"""What a zone wants of a written point, in the device's own terms."""

from collections.abc import Mapping
from typing import Any

from comfortd.connectors import values
from comfortd.connectors.contract import Point, Raw
from comfortd.connectors.holds import Goal
from comfortd.inputs.quantities import Quantity, Unit
from comfortd.sites.device import ANYTHING, Takes
from comfortd.sites.profile import fallback_band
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
    intent, own = made.intent, zone.profile.step_units.of(Quantity.TEMPERATURE).per_si

    def spelt(t: float) -> float:
        exact: float = unit.from_si(t)
        return round(exact, 1 if 0.0 < step <= _FINE + 1e-9 or own != unit.per_si else 4)

    if field in values.OFFSETS:
        return Goal(
            spelt(outputs[field]), control, "comfort", intent.asked, True, spelt(outputs[field])
        )
    use = "comfort" if intent.conditioned else "window" if intent.window_open else "setback"
    use = "standby" if "standby" in made.limited_by else use
    # The device adds its own dial to what it is sent.
    in_use = spelt(outputs[_IN_USE[field]] - intent.device_dial)
    value = spelt(outputs[field] - intent.device_dial * intent.conditioned)
    if field in values.OCCUPIED:
        value = in_use
    grid = zone.profile.grid
    fallback = spelt(
        grid.temperature(grid.nearest(fallback_band(zone.profile.values)[_PLACES[field]]))
    )
    gap = grid.gap / grid.per_kelvin * unit.per_si
    forced = bool(intent.forced and intent.forced.occupied is not None)
    return Goal(value, control, use, intent.asked, forced, in_use, fallback, gap)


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
