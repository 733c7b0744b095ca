"""Everything that is stored, and what can be done with it. Its methods block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from comfortd.models.bundle import Bundle
from comfortd.runtime.beat import Beat
from comfortd.runtime.clock import BEAT, Clock, ReadingsClock
from comfortd.runtime.exchange import Exchange
from comfortd.runtime.listing import Listing
from comfortd.runtime.profiles import Profiles
from comfortd.runtime.records import Records
from comfortd.runtime.voting import Voting
from comfortd.runtime.zones import Zones
from comfortd.storage import zones as stored
from comfortd.storage.connectors import ConnectorParts
from comfortd.storage.database import Database
from comfortd.storage.leases import Leases

_REPLAYED_BEAT = 900.0  # s, between the beats that fill a gap in the readings
_MOST_REPLAYED = 100


class Site:
    def __init__(self, url: str, bundle: Callable[[], Bundle], clock: Clock | None = None) -> None:
        self.database = database = Database(url)
        self.clock = clock = clock or Clock()
        if isinstance(clock, ReadingsClock) and not clock.latest:
            with database.reading() as connection:
                clock.latest = stored.latest_time(connection)
        self.connectors = ConnectorParts(database)
        self.leases = Leases(database)
        self.zones = Zones(database, bundle, clock)
        self.listing = Listing(database, bundle, clock)
        self.records = Records(database)
        self.beat = Beat(database, bundle, clock)
        self.profiles = Profiles(database, clock)
        self.exchange = Exchange(database, bundle, clock)
        self.voting = Voting(database, bundle, clock)
        self._replaying = threading.Lock()
        self._beaten_at = 0.0

    @contextmanager
    def at(self, sent: float | None) -> Iterator[float]:
        """Gives the date of readings that came with this time, or with none.

        On the readings' clock it moves the clock there, and does the work that falls due.
        """
        clock = self.clock
        if not isinstance(clock, ReadingsClock):
            yield clock.date(sent)
            return
        with self._replaying:
            if sent is not None and sent > clock.latest:
                step = max(_REPLAYED_BEAT, (sent - clock.latest) / _MOST_REPLAYED)
                while clock.latest and clock.latest + step < sent:
                    clock.latest += step
                    self._refit()
                    self.beat()
                clock.latest = sent
            self._refit()
            yield clock.date(sent)
            if sent is None:  # as with a vote
                self._refit()
            if clock.latest - self._beaten_at >= BEAT:
                self._beaten_at = clock.latest
                self.beat()

    def _refit(self) -> None:
        while self.voting.refit_next():
            pass
