"""Finding devices and their objects, for a draft point list."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from comfortd.connectors.bacnet import objects
from comfortd.connectors.bacnet.addresses import Station, own_address, station
from comfortd.connectors.bacnet.config import Config
from comfortd.connectors.bacnet.numbers import (
    ANALOG,
    WHICHEVER_DEVICE,
    Kind,
    Property,
    Unconfirmed,
    unit_symbol,
)
from comfortd.connectors.bacnet.reader import Reader, single
from comfortd.connectors.bacnet.rooms import Device, Object, Row, drafted, settled
from comfortd.connectors.bacnet.stack import Stack
from comfortd.connectors.bacnet.tags import Identifier, Tags
from comfortd.connectors.check import check_connector
from comfortd.connectors.contract import DeviceError, Point, PointError
from comfortd.connectors.settings import Planned

_MOST_OBJECTS = 65_535  # of one device
_AT_A_TIME = 8  # devices
_UNHEARD = (
    "it does not give its device number. It may broadcast that, which we hear only on its port "
    "and with our subnet, as in 192.0.2.10/24"
)


async def discover(
    config: Config,
    devices: Sequence[Station],
    building: str,
    seconds: float,
    tell: Callable[[str], None],
) -> list[Row]:
    """Of these devices, or else of all that answer a broadcast. Raises `DeviceError`."""
    stack = Stack(config, broadcasts=True)  # a device that is asked alone may answer everyone
    heard: dict[Station, Identifier] = {}
    turns = asyncio.Semaphore(_AT_A_TIME)

    async def on_i_am(device: Station, tags: Tags) -> None:
        if (
            isinstance(identifier := single(tags[:1]), Identifier)
            and identifier.kind == Kind.DEVICE
        ):
            heard[device] = identifier

    async def survey(device: Station) -> Device | None:
        async with turns:
            try:
                reader = Reader(stack, device)
                if device not in heard:
                    asked = [(WHICHEVER_DEVICE, Property.OBJECT_IDENTIFIER, None)]
                    if isinstance(answer := (await reader.read(asked))[0], list):
                        await on_i_am(device, answer)
                if device not in heard:  # older devices must be asked for by number
                    await stack.tell(device, Unconfirmed.WHO_IS, b"")
                    await asyncio.sleep(seconds)
                if device not in heard:
                    raise DeviceError(_UNHEARD)
                return await _listed(reader, device, heard[device], tell)
            except DeviceError as error:
                tell(f"{device} is left out: {error}")
                return None

    stack.unconfirmed[Unconfirmed.I_AM] = on_i_am
    await stack.port.open()
    try:
        if not devices:
            await _ask_everyone(stack, config, seconds)
        found = await asyncio.gather(*map(survey, sorted(set(devices or heard))))
    finally:
        await stack.port.close()
    return settled(await _checked(config, drafted([x for x in found if x], building)))


async def _ask_everyone(stack: Stack, config: Config, seconds: float) -> None:
    if config.bbmd:
        with suppress(TimeoutError):
            await asyncio.wait_for(stack.port.registered.wait(), 2 * config.timeout)
        if not stack.port.registered.is_set():
            raise DeviceError(f"the BBMD {config.bbmd} has not accepted us as a foreign device")
    elif not own_address(config.address).broadcast:
        raise DeviceError("a broadcast needs our subnet, as in 192.0.2.10/24; or name the devices")
    for _ in range(2):  # answers get lost when all come at once
        await stack.tell(None, Unconfirmed.WHO_IS, b"")
        await asyncio.sleep(seconds / 2.0)


async def _listed(
    reader: Reader, device: Station, own: Identifier, tell: Callable[[str], None]
) -> Device:
    # By index, since a whole list would need segmentation, which many devices lack.
    asked = [(own, Property.OBJECT_NAME, None), (own, Property.OBJECT_LIST, 0)]
    device_name, count = map(single, await reader.read(asked))
    if not isinstance(count, int) or not 0 < count <= _MOST_OBJECTS:
        raise DeviceError("its object list cannot be read")
    device_name = _plain(device_name) or f"device {own.instance}"
    listed = await reader.read([(own, Property.OBJECT_LIST, n + 1) for n in range(count)])
    kept = [x for x in map(single, listed) if isinstance(x, Identifier) and x.kind in objects.NAMES]
    analog = [x for x in kept if x.kind in ANALOG]
    names = map(single, await reader.read([(x, Property.OBJECT_NAME, None) for x in kept]))
    numbers = map(single, await reader.read([(x, Property.UNITS, None) for x in analog]))
    units = dict(zip(analog, map(unit_symbol, numbers), strict=True))
    found = [
        Object(x.kind, x.instance, _plain(name), units.get(x))
        for x, name in zip(kept, names, strict=True)
    ]
    tell(f"{device} is {device_name}, device {own.instance}, with {len(found)} points")
    return Device(f"{device}#{own.instance}", own.instance, device_name, found)


async def _checked(config: Config, rows: list[Row]) -> list[Row]:
    """Keep only the guesses that `comfortd check` accepts."""
    problems, tried = {}, []
    for number, row in enumerate(rows):
        try:
            if row.usable:
                objects.resolution(row.point)
                tried.append(replace(row.point, row=number))
        except PointError as error:
            problems[number] = str(error)
    for finding in await check_connector(Planned(config, tried)):
        if finding.problem:
            problems[finding.point.row] = finding.problem
    return [x.refused(_plain(problems[n])) if n in problems else x for n, x in enumerate(rows)]


async def object_names(config: Config, points: Sequence[Point]) -> dict[Point, str]:
    """Of the points whose devices answer."""
    stack = Stack(config.for_checking())
    names: dict[Point, str] = {}

    async def ask(device: str) -> None:
        own = [x for x in points if x.device == device]
        asked = [(objects.identifier_of(x.point), Property.OBJECT_NAME, None) for x in own]
        with suppress(DeviceError):
            answers = await Reader(stack, station(device)).read(asked)
            names.update(zip(own, map(_plain, map(single, answers)), strict=True))

    try:
        with suppress(DeviceError):
            await stack.port.open()
            await asyncio.gather(*map(ask, {x.device for x in points}))
    finally:
        await stack.port.close()
    return names


def _plain(text: object) -> str:
    """Without what a terminal would obey, or a spreadsheet take for the end of a cell."""
    return (
        re.sub(r"[\s\x00-\x1f\x7f-\x9f;,]+", " ", text).strip()[:200] if type(text) is str else ""
    )
