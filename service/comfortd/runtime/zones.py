"""One zone at work: its readings, its polls and its overrides."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection

from comfortd.control.setpoint import Setpoint
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import unknown_field
from comfortd.models.bundle import Bundle
from comfortd.runtime.clock import Clock
from comfortd.runtime.decisions import save_if_current
from comfortd.sites import history
from comfortd.sites.deciding import decision
from comfortd.sites.deciding.decision import Answer
from comfortd.sites.fields import SENSORS
from comfortd.sites.overrides import set_override
from comfortd.sites.sensing import readings
from comfortd.sites.sensing.readings import Reading
from comfortd.sites.state import Zone
from comfortd.storage import schema, votes
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

_TRIES = 3


class Described(NamedTuple):
    row: Any  # of the zones table
    answer: Answer


class Zones:
    def __init__(self, database: Database, bundle: Callable[[], Bundle], clock: Clock) -> None:
        self._database, self._bundle, self._clock = database, bundle, clock

    def find(self, zone_id: str, *, at_once: bool = False) -> Zone:
        now = self._clock.now()
        with self._database.reading(at_once=at_once) as connection:
            zone = stored.zone(connection, zone_id, now)
        history.catch_up(zone, now)
        return zone

    def pmv(self, zone_id: str, *, at_once: bool = False) -> Answer:
        zone = self.find(zone_id, at_once=at_once)
        return decision.comfort(zone, self._bundle(), self._clock.now())

    def poll(self, zone_id: str, *, at_once: bool = False) -> Answer:
        """Decide, holding no lock meanwhile, and store the decision if it is a new one."""
        for _ in range(_TRIES):
            zone, now = self.find(zone_id, at_once=at_once), self._clock.now()
            answer = decision.decide(zone, self._bundle(), now)
            if not zone.changed or not now or save_if_current(self._database, [zone], now, at_once):
                break
        return answer

    def describe(self, zone_id: str) -> Described:
        answer = self.poll(zone_id)
        with self._database.reading() as connection:
            if (row := stored.row(connection, schema.zones, zone_id)) is None:
                raise stored.unknown("zone")
        return Described(row, answer)

    def push(
        self, zone_id: str, sent: Mapping[str, Any], at: float, by: str | None
    ) -> list[Reading]:
        """Store readings. A bad value marks its sensor as faulty, and comes back with its error."""
        with self._changing(zone_id) as (connection, zone):
            taken = readings.read_sensors(sent, SENSORS, zone.profile.units, at)
            if not taken:
                raise InputError("missing_field", None, "Send at least one reading, such as tdb.")
            taken = readings.observe(zone, taken, by)
            refit_if_clothing_changed(connection, [zone], self._clock.now())
        return taken

    def forget(self, zone_id: str, sensor: str | None, by: str | None) -> None:
        """Stop expecting one sensor, or all."""
        with self._changing(zone_id) as (connection, zone):
            if sensor is not None and sensor not in SENSORS:
                raise unknown_field(sensor, SENSORS)
            readings.forget(zone, sensor, by)
            votes.refit_locked(connection, self._clock.now(), [zone_id])

    def unlearn(self, zone_id: str, by: str | None) -> None:
        with self._changing(zone_id) as (_, zone):
            zone.memory.surfaces = zone.memory.plan = None
            readings.note_event(zone, "reset", by)

    def override(self, zone_id: str, sent: Mapping[str, Any] | None, by: str | None) -> None:
        """Start an override, or with None end it."""
        with self._changing(zone_id) as (_, zone):
            set_override(zone, sent, self._clock.now(), by)

    def dehumidify(self, zone: Zone) -> bool | None:
        result = decision.decide(zone, self._bundle(), self._clock.now()).result
        return bool(result.dehumidify) if isinstance(result, Setpoint) else None

    @contextmanager
    def _changing(self, zone_id: str) -> Iterator[tuple[Connection, Zone]]:
        with self._database.writing() as connection:
            now = self._clock.now()
            zone = stored.zone(connection, zone_id, now, lock=True)
            history.catch_up(zone, now)
            yield connection, zone
            stored.save(connection, [zone], now)


def refit_if_clothing_changed(connection: Connection, zones: Sequence[Zone], now: float) -> None:
    """Votes are fitted in the zone's present clothing."""
    told = (zone for zone in zones if zone.memory.events)
    changed = [x.id for x in told if any(event.cause == "clothing" for event in x.memory.events)]
    votes.refit_locked(connection, now, changed)
