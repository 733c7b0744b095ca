"""When people are there: a weekly schedule in a time zone, less its holidays."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from comfortd.inputs.schedule import Schedule

_EPOCH = datetime(1970, 1, 1)
_DAYS_AHEAD = (4, 32)  # the nearer is enough but for holidays


class Spell(NamedTuple):
    """A stretch of time that is all occupied, or all empty."""

    occupied: bool
    known_from: float
    ends: float | None  # None if that is over a month away
    next_ends: float | None = None  # and when the spell after it does


class Calendar:
    def __init__(
        self, schedule: str | None, holidays: tuple[str, ...], timezone: tzinfo | None
    ) -> None:
        self._schedule, self._has_hours = (
            Schedule("0-24" if schedule is None else schedule),
            bool(schedule),
        )
        self._holidays = [(date.fromisoformat(day) - _EPOCH.date()).days for day in holidays]
        self._timezone = timezone
        self._last = (Spell(False, 0.0, None), 0.0)  # and until when it holds

    def in_hours(self, now: float) -> bool | None:
        """Without a schedule it can tell only that a holiday has no hours, and is else None."""
        occupied = self.spell(now).occupied
        return occupied if self._has_hours or not occupied else None

    def spell(self, now: float) -> Spell:
        spell, valid_until = self._last
        if spell.known_from <= now < valid_until:
            return spell
        local = datetime.fromtimestamp(now, self._timezone).replace(second=0, microsecond=0)
        for days in _DAYS_AHEAD:
            clock = local.replace(tzinfo=UTC).timestamp() + 60.0 * np.arange(days * 1440)
            occupied = self._schedule.holds(clock) & ~np.isin(clock // 86400, self._holidays)
            if len(edges := np.flatnonzero(np.diff(occupied))[:2].tolist()) == 2:
                break
        ends: list[float | None] = [None, None]
        for index, minutes in enumerate(edges):
            wall = local + timedelta(minutes=minutes + 1)
            # In the hour that repeats, the first such time may have passed.
            ends[index] = wall.replace(fold=int(wall.timestamp() <= now)).timestamp()
        spell = Spell(bool(occupied[0]), now, *ends)
        # Clocks change on the half hour, and may then skip an edge or pass it again.
        self._last = (spell, min(spell.ends or np.inf, (now // 1800.0 + 1.0) * 1800.0))
        return spell


calendar_of = lru_cache(maxsize=1024)(Calendar)
