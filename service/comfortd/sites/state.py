"""What zones and buildings remember. Times are Unix seconds, and values are in SI.

These are stored by position, so a new field goes last and has a default.
"""

import zlib
from typing import Any, TypeAlias

from msgspec import Raw, Struct, msgpack
from msgspec.structs import replace

from comfortd.control.search import Setpoints
from comfortd.learning.radiant import Walls
from comfortd.learning.start import Habits
from comfortd.sites.device import Takes, on_device, strictest
from comfortd.sites.profile import Profile
from comfortd.sites.sensing.sensors import Sensor, shift
from comfortd.sites.sensing.weather import Weather

PERIOD, HOUR, DAY = 300, 3600, 86400  # s; a zone is sampled, and learns, once a period
_OUTDOORS_LAST = 6 * HOUR
_SKEW = 60.0  # s by which replicas' clocks may differ; more is a step of the clock


class Trouble(Struct, array_like=True, frozen=True, gc=False):
    """What is wrong with one sensor."""

    sensor: str
    status: str  # a `Health`'s, or missing, or contradictory
    lost: bool = False
    shared: bool = False  # it is the building's


class Event(Struct, array_like=True, frozen=True, gc=False):
    """Something that was done to a zone or a building."""

    cause: str
    by: str | None  # the name of the key


class Override(Struct, array_like=True, gc=False):
    """What it leaves None, it does not hold. One that holds setpoints also counts as occupied."""

    until: float
    by: str | None
    occupied: bool | None
    edges: tuple[float, float] | None = None
    start: float = 0.0
    demand_level: float | None = None


class Forced(Struct, array_like=True, gc=False):
    """What the running overrides hold between them."""

    occupied: bool | None = None
    edges: tuple[float, float] | None = None
    demand_level: float | None = None


class Intent(Struct, array_like=True, gc=False):
    """All that people have asked for. None is for what nobody has said."""

    settings: int  # the profile's fingerprint
    clothing: float | None
    activity: float | None
    mode: str
    dial: float  # K
    votes: float  # K
    demand_level: float
    window_open: bool
    standby: bool  # the profile's own
    scheduled: bool | None
    present: bool | None
    forced: Forced | None
    phase: str | None = None  # start or coast
    device_dial: float = 0.0  # K of the dial, that the device adds by itself

    @property
    def asked(self) -> int:
        """It changes with every request, and not as people come and go."""
        shift = round(self.dial - self.device_dial + self.votes, 1)
        wishes = (self.settings, self.clothing, self.activity, self.mode, self.demand_level)
        return zlib.crc32(msgpack.encode((*wishes, shift, self.forced)))

    @property
    def occupied(self) -> bool:
        if self.forced and self.forced.occupied is not None:
            return self.forced.occupied
        return bool(self.scheduled or self.present or (self.scheduled is self.present is None))

    @property
    def conditioned(self) -> bool:
        """Whether the room is to be comfortable."""
        return (self.occupied or self.phase == "start") and not self.window_open

    def fields(self) -> dict[str, Any]:
        """The same, as the fields of a single call."""
        standby = self.standby or (self.scheduled is True and self.present is False)
        demand = self.demand_level
        if forced := self.forced:
            standby = standby and forced.occupied is None
            demand = demand if forced.demand_level is None else forced.demand_level
            demand *= forced.edges is None
        return {
            "offset": self.dial + self.votes,
            "occupied": self.occupied or self.phase == "start",
            "standby": standby,
            "window_open": self.window_open,
            "demand_level": demand,
            "mode": self.mode,
        }


