"""Thirteen months of changes and hours are kept, and two weeks of detail, and no more."""

import pytest
import sqlalchemy as sa

from comfortd.storage import records, schema
from tests.zones.room import DAY, HOUR, MIDNIGHT, Room, opened

TABLES = (schema.samples, schema.hours, schema.changes)
EVER = (0, 1e12)


@pytest.fixture
def site(empty_url):
    with opened(empty_url) as opened_site:
        yield opened_site


def live(rooms, turns, seconds):
    """Each turn changes the setpoints, and closes a sample."""
    for turn in range(turns):
        for room in rooms:
            room.put(clo=0.5 + turn % 2 / 2, tdb=22, rh=50)
            room.poll()
        rooms[0].now += seconds
        rooms[0].site.beat()


def owners(site):
    with site.database.reading() as connection:
        return [set(connection.scalars(sa.select(table.c.zone_id))) for table in TABLES]


def test_records_are_kept_for_their_term_and_no_longer(site):
    room = Room(site)
    live([room], 60, 7 * DAY)
    zone = site.zones.find(room.id)

    def weeks_old(found):
        return [(room.now - x.at) / (7 * DAY) for x in found]

    # The longest 13 months have 397 days: 56 weeks and 5 days.
    assert weeks_old(site.records.changes(room.id, EVER, 0, 1000)[1]) == [*range(56, 0, -1)]
    assert weeks_old(site.records.samples(zone, True, EVER)) == [*range(56, 0, -1)]
    assert weeks_old(site.records.samples(zone, False, EVER)) == [2, 1, 0]


def test_more_old_rows_than_one_transaction_takes_are_all_dropped(site):
    slot = int(MIDNIGHT - 15 * DAY) // 300
    rows = [{"slot": slot, "zone_id": f"z{n}", "sample": b""} for n in range(4500)]
    with site.database.writing() as connection:
        connection.execute(schema.samples.insert(), rows)
    site.beat()
    assert owners(site)[0] == set()


def test_a_clock_that_leaps_years_ahead_costs_only_the_oldest_records(site):
    room = Room(site)
    live([room], 10, DAY)
    room.now += 3650 * DAY
    site.beat()
    assert site.records.changes(room.id, EVER, 0, 1)[0] == 9


def test_a_restless_zone_keeps_only_its_latest_changes(site, monkeypatch):
    monkeypatch.setattr(records, "MOST_CHANGES", 5)
    room = Room(site)
    live([room], 8, 1)
    assert [x.number for x in site.records.changes(room.id, EVER, 0, 100)[1]] == [4, 5, 6, 7, 8]


def test_a_deleted_zone_takes_its_records_and_no_others(site):
    gone, kept = Room(site, "gone"), Room(site, "kept")
    live([gone, kept], 3, HOUR)
    live([gone, kept], 2, 250 * DAY)  # further apart than one look-up reaches
    live([gone, kept], 2, HOUR)
    assert owners(site) == [{"gone", "kept"}] * 3
    site.profiles.delete_zone("gone")
    assert owners(site) == [{"kept"}] * 3
