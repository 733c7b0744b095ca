"""The databases of releases 0.1 and 0.2 open whole.

revision_1.jsonl has rows that it wrote: zones at 06:00 that had fitted 30 neutral votes, all alike,
each with its first vote. revision_1_site.json has a small site's tables, and its replies from them.
revision_5_site.json has the same of release 0.2, after two days of learning; bytes are in hex.
"""

import asyncio
import json
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from msgspec import msgpack

from comfortd.models.bundle import default_bundle
from comfortd.runtime.connecting import StoreHost
from comfortd.runtime.store import Store
from comfortd.storage import database as opening
from comfortd.storage.errors import StorageUnavailableError
from comfortd.storage.upgrade import VERSION_TABLE
from tests.server import running
from tests.zones.room import HOUR, MIDNIGHT, Room, opened

LINES = Path(__file__).with_name("revision_1.jsonl").read_text().splitlines()
OLD = {row["zone"]["id"]: row for row in map(json.loads, LINES)}
MORNINGS = {"mild": 10, "cool": 1.5, "frost": -5, "heat": 26, "moving": 10, "groups": 10}


def as_released(url, votes):
    write_released(url, zones=[row["zone"] for row in OLD.values()], votes=votes)
    return opened(url, MIDNIGHT + 6 * HOUR)


def write_released(url, revision="1", **rows):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        if revision != "1":
            config.attributes["version_table"] = VERSION_TABLE
        config.set_main_option("script_location", str(Path(opening.__file__).parent / "migrations"))
        command.upgrade(config, revision)
        tables = sa.MetaData()
        tables.reflect(connection)
        for name, table in rows.items():
            connection.execute(tables.tables[name].insert(), table)
    engine.dispose()


