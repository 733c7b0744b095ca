"""Step 1: what do we believe of the room? Its sensors and its building's, or what stands in."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from comfortd.inputs.conditions import radiant_temperature
from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import ROOM_RANGE
from comfortd.physics import moist_air
from comfortd.physics.namespace import Floats
from comfortd.sites.fields import PROFILE, RIVALS, STATES
from comfortd.sites.profile import BRIEF_AGE, BRIEF_STATES, Profile
from comfortd.sites.sensing import sensors, walls, weather
from comfortd.sites.state import PERIOD, Building, Estimate, Trouble, Zone

_ASSUMED = {"rh": 50.0, "clo": 0.75}  # the middle of an office's year
_HUMIDITY = frozenset(("rh", "dew_point", "wet_bulb"))
_DRESSING = frozenset(("clo", "clo_dynamic", "t_out", "t_running_mean"))
_WITH_THE_AIR = ("tr", "tg", "t_surface", "wet_bulb")  # held at their distance from tdb
# Once lost, these go back to the profile. Any other keeps its last value, for want of a better.
_DROPPED = ("tr", "tg", "v", "vr", "demand_level")
_DROPPED_IF_TRUE = ("occupied", *BRIEF_STATES)
_ON_EDGE, _LONGEST_HELD = 0.3, 2 * 86400.0  # K, s
_CLEARED = {name: {x: PROFILE.defaults[x] for x in rivals} for name, rivals in RIVALS.items()}


class Conditions(Struct, gc=False):
    """`values` lie over the profile's, in SI."""

    values: dict[str, Any]
    troubles: tuple[Trouble, ...] = ()
    blind: bool = False  # the air temperature is lost
    estimate: Estimate | None = None  # which gave `tr`

    @property
    def status(self) -> str:
        if not self.blind:
            return "degraded" if self.troubles else "ok"
        air = next(x for x in self.troubles if x.sensor == "tdb" and not x.shared)
        return "stale" if air.status in ("stale", "missing") else "fault"

    def sound(self, name: str) -> Any:
        """What the zone's own sensor reads, unless it is in trouble."""
        troubled = self.troubles and any(x.sensor == name and not x.shared for x in self.troubles)
        return None if troubled else self.values.get(name)

    def without(self, error: InputError) -> "Conditions":
        """Less a field that cannot be true beside the others. Raises if nothing can stand in."""
        name = error.field or ""
        replacement: dict[str, Any] = {name: None}
        if name in _HUMIDITY:
            replacement = {**_CLEARED["rh"], "rh": _ASSUMED["rh"]}
        elif name == "t_out":  # which clo=ashrae55 needs
            replacement = {"t_out": 10.0}
        if all(self.values.get(key, ...) == value for key, value in replacement.items()):
            raise error
        trouble = Trouble(name, "missing" if name == "t_out" else "contradictory", True)
        return replace(self, values=self.values | replacement, troubles=(*self.troubles, trouble))


_ALONE = Conditions({})


def shared_by(building: Building | None, now: float) -> Conditions:
    """What a building's sensors give each of its zones."""
    if building is None:
        return _ALONE
    values, troubles = _believed(building, _ALONE, now)
    air, rh = values.pop("tdb", None), values.pop("rh", None)
    if rh is not None and air is not None:
        # Air keeps its water from room to room, and not its relative humidity.
        p_vap = 0.01 * max(rh, 1.0) * moist_air.saturation_pressure(air)
        values["dew_point"] = moist_air.dew_point(Floats, moist_air.saturation_pressure, p_vap)
    values = {name: value for name, value in values.items() if value is not None}
    for name in list(values):
        values |= _CLEARED[name]
    return Conditions(values, tuple(Trouble(x.sensor, x.status, x.lost, True) for x in troubles))


def conditions_of(zone: Zone, shared: Conditions, now: float) -> Conditions:
    """With the estimated radiant temperature, unless one is measured or given."""
    found, memory = _sensed(zone, shared, now), zone.memory
    if not memory.surfaces or memory.surfaces.at // PERIOD != now // PERIOD or zone.has_events():
        walls.learn(zone, found.sound("tdb"), _measured_tr(zone, found), now)
    values = found.values
    x = memory.surfaces.estimate if memory.surfaces else None
    if x and "tdb" in values and not (has_radiant(values) or has_radiant(zone.profile.given)):
        values["tr"], found.estimate = x.tr + x.follows * (values["tdb"] - x.tdb), x
    return found


def has_radiant(values: Mapping[str, Any]) -> bool:
    return values.get("tr") is not None or values.get("tg") is not None


def _measured_tr(zone: Zone, conditions: Conditions) -> float | None:
    if not has_radiant(conditions.values):
        return None
    measured: float | None = conditions.sound("tr")
    if conditions.sound("tg") is not None:
        inputs = zone.profile.inputs(conditions.values)
        speed = inputs.values["v" if inputs.values["vr"] is None else "vr"]
        with suppress(InputError):
            measured = radiant_temperature(inputs, speed)
    return measured


