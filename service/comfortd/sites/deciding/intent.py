"""Step 2: what do people want now?"""

from collections.abc import Mapping, Sequence
from typing import Any

from comfortd.sites.deciding import start
from comfortd.sites.deciding.conditions import Conditions
from comfortd.sites.sensing import motion
from comfortd.sites.state import Forced, Intent, Override, Zone


def intent_of(zone: Zone, conditions: Conditions, now: float) -> Intent:
    profile, values = zone.profile, conditions.values
    usual = profile.values
    scheduled = profile.calendar.in_hours(now) if profile.calendar else None
    intent = Intent(
        profile.fingerprint,
        values.get("clo" if "clo" in zone.memory.sensors else "clo_dynamic"),
        values.get("met"),
        values.get("mode", usual["mode"]),
        dial_of(zone, conditions),
        vote_offset(zone) if zone.vote_offset else 0.0,
        values.get("demand_level", usual["demand_level"]),
        values.get("window_open", usual["window_open"]),
        usual["standby"],
        scheduled,
        _presence(zone, values, scheduled, now),
        _forced(overrides, now) if (overrides := zone.overrides) else None,
    )
    if "device_offset" in values:
        intent.device_dial = _on_step(zone, values["device_offset"])
        intent.dial += intent.device_dial - values["device_offset"]
    intent.phase = start.phase_of(zone, conditions, intent, now)
    return intent


def dial_of(zone: Zone, conditions: Conditions) -> float:
    """The operator's dial and the thermostat's add up."""
    values = conditions.values
    dial: float = zone.profile.values["offset"] + values.get("offset", 0.0)
    return dial + values["device_offset"] if "device_offset" in values else dial


def _on_step(zone: Zone, kelvin: float) -> float:
    """In whole steps, so that what is left to write is on the device's step too."""
    step, last = 1.0 / zone.profile.grid.per_kelvin, zone.memory.decision
    kept = last.intent.device_dial if last else 0.0
    return (
        kept if abs(kelvin - kept) < max(0.75 * step, 0.099) else float(round(kelvin / step) * step)
    )


def vote_offset(zone: Zone) -> float:
    most: float = zone.profile.values["max_vote_offset"]
    return max(-most, min(most, zone.vote_offset))


def _presence(
    zone: Zone, values: Mapping[str, Any], scheduled: bool | None, now: float
) -> bool | None:
    """Either sensor can show that someone is there."""
    present: bool | None = values.get("occupied")
    if "motion" in values:
        last = zone.memory.decision
        expected = scheduled is not False or bool(last and last.intent.present)
        own = present and "occupied" in zone.memory.sensors
        return own or motion.is_present(zone.memory.movement, now, expected)
    if present is None and scheduled is None and not zone.profile.values["occupied"]:
        return False
    return present


def _forced(overrides: Sequence[Override], now: float) -> Forced | None:
    """What the overrides that are running hold. The zone's own goes before its building's."""
    forced = None
    for x in overrides:
        if x.start <= now < x.until:
            forced = forced or Forced()
            if x.occupied is not None:
                forced.occupied = x.occupied
                forced.edges = x.edges
            if x.demand_level is not None:
                forced.demand_level = x.demand_level
    return forced
