"""A zone as an operator sees it: in one line among many, and its setpoints step by step."""

from typing import Any

from comfortd.comfort.pmv import COMFORT_LIMIT
from comfortd.control.guards import STANDBY
from comfortd.formats.encoding import number_encoder
from comfortd.formats.zones import SETPOINTS, iso_time, reason, shown
from comfortd.inputs.quantities import Quantity
from comfortd.sites.deciding.decision import Answer
from comfortd.sites.history import week_in_comfort
from comfortd.sites.state import HOUR, PERIOD, Zone

_TIMING = ("unoccupied", "window_open", "standby")
_ASSUMPTIONS = ("radiant_assumed", "radiant_estimated", "bedding_assumed")
_BEYOND_A_SETBACK = (
    1.5  # K; an empty room this far past its setpoint has a plant that is not coping
)


def zone_line(name: str, zone: Zone, by_connector: set[str], now: float) -> dict[str, Any]:
    """`by_connector` has the flags that the states of its points raise."""
    memory, units, made = zone.memory, zone.profile.units, zone.memory.decision
    encode = number_encoder(Quantity.TEMPERATURE, units)
    air, humidity = (memory.sensors.get(x) for x in ("tdb", "rh"))
    # The last value of a lost sensor says nothing of the room.
    tdb = air.value if air and made and made.pmv is not None else None
    flags = set(by_connector)
    if made and made.pmv is not None:
        warm = cool = False
        if made.intent.occupied:
            warm, cool = made.pmv >= COMFORT_LIMIT, made.pmv <= -COMFORT_LIMIT
        elif tdb is not None and made.intent.phase is None:
            warm = tdb > made.cooling + _BEYOND_A_SETBACK
            cool = tdb < made.heating - _BEYOND_A_SETBACK
        flags.update(["too_warm"] * warm + ["too_cool"] * cool)
    flags.update(["sensor_trouble"] * bool(not made or made.troubles))
    running = [x.until for x in zone.overrides if x.start <= now]
    flags.update(["overridden"] * bool(running))
    setpoints = made.setpoints if made else (None,) * 3
    occupied, content = week_in_comfort(zone, now)
    line = {
        "id": zone.id,
        "name": name,
        "building": zone.building and zone.building.id,
        "units": units.name,
        "tdb": None if tdb is None else encode(tdb),
        "rh": humidity and shown("rh", humidity.value, units),
        "pmv": made and shown("pmv", made.pmv, units),
        "occupied": bool(made and made.intent.occupied),
        "status": made.status if made else "stale",
        "reason": reason(made.troubles) if made else None,
        "warming_up": bool(made and made.intent.phase == "start"),
        "override_until": iso_time(max(running)) if running else None,
        "flags": sorted(flags),
        "occupied_hours": round(occupied * PERIOD / HOUR, 2),
        "comfortable_hours": round(content * PERIOD / HOUR, 2),
    }
    for field, t in zip(SETPOINTS, setpoints, strict=True):
        on_device, at = memory.device_setpoints.get(field, (None, 0.0))
        line[field] = None if t is None else encode(t)
        line[f"device_{field}"] = (
            None if on_device is None or now - at > HOUR else encode(on_device)
        )
    return line


def explanation_reply(answer: Answer) -> dict[str, Any]:
    """The edges after each step of a decision, with the codes of what acted in it."""
    zone, result, conditions, band, goal = answer
    made, units = zone.memory.decision, zone.profile.units
    assert made and band and goal
    intent, acted, steps = made.intent, made.limited_by, list[dict[str, Any]]()

    def edges(heating: float, cooling: float) -> dict[str, Any]:
        return {
            x: shown(x, t, units) for x, t in zip(SETPOINTS[::2], (heating, cooling), strict=True)
        }

    def step(name: str, shift: float, widened: float = 0.0, *details: str) -> None:
        low, _, high = band.setpoints
        steps.append(
            {
                "step": name,
                **edges(low + shift - widened, high + shift + widened),
                "details": details,
            }
        )

    votes = 0.0 if conditions.blind else intent.votes
    assumed = [code for code in getattr(result, "warnings", ()) if code in _ASSUMPTIONS]
    step("fallback" if conditions.blind else "comfort", 0.0, 0.0, *assumed)
    if not conditions.blind:
        step("votes", votes)
    step("dial", votes + intent.dial)
    timing = [code for code in (*acted, intent.phase) if code in (*_TIMING, "start", "coast")]
    step("schedule", votes + intent.dial, STANDBY * ("standby" in acted), *timing)
    if not intent.conditioned:
        steps[-1] |= edges(*goal.setpoints[::2])
    guards = [code for code in acted if code not in (*_TIMING, "override")]
    last = "override" if "override" in acted else "guards"
    steps.append({"step": last, **edges(made.heating, made.cooling), "details": guards})
    by_votes = [shown("offset", kelvin, units) for kelvin in made.by_votes]
    return {"steps": steps, "goal": edges(*goal.setpoints[::2]), "moved_by_votes": by_votes}
