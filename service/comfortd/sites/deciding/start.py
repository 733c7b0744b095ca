"""When a scheduled zone leaves its setback, and when it coasts. It looks every five minutes."""

from collections.abc import Mapping
from math import inf
from typing import Any

from msgspec import Raw, msgpack

from comfortd.control.setbacks import UNOCCUPIED
from comfortd.learning import start
from comfortd.learning.start import COOLING, HEATING, NEAR, Habits, Morning
from comfortd.sites.deciding.conditions import Conditions
from comfortd.sites.deciding.pacing import LONGEST_STRIDE
from comfortd.sites.profile import fallback_band
from comfortd.sites.state import HOUR, PERIOD, Intent, Plan, Zone

_LONGEST_GAP = 1800.0  # s between readings, over which a start can still be timed
_BLIND_LEAD = 2.0 * HOUR
_SHORTEST_COAST = 900.0  # s; a shorter one is not worth a change of setpoints
_SIDES = {"heat": (HEATING,), "cool": (COOLING,), "auto": (HEATING, COOLING)}

unpacked = msgpack.Decoder(Habits).decode


def phase_of(zone: Zone, conditions: Conditions, intent: Intent, now: float) -> str | None:
    """`start`, `coast` or None."""
    memory, usual = zone.memory, zone.profile.values
    if usual["schedule"] is None or not usual["early_start"]:
        if memory.plan:
            memory.plan.phase = memory.plan.next_start = None
        return None
    plan = memory.plan = memory.plan or Plan()
    if not plan.at <= now < plan.rests_until or zone.has_events():
        habits = unpacked(plan.habits)
        _follow_schedule(zone, plan, habits, conditions, intent, now)
        plan.at, plan.habits, zone.changed = now, Raw(msgpack.encode(habits)), True
        plan.rests_until = min(_on_a_tick(now) + PERIOD, plan.until or inf)
        if intent.scheduled and plan.until and habits.trial is None:  # until it may coast
            plan.rests_until = max(plan.rests_until, plan.until - start.LONGEST_COAST)
    return plan.phase


def _follow_schedule(
    zone: Zone, plan: Plan, habits: Habits, conditions: Conditions, intent: Intent, now: float
) -> None:
    last, usual, air = zone.memory.decision, zone.profile.values, conditions.sound("tdb")
    assert zone.profile.calendar
    spell = zone.profile.calendar.spell(now)
    begins = _next_use(zone, spell.next_ends if spell.occupied else spell.ends, now)
    until = spell.ends if spell.occupied else begins
    suspended = intent.window_open or bool(intent.forced and intent.forced.occupied is not None)
    if suspended or plan.until != until:
        plan.phase = None
    plan.until = until
    if intent.occupied or plan.in_use_at is None:
        plan.in_use_at = now
    if suspended or intent.fields()["demand_level"] or not 0.0 <= now - plan.at <= _LONGEST_GAP:
        air = None  # so nothing can be timed
    if last is None or air is None:
        start.interrupt(habits)
    elif not last.pace.starting:
        start.watch(habits, now, now - plan.at, air, (last.heating, last.cooling))
    edges = last.comfortable if last else fallback_band(usual)[::2]
    morning = _morning(zone, conditions, intent, edges, (until or now) - plan.in_use_at, now)
    at_an_edge = morning if morning and abs(morning.shortfall) <= 2.0 * NEAR else None
    lead = 0.0
    if spell.occupied:
        if at_an_edge and until and usual["band"] is None and not suspended:
            coast = start.coast(habits, at_an_edge.side, at_an_edge.load)
            if _SHORTEST_COAST <= until - now <= coast:
                plan.phase = "coast"
    elif plan.phase is None:
        if last and last.intent.occupied and not intent.occupied:
            start.interrupt(habits)
            if at_an_edge and air is not None:
                start.stopped(habits, at_an_edge.side, at_an_edge.load, now, air)
        lead = start.lead(habits, morning) if morning else max(plan.last_lead, _BLIND_LEAD)
        lead = max(lead, _ramp_time(usual, edges))
        due = begins and lead and _on_a_tick(begins - lead) <= now
        if due and not suspended and not intent.occupied:
            plan.phase, plan.last_lead = "start", lead
            if morning and air is not None:
                start.started(habits, morning, now, air)
    plan.next_start = None
    if begins and plan.phase != "start":
        # From afar the last start is the best guess, since the room has yet to drift.
        lead = max(lead, plan.last_lead) if begins - plan.last_lead > now + HOUR else lead
        plan.next_start = max(_on_a_tick(begins - lead), now) if lead else begins


def _next_use(zone: Zone, begins: float | None, now: float) -> float | None:
    """When the scheduled hours begin, unless a planned override brings that forward or ends it."""
    for x in zone.overrides:
        if x.occupied and x.edges is None and now < x.start:
            begins = min(begins or x.start, x.start)
        elif x.occupied is False and begins and x.start <= begins < x.until:
            begins = None
    return begins


def _morning(
    zone: Zone,
    conditions: Conditions,
    intent: Intent,
    edges: tuple[float, float],
    empty_for: float,
    now: float,
) -> Morning | None:
    if conditions.blind or (air := conditions.values.get("tdb")) is None:
        return None
    shortfalls = (edges[HEATING] - air, air - edges[COOLING])
    side = max(_SIDES[intent.mode], key=shortfalls.__getitem__)
    load = start.USUAL_LOADS[side]
    if (t_out := zone.outdoors(now)) is not None:
        load = edges[side] - t_out if side == HEATING else t_out - edges[side]
    return Morning(side, shortfalls[side], load, empty_for)


def _ramp_time(usual: Mapping[str, Any], edges: tuple[float, float]) -> float:
    """How long [s] a given `max_rate` needs from the setback, with a stride to spare for drift."""
    if usual["max_rate"] is None:
        return 0.0
    low, high = usual["setback_heating"] or UNOCCUPIED[0], usual["setback_cooling"] or UNOCCUPIED[1]
    low, high = max(low, usual["device_min"] or low), min(high, usual["device_max"] or high)
    distance: float = max(edges[HEATING] - low, high - edges[COOLING], 0.0) + LONGEST_STRIDE
    return HOUR * distance / float(usual["max_rate"])


def _on_a_tick(at: float) -> float:
    return at // PERIOD * PERIOD
