"""The service as a connector's host."""

import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import msgpack

from comfortd.connectors.contract import HostError, Shown
from comfortd.connectors.holds import Hold
from comfortd.connectors.loop import Connector
from comfortd.connectors.settings import Planned
from comfortd.connectors.status import ConnectorStatus
from comfortd.connectors.values import OFFSETS, SCHEDULED, SETPOINTS
from comfortd.formats.zones import shown
from comfortd.runtime.leases import TERM, Lease
from comfortd.runtime.store import Store
from comfortd.sites.deciding.decision import action
from comfortd.sites.sensing.readings import Reading
from comfortd.sites.state import Building, Zone
from comfortd.storage.errors import StorageUnavailableError

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

T = TypeVar("T")

_HOLDS, _STATUS, _NUMBERS, _RESUME = "holds:", "status", "numbers", "resume:"
_AT_A_TIME = 1000  # targets in one transaction
_MOST_SHOWN = 2000  # zones


async def run_connector(planned: Planned, store: Store, lease: Lease) -> None:
    await Connector(planned, StoreHost(planned.config.name, store, lease)).run()


class StoreHost:
    def __init__(self, name: str, store: Store, lease: Lease | None = None) -> None:
        self._name = name
        self._store = store
        self._lease = lease

    def time_left(self) -> float:
        return self._lease.time_left() if self._lease else math.inf

    async def exchange(
        self,
        targets: Mapping[str, Collection[str]],
        readings_of: Callable[[Zone | Building, float], Sequence[Reading]],
    ) -> dict[str, tuple[Zone, Mapping[str, Any]]]:
        found: dict[str, tuple[Zone, Mapping[str, Any]]] = {}
        buildings = await self._call(lambda site: site.exchange.buildings_among(targets))
        names = [name for name in targets if name not in buildings]

        def run(site: "Site", start: int) -> None:
            homes, some = buildings if start == 0 else [], names[start : start + _AT_A_TIME]
            with site.at(None) as at:
                done = site.exchange.run(
                    homes, some, lambda x: readings_of(x, at), self._name, members_only=False
                )
            for name, zone in done.zones.items():
                reply = outputs_of(zone)
                if "dehumidify" in targets[name]:
                    reply["dehumidify"] = site.zones.dehumidify(zone)
                found[name] = (zone, reply)

        for start in range(0, len(names) or 1, _AT_A_TIME):
            await self._call(lambda site, start=start: run(site, start))  # type: ignore[misc]
        return found

    async def zones(self) -> list[Shown]:
        def listed(site: "Site") -> list[Shown]:
            stored = site.connectors.load(_NUMBERS, self._name).get((self._name, ""))
            numbers: dict[str, int] = msgpack.decode(stored) if stored else {}
            known, zones = len(numbers), []
            for name, zone in site.listing.named(_MOST_SHOWN)[1]:
                units, reply = zone.profile.units, outputs_of(zone)
                reply |= {x: shown(x, reply.get(x), units) for x in SCHEDULED}
                number = numbers.setdefault(zone.id, len(numbers) + 1)
                zones.append(Shown(zone.id, number, name, units.name, reply))
            if len(numbers) > known:
                self._save(site, _NUMBERS, msgpack.encode(numbers))
            return zones

        return await self._call(listed)

    async def resumed(self) -> list[str]:
        return await self._call(lambda site: site.connectors.take(self._name, _RESUME))

    async def load(self) -> dict[str, list[Hold]]:
        parts = await self._call(lambda site: site.connectors.load(_HOLDS, self._name))
        return {device: msgpack.decode(x, type=list[Hold]) for (_, device), x in parts.items()}

    async def save(self, device: str, holds: list[Hold]) -> None:
        content = msgpack.encode(holds)
        await self._call(lambda site: self._save(site, _HOLDS + device, content))

    async def publish(self, status: ConnectorStatus) -> None:
        await self._call(lambda site: self._save(site, _STATUS, msgpack.encode(status)))

    def _save(self, site: "Site", part: str, content: bytes) -> None:
        claim = self._lease.claim if self._lease else None
        if not site.connectors.save(self._name, part, content, claim):
            raise HostError("another worker has taken over")

    async def _call(self, work: Callable[["Site"], T]) -> T:
        def if_ours(site: "Site") -> T:
            if self.time_left() <= 0.0:
                raise HostError("another worker may have taken over")
            return work(site)

        try:
            return await self._store.write(if_ours)
        except StorageUnavailableError:
            raise HostError("the database is unavailable") from None


def resume(site: "Site", name: str, zone: str) -> None:
    """Leave word for whichever worker runs the connector. A blank `zone` means all."""
    site.connectors.save(name, _RESUME + zone, b"")


async def release(planned: Planned, store: Store) -> ConnectorStatus | None:
    """Give back every point of a connector. None if a running service has it."""
    name = planned.config.name
    lease = Lease(store, lease_name(planned))
    await store.site()
    if not await lease.acquire():
        return None
    done: list[ConnectorStatus] = []

    async def job() -> None:
        done.append(await Connector(planned, StoreHost(name, store, lease)).release())

    await lease.hold(job)
    return done[0] if done else None


def lease_name(planned: Planned) -> str:
    return f"connector {planned.config.name}"


def statuses(site: "Site", planned: Sequence[Planned]) -> list[ConnectorStatus]:
    """As each connector's holder last stored it; then any that is gone, yet still holds points."""
    stored, now, found = site.connectors.load(_STATUS), time.time(), []
    for config, _ in planned:
        facts = (config.name, config.protocol, config.mode, config.interval)
        status = ConnectorStatus(*facts, "starting", None, now, [])
        if content := stored.get((config.name, "")):
            status = msgpack.decode(content, type=ConnectorStatus)
        if now - status.at > 3.0 * config.interval + TERM:
            status.state, status.error = "disconnected", "no worker is running it"
        found.append(status)
    for name in abandoned(site, planned):
        error = "it is not in the connectors' file, but still holds points; run it in shadow mode"
        found.append(ConnectorStatus(name, "", "", 0.0, "disconnected", error, now, []))
    return found


def abandoned(site: "Site", planned: Sequence[Planned]) -> list[str]:
    parts = site.connectors.load(_HOLDS).items()
    holding = {
        key[0] for key, x in parts if any(h.holding for h in msgpack.decode(x, type=list[Hold]))
    }
    return sorted(holding - {x.config.name for x in planned})


def outputs_of(zone: Zone) -> dict[str, Any]:
    """What a point can be written, by its field, in SI."""
    if (made := zone.memory.decision) is None:
        return {"status": "stale", "ok": False}
    (heating, cooling), grid = made.occupied_edges, zone.profile.grid
    middle: float = grid.temperature(grid.nearest((heating + cooling) / 2.0))
    base = {"heat": heating, "cool": cooling}.get(made.intent.mode, middle)
    numbers = (*made.setpoints, heating, base, cooling, base - heating, cooling - base)
    return dict(zip((*SETPOINTS, *OFFSETS), numbers, strict=True)) | {
        "pmv_now": made.pmv,
        "action": action(zone),
        "status": made.status,
        "ok": made.status in ("ok", "degraded"),
        "warming_up": made.intent.phase == "start",
        "in_control": zone.in_control,
    }
