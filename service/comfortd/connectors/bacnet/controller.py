"""One device, for as long as it goes on answering."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import islice

from comfortd.connectors.bacnet import objects
from comfortd.connectors.bacnet.addresses import Station
from comfortd.connectors.bacnet.config import Config
from comfortd.connectors.bacnet.numbers import WHICHEVER_DEVICE, Kind, Property, RefusedError
from comfortd.connectors.bacnet.objects import Facts, identifier_of
from comfortd.connectors.bacnet.reader import Reader, Reference, Result, single
from comfortd.connectors.bacnet.stack import Stack
from comfortd.connectors.bacnet.subscriptions import Subscriptions
from comfortd.connectors.bacnet.tags import Identifier
from comfortd.connectors.contract import DeviceError, Point, Report

_SAMPLE = 4  # subscribed sensors polled at each beat, to show that device and subscriptions live
_SUBSCRIBING = 0.1  # of a beat
_SENSED = (Property.PRESENT_VALUE, Property.STATUS_FLAGS)
_COMMANDED = (*_SENSED, Property.PRIORITY_ARRAY, Property.RELINQUISH_DEFAULT)
_RESTART: Reference = (WHICHEVER_DEVICE, Property.TIME_OF_DEVICE_RESTART, None)
_WHO: Reference = (WHICHEVER_DEVICE, Property.OBJECT_IDENTIFIER, None)
_PASSING = ("device", "resources")  # classes of error, such as that of a busy device


class RestartedError(DeviceError):
    pass


class Controller:
    def __init__(self, stack: Stack, device: Station, config: Config, instance: int | None) -> None:
        """Without an `instance`, it is that of whichever device answers first."""
        self.instance = instance
        self.recognised = False  # it has answered, and not as another device
        self.subscriptions = Subscriptions(stack, device, config.cov_lifetime)
        self._reader, self._config = Reader(stack, device), config
        self._facts: dict[Point, Facts] = {}
        self._watched: deque[Point] = deque()  # the next to be sampled come first
        self._plain: set[Point] = set()  # written, and without a priority array
        self._last_told: dict[Point, tuple[object, Report]] = {}
        self._started: Result | None = None

    async def read(self, points: Sequence[Point], thorough: bool) -> list[Report]:
        if unknown := [x for x in points if x not in self._facts]:
            await self._learn(unknown)
        if sensing := not all(x.written for x in points):
            self.subscriptions.review()
        told = self._told() if sensing and not thorough else {}
        reports = await self._poll([x for x in points if x not in told])
        if told and self.subscriptions.in_doubt:
            told = await self._poll(list(told))
        if sensing:
            self._watched.rotate(-_SAMPLE)
            watched = (identifier_of(x.point) for x in self._watched)
            await self.subscriptions.renew(watched, min(_SUBSCRIBING * self._config.interval, 2.0))
        return [told.get(point) or reports[point] for point in points]

    def _told(self) -> dict[Point, Report]:
        """What notifications say of the sensors outside this beat's sample."""
        now, reports = time.monotonic(), {}
        for point in islice(self._watched, _SAMPLE, None):
            if news := self.subscriptions.current(identifier_of(point.point), now):
                last = self._last_told.get(point)
                if last is None or last[0] is not news:
                    report = objects.reading(point, self._facts[point], *news)
                    last = self._last_told[point] = (news, report)
                reports[point] = last[1]
        return reports

    async def _learn(self, points: Sequence[Point]) -> None:
        wanted = {x: objects.lasting(x, subscribing=self._config.cov) for x in points}
        for point, results in (await self._fetch(wanted)).items():
            named = dict[int, Result](zip(wanted[point], results, strict=True))
            for result in results:  # without its unit, a value would be misread from now on
                _raise_if_passing(result)
            facts = self._facts[point] = objects.facts_of(named)
            if self._config.cov and not point.written and objects.notifies_finely(point, facts):
                self._watched.append(point)

    async def _poll(self, points: Sequence[Point]) -> dict[Point, Report]:
        wanted = {x: _COMMANDED if x.written and x not in self._plain else _SENSED for x in points}
        reports = {}
        for point, (value, flags, *command) in (await self._fetch(wanted)).items():
            facts = self._facts[point]
            report = objects.reading(point, facts, value, flags)
            if command:
                array, default = command
                ours = point.priority or self._config.priority
                report = objects.commanded(report, flags, array, default, ours)
                if report.value is not None and not report.priorities:
                    self._plain.add(point)
            elif self._watched and not point.written:
                self.subscriptions.polled(identifier_of(point.point), value, flags, facts.increment)
            if isinstance(value, RefusedError):
                self._forget(point)  # it may come back as something else
            reports[point] = report
        return reports

    def _forget(self, point: Point) -> None:
        del self._facts[point]
        self._plain.discard(point)
        if point in self._watched:
            self._watched.remove(point)

    async def _fetch(self, wanted: Mapping[Point, Sequence[int]]) -> dict[Point, list[Result]]:
        references: list[Reference] = [
            (identifier_of(x.point), name, None) for x, names in wanted.items() for name in names
        ]
        own = self._about_itself()
        results = iter(await self._reader.read([*own, *references]))
        for (_, name, _), result in zip(own, results, strict=False):
            if name == Property.OBJECT_IDENTIFIER:
                await self._recognise(result)
            elif isinstance(result, list) and self._started not in (None, result):
                raise RestartedError("it has restarted")
            else:
                self._started = result
        return {point: [next(results) for _ in names] for point, names in wanted.items()}

    def _about_itself(self) -> list[Reference]:
        """What rides along in each read. What a device has refused is not asked again."""
        restart = [] if isinstance(self._started, RefusedError) else [_RESTART]
        if self.instance is None:
            return restart if self.recognised else [_WHO, *restart]
        # By number, since older devices do not know the wildcard.
        return [(Identifier.of(Kind.DEVICE, self.instance), *_WHO[1:]), *restart]

    async def _recognise(self, answer: Result) -> None:
        _raise_if_passing(answer)
        if self.instance is None:
            self.instance = _instance_in(answer)
        elif _instance_in(answer) != self.instance:
            found = _instance_in((await self._reader.read([_WHO]))[0])
            who = "another device" if found is None else f"device {found}"
            raise DeviceError(f"{who} answers at the address of device {self.instance}")
        self.recognised = True


def _instance_in(result: Result) -> int | None:
    return identifier.instance if isinstance(identifier := single(result), Identifier) else None


def _raise_if_passing(result: Result) -> None:
    if isinstance(result, RefusedError) and result.error_class in _PASSING:
        raise DeviceError(f"it answers {result.code}")
