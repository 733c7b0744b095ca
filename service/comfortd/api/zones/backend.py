"""The database behind the zone routes: opened on first use, and kept off the event loop."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from comfortd.api.live_bundle import LiveBundle
from comfortd.api.units import take_units
from comfortd.zones.zone import StorageUnavailableError

if TYPE_CHECKING:
    from comfortd.zones.database import Database
    from comfortd.zones.service import Zones

T = TypeVar("T")

_THREADS = 8
_REMOTE_PATIENCE = 3.0  # s, before a silent database server means 503
_LOCAL_PATIENCE = 10.0  # s; a file cannot go silent, so waiting only means a queue
_REFIT_PAUSE = 1.0  # s, between looks for other workers' votes and for fading ones
_LOG_PAUSE = 10.0  # s, between reports of one outage

_log = logging.getLogger("uvicorn.error")


class Backend:
    """A service that only calculates never loads SQLAlchemy, nor makes a file."""

    zones: "Zones"

    def __init__(self, url: str, bundle: LiveBundle) -> None:
        self._url = url
        self._bundle = bundle
        self._database: Database | None = None
        self._opening: asyncio.Task[Database] | None = None
        self._readers = self._writers = ThreadPoolExecutor(_THREADS, "zones")
        self._patience = _REMOTE_PATIENCE
        if url.startswith("sqlite"):
            # SQLite takes one writer at a time, and a queue is fairer than its own retries.
            self._writers = ThreadPoolExecutor(1, "zones-write")
            self._patience = _LOCAL_PATIENCE
        self._votes_arrived = asyncio.Event()
        self._logged_at = -_LOG_PAUSE

    async def _connected(self) -> "Database":
        if self._database and not self._database.needs_reopening:
            return self._database
        # All who wait share one attempt, so that an outage builds no queue of them.
        if self._opening is None or self._opening.done():
            self._opening = asyncio.create_task(self._open())
        return await asyncio.shield(self._opening)

    async def opened(self) -> "Zones":
        await self._connected()
        return self.zones

    async def read(self, work: Callable[..., T], *arguments: Any) -> T:
        database = await self._connected()
        return await self._in_thread(self._readers, lambda: database.run(work, *arguments))

    async def write(self, work: Callable[..., T], *arguments: Any) -> T:
        database = await self._connected()
        return await self._in_thread(
            self._writers, lambda: database.run(work, *arguments, write=True)
        )

    async def poll(self, work: Callable[..., T], *arguments: Any) -> T:
        """As `read`, but on the event loop where that cannot block: a thread doubles the cost."""
        database = await self._connected()
        return database.run_at_once(work, *arguments) or await self.read(work, *arguments)

    def refit_soon(self) -> None:
        self._votes_arrived.set()

    async def keep_learning(self) -> None:
        """Refit zones that are due, in at most half of the time."""
        while True:
            started, more = time.monotonic(), False
            self._votes_arrived.clear()
            try:
                if self._database and not self._database.needs_reopening:
                    more = await asyncio.to_thread(self.zones.refit_next, self._database)
            except StorageUnavailableError as error:
                self._report(error)
            except Exception:
                _log.exception("A zone's votes could not be fitted")
            await asyncio.sleep(min(time.monotonic() - started, _REFIT_PAUSE))
            if not more:
                timer = asyncio.get_running_loop().call_later(_REFIT_PAUSE, self.refit_soon)
                await self._votes_arrived.wait()
                timer.cancel()

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _load(self) -> None:
        from comfortd.zones.service import Zones

        self.zones = Zones(take_units, lambda: self._bundle.current)

    async def _open(self) -> "Database":
        await asyncio.to_thread(self._load)
        from comfortd.zones.database import Database

        self.close()
        self._database = await self._in_thread(
            self._writers, lambda: Database(self._url, _THREADS + 3)
        )
        self.refit_soon()
        return self._database

    async def _in_thread(self, threads: ThreadPoolExecutor, call: Callable[[], T]) -> T:
        try:
            try:
                async with asyncio.timeout(self._patience):
                    return await asyncio.get_running_loop().run_in_executor(threads, call)
            except TimeoutError:
                raise StorageUnavailableError(f"no answer in {self._patience:g} s") from None
        except StorageUnavailableError as error:
            self._report(error)
            raise

    def _report(self, error: StorageUnavailableError) -> None:
        if time.monotonic() - self._logged_at >= _LOG_PAUSE:
            self._logged_at = time.monotonic()
            _log.error("The zones' database is unavailable: %s", error)
