"""Work that only one of all the workers and replicas may do at a time."""

import asyncio
import secrets
import time
from contextlib import suppress

from comfortd.runtime.store import Store
from comfortd.runtime.tasks import Job
from comfortd.storage.errors import StorageUnavailableError

TERM = 15.0  # s without a renewal, after which another worker takes over
_RENEWALS = 5  # in a term


class Lease:
    """The holder keeps writing a new token. Others time its silence, so no clocks are compared."""

    def __init__(self, store: Store, name: str, term: float = TERM) -> None:
        self._store = store
        self._name = name
        self._term = term
        self._holder = secrets.token_hex(8)
        self.claim = (name, self._holder)  # which a write can be made to depend on
        self._seen: tuple[str | None, float] = (None, 0.0)  # another's token, and since when
        self._ends = 0.0  # by the monotonic clock

    def time_left(self) -> float:
        """Seconds before it can pass to another; 0 or less if it may have."""
        return self._ends - time.monotonic()

    async def run(self, job: Job) -> None:
        """Run the job whenever the lease is ours, and cancel it before the lease can pass on."""
        await self._store.wait_until_open()
        while True:
            if await self._claim():
                await self.hold(job)
            await asyncio.sleep(self._term / _RENEWALS)

    async def acquire(self) -> bool:
        """Wait out a holder that has died. False if one is alive."""
        first = None
        while not await self._claim():
            if (first := first or self._seen[0]) != self._seen[0] or first is None:
                return False
            await asyncio.sleep(self._term / _RENEWALS / 3.0)
        return True

    async def hold(self, job: Job) -> None:
        """Run the job under a lease that is ours. It is renewed while the job tidies up too."""
        work = asyncio.ensure_future(job())
        pause = self._term / _RENEWALS
        try:
            async with asyncio.timeout(self.time_left() - pause) as term:
                while not (await asyncio.wait([work], timeout=pause))[0]:
                    asked = asyncio.get_running_loop().time()
                    if (ours := await self._claim()) is False:
                        return
                    if ours:
                        term.reschedule(asked + self._term - pause)
        except TimeoutError:
            return
        finally:
            work.cancel()
            while not (await asyncio.wait([work], timeout=pause / 3.0))[0]:
                if self.time_left() > 0.0:
                    await self._claim()
            with suppress(StorageUnavailableError):
                await self._store.write(lambda site: site.leases.release(self._name, self._holder))
        work.result()

    async def _claim(self) -> bool | None:
        """Whether the lease is ours; None if the database does not say."""
        token, since = self._seen
        asked = time.monotonic()
        lapsed = token if asked - since >= self._term else None
        try:
            other = await self._store.write(
                lambda site: site.leases.claim(self._name, self._holder, lapsed)
            )
        except StorageUnavailableError:
            return None
        self._ends = asked + self._term if other is None else 0.0
        if other != token:
            self._seen = (other, time.monotonic())
        return other is None
