"""Why setpoints change. A cause is a name, and mostly a direction too: `humidity:rose`."""

from collections.abc import Sequence
from typing import Any

from msgspec import Raw, msgpack
from msgspec.structs import asdict, astuple

from comfortd.control.search import Setpoints
from comfortd.sites.deciding.band import Band
from comfortd.sites.deciding.conditions import Conditions
from comfortd.sites.deciding.limits import Goal
from comfortd.sites.state import Event, Forced, Intent, Zone

# By the field of an `Intent`.
_REQUESTS = {
    **{"settings": "edit", "clothing": "clothing", "activity": "activity", "mode": "mode"},
    **{"dial": "dial", "votes": "votes", "demand_level": "demand", "window_open": "window"},
    **{"scheduled": "schedule", "present": "occupancy", "forced": "override", "phase": "start"},
}
# By driver: its cause, and about how far [K] one unit of it moves the heating and the cooling
# setpoint of an office. The signs are those of Fanger's equation; the sizes only rank the causes.
_DRIFTS = {
    "clo": ("weather", -6.0, -5.0),
    "moisture": ("humidity", -0.001, -0.001),
    "radiant": ("radiant", -0.5, -0.5),
    "air_speed": ("air_speed", 6.0, 4.0),
    "heating_margin": ("margin", -5.0, 0.0),
    "cooling_margin": ("margin", 0.0, 5.0),
    "coast": ("coast", -5.0, 5.0),
    "dial": ("dial", 1.0, 1.0),
    "votes": ("votes", 1.0, 1.0),
}
_SENSORS = {
    "weather": ("t_out", "t_running_mean", "clo"),
    "humidity": ("rh", "dew_point", "wet_bulb"),
    **dict.fromkeys(("radiant", "margin"), ("tr", "tg")),
    "air_speed": ("v", "vr"),
}
_GUARDS = ("condensation", "warm_weather")  # those that follow readings
_WORTH_NAMING = 0.25  # of the largest cause's effect


class Basis(dict[str, float]):
    """What setpoints rest on: each driver, and a 1 for each guard that acts and sensor lost."""

    def __missing__(self, name: str) -> float:
        return 0.0

    @classmethod
    def unpacked(cls, packed: Raw) -> "Basis":
        return cls(msgpack.decode(packed))

    @classmethod
    def shifted(cls, packed: Raw, name: str, by: float) -> Raw:
        basis = cls.unpacked(packed)
        basis[name] += by
        return basis.packed()

    def packed(self) -> Raw:
        """Most decisions never look at it, and so need not read it."""
        return Raw(msgpack.encode({name: float(x) for name, x in self.items() if x}))


def differences(before: Intent, after: Intent) -> dict[str, str]:
    """The cause for each field that differs."""
    found = {}
    for field, name in _REQUESTS.items():
        old, new = getattr(before, field), getattr(after, field)
        if field == "phase":  # a coast is drift
            old, new = old == "start", new == "start"
        if old != new:
            found[field] = name if field == "settings" else f"{name}:{_direction(field, old, new)}"
    return found


def _direction(field: str, old: Any, new: Any) -> str:
    if field == "mode":
        return str(new)
    if field == "forced":
        held, holds = (sum(x is not None for x in astuple(one or Forced())) for one in (old, new))
        return "ended" if holds < held else "began"
    if field in ("window_open", "scheduled", "present", "phase"):  # None lies between
        return "began" if new or old is False else "ended"
    return "set" if old is None or new is None else "rose" if new > old else "fell"


def basis_of(conditions: Conditions, intent: Intent, band: Band, goal: Goal) -> Basis:
    basis = {"dial": intent.dial} | {code: code in goal.limited_by for code in _GUARDS}
    if band.drivers is None:
        return Basis(basis, blind=1.0)
    basis |= {f"lost {x.sensor}": x.lost for x in conditions.troubles}
    return Basis(basis | asdict(band.drivers), votes=intent.votes)


def blended(old: Basis, new: Basis, share: float) -> Basis:
    """What setpoints rest on after that share of the way from the one to the other."""
    return Basis({name: old[name] + share * (new[name] - old[name]) for name in old | new})


def of_drift(old: Basis, new: Basis, served: Setpoints, goal: Setpoints) -> list[str]:
    """What has changed since the setpoints were set, and pushes the way that they now move."""
    if (blinded := new["blind"] - old["blind"]) != 0.0:
        return [f"sensor:{'lost' if blinded > 0.0 else 'found'}"]
    index = max((0, 2, 1), key=lambda i: round(abs(goal[i] - served[i]), 6))
    move, pushes = goal[index] - served[index], list[tuple[float, str]]()
    for driver, (name, on_heating, on_cooling) in _DRIFTS.items():
        change = new[driver] - old[driver]
        effect = change * (on_heating + (on_cooling - on_heating) * index / 2.0) / move
        if effect > 1e-6:
            pushes.append((effect, _drift(name, change, old, new)))
    pushes.sort(reverse=True)
    named = [cause for effect, cause in pushes if effect >= _WORTH_NAMING * pushes[0][0]]
    guards = [code for code in _GUARDS if old[code] or new[code]]
    if guards and sum(effect for effect, _ in pushes) < 0.5:
        return ["guard", *guards]
    return named or ["recalculation"]


def _drift(name: str, change: float, old: Basis, new: Basis) -> str:
    keys = [f"lost {sensor}" for sensor in _SENSORS.get(name, ())]
    if lost := sum(new[key] - old[key] for key in keys):
        return f"sensor:{'lost' if lost > 0.0 else 'found'}"
    if name == "coast":
        return f"coast:{'began' if change > 0.0 else 'ended'}"
    # Less clothing means warmer weather, and a wider band less of a margin for error.
    return f"{name}:{'rose' if (change > 0.0) != (name in ('weather', 'margin')) else 'fell'}"


def author(zone: Zone, causes: Sequence[str], events: Sequence[Event]) -> str | None:
    """The key whose request led to a change; for a drift, the key that last sent the readings."""
    names = [cause.partition(":")[0] for cause in causes]
    for event in reversed(events):
        if event.by and (event.cause in names or (event.cause == "reset" and "edit" in names)):
            return event.by
    if "override:began" in causes:
        return next((x.by for x in reversed(zone.overrides) if x.by), None)
    if names[0] not in (*_SENSORS, "sensor", "guard"):
        return None
    ways = _SENSORS[names[0]] if names[0] in ("weather", "humidity") else None
    shared = ways and zone.memory.sensors.keys().isdisjoint(ways)
    return (zone.building if shared and zone.building else zone).memory.pushed_by
