"""Points as MQTT topics."""

from collections.abc import Sequence

from comfortd.connectors.contract import Point, PointError, Raw, Report, Shown
from comfortd.connectors.mqtt import payloads
from comfortd.connectors.mqtt.discovery import Discovery
from comfortd.connectors.mqtt.inbox import Inbox
from comfortd.connectors.mqtt.session import Listener, Session

_ECHO = 1.0  # s that a read waits for a device to show what it was sent


class MqttLink:
    def __init__(self, session: Session, discovery: Discovery | None, any_age: bool) -> None:
        self._session, self._discovery, self._any_age = session, discovery, any_age
        self._inbox = Inbox((), any_age)

    def resolution(self, point: Point) -> float:
        if point.device:
            payloads.checked_topic(point.device)
        payloads.shown_at(point)
        return 0.0

    async def open(self, points: Sequence[Point]) -> None:
        self._inbox = Inbox(points, self._any_age)
        listeners: list[Listener] = [self._inbox, *filter(None, [self._discovery])]
        await self._session.open(listeners, online=self._discovery is None)

    async def read(
        self, device: str, points: Sequence[Point], thorough: bool
    ) -> Sequence[Report | None]:
        await self._inbox.echoes(points, _ECHO)
        self._session.connected()
        return self._inbox.take(device, points)

    async def write(self, point: Point, value: Raw | None) -> None:
        if value is None:
            raise PointError("MQTT cannot withdraw a value")
        address = payloads.address_of(point.point, point.field)
        self._inbox.insist_online(point.device)
        self._inbox.expect(point, value)
        # Retained, a command would be obeyed again whenever the device restarts.
        await self._session.publish(address.topic, payloads.command(address, value), retain=False)

    async def show(self, zones: Sequence[Shown]) -> None:
        if self._discovery:
            await self._discovery.show(zones)

    def received(self) -> Sequence[tuple[str, str, Raw]]:
        return self._discovery.received() if self._discovery else ()

    async def close(self) -> None:
        await self._session.close()
