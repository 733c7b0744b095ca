"""The fields of a zone's profile, readings and votes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, TypedDict, cast

from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import ROOM_RANGE, Control, FieldSet
from comfortd.inputs.kinds import Flag, Number, Text
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.times import Dates, read_moment

_DAY = 86400.0  # s


def _duration(description: str, default: float | None = None) -> Number:
    return Number(description, Q.SECONDS, 0.1, 3650 * _DAY, default)


def _fallback(which: str) -> Number:
    return Number(f"The {which} once the air temperature is lost.", Q.TEMPERATURE, *ROOM_RANGE)


class _ProfileFields(Control, total=False):
    name: Annotated[str, Text("What occupants call the zone.", 100)]
    building: Annotated[str, Text("The id of the building whose profile it inherits.", 64)]
    schedule: Annotated[str, Text("When people are there, such as Mon-Fri 08:00-18:00.", 400)]
    holidays: Annotated[list[str], Dates("Days on which nobody is, such as 2027-12-25.", 1000)]
    building_holidays: Annotated[bool, Flag("Whether it also keeps its building's holidays.", True)]
    timezone: Annotated[
        str, Text("Such as Europe/Paris, for the day and hour. Else the server's.", 64)
    ]
    max_age: Annotated[
        float,
        _duration("Age at which a measurement is stale. Else 900, or the sensor's own habit."),
    ]
    grace: Annotated[
        float,
        Number(
            "How long a last good value stands in. Else 4 × max_age.", Q.SECONDS, 0.0, 30 * _DAY
        ),
    ]
    max_state_age: Annotated[
        float, _duration("The same for states, such as occupied, sent on change.", 4 * _DAY)
    ]
    fallback_heating_setpoint: Annotated[float, _fallback("heating setpoint")]
    fallback_setpoint: Annotated[float, _fallback("setpoint")]
    fallback_cooling_setpoint: Annotated[float, _fallback("cooling setpoint")]
    shadow: Annotated[bool, Flag("Decide and record, but leave the device alone.", False)]
    early_start: Annotated[
        bool, Flag("Leave the setback in time for the schedule, and coast before its end.", True)
    ]
    glazed: Annotated[bool, Flag("Whether it has large windows. When absent, it finds out.", None)]
    max_changes: Annotated[
        float,
        Number("Most changes a day that nobody asked for.", Q.PLAIN, 6.0, 1e6, 12.0, whole=True),
    ]
    max_vote_offset: Annotated[
        float, Number("How far votes may shift the band.", Q.TEMPERATURE_DIFFERENCE, 0.0, 5.0, 2.0)
    ]
    vote_half_life: Annotated[float, _duration("Age at which a vote counts half.", 30 * _DAY)]


class _OverrideFields(TypedDict, total=False):
    heating_setpoint: Annotated[float, Number("Heat below this.", Q.TEMPERATURE, *ROOM_RANGE)]
    cooling_setpoint: Annotated[float, Number("Cool above this.", Q.TEMPERATURE, *ROOM_RANGE)]
    occupied: Annotated[bool, Flag("In place of setpoints: as if occupied, or as if not.", True)]
    demand_level: Annotated[
        float,
        Number("Sheds load: widens each edge by 0, 0.5, 1 or 2 K.", Q.PLAIN, 0, 3, whole=True),
    ]
    start: Annotated[str, Text("When it begins: ISO 8601 with an offset. Else now.", 64)]
    minutes: Annotated[float, Number("How long it lasts.", Q.PLAIN, 0.01, 31 * 1440.0)]


PROFILE = FieldSet(_ProfileFields)
# A single call must guess whether a room is too cool on a warm morning. A zone estimates its walls.
PROFILE["warm_weather"] = replace(cast(Number, PROFILE["warm_weather"]), default=None)
PROFILE.defaults["warm_weather"] = None
KEPT_BY_THE_ZONE = ("elapsed", "unchanged_for")
MEASUREMENTS = (
    "tdb",
    "tr",
    "tg",
    "rh",
    "dew_point",
    "wet_bulb",
    "v",
    "vr",
    "pressure",
    "t_surface",
)
DIAL = ("offset", "target_pmv")
OUTDOORS = ("t_out", "t_running_mean")
# Each with the cause that a change of it is recorded under.
STATES = {
    **dict.fromkeys(("clo", "clo_dynamic"), "clothing"),
    **{"met": "activity", "occupied": "occupancy", "window_open": "window"},
    **{"demand_level": "demand", "offset": "dial", "mode": "mode", "motion": "occupancy"},
    "device_offset": "dial",
}
_FIELDS = PROFILE | {"motion": Flag("A motion detector's raw state.", None)}
_FIELDS["device_offset"] = replace(
    cast(Number, PROFILE["offset"]), description="A wall dial that the device adds by itself."
)
SENSORS = {name: _FIELDS[name] for name in (*MEASUREMENTS, *OUTDOORS, *STATES)}
# A building's tdb and rh are those of its return air, and count only as a dew point.
_SHARED = (*OUTDOORS, "tdb", "rh", "dew_point", "pressure", "occupied", "demand_level", "mode")
SHARED_SENSORS = {name: PROFILE[name] for name in _SHARED}
RIVALS = {
    name: tuple(a if b == name else b for a, b in PROFILE.alternatives if name in (a, b))
    for name in SENSORS
}
OVERRIDE = FieldSet(_OverrideFields)
TIME = Text("When it was measured: ISO 8601 with an offset, or Unix seconds. Else now.", 64)
VOTE = Number("How it feels: −3 is cold, 0 neutral, +3 hot.", Q.PLAIN, -3.0, 3.0)
VOTER = Text("Any label for one person, whose votes then count as one. Stored hashed.", 200)
ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}")


def checked_id(name: object, field: str = "id") -> str:
    if not isinstance(name, str) or not ID.fullmatch(name):
        message = "An id is 1 to 64 letters, digits and _ . : -, and starts with no sign."
        raise InputError("bad_id", field, message)
    return name


def split_time(sent: Mapping[str, Any]) -> tuple[float | None, dict[str, Any]]:
    """The time that came with some readings, and the other fields."""
    others = dict(sent)
    time = others.pop("time", None)
    return None if time is None else read_moment("time", time), others
