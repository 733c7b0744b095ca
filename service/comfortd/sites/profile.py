"""Profiles: checked once, when they are written, and from then on used in SI."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from comfortd.control.grid import Grid
from comfortd.control.guards import PREVIOUS, device_grid
from comfortd.control.search import Setpoints
from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import Control
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import SI, Units
from comfortd.inputs.reader import Inputs
from comfortd.inputs.units import IP, SYSTEMS, split_units
from comfortd.sites.calendar import Calendar, calendar_of
from comfortd.sites.fields import KEPT_BY_THE_ZONE, OUTDOORS, PROFILE, RIVALS, STATES, checked_id

NO_BUILDING = "{}"
_USUAL_FALLBACK = (21.0, 24.0)  # °C, ASHRAE Guideline 36's occupied setpoints
_USUAL_MAX_AGE = 900.0  # s
_OUTDOOR_MAX_AGE = 30 * 3600.0  # s; once a day is enough
_GRACE_AGES = 4.0  # an hour, by default
# A window that is open and a detector that sees movement do not stay so for days.
BRIEF_STATES, BRIEF_AGE = ("window_open", "motion"), 4 * 3600.0  # s
# The settings that shape the goal, less those that an `Intent` has a field for.
_SHAPING = {*Control.__annotations__, *(x for x in PROFILE if x.startswith("fallback_")), "glazed"}
_SHAPING -= {"offset", "mode", "demand_level", "window_open", "occupied", "hysteresis", "max_rate"}
_NOT_INHERITED = ("name", "building")
IN_UNITS = {"step", "fan_speeds", "groups"} | {
    name for name, x in PROFILE.items() if isinstance(x, Number) and x.quantity in IP.differing
}


@dataclass(frozen=True, eq=False)
class Profile:
    units: Units
    given: Mapping[str, Any]  # in SI, the zone's over the building's
    values: Mapping[str, Any]  # and every other field's default
    timezone: ZoneInfo | None  # None is the server's
    calendar: Calendar | None
    shape: str  # the same for profiles that differ only in their numbers
    shortest_age: float  # s, at which any sensor can be stale
    step_units: Units
    plain: "Profile | None" = None  # as it was before its device narrowed it

    def inputs(self, sensed: Mapping[str, Any], asked: Mapping[str, Any] | None = None) -> Inputs:
        inputs = Inputs.checked({**self.values, **sensed, **(asked or {})}, self.units)
        inputs.step_units = self.step_units
        return inputs

    @cached_property
    def fingerprint(self) -> int:
        """It changes with any setting that shapes the goal."""
        shaping = [self.values[name] for name in sorted(_SHAPING)]
        return zlib.crc32(orjson.dumps([self.step_units.name, shaping]))

    @cached_property
    def grid(self) -> Grid:
        return device_grid(self.inputs({}))

    def patience(self, sensor: str) -> tuple[float, bool, float]:
        """Its `max_age`, whether its own habit may lengthen that, and the grace period [s]."""
        values = self.values
        max_age = values["max_age"] or _USUAL_MAX_AGE
        grace = _GRACE_AGES * max_age if values["grace"] is None else values["grace"]
        if sensor in STATES:
            return values["max_state_age"], False, grace
        if sensor in OUTDOORS:
            return _OUTDOOR_MAX_AGE, False, grace
        return max_age, values["max_age"] is None, grace


def checked(sent: Mapping[str, Any], building: str = NO_BUILDING) -> str:
    """A profile as it is stored for use. Refuses one that no readings could make work."""
    for name in sent.keys() & KEPT_BY_THE_ZONE:
        raise InputError("conflict", name, f"A zone keeps {name} itself; leave it out.")
    units, fields = split_units(sent, profile_of(building).units)
    values = Inputs(PROFILE, fields, units, arrays=False).values
    if values["building"] is not None:
        checked_id(values["building"], "building")
    # Without their names, zones that are alike share one `Profile`.
    in_si = {name: values[name] for name in sorted(fields) if name not in _NOT_INHERITED}
    stored = orjson.dumps(in_si | ({"units": units.name} if "units" in sent else {})).decode()
    check_together(stored, building)
    return stored


def check_together(own: str, building: str) -> None:
    inputs = profile_of(own, building).inputs({})
    device_grid(inputs)
    heating, setpoint, cooling = fallback_band(inputs.values)
    message = "The fallback setpoints must rise from heating to cooling."
    inputs.refuse(not heating <= setpoint <= cooling, "inconsistent", "fallback_setpoint", message)
    groups: Any = inputs.values["groups"] or ({},)
    message = "groups has nobody in it; every count is 0."
    inputs.refuse(not any(x.get("count", 1) for x in groups), "inconsistent", "groups", message)


@lru_cache(maxsize=8192)
def profile_of(own: str, building: str = NO_BUILDING) -> Profile:
    given, over = orjson.loads(building), orjson.loads(own)
    for name in over.keys() & RIVALS:
        for rival in RIVALS[name]:
            given.pop(rival, None)
    shared = given.pop("holidays", [])
    # An empty list of its own exempts a zone too.
    if shared and (given | over).get("building_holidays", True) and over.get("holidays") != []:
        over["holidays"] = sorted({*shared, *over.get("holidays", ())})
    if given.get("shadow"):  # so that one switch hands everything back
        over.pop("shadow", None)
    given |= over
    units = SYSTEMS[given.pop("units", SI.name)]
    values = PROFILE.defaults | given | dict.fromkeys(PREVIOUS)
    timezone = _timezone(values["timezone"])
    schedule, holidays = values["schedule"], tuple(values["holidays"] or ())
    calendar = None
    if schedule is not None or holidays:
        calendar = calendar_of(schedule, holidays, timezone)
    ages = (values["max_age"] or _USUAL_MAX_AGE, values["max_state_age"], BRIEF_AGE)
    return Profile(
        units, given, values, timezone, calendar, _shape(given, units, units), min(ages), units
    )


def with_settings(profile: Profile, settings: Mapping[str, Any], step_units: Units) -> Profile:
    """With those of its device."""
    given, values = {**profile.given, **settings}, {**profile.values, **settings}
    changes: dict[str, Any] = {"step_units": step_units, "plain": profile}
    return replace(
        profile,
        given=given,
        values=values,
        shape=_shape(given, profile.units, step_units),
        **changes,
    )


def _shape(given: Mapping[str, Any], units: Units, step_units: Units) -> str:
    outline = {name: type(x) is float or [x] for name, x in given.items()}
    return (
        units.name + step_units.name + orjson.dumps(outline, option=orjson.OPT_SORT_KEYS).decode()
    )


def patched(profile: Mapping[str, Any], patch: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON merge patch (RFC 7396). A field also replaces its alternatives: rh, dew_point."""
    replaced = {
        x for name, value in patch.items() if value is not None for x in RIVALS.get(name, ())
    }
    kept = {name: value for name, value in profile.items() if name not in replaced}
    return {name: value for name, value in (kept | dict(patch)).items() if value is not None}


