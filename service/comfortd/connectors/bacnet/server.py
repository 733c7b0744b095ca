"""The services that comfortd answers as a device."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from comfortd.connectors.bacnet.addresses import Station
from comfortd.connectors.bacnet.catalogue import SEGMENTS_BOTH_WAYS, VENDOR, Catalogue
from comfortd.connectors.bacnet.config import Config
from comfortd.connectors.bacnet.numbers import (
    WHICHEVER_DEVICE,
    Property,
    RefusedError,
    Service,
    Unconfirmed,
)
from comfortd.connectors.bacnet.stack import LONGEST_APDU, Stack, error_octets
from comfortd.connectors.bacnet.subscribers import Subscribers
from comfortd.connectors.bacnet.tags import (
    APPLICATION,
    Identifier,
    Tags,
    application,
    context,
    enclose,
    enclosed_by,
    number_of,
    text_of,
)
from comfortd.connectors.contract import Raw, Shown

_LONGEST_ANSWER = 32_000  # octets; an object list beyond it is read by index
_MISSED_BEATS = 3
_OPTIONAL = {
    Property.ACTIVE_COV_SUBSCRIPTIONS,
    Property.DESCRIPTION,
    Property.RELIABILITY,
    Property.COV_INCREMENT,
    Property.STATE_TEXT,
}


class Server:
    def __init__(self, stack: Stack, config: Config) -> None:
        self._stack, self._catalogue = stack, Catalogue(config)
        self._subscribers = Subscribers(stack, self._catalogue)
        self._patience = _MISSED_BEATS * max(config.interval, 1.0)
        self._watchdog: asyncio.TimerHandle | None = None
        stack.unconfirmed |= {Unconfirmed.WHO_IS: self._who_is, Unconfirmed.WHO_HAS: self._who_has}
        stack.confirmed |= {
            Service.READ: self._read,
            Service.READ_MULTIPLE: self._read_multiple,
            Service.WRITE: self._write,
            Service.WRITE_MULTIPLE: self._write_multiple,
            Service.SUBSCRIBE_COV: self._subscribers.subscribe,
        }

    async def show(self, zones: Sequence[Shown]) -> None:
        self._catalogue.show(zones)
        self._subscribers.changed()
        if self._watchdog:
            self._watchdog.cancel()
        else:
            await self._who_is(None, [])  # subscribers learn of a restart from this
        self._watchdog = asyncio.get_running_loop().call_later(self._patience, self._lose_touch)

    def received(self) -> list[tuple[str, str, Raw]]:
        unsent, self._catalogue.unsent = self._catalogue.unsent, {}
        return [(zone, field, value) for (zone, field), value in unsent.items()]

    def close(self) -> None:
        self._subscribers.close()
        if self._watchdog:
            self._watchdog.cancel()

    def _lose_touch(self) -> None:
        self._catalogue.lose_touch()
        self._subscribers.changed()

    def _is_among(self, parts: dict[int, Any]) -> bool:
        instance = self._catalogue.device.instance
        return 0 not in parts or number_of(parts[0]) <= instance <= number_of(parts.get(1))

    async def _who_is(self, asker: Station | None, tags: Tags) -> None:
        if self._is_among(dict(tags)):
            facts = (self._catalogue.device, LONGEST_APDU, SEGMENTS_BOTH_WAYS, VENDOR)
            await self._stack.tell(asker, Unconfirmed.I_AM, application(facts))

    async def _who_has(self, asker: Station, tags: Tags) -> None:
        parts, catalogue = dict(tags), self._catalogue
        found = catalogue.named(text_of(parts[3])) if 3 in parts else self._object(parts.get(2))
        if found is not None and self._is_among(parts):
            with suppress(RefusedError):
                facts = (catalogue.device, found, catalogue.properties(found)[Property.OBJECT_NAME])
                await self._stack.tell(asker, Unconfirmed.I_HAVE, application(facts))

    def _object(self, octets: Any) -> Identifier:
        identifier = Identifier(number_of(octets))
        return self._catalogue.device if identifier == WHICHEVER_DEVICE else identifier

    def _value(self, identifier: Identifier, name: int, index: int | None) -> bytes:
        value = self._catalogue.properties(identifier).get(name)
        if value is None:
            raise RefusedError("property", "unknown-property")
        if index is None:
            if name == Property.ACTIVE_COV_SUBSCRIPTIONS:
                return self._subscriptions()
            if isinstance(value, list) and 5 * len(value) > _LONGEST_ANSWER:
                raise RefusedError(None, "buffer-overflow")
            return application(value)
        if not isinstance(value, list):
            raise RefusedError("property", "property-is-not-an-array")
        if index > len(value):
            raise RefusedError("property", "invalid-array-index")
        return application(value[index - 1] if index else len(value))

    def _subscriptions(self) -> bytes:
        listed = b""
        for subscription in self._subscribers.active():
            if len(listed := listed + subscription) > _LONGEST_ANSWER:
                raise RefusedError(None, "buffer-overflow")
        return listed

    async def _read(self, _: Station, tags: Tags) -> bytes:
        parts = dict(tags)
        identifier, name, index = self._object(parts.get(0)), *_reference(parts, 1)
        value = self._value(identifier, name, index)
        return context(0, identifier) + context(1, name) + context(2, index) + enclose(3, value)

    async def _read_multiple(self, _: Station, tags: Tags) -> bytes:
        answer = b""
        for parts in _groups(tags):
            identifier, results = self._object(parts.get(0)), b""
            for asked, index in (_reference(x, 0) for x in _groups(enclosed_by(parts.get(1)))):
                for name in self._meant(identifier, asked):
                    try:
                        result = enclose(4, self._value(identifier, name, index))
                    except RefusedError as refusal:
                        if refusal.error_class is None:
                            raise
                        result = enclose(5, error_octets(refusal))
                    results += context(2, name) + context(3, index) + result
                if len(answer) + len(results) > _LONGEST_ANSWER:
                    raise RefusedError(None, "buffer-overflow")
            answer += context(0, identifier) + enclose(1, results)
        return answer

    def _meant(self, identifier: Identifier, name: int) -> list[int]:
        if name in (Property.ALL, Property.REQUIRED, Property.OPTIONAL):
            with suppress(RefusedError):
                return [
                    x
                    for x in self._catalogue.properties(identifier)
                    if x != Property.PROPERTY_LIST
                    and (name == Property.ALL or (x in _OPTIONAL) == (name == Property.OPTIONAL))
                ]
        return [name]

    def _take(self, identifier: Identifier, parts: dict[int, Any], first: int) -> None:
        """Both kinds of write come here."""
        tags = enclosed_by(parts.get(first + 2))
        value = tags[0][1] if len(tags) == 1 and tags[0][0] == APPLICATION else tags
        self._catalogue.write(identifier, *_reference(parts, first), value)
        self._subscribers.changed(identifier)

    async def _write(self, _: Station, tags: Tags) -> None:
        parts = dict(tags)
        self._take(self._object(parts.get(0)), parts, 1)

    async def _write_multiple(self, _: Station, tags: Tags) -> None:
        for parts in _groups(tags):
            identifier = self._object(parts.get(0))
            for write in _groups(enclosed_by(parts.get(1))):
                try:
                    self._take(identifier, write, 0)
                except RefusedError as refusal:
                    name, index = _reference(write, 0)
                    failed = context(0, identifier) + context(1, name) + context(2, index)
                    refusal.detail = enclose(1, failed)
                    raise


def _groups(tags: Tags) -> Iterator[dict[int, Any]]:
    """Of a list whose items each begin with context tag 0."""
    starts = [at for at, (number, _) in enumerate(tags) if number == 0]
    for start, end in zip(starts, [*starts[1:], len(tags)], strict=False):
        yield dict(tags[start:end])


def _reference(parts: dict[int, Any], first: int) -> tuple[int, int | None]:
    """A property, and the array index that may follow it."""
    return number_of(parts.get(first)), number_of(parts[first + 1]) if first + 1 in parts else None
