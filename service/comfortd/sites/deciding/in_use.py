"""The edges for a room in use, which a BMS that keeps its own schedule needs at all hours."""

from msgspec.structs import replace

from comfortd.control.search import Setpoints
from comfortd.sites.deciding.limits import Goal
from comfortd.sites.deciding.pacing import paced
from comfortd.sites.profile import Profile
from comfortd.sites.state import Decision, InUse, Pace


def in_use(
    last: Decision | None,
    new: Decision,
    goal: Goal,
    air: float | None,
    profile: Profile,
    now: float,
) -> InUse | None:
    """None while they are the setpoints themselves. Else they go on by the same three rules.

    `last` is None if the zone has been decided afresh.
    """
    intent, (low, high) = new.intent, goal.comfortable
    if intent.conditioned and not new.pace.starting and "standby" not in new.limited_by:
        return None
    if last is None or (last.intent != intent and last.intent.asked != intent.asked):
        return InUse(low, high, Pace(new.pace.rested_at))
    was = last.in_use or InUse(last.heating, last.cooling, Pace(last.pace.rested_at))
    if was.heating == low and was.cooling == high and was.pace.since is None:
        return was
    served = Setpoints(
        was.heating, was.heating, max(was.cooling, high) if goal.driest else was.cooling
    )
    aim = replace(goal, setpoints=Setpoints(low, low, high))
    moved = paced(served, was.pace, aim, intent, air, profile, now)
    return InUse(moved.setpoints.heating, moved.setpoints.cooling, moved.pace)
