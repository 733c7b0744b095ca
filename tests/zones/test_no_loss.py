"""Files that vanish and requests that race lose nothing silently."""

import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from tests.server import eventually
from tests.zones.room import opened
from tests.zones.test_storage import PROFILE, serving, together


def zones_in(file):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {name for (name,) in database.execute("SELECT id FROM zones")}


def acknowledged(client, prefix):
    replies = {f"{prefix}{n}": client.put(f"/zones/{prefix}{n}", json=PROFILE) for n in range(10)}
    assert {reply.status_code for reply in replies.values()} <= {201, 503}
    return {name for name, reply in replies.items() if reply.is_success}


@pytest.mark.parametrize("mishap", ["deleted", "all deleted", "replaced"])
def test_a_backup_takes_the_place_of_a_lost_file(tmp_path, mishap):
    file, backup = tmp_path / "zones.db", tmp_path / "backup"
    with opened(f"sqlite:///{backup}") as site:
        site.profiles.put_zone("saved", PROFILE, None)
    with serving(f"sqlite:///{file}") as server, server.client() as client:
        assert len(acknowledged(client, "before")) == 10
        if mishap == "replaced":
            backup.replace(file)
        else:
            for lost in list(tmp_path.glob("zones.db" if mishap == "deleted" else "zones.db*")):
                lost.unlink()
            assert not acknowledged(client, "during")
            assert not file.exists()
            shutil.copy(backup, file)
        after = acknowledged(client, "after")
        assert len(after) >= 9  # the first may be the one that notices
        server.process.kill()
    assert zones_in(file) == {"saved", *after}


@pytest.mark.parametrize("ending", ["-wal", "-shm"])
def test_a_deleted_log_loses_nothing_on_two_servers(tmp_path, ending):
    file, kept = tmp_path / "zones.db", set()
    with (
        serving(f"sqlite:///{file}") as one,
        serving(f"sqlite:///{file}") as two,
        one.client() as first,
        two.client() as second,
    ):
        kept |= acknowledged(first, "a") | acknowledged(second, "b")
        Path(f"{file}{ending}").unlink()
        kept |= acknowledged(first, "c") | acknowledged(second, "d") | acknowledged(first, "e")
        one.process.kill()
        two.process.kill()
    assert len(kept) >= 45
    assert zones_in(file) >= kept


def test_a_file_that_is_moved_away_takes_its_latest_writes_along(tmp_path):
    file, moved = tmp_path / "zones.db", tmp_path / "moved.db"
    with serving(f"sqlite:///{file}") as server, server.client() as client:
        kept = acknowledged(client, "a")
        file.rename(moved)
        assert not acknowledged(client, "b")
    assert len(kept) == 10
    assert zones_in(moved) == kept


@pytest.fixture
def clients(empty_url):
    with (
        serving(empty_url) as one,
        serving(empty_url) as two,
        one.client() as first,
        two.client() as second,
    ):
        for client in (first, second):
            eventually(lambda client=client: client.get("/zones").is_success)
        yield first, second
        assert "Traceback" not in one.log.read_text() + two.log.read_text()


@pytest.mark.parametrize("path", ["/zones/a", "/buildings/a"])
def test_a_put_that_races_a_delete_succeeds(clients, path):
    def repeat(task):
        client, method = task
        return {(method, client.request(method, path).status_code) for _ in range(40)}

    tasks = [(client, method) for client in clients for method in ("PUT", "DELETE")] * 2
    seen = set().union(*together(repeat, tasks))
    assert seen - {("PUT", 200), ("DELETE", 404)} == {("PUT", 201), ("DELETE", 204)}


def test_all_kinds_of_work_at_once_keep_each_reading_and_change_once(clients, empty_url):
    (first, second), names, rounds = clients, [f"z{n:02}" for n in range(20)], 15
    first.put("/buildings/hq", json={"clo": 0.5, "step": 0.1}).raise_for_status()
    for name in reversed(names):  # so that the rows do not lie in the order of their ids
        first.put(f"/zones/{name}?building=hq").raise_for_status()
        first.post(f"/zones/{name}/votes?vote=0").raise_for_status()

    def exchange(client, ids, **readings):
        return client.post("/buildings/hq/exchange", json={"zones": {"id": ids, **readings}})

    with opened(empty_url) as third:

        def beat(_):
            third.clock.latest = time.time() + 2  # so that no zone has only just been stored
            third.beat()

        kinds = [
            lambda _: exchange(first, names, tdb=22),
            lambda _: exchange(second, names[::-1], rh=40),
            lambda _: second.post("/zones/z00/readings?tr=23"),
            lambda n: first.post(f"/buildings/hq/readings?t_out={n / 10}"),
            lambda n: first.patch("/buildings/hq", json={"clo": 0.5 + n % 2 / 2}),
            lambda n: second.patch("/zones/z00", json={"met": 1.1 + n % 2 / 5}),
            lambda _: first.get("/zones/z00/setpoint"),
            lambda _: second.get("/zones/z00/setpoint"),
            beat,
        ]
        replies = together(lambda kind: [kind(n) for n in range(rounds)], kinds)
        assert {reply.status_code for some in replies[:-1] for reply in some} == {200}
        for name in names:
            memory = third.zones.find(name).memory
            heard = Counter(tdb=rounds, rh=rounds, tr=rounds * (name == "z00"))
            assert Counter({key: x.repeats for key, x in memory.sensors.items()}) == heard
            count, changes = third.records.changes(name, (0, 1e12), 0, 1000)
            assert [x.number for x in changes] == [*range(1, memory.change_count + 1)]
            bands = [(x.heating, x.setpoint, x.cooling) for x in changes]
            assert count > 1
            assert all(before != after for before, after in pairwise(bands))
            assert bands[-1][1] == memory.decision.setpoint
