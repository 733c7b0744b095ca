"""What the devices have published, and which of it is news."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from comfortd.connectors.contract import DeviceError, Point, Raw, Report
from comfortd.connectors.mqtt import payloads
from comfortd.connectors.mqtt.payloads import Address
from comfortd.connectors.values import same
from comfortd.sites.fields import STATES

_FRESH = 300.0  # s, within which a measurement counts as of now
_STATE_LASTS = 4 * 86400.0  # s, as a zone's default max_state_age


class Inbox:
    def __init__(self, points: Sequence[Point], any_age: bool) -> None:
        self._any_age = any_age
        self._watched: dict[str, list[tuple[Point, Address]]] = defaultdict(list)
        for point in points:
            if address := payloads.shown_at(point):
                self._watched[address.topic].append((point, address))
        self._devices = {point.device for point in points}
        self._offline: set[str] = set()
        self._just_left: set[str] = set()  # offline, and not read since
        self._interruptions: dict[str, str] = {}
        self._news: dict[Point, Report] = {}  # a written point's stays, as what is in force
        self._last: dict[Point, Report] = {}
        self._last_seen: dict[str, float] = {}
        self._awaited: dict[Point, tuple[Raw, asyncio.Event]] = {}

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, self._devices), *self._watched]))

    def take(self, device: str, points: Sequence[Point]) -> list[Report | None]:
        if device in self._just_left:
            self._just_left.remove(device)
            # A sensor that sleeps goes offline right after its reading.
            news = (self._news.get(x) for x in points if not x.written)
            if any(x and not x.fault and not x.undated for x in news):
                offline = Report(None, f"{device} says that it is offline")
                return [offline if x.written else self._news.pop(x, None) for x in points]
        self.insist_online(device)
        if cause := self._interruptions.pop(device, None):
            raise DeviceError(cause)
        return [self._news.get(x) if x.written else self._news.pop(x, None) for x in points]

    def insist_online(self, device: str) -> None:
        if device in self._offline:
            raise DeviceError(f"{device} says that it is offline")

    def expect(self, point: Point, value: Raw) -> None:
        if payloads.shown_at(point):
            self._awaited[point] = value, asyncio.Event()

    async def echoes(self, points: Sequence[Point], seconds: float) -> None:
        """Wait, at most so long, for those that have just been written to show it."""
        awaited = [point for point in points if point in self._awaited]
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                for point in awaited:
                    await self._awaited[point][1].wait()
        for point in awaited:
            del self._awaited[point]

    def hear(self, topic: str, payload: bytes, retained: bool) -> None:
        # An empty payload only clears what the broker had retained.
        if not payload or (topic not in self._watched and topic not in self._devices):
            return
        content = payloads.parsed(payload)
        if topic in self._devices:
            self._offline.discard(topic)
            self._just_left.discard(topic)
            if payloads.says_offline(content):
                self._offline.add(topic)
                self._just_left.add(topic)
                self._interruptions[topic] = f"{topic} has been offline"
                # It may restart, so what it showed is no longer known to be in force.
                self._news = {
                    k: x for k, x in self._news.items() if k.device != topic or not k.written
                }
        age = self._age(topic, content, retained)
        for point, address in self._watched.get(topic, ()):
            try:
                report = payloads.report_of(content, address, point)
            except KeyError as absent:
                if point not in self._last:  # else this message is just about something else
                    self._news[point] = Report(None, absent.args[0])
                continue
            if point.written:
                self._shown(point, report)
            elif self._any_age or self._is_news(point, report, age):
                self._news[point] = report._replace(undated=age is None)
            self._last[point] = report

    def dropped(self) -> None:
        self._offline.clear()
        self._just_left.clear()
        cause = "the connection to the broker has dropped"
        self._interruptions = dict.fromkeys(self._devices, cause)
        # Only a state still holds after an outage of any length.
        self._news = {k: x for k, x in self._news.items() if k.field in STATES}

    def _age(self, topic: str, content: Any, retained: bool) -> float | None:
        """In seconds; infinite for a message that we have had before, and None if unknown."""
        if (seen := payloads.last_seen(content)) is None:
            return None if retained else 0.0
        before, self._last_seen[topic] = self._last_seen.get(topic), seen
        if seen == before:
            return math.inf
        # A time that has moved on is news, however wrong the sender's clock.
        return 0.0 if before and seen > before and not retained else time.time() - seen

    def _is_news(self, point: Point, report: Report, age: float | None) -> bool:
        if point.field not in STATES:
            return age is not None and age < _FRESH
        # A state is sent when it changes, so the last one sent still holds.
        if age == math.inf:
            return report != self._last.get(point)
        return age is None or age < _STATE_LASTS

    def _shown(self, point: Point, report: Report) -> None:
        before = self._news.get(point, Report(None)).value
        # A bad message does not hide the last value, or the point could not be given back.
        self._news[point] = report._replace(value=before) if report.fault else report
        if point in self._awaited and not report.fault:
            written, echoed = self._awaited[point]
            # The echo of its neighbour on the same topic still has this point's old value.
            if same(report.value, written) or (before and not same(report.value, before)):
                echoed.set()