class Pace(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """How far pacing has got."""

    rested_at: float = 0.0  # when the allowance is whole again
    starting: bool = False  # it is on its way from the setback
    since: float | None = None  # when the goal left the deadband
    earned_from: float = 0.0  # from when the rate limit counts


class InUse(Struct, array_like=True, gc=False):
    """The edges for a room in use, while the setpoints are something else."""

    heating: float
    cooling: float
    pace: Pace


class Decision(Struct, array_like=True, omit_defaults=True, gc=False):
    heating: float
    setpoint: float
    cooling: float
    intent: Intent
    comfortable: tuple[float, float]  # the goal's edges, were the zone in use
    limited_by: tuple[str, ...] = ()
    status: str = "ok"  # or degraded; or stale or fault, on the way to the fallback band
    troubles: tuple[Trouble, ...] = ()
    pmv: float | None = None
    pace: Pace = Pace()
    basis: Raw = Raw(msgpack.encode({}))  # the drifting inputs that the setpoints rest on
    by_votes: tuple[float, float] = (0.0, 0.0)  # K of each edge
    in_use: InUse | None = None

    @property
    def occupied_edges(self) -> tuple[float, float]:
        edges = self.in_use or self
        return edges.heating, edges.cooling

    @property
    def setpoints(self) -> Setpoints:
        # Quicker than calling the class, which is written in Python.
        return tuple.__new__(Setpoints, (self.heating, self.setpoint, self.cooling))


class Movement(Struct, array_like=True, gc=False):
    """A motion detector's latest spell of movement, short pauses included."""

    began: float
    ended: float | None


class Estimate(Struct, array_like=True, gc=False):
    """The radiant temperature as a line in the air's, and the margins [PMV] for its error."""

    tdb: float
    tr: float
    follows: float  # K per K
    heating_margin: float
    cooling_margin: float


class Surfaces(Struct, array_like=True, gc=False):
    at: float = 0.0  # when it last learned
    walls: Raw = Raw(msgpack.encode(Walls()))  # large, and unpacked only to learn
    estimate: Estimate | None = None


class Plan(Struct, array_like=True, gc=False):
    """Where a zone stands between its schedule and its setback."""

    at: float = 0.0  # when it last looked
    habits: Raw = Raw(msgpack.encode(Habits()))
    phase: str | None = None  # start or coast
    until: float | None = None  # the schedule's next turn, which ends the phase
    next_start: float | None = None
    last_lead: float = 0.0  # s
    in_use_at: float | None = None
    rests_until: float = 0.0  # before which only an event can change anything


class Attachment(Struct, array_like=True, gc=False):
    """What a connector that has points to write says of a zone."""

    at: float
    shadow: bool
    takes: Takes


class Hour(Struct, array_like=True, gc=False):
    """Sums over the five-minute samples of one hour."""

    start: float
    sums: dict[str, float] = {}
    counts: dict[str, int] = {}


class Memory(Struct, array_like=True, gc=False):
    """What both a zone and a building have."""

    seen: float = 0.0  # when it was last stored
    sensors: dict[str, Sensor] = {}
    weather: Weather | None = None  # once t_out has been pushed
    events: list[Event] = []  # a zone's since its last decision; a building's latest
    event_count: int = 0  # of the building's, or those of them that a zone has followed
    pushed_by: str | None = None
    override: Override | None = None
    # Only a zone has the rest.
    decision: Decision | None = None
    change_count: int = 0
    hour: Hour | None = None
    comfort_days: dict[int, tuple[int, int]] = {}  # by day: occupied samples, and those in comfort
    surfaces: Surfaces | None = None
    plan: Plan | None = None
    movement: Movement | None = None
    # By field, what a connector found in force on the device [°C], and when.
    device_setpoints: dict[str, tuple[float | None, float]] = {}
    attachments: dict[str, Attachment] = {}  # by connector
    point_units: str | None = None  # of its points that name none; a building has this too


class Building(Struct, gc=False):
    id: str
    checked: str  # its profile, for its zones to inherit
    profile: Profile
    memory: Memory


class Zone(Struct, gc=False):
    id: str
    building: Building | None
    profile: Profile  # with what it inherits
    memory: Memory
    vote_offset: float = 0.0  # K
    revision: int = 0
    # Not stored: what has happened since it was loaded.
    changed: bool = False
    records: "list[Record]" = []

    @property
    def in_control(self) -> bool:
        attachments = self.memory.attachments.values()
        return not (
            self.profile.values["shadow"] or (attachments and any(x.shadow for x in attachments))
        )

    def fit_to_device(self) -> None:
        """Narrow its profile to what its connectors have found lately."""
        memory = self.memory
        memory.attachments = {
            k: x for k, x in memory.attachments.items() if memory.seen - x.at < DAY
        }
        self.profile = on_device(
            self.profile.plain or self.profile,
            strictest(x.takes for x in memory.attachments.values()),
        )

    @property
    def overrides(self) -> tuple[Override, ...]:
        """Its building's and its own, running or planned."""
        shared, own = self.building.memory.override if self.building else None, self.memory.override
        return tuple(filter(None, (shared, own))) if shared or own else ()

    def outdoors(self, now: float) -> float | None:
        """The temperature outside now, and not the morning's that clothing rests on."""
        for place in (self, self.building):
            weather = place.memory.weather if place else None
            if weather and now - weather["latest"]["at"] <= _OUTDOORS_LAST:
                return weather["latest"]["t_out"]
        return None

    def has_events(self) -> bool:
        memory, building = self.memory, self.building
        return bool(
            memory.events or (building and building.memory.event_count != memory.event_count)
        )

    def take_events(self) -> list[Event]:
        """Its own and its building's, since the last decision."""
        memory, building = self.memory, self.building
        events, memory.events = memory.events, []
        if building and (missed := building.memory.event_count - memory.event_count):
            events += building.memory.events[-abs(missed) :]
            memory.event_count = building.memory.event_count
        return events


class Change(Struct, gc=False):
    number: int
    at: float
    heating: float
    setpoint: float
    cooling: float
    causes: tuple[str, ...]
    by: str | None


class Sample(Struct, gc=False):
    """A zone as it last was in five minutes, or its means over an hour."""

    hourly: bool
    at: float
    values: dict[str, Any]


class StatusChange(Struct, gc=False):
    at: float
    before: str
    decision: Decision


Record: TypeAlias = Change | Sample | StatusChange


def follow_clock(memory: Memory, now: float) -> bool:
    """Drop an override that is over. If the clock has stepped back, move every remembered time
    with it, and return True."""
    if memory.override and now >= memory.override.until:
        memory.override = None
    if (step := now - memory.seen) > -_SKEW:
        return False
    if (override := memory.override) and override.start <= memory.seen:  # else it keeps its date
        override.start, override.until = override.start + step, override.until + step
    memory.seen, memory.hour = now, None
    for sensor in memory.sensors.values():
        shift(sensor, step)
    if moved := memory.movement:
        memory.movement = Movement(moved.began + step, moved.ended and moved.ended + step)
    if decision := memory.decision:
        for x in (decision, decision.in_use) if decision.in_use else (decision,):
            times = {k: getattr(x.pace, k) for k in ("rested_at", "since", "earned_from")}
            x.pace = replace(x.pace, **{k: t + step for k, t in times.items() if t})
    if weather := memory.weather:
        weather["latest"]["at"] += step
        weather["morning"]["at"] += step
        for day in weather["days"]:
            day["date"] += round(step / 86400.0)
    return True
