"""One device of a connector: reading its points, and holding those that are written."""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence

import msgspec

from comfortd.connectors import answers, holds, ownership, writes
from comfortd.connectors.contract import (
    DeviceError,
    HostError,
    Link,
    Point,
    PointError,
    Raw,
    Report,
)
from comfortd.connectors.holds import Goal, Hold, Rules
from comfortd.connectors.ownership import Sight
from comfortd.connectors.points import HEARTBEAT
from comfortd.connectors.values import scaled
from comfortd.connectors.writes import Write
from comfortd.sites.fields import STATES

_THOROUGH_EVERY = 10  # beats
_ROUNDS = 3  # one edge, the other, and a look at that one
_GIVE_BACK = Goal(None)
_LOGGED = ("overridden", "restarted", "no_effect", "fault")

_log = logging.getLogger("uvicorn.error")


class Device:
    def __init__(
        self,
        label: str,
        address: str,
        points: Sequence[Point],
        stored: Sequence[Hold],
        link: Link,
        save: Callable[[str, list[Hold]], Awaitable[None]],
        time_left: Callable[[], float],
        by_zone: defaultdict[str, list[Hold]],
    ) -> None:
        """`by_zone` is shared with the connector's other devices, and this one adds its holds."""
        self.address = address
        self.sensors = [x for x in points if not x.written]
        self.heartbeats = [x for x in points if x.field == HEARTBEAT]
        self.error: str | None = "it has not been read yet"
        self.reports: dict[Point, Report | None] = {}
        self.latest: dict[Point, Report] = {}  # also of points that have no news
        self.refusals: dict[Point, str] = {}
        self.shadowed: set[Point] = set()
        self._label, self._link, self._save, self._time_left = label, link, save, time_left
        self._beats = self._pulses = 0
        self._untold: dict[Point, Report] = {}  # states that the zones have not had
        self._interrupted = True
        self._unseen: set[Point] = set()  # since an interruption
        self._failing = self._dropped = False
        listed = {_identity(x): x for x in points if x.written and x.field != HEARTBEAT}
        known = {_identity(hold.point): hold for hold in stored}
        # A hold whose row has gone or changed stays until its point has been given back.
        self._leaving = [x for key, x in known.items() if key not in listed and x.holding]
        self._listed = [known.get(key) or Hold(point) for key, point in listed.items()]
        for hold, point in zip(self._listed, listed.values(), strict=True):
            hold.point = point
        self._stored = holds.lasting(stored)
        self._by_zone = by_zone
        for hold in self.holds:
            by_zone[hold.point.target].append(hold)

    @property
    def holds(self) -> list[Hold]:
        return self._leaving + self._listed

    @property
    def holding(self) -> bool:
        return any(hold.holding for hold in self.holds)

    async def read(self) -> bool:
        """Whether the device answered."""
        self._beats += 1
        thorough = self._interrupted or self._beats % _THOROUGH_EVERY == 0
        self.reports = {}
        try:
            self._dropped = await self._read([*self.sensors, *self._held_points()], thorough)
        except DeviceError as error:
            self._failed(error)
            return False
        for point, report in self._untold.items():
            self.reports[point] = self.reports[point] or report
        self._untold = {}
        if self._failing:
            _log.info("%s answers again", self._label)
        self.error, self._failing = None, False
        return True

    def keep_states(self) -> None:
        """For the next beat, since a state such as an open window may be sent only once."""
        self._untold = {k: x for k, x in self.reports.items() if x and k.field in STATES}

    async def steer(self, goals: Mapping[Point, Goal], rules: Rules, *, alive: bool = True) -> None:
        """Bring the points that have just been read to their goals; give back those with none."""
        try:
            for _ in range(_ROUNDS):
                if not (due := self._plan(goals, rules)):
                    break
                for write in due:
                    writes.begin(write, time.time())
                if not all(write.releases for write in due):  # giving back needs no database
                    await self.store()
                for write in due:
                    taken, hold = await self._write(write.hold.point, write.value), write.hold
                    if not taken and not write.releases and hold.obeyed:
                        answers.refused(hold, time.time())
                await self._read(self._held_points(), False)
            if rules.control and alive:
                for point in self.heartbeats:
                    await self._write(point, float(1 - self._pulses % 2))
                self._pulses += 1
        except DeviceError as error:
            self._failed(error)
        for gone in (hold for hold in self._leaving if not hold.holding):
            self._by_zone[gone.point.target].remove(gone)
        self._leaving = [hold for hold in self._leaving if hold.holding]
        await self.store()

    async def give_back(self, rules: Rules) -> None:
        """Without the zones, and so without the database if need be."""
        for hold in self.holds:
            hold.attempts = 0  # there is no time to wait for a retry
        try:
            # Withdrawing our priority undoes nobody's change, so it need not wait for a reading.
            if not all(hold.prioritised for hold in self.holds if hold.holding):
                await self._read(self._held_points(), False)
        except DeviceError as error:
            self._failed(error)
        else:
            await self.steer({}, rules, alive=False)

    def log_what_is_kept(self) -> None:
        if kept := [hold.point.point for hold in self.holds if hold.holding]:
            _log.error("%s may keep our values at %s", self._label, ", ".join(kept))

    async def store(self) -> None:
        if (lasting := holds.lasting(self.holds)) != self._stored:
            await self._save(self.address, self.holds)
            self._stored = lasting

    def _held_points(self) -> list[Point]:
        return [hold.point for hold in self.holds]

    async def _read(self, points: Sequence[Point], thorough: bool) -> bool:
        """Whether a connection had dropped."""
        reports = await self._link.read(self.address, points, thorough)
        self.reports.update(zip(points, reports, strict=True))
        self.latest.update((k, x) for k, x in zip(points, reports, strict=True) if x)
        dropped = any(report.reconnected for report in reports if report)
        # Some gateways close every idle connection, and then a drop says nothing.
        self._interrupted |= dropped and not self._dropped
        return dropped

    def _plan(self, goals: Mapping[Point, Goal], rules: Rules) -> list[Write]:
        now, ready = time.time(), defaultdict[str, list[Hold]](list)
        leaving = [hold for hold in self._leaving if hold.holding]
        # A changed row starts once its point has been given back under the old one.
        busy = {hold.point.point for hold in leaving}
        if self._interrupted:
            self._unseen = set(self._held_points())
        for hold in self.holds:  # all first, since each edge is judged beside the other
            if (report := self.reports.get(hold.point)) and report.value is not None:
                hold.in_force = scaled(hold.point, report.value)
        for hold in leaving + [x for x in self._listed if x.point.point not in busy]:
            if self._notice(hold, self._goal(hold, goals), rules, now):
                ready[hold.point.target].append(hold)
        self._interrupted = False
        due = []
        for target, some in ready.items():
            wanted, neighbours = [self._goal(x, goals) for x in some], self._by_zone[target]
            planned = writes.plan(some, wanted, rules, now, neighbours)
            # At the first beat, another device may not have shown the other edge yet.
            early = self._beats == 1 and any(x.point.device != self.address for x in neighbours)
            due += [write for write in planned if write.releases or not early]
        return due

    def _goal(self, hold: Hold, goals: Mapping[Point, Goal]) -> Goal:
        return _GIVE_BACK if hold in self._leaving else goals.get(hold.point, _GIVE_BACK)

    def _notice(self, hold: Hold, goal: Goal, rules: Rules, now: float) -> bool:
        """Whether the point can be written."""
        point, before = hold.point, hold.state
        (self.shadowed.discard if goal.control else self.shadowed.add)(point)
        if (report := self.reports.get(point)) is None:
            ownership.notice(hold, Sight(None, None, self._interrupted, now), goal, rules)
        elif report.fault and report.value is None:
            hold.state = "fault"
        else:
            near = [x for x in self._by_zone[point.target] if x.point.device == self.address]
            sight = Sight(report, writes.opposite(hold, near), point in self._unseen, now)
            ownership.notice(hold, sight, goal, rules)
            self._unseen.discard(point)
            if hold.state != "no_effect":
                self.refusals.pop(point, None)
        if hold.state != before and hold.state in _LOGGED:
            state = hold.state.replace("_", " ")
            _log.warning(
                "%s, %s: %s", self._label, point.point, ": ".join(filter(None, (state, hold.note)))
            )
        return hold.state != "fault"

    async def _write(self, point: Point, value: Raw | None) -> bool:
        """Whether the device took it."""
        if self._time_left() <= 0.0:  # as after a pause of this process
            raise HostError("another worker may have taken over")
        try:
            await self._link.write(point, value / point.scale if type(value) is float else value)
        except PointError as error:
            if point not in self.refusals:
                _log.warning("%s, %s: %s", self._label, point.point, error)
            self.refusals[point] = str(error)
            return False
        self.refusals.pop(point, None)
        return True

    def _failed(self, error: DeviceError) -> None:
        if not self._failing:
            _log.warning("%s does not answer: %s", self._label, error)
        self.error, self._failing, self._interrupted = str(error), True, True


def _identity(point: Point) -> Point:
    return msgspec.structs.replace(point, row=0, step=0.0)
