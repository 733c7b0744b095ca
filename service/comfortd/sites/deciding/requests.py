"""Step 5, for what people ask for: it acts at once.

A request to shift the setpoints moves them by as much as it moves their goal, so drift that is
waiting neither swallows it nor slips through with it. Any other takes them to the goal.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Raw, Struct
from msgspec.structs import replace

from comfortd.control.guards import Guards
from comfortd.control.search import Setpoints
from comfortd.sites.deciding import causes
from comfortd.sites.deciding.causes import Basis
from comfortd.sites.deciding.limits import Goal
from comfortd.sites.state import Event, Intent, Pace, Zone

_SMALLEST_SHIFT = 0.099  # K; less at a time is a dial's noise, or the fading of votes
_RUNNING = 30.0  # s between two air temperatures, which shows that a zone is past being set up
# The events after which earlier setpoints say nothing, with their causes.
_AFRESH = {
    "reset": "edit",
    "upgrade": "recalculation",
    "sensor": "sensor:found",
    "device": "device",
}
_NEW_BAND = ("settings", "clothing", "activity")

Under: TypeAlias = Callable[[Intent], tuple[Goal, Guards]]  # the goal for some other intent


class Requested(Struct, gc=False):
    setpoints: Setpoints
    pace: Pace
    basis: Raw | None  # None once the setpoints rest on the present conditions
    causes: Sequence[str] = ()


def requested(
    zone: Zone, events: Sequence[Event], intent: Intent, goal: Goal, under: Under
) -> Requested:
    if (last := zone.memory.decision) is None:
        return Requested(goal.setpoints, Pace(), None, ["edit"])
    served, before, pace, basis = last.setpoints, last.intent, last.pace, last.basis
    if not events and intent == before:
        return Requested(served, pace, basis)
    told = {event.cause for event in events}
    if (air := zone.memory.sensors.get("tdb")) and air.gap >= _RUNNING:
        told.discard("sensor")  # it is drift, since nothing can check a sensor's first reading
    for name, event in (("dial", "edit"), ("votes", "votes")):
        shift = getattr(intent, name) - getattr(before, name)
        if abs(shift) < _SMALLEST_SHIFT and event not in told:
            before = replace(before, **{name: getattr(intent, name)})
        else:
            basis = Basis.shifted(basis, name, shift)
    changed = causes.differences(before, intent)
    edited = ["edit"] * ("edit" in told)
    afresh = [cause for event, cause in _AFRESH.items() if event in told]
    if afresh := afresh or [changed[x] for x in _NEW_BAND if x in changed]:
        return Requested(goal.setpoints, Pace(pace.rested_at), None, afresh + edited)
    if not changed:
        return Requested(served, pace, basis)
    if (_use(before), _use(intent)) == ("setback", "start"):
        return Requested(served, Pace(pace.rested_at, starting=True), basis)

    def matters(name: str) -> bool:
        undone = replace(intent, **{name: getattr(before, name)})
        return under(undone)[0].setpoints != goal.setpoints

    named = [changed[x] for x in changed if len(changed) > 1 and matters(x)] or [*changed.values()]
    named += edited
    if _use(before) != _use(intent):
        return Requested(goal.setpoints, Pace(pace.rested_at), None, named)
    was, guards = under(before)[0].setpoints, under(intent)[1]
    moved = [have + new - old for have, new, old in zip(served, goal.setpoints, was, strict=True)]
    asked = abs(intent.dial + intent.votes - before.dial - before.votes)
    if changed.keys() <= {"dial", "votes"} and asked * guards.grid.per_kelvin < 0.999:
        # Less than a step only tips the rounding, which the setpoints may have anticipated.
        moved = [sorted(three)[1] for three in zip(served, moved, goal.setpoints, strict=True)]
    setpoints = guards.confine(Setpoints(*moved), served)
    return Requested(setpoints, pace, basis, named if setpoints != served else ())


def kept_dry(asked: Requested, floors: Setpoints) -> Requested:
    """Safety does not wait either."""
    heating, setpoint, cooling = asked.setpoints
    dry = Setpoints(heating, max(setpoint, floors.setpoint), max(cooling, floors.cooling))
    if dry == asked.setpoints:
        return asked
    basis = asked.basis and Basis.shifted(asked.basis, "condensation", 1.0)
    return Requested(dry, asked.pace, basis, [*asked.causes, "guard", "condensation"])


def _use(intent: Intent) -> object:
    """What the setpoints are for."""
    if intent.window_open:
        return "window"
    if intent.forced and intent.forced.edges:
        return intent.forced.edges
    return "comfort" if intent.occupied else "start" if intent.phase == "start" else "setback"
