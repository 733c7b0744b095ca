"""The simulated rooms: each drifts with the weather, and its plant follows the setpoints."""

import math
import random
import time
from dataclasses import dataclass, field
from typing import Any

from comfortd.physics.moist_air import saturation_pressure
from comfortd.sites.state import Decision

BUILDING = "demo"
PROFILE = {"name": "Simulated office", "schedule": "Mon-Fri 08:00-18:00", "step": 0.5}
_HOUR, _DAY = 3600.0, 86400.0
_TIME_CONSTANT = 22 * _HOUR
_PLANT = 3.0 / _HOUR  # K/s


@dataclass
class Room:
    id: str
    name: str
    gain: float = 0.5  # K/h from people and machines, when it is in use
    sun: float = 0.0  # K/h at noon
    profile: dict[str, Any] = field(default_factory=dict)
    # How long before the demo starts each of these fails [s].
    cooling_fails: float = -math.inf
    humidity_fails: float = -math.inf
    thermometer_fails: float = -math.inf
    tdb: float = 20.0

    def step(self, decision: Decision | None, now: float, seconds: float, ago: float) -> None:
        in_use = bool(decision and decision.intent.occupied)
        heat = (self.gain * in_use + self.sun * max(_daily(now, 13.0), 0.0)) / _HOUR
        self.tdb += seconds * (heat + (outdoors(now) - self.tdb) / _TIME_CONSTANT)
        if decision:
            most = _PLANT * seconds
            self.tdb += min(max(decision.heating - self.tdb, 0.0), most)
            self.tdb -= min(
                max(self.tdb - decision.cooling, 0.0), most * (ago > self.cooling_fails)
            )

    def readings(self, now: float, ago: float, noise: random.Random) -> dict[str, Any]:
        vapour = 0.6 * saturation_pressure(outdoors(now) - 4.0 * _daily(now, 15.0)) + 300.0
        rh = round(100.0 * vapour / saturation_pressure(self.tdb) + noise.gauss(0.0, 0.4))
        sent = {"rh": rh if ago > self.humidity_fails else "fault"}
        if ago > self.thermometer_fails:
            sent["tdb"] = round(self.tdb + noise.gauss(0.0, 0.05), 1)
        return sent


def rooms() -> list[Room]:
    always = {"schedule": "00:00-24:00"}
    return [
        Room("control-room", "Control room", 1.0, profile=always, cooling_fails=17 * _HOUR),
        Room("reception", "Reception", 0.3, 0.3, profile=always),
        Room("meeting-1", "Meeting room 1", 0.9, humidity_fails=5 * _HOUR),
        Room("meeting-2", "Meeting room 2", 0.8),
        Room("open-north", "Open office, north", 0.6),
        Room("open-south", "Open office, south", 0.6, 0.9),
        Room("library", "Library", 0.3, thermometer_fails=9 * _HOUR),
        Room("workshop", "Workshop", 0.7, profile={"met": 1.6}),
    ]


def outdoors(now: float) -> float:
    """A mild week with a cooler spell [°C]."""
    return 13.0 + 4.0 * _daily(now, 15.0) + 3.0 * math.sin(2.0 * math.pi * now / (9.0 * _DAY))


def _daily(now: float, peak_hour: float) -> float:
    local = time.localtime(now)
    return math.cos(2.0 * math.pi * (local.tm_hour + local.tm_min / 60.0 - peak_hour) / 24.0)