def refuse_silent_change_of_units(
    whose: str, before: Units, after: Units, said: Mapping[str, Any], kept: Mapping[str, Any]
) -> None:
    """Units change only in a request that `said` so, and not under numbers that are `kept`."""
    if before is after:
        return
    if said.get("units") is None:
        message = (
            f"This would change the units of {whose} from {before.name} to {after.name}. "
            f"Send units={before.name} to keep them, or units={after.name} to change them."
        )
        raise InputError("conflict", "units", message)
    if stranded := sorted(kept.keys() & IN_UNITS):
        message = (
            f"{whose.capitalize()} has {', '.join(stranded)} in {before.name} units. "
            "Restate them along with the new units."
        )
        raise InputError("conflict", "units", message)


def _timezone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        message = "timezone must be a name such as Europe/Paris or America/Chicago."
        raise InputError("unknown_choice", "timezone", message) from None


def fallback_band(values: Mapping[str, Any]) -> Setpoints:
    """The profile's fallback setpoints. The usual ones make way for those that it gives."""
    heating, setpoint, cooling = given = [
        values[f"fallback_{which}setpoint"] for which in ("heating_", "", "cooling_")
    ]
    known = [t for t in given if t is not None]
    heating = min([_USUAL_FALLBACK[0], *known]) if heating is None else heating
    cooling = max([_USUAL_FALLBACK[1], *known]) if cooling is None else cooling
    return Setpoints(heating, (heating + cooling) / 2 if setpoint is None else setpoint, cooling)
