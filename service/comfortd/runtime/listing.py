"""Lists of zones. Nothing here is stored."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import sqlalchemy as sa

from comfortd.formats.zones import zone_reply
from comfortd.models.bundle import Bundle
from comfortd.physics.work import Allowance, TooMuchWorkError
from comfortd.runtime.clock import Clock
from comfortd.runtime.decisions import decide_all
from comfortd.sites import history
from comfortd.sites.deciding.decision import decide
from comfortd.sites.state import Zone
from comfortd.storage import schema
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

_PAGE_WORK = 1_000_000  # about a second


class Listing:
    def __init__(self, database: Database, bundle: Callable[[], Bundle], clock: Clock) -> None:
        self._database, self._bundle, self._clock = database, bundle, clock

    def page(
        self, after: str, limit: int, building: str | None = None
    ) -> tuple[int, list[dict[str, Any]], str | None]:
        """How many zones there are, some as a poll would find them, and where to go on.

        A page of zones that are slow to calculate ends early.
        """
        now, described = self._clock.now(), list[dict[str, Any]]()
        only = [] if building is None else [schema.zones.c.building == building]
        with self._database.reading() as connection:
            found = stored.page(connection, after, limit, now, *only)
            rows = stored.rows(connection, schema.zones, (zone.id for zone in found))
            count = stored.count(connection, schema.zones, *only)
        allowance = Allowance(_PAGE_WORK)
        for zone in (x for x in found if x.id in rows):
            history.catch_up(zone, now)
            try:
                with allowance if described else nullcontext():
                    described.append(zone_reply(rows[zone.id], decide(zone, self._bundle(), now)))
            except TooMuchWorkError:
                if not allowance.used_up:
                    raise
                return count, described, described[-1]["id"]
        return count, described, found[-1].id if len(found) == limit else None

    def named(self, most: int, building: str | None = None) -> tuple[int, list[tuple[str, Zone]]]:
        """How many zones there are, and the first as they were last decided, with their names."""
        table = schema.zones
        only = [] if building is None else [table.c.building == building]
        names = sa.select(table.c.id, table.c.profile).where(*only).order_by(table.c.id).limit(most)
        with self._database.reading() as connection:
            found = stored.page(connection, "", most, self._clock.now(), *only)
            called = {x.id: x.profile.get("name") for x in connection.execute(names)}
            count = stored.count(connection, table, *only)
        return count, [(str(called.get(zone.id) or zone.id), zone) for zone in found]

    def surveyed(self, most: int, building: str | None) -> tuple[int, list[tuple[str, Zone]]]:
        """As `named`, and decided afresh as far as a second allows."""
        (count, named), now = self.named(most, building), self._clock.now()
        for _, zone in named:
            history.catch_up(zone, now)
        allowance = Allowance(_PAGE_WORK)
        try:
            with allowance:
                decide_all([zone for _, zone in named], self._bundle(), now)
        except TooMuchWorkError:
            if not allowance.used_up:
                raise
        return count, named

    def statuses(self) -> dict[str, int]:
        with self._database.reading() as connection:
            return stored.statuses(connection)
