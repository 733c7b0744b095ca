"""One worker's share of the service: what it holds, and the tasks that it keeps running."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from comfortd.runtime.clock import BEAT, Clock, ReadingsClock
from comfortd.runtime.leases import Lease
from comfortd.runtime.live_bundle import LiveBundle
from comfortd.runtime.metrics import Metrics
from comfortd.runtime.settings import Settings
from comfortd.runtime.store import Store
from comfortd.runtime.tasks import Job, Supervisor
from comfortd.storage.errors import StorageUnavailableError

if TYPE_CHECKING:
    from comfortd.connectors.settings import Planned
    from comfortd.connectors.status import ConnectorStatus

_REFIT_PAUSE = 0.5  # s, between looks for new votes and for fading ones


def planned_connectors(settings: Settings) -> "list[Planned]":
    if settings.connectors is None:
        return []
    from comfortd.connectors.settings import read_connectors  # only its users wait for the import

    return read_connectors(settings.connectors)


class Runtime:
    """Raises `BundleError` rather than serve a damaged bundle."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.bundle = LiveBundle(settings.models)
        self.metrics = Metrics(settings.metrics_directory)
        clock = ReadingsClock() if settings.clock == "readings" else Clock()
        url = settings.database_url.get_secret_value()
        self.store = Store(url, lambda: self.bundle.current, clock)
        self.connectors = planned_connectors(settings)

    async def connector_statuses(self) -> "list[ConnectorStatus]":
        from comfortd.runtime.connecting import statuses

        return await self.store.read(lambda site: statuses(site, self.connectors))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        tasks = Supervisor()
        tasks.start("bundle", self.bundle.follow)
        tasks.start("metrics", self.metrics.keep_current)
        if self.settings.clock == "wall":  # else requests do what falls due
            tasks.start("votes", self._only_once("votes", self._keep_learning))
            tasks.start("beat", self._only_once("beat", self._keep_deciding))
        for planned in self.connectors:
            tasks.start(f"connector {planned.config.name}", partial(self._connect, planned))
        try:
            yield
        finally:
            await tasks.stop()
            self.store.close()

    async def _connect(self, planned: "Planned") -> None:
        from comfortd.runtime.connecting import lease_name, run_connector

        with suppress(StorageUnavailableError):
            await self.store.site()  # makes the file, which leases wait for
        lease = Lease(self.store, lease_name(planned))
        await lease.run(partial(run_connector, planned, self.store, lease))

    def _only_once(self, name: str, job: Job) -> Job:
        """A job for one of all the workers and replicas."""
        return partial(Lease(self.store, name).run, job)

    async def _keep_learning(self) -> None:
        """Refit the zones that are due, in at most half of the time."""
        while True:
            started, more = time.monotonic(), False
            try:
                more = await asyncio.to_thread((await self.store.site()).voting.refit_next)
            except StorageUnavailableError as error:
                self.store.reported(error)
            await asyncio.sleep(time.monotonic() - started if more else _REFIT_PAUSE)

    async def _keep_deciding(self) -> None:
        """Decide every zone each minute, whether or not anyone polls it."""
        stopping = threading.Event()
        try:
            while True:
                # A second past the minute, which is when schedules change.
                await asyncio.sleep(BEAT - (time.time() - 1.0) % BEAT)
                try:
                    await asyncio.to_thread((await self.store.site()).beat, stopping.is_set)
                except StorageUnavailableError as error:
                    self.store.reported(error)
        finally:
            stopping.set()
