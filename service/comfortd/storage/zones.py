"""Loading and saving zones and buildings."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import msgpack
from sqlalchemy import Connection

from comfortd.inputs.errors import InputError
from comfortd.sites.profile import NO_BUILDING, profile_of
from comfortd.sites.state import Building, Memory, Zone, follow_clock
from comfortd.storage import records
from comfortd.storage.database import for_each_row, insert_if_absent, run
from comfortd.storage.schema import buildings, zones

_encode, _decode = msgpack.Encoder().encode, msgpack.Decoder(Memory).decode
_z, _b = zones.c, buildings.c
_ZONES = sa.select(_z.id, _z.building, _z.checked, _z.memory, _z.vote_offset, _z.revision)
_SELECT_ZONES = f"SELECT {', '.join(_ZONES.selected_columns.keys())} FROM zones"
_ZONE = f"{_SELECT_ZONES} WHERE id = ?"
_BUILDING = "SELECT checked, memory FROM buildings WHERE id = ?"
_SAVE_ZONE = "UPDATE zones SET memory = ?, status = ?, seen_at = ?, revision = ? WHERE id = ?"
_SAVE_BUILDING = "UPDATE buildings SET memory = ?, seen_at = ? WHERE id = ?"


def unknown(kind: str, field: str = "id") -> InputError:
    return InputError(f"unknown_{kind}", field, f"There is no such {kind}; PUT its profile first.")


def building(connection: Connection, name: str, now: float, *, lock: bool = False) -> Building:
    if not (found := run(connection, _BUILDING, name, lock=lock)):
        raise unknown("building")
    [(checked, packed)] = found
    memory = _decode(packed)
    follow_clock(memory, now)
    return Building(name, checked, profile_of(checked), memory)


def zone(connection: Connection, name: str, now: float, *, lock: bool = False) -> Zone:
    rows = run(connection, _ZONE, name, lock=lock)
    if not rows:
        raise unknown("zone")
    return _loaded(connection, rows, now, {})[0]


def locked(
    connection: Connection,
    names: Sequence[str] | None,
    homes: Mapping[str, Building],
    most: int,
    now: float,
) -> list[Zone]:
    """The zones that are named, or else the first ones of those buildings."""
    column, wanted = ("building", homes) if names is None else ("id", names)
    if not wanted:
        return []
    query = f"{_SELECT_ZONES} WHERE {column} IN (?{', ?' * (len(wanted) - 1)}) ORDER BY id LIMIT ?"
    return _loaded(connection, run(connection, query, *wanted, most, lock=True), now, homes)


def any_stored_outside(connection: Connection, start: float, end: float) -> bool:
    query = "SELECT id FROM zones WHERE seen_at NOT BETWEEN ? AND ? LIMIT 1"
    return bool(run(connection, query, start, end))


def page(connection: Connection, after: str, limit: int, now: float, *only: Any) -> list[Zone]:
    query = _ZONES.where(_z.id > after, *only).order_by(_z.id).limit(limit)
    return _loaded(connection, connection.execute(query).all(), now, {})


def _loaded(
    connection: Connection, rows: Sequence[Any], now: float, known: Mapping[str, Building]
) -> list[Zone]:
    homes: dict[Any, Building | None] = {None: None, **known}
    loaded = []
    for name, home_id, checked, memory, vote_offset, revision in rows:
        if home_id not in homes:
            homes[home_id] = building(connection, home_id, now)
        home = homes[home_id]
        profile = profile_of(checked, home.checked if home else NO_BUILDING)
        loaded.append(each := Zone(name, home, profile, _decode(memory), vote_offset, revision))
        if each.memory.attachments:
            each.fit_to_device()
    return loaded


def save(connection: Connection, changed: Sequence[Zone], now: float) -> None:
    """Write zones that are locked, with their records."""
    rows = []
    for each in changed:
        memory = each.memory
        memory.seen = seen = now if now > memory.seen else memory.seen
        status = memory.decision.status if memory.decision else "stale"
        rows.append((_encode(memory), status, seen, each.revision + 1, each.id))
    for_each_row(connection, _SAVE_ZONE, rows)
    records.add(connection, [each for each in changed if each.records])


def still_current(connection: Connection, loaded: Sequence[Zone]) -> list[Zone]:
    """Lock the zones that nobody has written since they were loaded, and return them."""
    query = f"SELECT id, revision FROM zones WHERE id IN (?{', ?' * (len(loaded) - 1)}) ORDER BY id"
    current = set(map(tuple, run(connection, query, *(each.id for each in loaded), lock=True)))
    return [each for each in loaded if (each.id, each.revision) in current]


def save_building(connection: Connection, changed: Building, now: float) -> None:
    changed.memory.seen = seen = max(now, changed.memory.seen)
    for_each_row(connection, _SAVE_BUILDING, [(_encode(changed.memory), seen, changed.id)])


def row(connection: Connection, table: sa.Table, name: str, *, lock: bool = False) -> Any:
    """All the columns of a zone or a building; None if there is none."""
    query = table.select().where(table.c.id == name)
    return connection.execute(query.with_for_update() if lock else query).first()


def rows(connection: Connection, table: sa.Table, names: Iterable[str]) -> dict[str, Any]:
    found = connection.execute(table.select().where(table.c.id.in_(list(names))))
    return {each.id: each for each in found}


def count(connection: Connection, table: sa.Table, *only: Any) -> int:
    return connection.execute(
        sa.select(sa.func.count()).select_from(table).where(*only)
    ).scalar_one()


def locked_or_new(connection: Connection, table: sa.Table, name: str) -> tuple[Any, bool]:
    """The row, and whether it had to be made. A DELETE may come between any two statements."""
    blank = {
        "id": name,
        "profile": {},
        "checked": "{}",
        "memory": _encode(Memory()),
        "seen_at": 0.0,
    }
    if table is zones:
        # A revision that no earlier zone of this name is likely to have had.
        blank |= {"revision": secrets.randbits(40), "voter_salt": secrets.token_hex(16)}
        blank |= {"vote_count": 0, "vote_offset": 0.0, "link_votes": []}
    made = False
    while (found := row(connection, table, name, lock=True)) is None:
        made = insert_if_absent(connection, table, blank)
    return found, made


def update(connection: Connection, table: sa.Table, name: str, **columns: Any) -> None:
    connection.execute(table.update().where(table.c.id == name), columns)


def delete(connection: Connection, table: sa.Table, name: str) -> None:
    connection.execute(table.delete().where(table.c.id == name))


def statuses(connection: Connection) -> dict[str, int]:
    query = sa.select(_z.status, sa.func.count()).group_by(_z.status)
    return {found[0]: found[1] for found in connection.execute(query)}


def latest_time(connection: Connection) -> float:
    times = (connection.scalar(sa.select(sa.func.max(x.c.seen_at))) for x in (zones, buildings))
    return max(float(time or 0.0) for time in times)


def touch_buildings(connection: Connection, now: float, seconds: float) -> None:
    """Store those that have been quiet, so that they too can tell when the clock steps back."""
    quiet = sa.select(_b.id).where(~_b.seen_at.between(now - seconds, now + seconds))
    for name in connection.scalars(quiet.order_by(_b.id).with_for_update()).all():
        save_building(connection, building(connection, name, now), now)
