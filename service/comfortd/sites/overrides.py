"""An operator's override of a zone or a building, which ends by itself."""

from collections.abc import Mapping
from typing import Any

from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import Inputs
from comfortd.inputs.times import read_moment
from comfortd.inputs.units import split_units
from comfortd.sites.fields import OVERRIDE
from comfortd.sites.sensing.readings import note_event
from comfortd.sites.state import DAY, Building, Override, Zone

_FURTHEST_AHEAD = 366 * DAY


def set_override(
    place: Zone | Building, sent: Mapping[str, Any] | None, now: float, by: str | None
) -> None:
    """Replace the place's override, or with None end it."""
    place.memory.override = None if sent is None else _read(sent, place, now, by)
    note_event(place, "override", by)


def _read(sent: Mapping[str, Any], place: Zone | Building, now: float, by: str | None) -> Override:
    units, fields = split_units(sent, place.profile.units)
    inputs = Inputs(
        OVERRIDE, {k: x for k, x in fields.items() if k != "start"}, units, arrays=False
    )
    start = read_moment("start", fields["start"]) if "start" in fields else now
    until = start + 60.0 * inputs.required("minutes", "minutes is required: an override must end.")
    inputs.refuse(until <= now, "out_of_range", "start", "From that start it would be over by now.")
    too_far = bool(now) and start > now + _FURTHEST_AHEAD  # a replay's clock may not have begun
    inputs.refuse(too_far, "out_of_range", "start", "start is over a year ahead.")
    message = "Give heating_setpoint and cooling_setpoint, or else occupied or demand_level."
    if other := sorted(fields.keys() & {"occupied", "demand_level"}):
        if fields.keys() & {"heating_setpoint", "cooling_setpoint"}:
            raise InputError("conflict", other[0], message)
        occupied = inputs.values["occupied"] if "occupied" in fields else None
        return Override(until, by, occupied, None, start, inputs.values["demand_level"])
    heating, cooling = (inputs.required(f"{x}_setpoint", message) for x in ("heating", "cooling"))
    message = "heating_setpoint is above cooling_setpoint."
    inputs.refuse(heating > cooling, "inconsistent", "heating_setpoint", message)
    return Override(until, by, True, (heating, cooling), start)
