"""Making, editing and deleting zones and buildings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import sqlalchemy as sa
from sqlalchemy import Connection

from comfortd.inputs.errors import InputError
from comfortd.runtime.clock import Clock
from comfortd.sites import history, profile
from comfortd.sites.fields import checked_id
from comfortd.sites.profile import NO_BUILDING, profile_of, refuse_silent_change_of_units
from comfortd.sites.sensing import readings
from comfortd.storage import records, schema, votes
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

Sent: TypeAlias = Mapping[str, Any]


class Plan(NamedTuple):
    """A site's profiles, as they were sent."""

    buildings: Mapping[str, Sent]
    zones: Mapping[str, Sent]


class _DryRunError(Exception):
    """Rolls a transaction back."""


class Profiles:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def put_zone(self, name: str, sent: Sent, by: str | None, *, patch: bool = False) -> bool:
        """Replace a profile, or with `patch` part of it. True if the zone is new."""
        with self._database.writing() as connection:
            return self._put_zone(connection, name, sent, by, patch) == "created"

    def put_building(self, name: str, sent: Sent, by: str | None, *, patch: bool = False) -> bool:
        with self._database.writing() as connection:
            return self._put_building(connection, name, sent, by, patch, {}) == "created"

    def delete_zone(self, name: str) -> None:
        with self._database.writing() as connection:
            if stored.row(connection, schema.zones, name, lock=True) is None:
                raise stored.unknown("zone")
            records.delete_all(connection, name)
            stored.delete(connection, schema.zones, name)

    def delete_building(self, name: str) -> None:
        with self._database.writing() as connection:
            stored.building(connection, name, self._clock.now(), lock=True)
            if count := stored.count(connection, schema.zones, schema.zones.c.building == name):
                message = f"The building still has {count:,} zones; move or delete them first."
                raise InputError("in_use", "id", message)
            stored.delete(connection, schema.buildings, name)

    def buildings(self, after: str, limit: int, only: str | None = None) -> tuple[int, list[Any]]:
        """How many there are, and the id, profile and zone count of some."""
        table, zones = schema.buildings, schema.zones
        size = sa.select(sa.func.count()).where(zones.c.building == table.c.id).scalar_subquery()
        query = sa.select(table.c.id, table.c.profile, size.label("zone_count"))
        query = query.where(table.c.id > after if only is None else table.c.id == only)
        with self._database.reading() as connection:
            found = connection.execute(query.order_by(table.c.id).limit(limit)).all()
            return stored.count(connection, table), list(found)

    def plan(self) -> Plan:
        """In one statement, so that no zone can name a building that was missed."""
        tables = enumerate((schema.buildings, schema.zones))
        parts = [sa.select(sa.literal(kind), x.c.id, x.c.profile) for kind, x in tables]
        with self._database.reading() as connection:
            rows = sorted(connection.execute(sa.union_all(*parts)), key=lambda row: row.id)
        return Plan(*({x.id: x.profile for x in rows if x[0] == kind} for kind in (0, 1)))

    def apply(
        self, plan: Plan, by: str | None, *, dry_run: bool = False
    ) -> list[tuple[str, str, str]]:
        """Put every profile, or none. Gives each kind and id, with created, changed or same."""
        done = []
        try:
            with self._database.writing() as connection:
                for name, sent in sorted(plan.buildings.items()):
                    with _naming("Building", name):
                        result = self._put_building(connection, name, sent, by, False, plan.zones)
                    done.append(("building", name, result))
                for name, sent in sorted(plan.zones.items()):
                    with _naming("Zone", name):
                        done.append(
                            ("zone", name, self._put_zone(connection, name, sent, by, False))
                        )
                if dry_run:
                    raise _DryRunError
        except _DryRunError:
            pass
        return done

    def _put_zone(
        self, connection: Connection, name: str, sent: Sent, by: str | None, patch: bool
    ) -> str:
        now, table = self._clock.now(), schema.zones
        # Buildings are locked before zones, here as in an exchange.
        before = stored.row(connection, table, name)
        home = sent.get("building", before.building if patch and before else None)
        inherited = NO_BUILDING if home is None else self._inherited(connection, str(home))
        row, created = self._locked(connection, table, name, patch)
        if patch and "building" not in sent and row.building != home:  # it has just been moved
            home = row.building
            inherited = NO_BUILDING if home is None else self._inherited(connection, home)
        new = profile.patched(row.profile, sent) if patch else dict(sent)
        checked = profile.checked(new, inherited)
        zone = stored.zone(connection, name, now)
        if not created:
            after, kept = profile_of(checked, inherited).units, {x: 0 for x in new if x not in sent}
            refuse_silent_change_of_units("the zone", zone.profile.units, after, sent, kept)
            if (new, checked) == (row.profile, row.checked):
                return "same"
        history.catch_up(zone, now)
        readings.note_event(zone, "edit", by)
        if home is not None and str(home) != row.building:  # its past is no cause in this zone
            zone.memory.event_count = stored.building(connection, str(home), now).memory.event_count
        stored.save(connection, [zone], now)
        columns = {"profile": new, "checked": checked, "building": home and str(home)}
        stored.update(connection, table, name, **columns, refit_at=now if row.vote_count else None)
        return "created" if created else "changed"

    def _put_building(
        self,
        connection: Connection,
        name: str,
        sent: Sent,
        by: str | None,
        patch: bool,
        replaced: Sent,
    ) -> str:
        """`replaced` names zones whose profiles are about to be put too."""
        now, table, zones = self._clock.now(), schema.buildings, schema.zones
        if "building" in sent:
            raise InputError("unknown_field", "building", "A building cannot join another.")
        row, created = self._locked(connection, table, name, patch)
        new = profile.patched(row.profile, sent) if patch else dict(sent)
        checked = profile.checked(new)
        if not created:
            if new == row.profile:
                return "same"
            units = profile_of(row.checked).units, profile_of(checked).units
            kept = {x: 0 for x in new if x not in sent}
            refuse_silent_change_of_units("the building", *units, sent, kept)
            query = sa.select(zones.c.id, zones.c.profile, zones.c.checked)
            members = connection.execute(query.where(zones.c.building == name))
            for zone in {x.checked: x for x in members if x.id not in replaced}.values():
                with _naming("Zone", zone.id):
                    if "units" not in zone.profile:
                        refuse_silent_change_of_units("it", *units, sent, zone.profile)
                    profile.check_together(zone.checked, checked)
            votes.refit_soon(connection, now, zones.c.building == name)
        building = stored.building(connection, name, now)
        readings.note_event(building, "edit", by)
        stored.save_building(connection, building, now)
        stored.update(connection, table, name, profile=new, checked=checked)
        return "created" if created else "changed"

    def _inherited(self, connection: Connection, home: str) -> str:
        row = stored.row(connection, schema.buildings, checked_id(home, "building"), lock=True)
        if row is None:
            raise InputError(
                "inconsistent", "building", f"There is no building {home}; PUT it first."
            )
        return str(row.checked)

    def _locked(
        self, connection: Connection, table: sa.Table, name: str, must_exist: bool
    ) -> tuple[Any, bool]:
        row, created = stored.locked_or_new(connection, table, checked_id(name))
        if created and must_exist:
            raise stored.unknown(table.name.removesuffix("s"))
        return row, created


@contextmanager
def _naming(kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.code, error.field, f"{kind} {name}: {error.message}") from None