def _sensed(zone: Zone, shared: Conditions, now: float) -> Conditions:
    profile = zone.profile
    values, troubles = _believed(zone, shared, now)
    if shared.troubles:
        troubles += tuple(x for x in shared.troubles if _relies_on(zone, x.sensor, troubles))
    given = profile.given
    if (air := values.get("tdb", given.get("tdb"))) is None and "tdb" not in zone.memory.sensors:
        troubles = (Trouble("tdb", "missing", True), *troubles)
    blind = air is None or (
        bool(troubles) and any(x.sensor == "tdb" and x.lost and not x.shared for x in troubles)
    )
    if _HUMIDITY.isdisjoint(values) and _HUMIDITY.isdisjoint(given):
        troubles = _assume("rh", values, troubles, blind)
    if _DRESSING.isdisjoint(values) and _DRESSING.isdisjoint(given) and not _groups_dress(given):
        troubles = _assume("clo", values, troubles, blind)
    if (dew_point := values.get("dew_point")) is not None and air is not None and dew_point > air:
        values["dew_point"] = air
        if dew_point > air + 1.0 and "dew_point" in zone.memory.sensors:
            troubles += (Trouble("dew_point", "contradictory"),)
    return Conditions(values, troubles, blind)


def health_of(place: Zone | Building, name: str, now: float) -> sensors.Health:
    sensor, made = place.memory.sensors[name], place.memory.decision
    max_age, learn, grace = place.profile.patience(name)
    if name in BRIEF_STATES and sensor.value:
        max_age, grace = min(max_age, BRIEF_AGE), 0.0
    health = sensors.health(sensor, name, now, max_age, learn, grace)
    if health.status == "stuck" and name == "tdb" and made and now - sensor.since < _LONGEST_HELD:
        # Good plant holds a room on its setpoint, to the sensor's last digit.
        held = min(abs(sensor.value - made.heating), abs(sensor.value - made.cooling)) <= _ON_EDGE
        return sensors.SOUND if held else health
    return health


def _believed(
    place: Zone | Building, shared: Conditions, now: float
) -> tuple[dict[str, Any], tuple[Trouble, ...]]:
    """The shared values, with those of the place's own sensors over them."""
    memory, values = place.memory, shared.values.copy()
    troubles: tuple[Trouble, ...] = ()
    fresh_from, lively_from = now - place.profile.shortest_age, now - sensors.STUCK_SOONEST
    for name, sensor in memory.sensors.items():
        value = sensor.value
        if sensor.doubt or sensor.at < fresh_from or sensor.since < lively_from:
            status, lost = health_of(place, name, now)
            if status != "ok":
                troubles += (Trouble(name, status, lost),)
                if value is None or (lost and _has_stand_in(name, value, shared, place.profile)):
                    continue
                value = _held(name, sensor, memory.sensors.get("tdb"))
        values[name] = value
        values |= _CLEARED[name]
    if memory.weather and not (
        "t_out" in shared.values and any(x.sensor == "t_out" and x.lost for x in troubles)
    ):
        # Else the last reading before a fault, perhaps an afternoon's, would become the morning's.
        failed = troubles and any(x.sensor == "t_out" for x in troubles)
        until = memory.weather["latest"]["at"] if failed else now
        values["t_out"], mean = weather.outdoors(memory.weather, until, place.profile.timezone)
        if "t_running_mean" not in place.profile.given and mean is not None:
            told = "t_running_mean" in memory.sensors and "t_running_mean" in values
            values["t_running_mean"] = values["t_running_mean"] if told else mean
    return values, troubles


def _groups_dress(given: Mapping[str, Any]) -> bool:
    return "groups" in given and all("clo" in group for group in given["groups"])


def _has_stand_in(name: str, value: Any, shared: Conditions, profile: Profile) -> bool:
    if name in STATES:  # that the building is in use says nothing of a room that was left empty
        return name in _DROPPED or (value and name in _DROPPED_IF_TRUE)
    ways = _HUMIDITY if name in _HUMIDITY else {name}
    if name in _DROPPED or any(shared.values.get(way) is not None for way in ways):
        return True
    return name in _HUMIDITY and not _HUMIDITY.isdisjoint(profile.given)


def _held(name: str, sensor: sensors.Sensor, air: sensors.Sensor | None) -> Any:
    """The last good value, as it would be now that the air is warmer or cooler."""
    if sensor.beside is None or air is None or air.value is None or air.value == sensor.beside:
        return sensor.value
    if name == "rh":
        saturation = moist_air.saturation_pressure
        return min(sensor.value * saturation(sensor.beside) / saturation(air.value), 100.0)
    if name in _WITH_THE_AIR:
        return Floats.clip(sensor.value + air.value - sensor.beside, *ROOM_RANGE)
    return sensor.value


def _relies_on(zone: Zone, shared_sensor: str, troubles: tuple[Trouble, ...]) -> bool:
    """Whether the zone has no working sensor of its own in place of that one of the building's."""
    ways = _HUMIDITY if shared_sensor in ("tdb", *_HUMIDITY) else {shared_sensor}
    return not (ways & zone.memory.sensors.keys()) - {x.sensor for x in troubles if x.lost}


def _assume(
    name: str, values: dict[str, Any], troubles: tuple[Trouble, ...], blind: bool
) -> tuple[Trouble, ...]:
    values[name] = _ASSUMED[name]
    already = blind or any(x.sensor == name for x in troubles)
    return troubles if already else (*troubles, Trouble(name, "missing", True))
