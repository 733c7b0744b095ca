"""A zone's decision: a function of its profile, its memory and the time.

Deciding updates the zone in place, and adds to its `records` whatever is to be kept.
"""

from typing import NamedTuple

from msgspec.structs import replace

from comfortd.comfort.pmv import Pmv
from comfortd.comfort.results import Result
from comfortd.control.command import Fixed
from comfortd.control.guards import Guards
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle
from comfortd.sites.deciding import causes, pacing
from comfortd.sites.deciding.band import Band, band_of, refinements_of
from comfortd.sites.deciding.conditions import Conditions, conditions_of, shared_by
from comfortd.sites.deciding.in_use import in_use
from comfortd.sites.deciding.intent import intent_of
from comfortd.sites.deciding.limits import Goal, goal_of
from comfortd.sites.deciding.requests import kept_dry, requested
from comfortd.sites.profile import fallback_band
from comfortd.sites.state import Change, Decision, Intent, StatusChange, Zone


class Answer(NamedTuple):
    """A calculation for one zone, as a poll gives it. One of PMV alone has no band or goal."""

    zone: Zone
    result: Result | None
    conditions: Conditions
    band: Band | None = None
    goal: Goal | None = None


def decide(zone: Zone, bundle: Bundle, now: float) -> Answer:
    conditions = conditions_of(zone, shared_by(zone.building, now), now)
    intent = intent_of(zone, conditions, now)
    while True:
        inputs = zone.profile.inputs(conditions.values, intent.fields())
        try:
            band, proposal = Band(fallback_band(inputs.values)), None
            if not conditions.blind:
                band, proposal = band_of(inputs, refinements_of(conditions, intent), bundle)
            goal, guards = goal_of(inputs, band, bundle, intent)
            break
        except InputError as error:
            conditions = conditions.without(error)
    setpoints = conclude(zone, conditions, intent, band, goal, bundle, now).setpoints
    if proposal:
        result: Result = Setpoint.from_steps(proposal, guards, setpoints)
    else:
        result = Fixed(guards, bundle, setpoints)
    return Answer(zone, result, conditions, band, goal)


def comfort(zone: Zone, bundle: Bundle, now: float) -> Answer:
    """PMV, unless the air temperature is lost."""
    conditions = conditions_of(zone, shared_by(zone.building, now), now)
    while not conditions.blind:
        try:
            inputs = zone.profile.inputs(conditions.values)
            return Answer(zone, Pmv(inputs, bundle, bool(conditions.estimate)), conditions)
        except InputError as error:
            conditions = conditions.without(error)
    return Answer(zone, None, conditions)


def conclude(
    zone: Zone,
    conditions: Conditions,
    intent: Intent,
    band: Band,
    goal: Goal,
    bundle: Bundle,
    now: float,
) -> Decision:
    """Step 5: move the setpoints toward their goal, and record what moved them."""

    def under(other: Intent) -> tuple[Goal, Guards]:
        return goal_of(profile.inputs(conditions.values, other.fields()), band, bundle, other)

    memory, profile, last = zone.memory, zone.profile, zone.memory.decision
    events = zone.take_events()
    air = None if conditions.blind else conditions.values.get("tdb", profile.values["tdb"])
    asked = requested(zone, events, intent, goal, under)
    asked = kept_dry(asked, goal.driest) if goal.driest else asked
    moved = pacing.paced(asked.setpoints, asked.pace, goal, intent, air, profile, now)

    why, basis = asked.causes, asked.basis
    if basis is None:
        basis = causes.basis_of(conditions, intent, band, goal).packed()
    elif moved.share:
        old, present = causes.Basis.unpacked(basis), causes.basis_of(conditions, intent, band, goal)
        drift = causes.of_drift(old, present, asked.setpoints, moved.setpoints)
        why = [*why, *(["start:began"] if asked.pace.starting else drift)]
        basis = (
            present if moved.share == 1.0 else causes.blended(old, present, moved.share)
        ).packed()

    troubles, limited_by = conditions.troubles, goal.limited_by + moved.held_by
    (heating, setpoint, cooling), status = moved.setpoints, conditions.status
    facts = (goal.comfortable, limited_by, status, troubles, band.pmv, moved.pace, basis)
    new = memory.decision = Decision(heating, setpoint, cooling, intent, *facts)
    new.in_use = in_use(last if asked.basis else None, new, goal, air, profile, now)
    if last and moved.setpoints == (last.heating, last.setpoint, last.cooling):
        new.by_votes = last.by_votes
        if events or (moved.pace, intent, troubles, new.in_use) != (
            last.pace,
            last.intent,
            last.troubles,
            last.in_use,
        ):
            zone.changed = True  # the next decision depends on these
    else:
        if intent.votes:
            unvoted = under(replace(intent, votes=0.0))[0].setpoints
            new.by_votes = goal.setpoints[0] - unvoted[0], goal.setpoints[2] - unvoted[2]
        memory.change_count, zone.changed = memory.change_count + 1, True
        named, by = tuple(dict.fromkeys(why)), causes.author(zone, why, events)
        zone.records.append(Change(memory.change_count, now, *moved.setpoints, named, by))
    if last and status != last.status:
        zone.records.append(StatusChange(now, last.status, new))
    return new


def action(zone: Zone) -> str | None:
    """What the last decision asks of the plant."""
    decision, air = zone.memory.decision, zone.memory.sensors.get("tdb")
    if decision is None or decision.pmv is None:
        return None
    tdb = air.value if air and air.value is not None else zone.profile.values["tdb"]
    if tdb < decision.heating - 1e-9:
        return "heat"
    return "cool" if tdb > decision.cooling + 1e-9 else "hold"