def holds(new, old):
    """Whether a reply has all that an older one had."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_site_of_the_first_release_gives_the_replies_that_it_gave_then(empty_url):
    site = json.loads(Path(__file__).with_name("revision_1_site.json").read_text())
    write_released(empty_url, **site["tables"])
    with (
        running("--clock", "readings", env={"COMFORTD_DATABASE_URL": empty_url}) as server,
        server.client() as client,
    ):
        for path, old in site["replies"].items():
            assert holds(client.get(path, headers={"host": "localhost"}).json(), old), path
        link = site["replies"]["/zones/lab/vote-link"]["url"].removeprefix("http://localhost")
        assert client.post(link, json={"vote": 1, "voter": "a"}).status_code == 201
        votes = client.get("/zones/lab/votes").json()["votes"]
        assert votes[-1]["voter"] == votes[0]["voter"]
        client.post("/zones/crossed/readings?tdb=22&rh=50&occupied=0").raise_for_status()
        assert client.get("/zones/crossed/setpoint?field=heating_setpoint").text == "16.0"


def test_a_site_of_the_second_release_keeps_what_it_has_learned_and_goes_on(empty_url):
    site = json.loads(Path(__file__).with_name("revision_5_site.json").read_text())
    for row in (*site["tables"]["zones"], *site["tables"]["buildings"]):
        row["memory"] = bytes.fromhex(row["memory"])
    write_released(empty_url, "5", **site["tables"])
    with (
        running("--clock", "readings", env={"COMFORTD_DATABASE_URL": empty_url}) as server,
        server.client() as client,
    ):
        for path, old in site["replies"].items():
            assert holds(client.get(path).json(), old), path

        def edges(zone):
            reply = client.get(f"/zones/{zone}/setpoint").json()
            return reply["heating_setpoint"], reply["cooling_setpoint"]

        assert edges("held") == (18, 20)
        # It was ramping from a radiant sensor that read high, and now goes where the others are.
        [change] = client.get("/zones/lost/changes").json()["changes"]
        assert (change["causes"], change["heating_setpoint"] > 20) == (["recalculation"], True)
        holiday = {"time": "2026-01-15T12:00Z", "zones": {"id": ["office", "servers"], "tdb": 20}}
        client.post("/buildings/hq/exchange", json=holiday).raise_for_status()
        assert edges("office")[0] == 16 < edges("servers")[0]


@pytest.fixture
def rooms(empty_url):
    votes = [row["vote"] | {"number": n + 1} for row in OLD.values() for n in range(30)]
    with as_released(empty_url, votes) as site:
        yield {name: Room(site, name) for name in OLD}


def test_votes_are_kept_and_gain_their_weather_and_dial(rooms):
    for name, room in rooms.items():
        votes = room.site.voting.page(name, 0, 100)
        assert len(votes) == 30
        assert votes[0]._asdict().items() >= OLD[name]["vote"].items()
        assert votes[0].t_out == pytest.approx(MORNINGS.get(name))
        assert votes[0].offset == pytest.approx(2 if "dial" in name else 0)
        assert votes[0].target_pmv == (0.5 if name == "target" else 0)


def test_no_poll_adds_the_old_offset_to_the_new_clothing(rooms):
    for name in MORNINGS:
        assert abs(OLD[name]["zone"]["vote_offset"]) > 0.05
        reply = rooms[name].poll()
        assert (reply["status"], reply["vote_offset"]) == ("ok", 0)
    kept = pytest.approx(OLD["given"]["zone"]["vote_offset"], abs=0.01)
    assert rooms["given"].poll()["vote_offset"] == kept
    assert rooms["given"].learn() == kept
    for name in ("mild", "cool", "heat", "given", "dial", "dial-ip", "target"):
        content, setpoint = OLD[name]["vote"]["tdb"], rooms[name].poll()["setpoint"]
        setpoint = (setpoint - 32) / 1.8 if name == "dial-ip" else setpoint
        assert setpoint == pytest.approx(content, abs=0.35), name


def test_the_old_clothing_brings_the_old_offset_back(rooms):
    for name in MORNINGS:
        rooms[name].put(**OLD[name]["zone"]["profile"], clo="ashrae55")
        assert rooms[name].learn() == pytest.approx(OLD[name]["zone"]["vote_offset"], abs=0.05)


def test_an_old_flood_of_votes_does_not_fill_the_fit(empty_url):
    vote = OLD["given"]["vote"]
    votes = [vote | {"number": n, "voter": "one" if n > 40 else None} for n in range(1, 5101)]
    with as_released(empty_url, votes) as site:
        fitted = Room(site, "given").fitted_votes()
    assert [row.number for row in fitted] == [*range(1, 41), *range(4901, 5101)]


def test_every_sample_of_a_long_history_is_kept(empty_url):
    zones = [OLD["mild"]["zone"] | {"id": f"z{n}"} for n in range(40)]
    times = [MIDNIGHT - 300 * n for n in range(288, 0, -1)]
    history = [
        {"zone_id": f"z{n}", "period": at // 300, "at": at, "readings": {"tdb": n + at % 7 / 3}}
        for n in range(40)
        for at in times
    ]
    write_released(empty_url, zones=zones, history=history)
    with opened(empty_url) as site:
        for n in range(40):
            found = site.records.samples(site.zones.find(f"z{n}"), False, (times[0], times[-1]))
            assert [(x.at, x.values) for x in found] == [
                (at, {"tdb": n + at % 7 / 3}) for at in times
            ]


def test_a_replica_of_the_first_release_can_neither_load_a_zone_nor_migrate(empty_url):
    """Each of its writes begins by loading or inserting a zone with all of its old columns."""
    columns = ", ".join(OLD["mild"]["zone"])
    with as_released(empty_url, [OLD["mild"]["vote"]]) as site:
        with pytest.raises(StorageUnavailableError, match="readings"), site.database.writing() as c:
            c.exec_driver_sql(f"SELECT {columns} FROM zones")
        with pytest.raises(sa.exc.DatabaseError, match="already exists"):
            write_released(empty_url)
    with opened(empty_url) as site:
        assert site.listing.page("", 100)[0] == len(OLD)


def test_what_the_second_release_held_is_still_known(empty_url):
    point = {"target": "den", "field": "setpoint", "device": "1", "point": "h", "written": True}
    old = {"point": point, "holding": False, "releasing": False, "yielded_at": None}
    old |= {"original": 19.0, "written": 16.0, "shown": 16.0, "writes": [5.0]}
    stages = {
        "free": {},
        "theirs": {"yielded_at": 9.0},
        "held": {"holding": True},
        "sent": {"holding": True, "shown": None},
        "returning": {"holding": True, "releasing": True},
    }
    content = msgpack.encode([old | x for x in stages.values()])
    write_released(
        empty_url, "5", connectors=[{"name": "bms", "part": "holds:1", "content": content}]
    )
    with closing(Store(empty_url, default_bundle)) as store:
        holds = asyncio.run(StoreHost("bms", store).load())["1"]
    assert [(x.stage, x.original) for x in holds] == [(stage, 19.0) for stage in stages]
    assert holds[1].since == 9.0
