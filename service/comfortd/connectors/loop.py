"""The loop that every connector runs: read each device, decide the zones, write what changed."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol

from comfortd.connectors import ownership
from comfortd.connectors.contract import (
    DeviceError,
    HostError,
    Point,
    Showcase,
    Shown,
)
from comfortd.connectors.device import Device
from comfortd.connectors.goals import goal_of
from comfortd.connectors.holds import Goal, Hold, Rules
from comfortd.connectors.places import Places
from comfortd.connectors.settings import Planned
from comfortd.connectors.status import ConnectorStatus, status_of
from comfortd.inputs.quantities import Unit
from comfortd.sites.fields import SENSORS
from comfortd.sites.sensing.readings import Reading, read_one
from comfortd.sites.state import Building, Zone

_GATHERING = 0.25  # s that answers are collected for, so that many zones are decided at once
_STAGGER = 0.02  # s between devices, so that their answers do not fill the event loop
_FAREWELL = 240.0  # s to give every point back, of the five minutes that the service is allowed
_SECOND_TRY = 0.5  # s after the first, for a point that is still held

_log = logging.getLogger("uvicorn.error")


class Host(Protocol):
    """What the loop needs of the service. Each method may raise `HostError`."""

    async def exchange(
        self,
        targets: Mapping[str, Collection[str]],
        readings_of: Callable[[Zone | Building, float], Sequence[Reading]],
    ) -> Mapping[str, tuple[Zone, Mapping[str, Any]]]:
        """Each zone that exists, with the reply fields that it was asked for, in SI."""

    def time_left(self) -> float:
        """Seconds for which no other worker can take the connector over. It raises nothing."""

    async def resumed(self) -> Collection[str]:
        """The zones whose points an operator has handed back since the last call; "" for all."""

    async def zones(self) -> Sequence[Shown]: ...
    async def load(self) -> Mapping[str, list[Hold]]: ...
    async def save(self, device: str, holds: list[Hold]) -> None: ...
    async def publish(self, status: ConnectorStatus) -> None: ...


class Connector:
    def __init__(self, planned: Planned, host: Host) -> None:
        self._config, self._points = config, _ = planned
        self._host = host
        self._link = config.link()
        control = config.mode == "control"
        self._rules = Rules(control, config.max_writes, config.interval, config.resume_after)
        self._devices: list[Device] = []
        self._by_zone = defaultdict[str, list[Hold]](list)
        self._places = Places(config, self._link, self._by_zone)
        self._visits: dict[Device, asyncio.Task[None]] = {}
        self._answered: dict[Device, asyncio.Future[dict[Point, Goal] | None]] = {}
        self._deciding: asyncio.Task[None] | None = None
        self._problems: dict[Point, str] = {}
        self._error: str | None = None

    async def run(self) -> None:
        """Until it is cancelled, when it gives every point back."""
        interval = self._config.interval
        try:
            while not await self.open():
                await self._publish()
                await asyncio.sleep(min(interval, 5.0))
            while True:
                due = time.monotonic() + interval
                await self.beat(interval)
                await asyncio.sleep(due - time.monotonic())
        finally:
            await self.close()

    async def open(self) -> bool:
        try:
            stored, by_device = await self._host.load(), defaultdict(list)
            for point in self._points:
                by_device[point.device].append(point)
            still_held = [x for x, some in stored.items() if any(hold.holding for hold in some)]
            name = self._config.name
            self._by_zone.clear()
            self._devices = [
                Device(
                    f"Connector {name}, device {x}".removesuffix(", device "),
                    x,
                    by_device[x],
                    stored.get(x, ()),
                    self._link,
                    self._host.save,
                    self._host.time_left,
                    self._by_zone,
                )
                for x in dict.fromkeys([*by_device, *still_held])
            ]
            held = [hold.point for device in self._devices for hold in device.holds]
            await self._link.open(list(dict.fromkeys([*self._points, *held])))
        except (DeviceError, HostError) as error:
            if str(error) != self._error:
                _log.warning("Connector %s cannot start: %s", self._config.name, error)
            self._error = str(error)
            return False
        self._error = None
        return True

    async def beat(self, seconds: float) -> None:
        """Visit each device that is not still busy, and wait up to so long for them."""
        due = time.monotonic() + 0.9 * seconds
        with suppress(HostError):
            if resumed := await self._host.resumed():
                for target, some in self._by_zone.items():
                    for hold in some if target in resumed or "" in resumed else ():
                        ownership.resume(hold)
        pause = min(_STAGGER, self._config.interval / 2.0 / max(len(self._devices), 1))
        for device in self._devices:
            if (visit := self._visits.get(device)) is None or visit.done():
                if visit:
                    visit.result()  # a fault of our own restarts the connector
                self._visits[device] = asyncio.create_task(self._visit(device))
                await asyncio.sleep(pause)
        if self._visits:
            await asyncio.wait(self._visits.values(), timeout=max(due - time.monotonic(), 0.0))
        if self._config.shows_zones and isinstance(self._link, Showcase):
            with suppress(HostError, DeviceError):
                await self._show(self._link)
        await self._publish()

    async def close(self) -> None:
        tasks = [*self._visits.values(), *filter(None, [self._deciding])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        # A successor would take our giving back for an operator's change.
        if self._host.time_left() > 0.0:
            with suppress(TimeoutError):
                async with asyncio.timeout(_FAREWELL):
                    await self._give_back()
            for device in self._devices:
                device.log_what_is_kept()
        await self._link.close()

    async def release(self) -> ConnectorStatus:
        """Give back every written point, leftovers too, and say how each then stands."""

        async def visit(device: Device) -> None:
            if device.holds and await device.read():
                await device.steer({}, self._rules._replace(control=True), alive=False)

        try:
            if await self.open():
                await asyncio.gather(*map(visit, self._devices))
        finally:
            await self.close()
        return status_of(self._config, self._devices, {}, self._error)

    async def _give_back(self) -> None:
        async def insist(device: Device) -> None:
            # Twice: after a dropped connection, or once another device's edge is out of the way.
            for pause in (0.0, _SECOND_TRY):
                if device.holding:
                    await asyncio.sleep(pause)
                    with suppress(HostError):
                        await device.give_back(self._rules)

        await asyncio.gather(*map(insist, self._devices), return_exceptions=True)

    async def _visit(self, device: Device) -> None:
        if not await device.read():
            return
        decided = self._answered[device] = asyncio.get_running_loop().create_future()
        if self._deciding is None or self._deciding.done():
            self._deciding = asyncio.create_task(self._decide_those_that_answered())
        # Without the database nothing is written; if that lasts, the lease ends.
        if (goals := await decided) is None:
            device.keep_states()
        else:
            with suppress(HostError):
                await device.steer(goals, self._rules)

    async def _decide_those_that_answered(self) -> None:
        while self._answered:
            if len(self._answered) < len(self._devices):
                await asyncio.sleep(min(_GATHERING, self._config.interval / 4.0))
            waiting, self._answered = self._answered, {}
            goals = None
            try:
                goals = await self._decide(list(waiting))
            except HostError:
                pass
            except Exception:
                _log.exception("Connector %s could not decide its zones", self._config.name)
            for decided in waiting.values():
                if not decided.done():
                    decided.set_result(goals)

    async def _decide(self, devices: list[Device]) -> dict[Point, Goal]:
        reports = {point: x for device in devices for point, x in device.reports.items()}
        by_target: dict[str, list[Point]] = defaultdict(list)
        for point in reports:
            by_target[point.target].append(point)
        problems = dict.fromkeys(reports, "there is no such zone or building")
        units: dict[Point, Unit] = {}

        def readings_of(place: Zone | Building, at: float) -> list[Reading]:
            own = {point: reports[point] for point in by_target[place.id]}
            return self._places.meet(place, own, at, problems, units)

        wanted = {name: [x.field for x in some if x.written] for name, some in by_target.items()}
        decided, goals = await self._host.exchange(wanted, readings_of), {}
        for point, unit in units.items():
            zone, outputs = decided[point.target]
            goals[point] = goal_of(point, self._places.step_of(point), unit, zone, outputs)
        self._problems = {k: x for k, x in self._problems.items() if k not in reports} | problems
        return goals

    async def _show(self, link: Showcase) -> None:
        written = defaultdict(list)
        for zone_id, field, raw in link.received():
            written[zone_id].append((field, raw))

        def readings_of(place: Zone | Building, at: float) -> list[Reading]:
            units = place.profile.units
            return [read_one(name, SENSORS[name], x, units, at) for name, x in written[place.id]]

        if written:
            await self._host.exchange(dict.fromkeys(written, ()), readings_of)
        await link.show(await self._host.zones())

    async def _publish(self) -> None:
        with suppress(HostError):
            status = status_of(self._config, self._devices, self._problems, self._error)
            await self._host.publish(status)
