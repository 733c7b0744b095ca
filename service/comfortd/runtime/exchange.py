"""A building's readings in, and its zones' decisions out, in one transaction."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import sqlalchemy as sa

from comfortd.formats.exchange import MOST_ZONES
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import unknown_field
from comfortd.models.bundle import Bundle
from comfortd.physics.work import Allowance, TooMuchWorkError
from comfortd.runtime.clock import Clock, ReadingsClock
from comfortd.runtime.decisions import announce, decide_all
from comfortd.runtime.zones import refit_if_clothing_changed
from comfortd.sites import history
from comfortd.sites.fields import SHARED_SENSORS
from comfortd.sites.overrides import set_override
from comfortd.sites.sensing import readings
from comfortd.sites.sensing.readings import Reading
from comfortd.sites.state import Building, Zone
from comfortd.storage import schema
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

_WORK = 1_000_000  # about a second


class Exchanged(NamedTuple):
    zones: dict[str, Zone]  # those that were found
    refused: list[tuple[str | None, Reading]]  # with the zone's id, or None for the building's


class Exchange:
    def __init__(self, database: Database, bundle: Callable[[], Bundle], clock: Clock) -> None:
        self._database, self._bundle, self._clock = database, bundle, clock

    def building(self, building_id: str) -> Building:
        with self._database.reading() as connection:
            return stored.building(connection, building_id, self._clock.now())

    def buildings_among(self, names: Collection[str]) -> list[str]:
        """Where a zone and a building have one id, it names the zone."""
        ids = sa.select(schema.buildings.c.id).except_(
            sa.select(schema.zones.c.id).where(
                schema.zones.c.id.in_(sa.select(schema.buildings.c.id))
            )
        )
        with self._database.reading() as connection:
            return [name for name in connection.scalars(ids) if name in names]

    def push(
        self, building_id: str, sent: Mapping[str, Any], at: float, by: str | None
    ) -> list[Reading]:
        """Store readings that the building's zones share."""
        with self._changing(building_id) as building:
            taken = readings.read_sensors(sent, SHARED_SENSORS, building.profile.units, at)
            if not taken:
                raise InputError("missing_field", None, "Send at least one reading, such as t_out.")
            return readings.observe(building, taken, by)

    def forget(self, building_id: str, sensor: str | None, by: str | None) -> None:
        with self._changing(building_id) as building:
            if sensor is not None and sensor not in SHARED_SENSORS:
                raise unknown_field(sensor, SHARED_SENSORS)
            readings.forget(building, sensor, by)

    def override(self, building_id: str, sent: Mapping[str, Any] | None, by: str | None) -> None:
        """Start or plan an override of all its zones, or with None end it."""
        with self._changing(building_id) as building:
            set_override(building, sent, self._clock.now(), by)

    @contextmanager
    def _changing(self, building_id: str) -> Iterator[Building]:
        with self._database.writing() as connection:
            now = self._clock.now()
            yield (building := stored.building(connection, building_id, now, lock=True))
            stored.save_building(connection, building, now)

    def run(
        self,
        building_ids: Sequence[str],
        zone_ids: Sequence[str] | None,
        readings_of: Callable[[Zone | Building], Sequence[Reading]],
        by: str | None,
        *,
        members_only: bool = True,
    ) -> Exchanged:
        """Take in each place's readings, and decide the zones: all the building's, if None."""
        refused: list[tuple[str | None, Reading]] = []
        with self._database.writing() as connection:
            now, homes = self._clock.now(), {}
            for name in sorted(building_ids):
                home = homes[name] = stored.building(connection, name, now, lock=True)
                if taken := readings_of(home):
                    refused += [(None, x) for x in readings.observe(home, taken, by) if x.error]
                    stored.save_building(connection, home, now)
            zones = stored.locked(connection, zone_ids, homes, MOST_ZONES + 1, now)
            if len(zones) > MOST_ZONES:
                message = f"An exchange takes {MOST_ZONES:,} zones; name some of them in zones.id."
                raise InputError("too_large", "zones", message)
            if members_only:
                zones = [x for x in zones if x.building and x.building.id in homes]
            for zone in zones:
                history.catch_up(zone, now)
                for reading in readings.observe(zone, readings_of(zone), by):
                    if reading.error:
                        refused.append((zone.id, reading))
            refit_if_clothing_changed(connection, zones, now)
            # Other writers are waiting. Zones too slow for this are left to the next beat.
            allowed = math.inf if isinstance(self._clock, ReadingsClock) else _WORK
            with suppress(TooMuchWorkError), Allowance(allowed):
                decide_all(zones, self._bundle(), now)
            stored.save(connection, zones, now)
        announce(zones)
        return Exchanged({zone.id: zone for zone in zones}, refused)
