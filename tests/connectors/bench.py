"""A connector between a real zone and a thermostat with habits, on a clock that the test moves."""

import inspect
import math
from collections import defaultdict
from dataclasses import dataclass, field

from comfortd.connectors import settings
from comfortd.connectors.contract import (
    DeviceError,
    HostError,
    Point,
    PointError,
    Priorities,
    Report,
)
from comfortd.connectors.loop import Connector
from comfortd.control.setpoint import Setpoint
from comfortd.formats.zones import answer_reply
from comfortd.models.bundle import default_bundle
from comfortd.runtime.clock import Clock
from comfortd.runtime.connecting import StoreHost
from comfortd.runtime.store import Store
from tests.sites.place import MONDAY

HEATING = Point("den", "heating_setpoint", "1", "h", written=True, priority=12)
COOLING = Point("den", "cooling_setpoint", "1", "c", written=True, priority=12)
AIR = Point("den", "tdb", "1", "t")


def on_a_bench(story):
    """Makes a test of a coroutine that takes the bench and its plant, and any parameters."""

    def test(told, **parameters):
        told(lambda bench: story(bench, bench.plant, **parameters))

    names = ["told", *list(inspect.signature(story).parameters)[2:]]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    test.__signature__ = inspect.Signature([inspect.Parameter(x, kind) for x in names])
    return test


@dataclass
class Thermostat:
    """A `Link`. Points named in `slots` have a priority array."""

    values: dict = field(default_factory=lambda: {"h": 19.0, "c": 27.0, "t": 22.0})
    slots: dict = field(default_factory=dict)
    step: float = 0.0
    limits: tuple = (-99.0, 199.0)
    beyond: str = "limits"  # or refuses, ignores or resets a value that is beyond its limits
    gap: float = 0.0  # that it keeps by pushing the other edge
    late: int = 0  # beats before it acts on a write
    echoes: bool = False  # meanwhile
    failure: Exception | None = None

    def __post_init__(self):
        self.sent, self.pending = [], []
        self.dead, self.silent, self.deaf = set(), set(), set()

    def resolution(self, point):
        return 0.0

    async def open(self, points):
        pass

    async def close(self):
        pass

    async def read(self, address, points, thorough):
        if address in self.dead:
            raise DeviceError("no answer")
        return [None if x.point in self.silent else self.report(x) for x in points]

    def report(self, point):
        own = self.values[point.point]
        if (slots := self.slots.get(point.point)) is None:
            return Report(own)
        beneath = next((x for at, x in sorted(slots.items()) if at > point.priority), own)
        stronger = any(at < point.priority for at in slots)
        priorities = Priorities(slots.get(point.priority), stronger, beneath)
        return Report(self.in_force(point.point), priorities=priorities)

    def in_force(self, name):
        slots = self.slots.get(name)
        return slots[min(slots)] if slots else self.values[name]

    async def write(self, point, value):
        self.sent.append((point.point, value))
        if self.failure:
            raise self.failure
        outside = type(value) is float and not self.limits[0] <= value <= self.limits[1]
        if outside and self.beyond == "refuses":
            raise PointError("out of range")
        if point.point in self.deaf or (outside and self.beyond == "ignores"):
            return
        if value is None:
            self.slots[point.point].pop(point.priority, None)
        elif not self.late or point.point in self.slots:
            self._act(point, value)
        else:
            self.pending.append([self.late, point, value])
            if self.echoes:
                self.values[point.point] = value

    def tick(self):
        self.values["t"] += 0.01 if round(100 * self.values["t"]) % 2 else -0.01  # not stuck
        for waiting in self.pending:
            waiting[0] -= 1
            if not waiting[0]:
                self._act(*waiting[1:])
        self.pending = [x for x in self.pending if x[0]]

    def _act(self, point, value):
        name = point.point
        if name in "hc":
            low, high = self.limits
            value = math.floor(value / self.step + 0.5) * self.step if self.step else value
            value = 26.0 if value < low and self.beyond == "resets" else min(max(value, low), high)
        if name in self.slots:
            self.slots[name][point.priority] = value
            return
        self.values[name] = value
        if name == "h" and self.gap:
            self.values["c"] = max(self.values["c"], value + self.gap)
        elif name == "c" and self.gap:
            self.values["h"] = min(self.values["h"], value - self.gap)


class Bench(StoreHost, Clock):
    """The service, whose database can be `down` and whose lease has so long `left`."""

    def __init__(self, folder):
        self.folder, self.plant, self.at, self.databases = folder, Thermostat(), MONDAY, 0
        self.down, self.left, self.saves = False, 15.0, 0
        self.profile = {"clo": 1, "rh": 40, "step": 0.5, "timezone": "UTC"}
        self.connector = self.site = None

    def now(self):
        return self.at

    def time_left(self):
        return self.left

    async def new_database(self):
        if self.site:
            self._store.close()
        self.databases += 1
        self.file = self.folder / f"{self.databases}.db"
        super().__init__("bms", Store(f"sqlite:///{self.file}", default_bundle, self))
        self.site = await self._store.site()
        self.site.profiles.put_zone("den", self.profile, None)

    async def start(self, *points, mode="control", **options):
        """Without a `stop` before it, this is a start after a kill."""
        plant = self.plant

        class Config(settings.Config):
            def link(self):
                return plant

        config = Config(name="bms", protocol="", address="", mode=mode, **options)
        self.planned = settings.Planned(config, [AIR, *(points or (HEATING, COOLING))])
        self.connector = Connector(self.planned, self)
        await self.connector.open()

    async def stop(self):
        await self.connector.close()
        return self.edges

    async def run(self, beats=1):
        for _ in range(beats):
            self.at += self.planned.config.interval
            self.plant.tick()
            await self.connector.beat(60.0)
        return self.edges

    async def hold(self, heating, cooling, times=1):
        """By an override."""
        sent = {"heating_setpoint": heating, "cooling_setpoint": cooling, "minutes": 30 * 1440}
        self.site.zones.override("den", sent, None)
        return await self.run(times)

    def edit(self, **patch):
        self.profile |= patch
        self.site.profiles.put_zone("den", patch, None, patch=True)

    def push(self, **readings):
        self.site.zones.push("den", readings, self.at, None)

    def poll(self):
        return answer_reply(self.site.zones.poll("den"), Setpoint)

    @property
    def served(self):
        reply = self.poll()
        return reply["heating_setpoint"], reply["cooling_setpoint"]

    @property
    def edges(self):
        return self.plant.in_force("h"), self.plant.in_force("c")

    async def _call(self, work):
        if self.down or self.left <= 0.0:
            raise HostError
        return work(self.site)

    async def save(self, device, holds):
        await super().save(device, holds)
        self.saves += 1

    async def publish(self, status):
        self.states = defaultdict(str, {x.point: x.state for x in status.points})
        self.problems = {x.point: x.problem for x in status.points}
