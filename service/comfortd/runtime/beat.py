"""The beat: what is done each minute, whether or not anybody asks."""

from collections.abc import Callable

from comfortd.models.bundle import Bundle
from comfortd.runtime.clock import BEAT, Clock, ReadingsClock
from comfortd.runtime.decisions import decide_all, save_if_current
from comfortd.sites import history
from comfortd.sites.state import DAY, PERIOD
from comfortd.storage import records, schema, votes
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

_AT_A_TIME = 500  # zones in one transaction


class Beat:
    def __init__(self, database: Database, bundle: Callable[[], Bundle], clock: Clock) -> None:
        self._database, self._bundle, self._clock = database, bundle, clock
        self._trimmed_at, self._untrimmed_beats = 0.0, 0

    def __call__(self, stopping: Callable[[], bool] = bool) -> None:
        """Decide every zone that has not just been stored, and drop the oldest records."""
        now, after = self._clock.now(), ""
        # One that was stored in the future has seen the clock step back.
        just_now = (now - 1.0, now + BEAT)
        with self._database.reading() as connection:
            any_idle = stored.any_stored_outside(connection, *just_now)
        while now and any_idle and not stopping():
            idle = ~schema.zones.c.seen_at.between(*just_now)
            now = self._clock.now()
            with self._database.reading() as connection:
                some = stored.page(connection, after, _AT_A_TIME, now, idle)
            for zone in some:
                history.catch_up(zone, now)
            decide_all(some, self._bundle(), now)
            if changed := [zone for zone in some if zone.changed or zone.records]:
                save_if_current(self._database, changed, now)
            if len(some) < _AT_A_TIME:
                break
            after = some[-1].id
        # A replay saves its trimming up, since each trim costs as much as a few decisions.
        self._untrimmed_beats += 1
        pause = DAY if isinstance(self._clock, ReadingsClock) else PERIOD
        if now and abs(now - self._trimmed_at) >= pause:
            times, self._trimmed_at, self._untrimmed_beats = self._untrimmed_beats, now, 0
            records.drop_oldest(self._database, now, stopping, times if pause == DAY else 1)
            with self._database.writing() as connection:
                stored.touch_buildings(connection, now, PERIOD)
                votes.refit_soon(connection, now, schema.zones.c.fitted_at > now + BEAT)
