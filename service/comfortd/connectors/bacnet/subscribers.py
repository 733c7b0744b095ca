"""Those who have subscribed to comfortd's objects, and what each has been told."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from comfortd.connectors.bacnet.addresses import Station
from comfortd.connectors.bacnet.catalogue import Catalogue
from comfortd.connectors.bacnet.numbers import Property, RefusedError, Service, Unconfirmed
from comfortd.connectors.bacnet.stack import Stack
from comfortd.connectors.bacnet.tags import (
    Identifier,
    Tags,
    application,
    context,
    enclose,
    number_of,
)
from comfortd.connectors.contract import DeviceError

_MOST = 30_000  # subscriptions
_MOST_SUBSCRIBERS = 64
_PAUSE = 0.001  # s between notifications, so that a burst does not overrun a subscriber
# A COV increment of 0. It is optional, but @bacnet-js/client cannot read a list without it.
_ANY_CHANGE = bytes.fromhex("4c00000000")
_REPORTED = (Property.PRESENT_VALUE, Property.STATUS_FLAGS)


@dataclass
class _Subscription:
    confirmed: bool
    ends: float
    told: bytes = b""


class Subscribers:
    def __init__(self, stack: Stack, catalogue: Catalogue) -> None:
        self._stack, self._catalogue = stack, catalogue
        self._all: dict[Station, dict[tuple[int, Identifier], _Subscription]] = {}
        self._to_check: dict[Station, set[tuple[int, Identifier]]] = {}
        self._telling: dict[Station, asyncio.Task[None]] = {}

    async def subscribe(self, subscriber: Station, tags: Tags) -> None:
        parts = dict(tags)
        key = (number_of(parts.get(0)), Identifier(number_of(parts.get(1))))
        theirs = self._all.get(subscriber, {})
        theirs.pop(key, None)
        if 2 not in parts and 3 not in parts:  # a cancellation
            return
        if Property.PRESENT_VALUE not in self._catalogue.properties(key[1]):
            raise RefusedError("object", "optional-functionality-not-supported")
        crowded = subscriber not in self._all and len(self._all) >= _MOST_SUBSCRIBERS
        if crowded or sum(map(len, self._all.values())) >= _MOST:
            raise RefusedError("resources", "no-space-to-add-list-element")
        ends = time.monotonic() + (number_of(parts.get(3, b"\0")) or math.inf)
        theirs[key] = _Subscription(bool(number_of(parts.get(2))), ends)
        self._all[subscriber] = theirs
        self._check(subscriber, {key})

    def changed(self, identifier: Identifier | None = None) -> None:
        """That object may have, or any."""
        self._all = {subscriber: x for subscriber, x in self._all.items() if x}
        for subscriber, theirs in self._all.items():
            self._check(subscriber, {key for key in theirs if identifier in (None, key[1])})

    def active(self) -> Iterator[bytes]:
        """Each as a BACnetCOVSubscription."""
        now = time.monotonic()
        for subscriber, theirs in self._all.items():
            recipient = enclose(0, enclose(1, application((subscriber.network, subscriber.mac))))
            for (process, identifier), subscription in theirs.items():
                if (left := subscription.ends - now) > 0.0:
                    yield (
                        enclose(0, recipient + context(1, process))
                        + enclose(1, context(0, identifier) + context(1, Property.PRESENT_VALUE))
                        + context(2, subscription.confirmed)
                        + context(3, _time_remaining(left))
                        + _ANY_CHANGE
                    )

    def close(self) -> None:
        for task in self._telling.values():
            task.cancel()

    def _check(self, subscriber: Station, keys: set[tuple[int, Identifier]]) -> None:
        self._to_check.setdefault(subscriber, set()).update(keys)
        if subscriber not in self._telling:
            self._telling[subscriber] = asyncio.create_task(self._tell_all(subscriber))

    async def _tell_all(self, subscriber: Station) -> None:
        keys = self._to_check[subscriber]
        try:
            with suppress(DeviceError):  # it is told at the next beat
                while keys:
                    told = await self._tell(subscriber, keys.pop())
                    await asyncio.sleep(_PAUSE if told else 0)
        finally:
            del self._telling[subscriber], self._to_check[subscriber]

    async def _tell(self, subscriber: Station, key: tuple[int, Identifier]) -> bool:
        theirs, (process, identifier) = self._all.get(subscriber, {}), key
        subscription = theirs.get(key)
        if subscription is None or (left := subscription.ends - time.monotonic()) <= 0.0:
            theirs.pop(key, None)
            return False
        try:
            properties = self._catalogue.properties(identifier)
        except RefusedError:
            # Its zone has been deleted, and the last value must not pass for a good one.
            properties = self._catalogue.of_deleted(identifier)
            del theirs[key]
        values = b"".join(context(0, x) + enclose(2, application(properties[x])) for x in _REPORTED)
        if values == subscription.told:
            return False
        content = context(0, process) + context(1, self._catalogue.device) + context(2, identifier)
        content += context(3, _time_remaining(left)) + enclose(4, values)
        if subscription.confirmed:
            with suppress(RefusedError):
                await self._stack.ask(subscriber, Service.COV_NOTIFICATION, content)
        else:
            await self._stack.tell(subscriber, Unconfirmed.COV_NOTIFICATION, content)
        subscription.told = values
        return True


def _time_remaining(seconds: float) -> int:
    return math.ceil(seconds) if seconds < math.inf else 0  # 0 means for ever
