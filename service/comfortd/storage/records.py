"""A zone's changes and history: adding to them, reading them, and dropping what is old."""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import msgpack
from sqlalchemy import Connection

from comfortd.sites.history import KEPT, KEPT_IN_DETAIL
from comfortd.sites.state import DAY, HOUR, PERIOD, Change, Sample, Zone
from comfortd.storage.database import Database, for_each_row
from comfortd.storage.schema import changes, hours, samples

MOST_CHANGES = 100_000  # of one zone: 250 a day
_SLOTS_AT_ONCE = 500  # PostgreSQL may compare every row with each of them
_DROPPED_AT_ONCE = 2000  # rows, for which other writers wait
_TABLES = {False: (samples, PERIOD), True: (hours, HOUR)}  # by whether a sample is hourly
_ADD_CHANGE = "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_DROP_CHANGES = "DELETE FROM changes WHERE zone_id = ? AND number <= ?"
# After the clock has stepped back, a slot comes round again.
_ADD_SAMPLE = {
    hourly: f"INSERT INTO {table.name} VALUES (?, ?, ?) "
    "ON CONFLICT (slot, zone_id) DO UPDATE SET sample = excluded.sample"
    for hourly, (table, _) in _TABLES.items()
}
_encode = msgpack.Encoder().encode


def add(connection: Connection, zones: Sequence[Zone]) -> None:
    if not zones:
        return
    made, surplus = [], []
    sampled: dict[bool, list[tuple[Any, ...]]] = {False: [], True: []}
    for zone in zones:
        for x in zone.records:
            if type(x) is Sample:
                slot = int(x.at // _TABLES[x.hourly][1])
                sampled[x.hourly].append((slot, zone.id, _encode((x.at, x.values))))
            elif type(x) is Change:
                setpoints = (x.heating, x.setpoint, x.cooling)
                made.append((zone.id, x.number, x.at, *setpoints, " ".join(x.causes), x.by))
                if x.number > MOST_CHANGES:
                    surplus.append((zone.id, x.number - MOST_CHANGES))
    for_each_row(connection, _ADD_CHANGE, made)
    for_each_row(connection, _DROP_CHANGES, surplus)
    for hourly, rows in sampled.items():
        for_each_row(connection, _ADD_SAMPLE[hourly], rows)


def read_changes(
    connection: Connection, zone_id: str, span: tuple[float, float], after: int, limit: int
) -> tuple[int, list[Change]]:
    """How many changes the span has, and a page of them, oldest first."""
    # Adding 0 keeps the database to the zone's own rows, and off the index of all zones' times.
    within = (changes.c.zone_id == zone_id, (changes.c.at + 0).between(*span))
    count = connection.execute(sa.select(sa.func.count()).where(*within)).scalar_one()
    query = changes.select().where(*within, changes.c.number > after).order_by(changes.c.number)
    return count, [
        Change(
            x.number, x.at, x.heating, x.setpoint, x.cooling, tuple(x.causes.split()), x.key_name
        )
        for x in connection.execute(query.limit(limit))
    ]


def read_samples(
    connection: Connection, zone_id: str, hourly: bool, span: tuple[float, float]
) -> list[Sample]:
    table = _TABLES[hourly][0]
    return [
        Sample(hourly, *msgpack.decode(packed))
        for chosen in _of_zone(connection, zone_id, hourly, span)
        for packed in connection.scalars(
            sa.select(table.c.sample).where(chosen).order_by(table.c.slot)
        )
    ]


def delete_all(connection: Connection, zone_id: str) -> None:
    connection.execute(changes.delete().where(changes.c.zone_id == zone_id))
    for hourly, (table, _) in _TABLES.items():
        for chosen in _of_zone(connection, zone_id, hourly, (0.0, 1e12)):
            connection.execute(table.delete().where(chosen))


def drop_oldest(
    database: Database, now: float, stopping: Callable[[], bool] = bool, times: int = 1
) -> None:
    """A little at a time, so that a clock that is years ahead for a minute costs little."""
    for column, expired, most in (
        (samples.c.slot, (now - KEPT_IN_DETAIL) // PERIOD, 6),
        (hours.c.slot, (now - KEPT) // HOUR, 3),
        (changes.c.at, now - KEPT, DAY),
    ):
        with database.reading() as connection:
            oldest = connection.scalar(sa.select(sa.func.min(column)))
        if oldest is None or oldest >= expired:
            continue
        key, dropped = column.table.primary_key.columns, _DROPPED_AT_ONCE
        old = sa.select(*key).where(column < int(min(expired, oldest + times * most)))
        # Rows that are locked belong to a zone that is being deleted, and waiting could deadlock.
        some = old.limit(_DROPPED_AT_ONCE).with_for_update(skip_locked=True).correlate(None)
        while dropped == _DROPPED_AT_ONCE and not stopping():
            with database.writing() as connection:
                drop = column.table.delete().where(sa.tuple_(*key).in_(some))
                dropped = connection.execute(drop).rowcount


def _of_zone(
    connection: Connection, zone_id: str, hourly: bool, span: tuple[float, float]
) -> list[Any]:
    """Conditions that look up each slot of the span, since a range would read every zone's rows."""
    table, seconds = _TABLES[hourly]
    slot = table.c.slot
    start, last, conditions = int(span[0] // seconds), int(span[1] // seconds), []
    next_from = sa.select(sa.func.min(slot)).where(slot >= sa.bindparam("start"))
    while (first := connection.scalar(next_from, {"start": start})) is not None and first <= last:
        start = min(first + _SLOTS_AT_ONCE, last + 1)
        conditions.append(slot.in_(range(first, start)) & (table.c.zone_id == zone_id))
    return conditions
