"""BACnet as the loop sees it."""

from collections.abc import Sequence

from comfortd.connectors.bacnet import objects
from comfortd.connectors.bacnet.addresses import Station, instance_of, own_address, station
from comfortd.connectors.bacnet.config import Config
from comfortd.connectors.bacnet.controller import Controller, RestartedError
from comfortd.connectors.bacnet.numbers import Property, RefusedError, Service, Unconfirmed
from comfortd.connectors.bacnet.server import Server
from comfortd.connectors.bacnet.stack import Stack
from comfortd.connectors.bacnet.subscriptions import PROCESS
from comfortd.connectors.bacnet.tags import Tags, context, enclose, enclosed_by, number_of
from comfortd.connectors.contract import DeviceError, Point, PointError, Raw, Report, Shown


class BacnetLink:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._stack = stack = Stack(config, broadcasts=config.shows_zones)
        self._controllers: dict[Station, dict[str, Controller]] = {}  # by how rows spell it
        self._instances: dict[str, int | None] = {}  # these outlast an outage
        self._server = Server(stack, config) if config.shows_zones else None
        stack.confirmed[Service.COV_NOTIFICATION] = self._notified
        stack.unconfirmed[Unconfirmed.COV_NOTIFICATION] = self._notified

    def resolution(self, point: Point) -> float:
        device, own = station(point.device), own_address(self._config.address)
        if device.mac == self._stack.port.mac or str(device).split(":")[0] == own.broadcast:
            raise PointError(f"{point.device} is our own address, or the subnet's broadcast")
        return objects.resolution(point)

    async def open(self, points: Sequence[Point]) -> None:
        await self._stack.port.open()

    async def read(self, device: str, points: Sequence[Point], thorough: bool) -> list[Report]:
        try:
            return await self._read(device, points, thorough)
        except RestartedError:
            return [x._replace(reconnected=True) for x in await self._read(device, points, True)]

    async def write(self, point: Point, value: Raw | None) -> None:
        if not self._controller(point.device).recognised:
            await self._read(point.device, (), False)  # another may have its address by now
        identifier = objects.identifier_of(point.point)
        content = context(0, identifier) + context(1, Property.PRESENT_VALUE)
        content += enclose(3, objects.encoded(identifier.kind, value))
        content += context(4, point.priority or self._config.priority)
        try:
            await self._stack.ask(station(point.device), Service.WRITE, content)
        except RefusedError as refusal:
            raise PointError(f"the device refuses the write: {refusal.code}") from None

    async def close(self) -> None:
        if self._server:
            self._server.close()
        await self._stack.port.close()

    async def show(self, zones: Sequence[Shown]) -> None:
        if self._server:
            await self._server.show(zones)

    def received(self) -> Sequence[tuple[str, str, Raw]]:
        return self._server.received() if self._server else ()

    def _controller(self, device: str) -> Controller:
        known = self._controllers.setdefault(station(device), {})
        if device not in known:
            instance = self._instances.get(device, instance_of(device))
            known[device] = Controller(self._stack, station(device), self._config, instance)
        return known[device]

    async def _read(self, device: str, points: Sequence[Point], thorough: bool) -> list[Report]:
        controller = self._controller(device)
        try:
            return await controller.read(points, thorough)
        except DeviceError:
            self._instances[device] = controller.instance
            # What answers next may have other units, and no subscriptions.
            self._controllers[station(device)].pop(device, None)
            raise

    async def _notified(self, device: Station, tags: Tags) -> None:
        parts = dict(tags)
        if number_of(parts.get(0)) == PROCESS:
            for controller in self._controllers.get(device, {}).values():
                controller.subscriptions.notified(
                    number_of(parts.get(2)), enclosed_by(parts.get(4))
                )
