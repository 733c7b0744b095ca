"""What is acknowledged stays, and an outage ends by itself."""

import itertools
import resource
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import httpx
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from comfortd.models.bundle import default_bundle
from comfortd.runtime.site import Site
from comfortd.storage import schema
from comfortd.storage.database import Database
from comfortd.storage.errors import StorageUnavailableError
from comfortd.storage.upgrade import VERSION_TABLE
from tests.postgres import PASSWORD
from tests.server import eventually, running
from tests.zones.room import Room, opened

PROFILE = {"clo": 0.5, "tdb": 24.7, "rh": 50}


def serving(url):
    return running(env={"COMFORTD_DATABASE_URL": url})


def together(call, items):
    with ThreadPoolExecutor(len(items)) as threads:
        return list(threads.map(call, items))


def assert_only_zones_are_down(client):
    paths = ["/zones/a/setpoint", "/zones"] * 6  # more than there are threads
    for reply in together(client.get, paths):
        assert reply.status_code == 503
        assert PASSWORD not in reply.text
    assert client.get("/pmv", params=PROFILE).status_code == 200
    assert client.get("/health").status_code == 200


def assert_recovers(client):
    eventually(lambda: client.put("/zones/a", json=PROFILE).is_success)
    assert client.get("/zones/a/setpoint").json()["status"] == "ok"


def test_two_servers_lose_nothing_even_when_killed(empty_url):
    votes, profiles, serial = {}, [], itertools.count()

    def write(client):
        with suppress(httpx.TransportError):
            client.put("/zones/a", json=PROFILE).raise_for_status()  # all meet an empty database
            for n in serial:
                vote = n / 4096
                reply = client.post("/zones/a/votes", json={"vote": vote}).raise_for_status()
                votes[vote] = reply.json()["count"]
                client.put(f"/zones/z{n}", json={"name": f"z{n}"}).raise_for_status()
                profiles.append(f"z{n}")

    with (
        serving(empty_url) as one,
        serving(empty_url) as two,
        one.client() as first,
        two.client() as second,
        ThreadPoolExecutor(8) as threads,
    ):
        writers = [threads.submit(write, client) for client in [first, second] * 4]
        try:
            eventually(lambda: len(votes) >= 100 or any(w.done() for w in writers))
            one.process.kill()
            eventually(lambda: len(votes) >= 150 or any(w.done() for w in writers[1::2]))
        finally:
            one.process.kill()
            two.process.kill()
    for writer in writers:
        writer.result()
    with serving(empty_url) as server, server.client() as client:
        stored = client.get("/zones/a/votes?limit=1000").json()
        zones = client.get("/zones?limit=1000").json()["zones"]
    assert len(votes) >= 150
    assert stored["count"] == len(stored["votes"])
    assert {vote: stored["votes"][n - 1]["vote"] for vote, n in votes.items()} == {
        vote: vote for vote in votes
    }
    assert set(profiles) <= {zone["profile"].get("name") for zone in zones}


def test_polls_from_two_servers_share_one_rate_limit(empty_url):
    with opened(empty_url, time.time() - 3700) as earlier:
        room = Room(earlier, "a")
        room.put(**PROFILE | {"clo": 1, "max_rate": 1, "step": 0.25, "max_age": 86400})
        room.push(tr=PROFILE["tdb"] + 3)
        start = room.poll()["setpoint"]
        room.push(tr=PROFILE["tdb"] - 2)
        assert room.poll()["setpoint"] == start
    with (
        serving(empty_url) as one,
        serving(empty_url) as two,
        one.client() as first,
        two.client() as second,
    ):
        given = together(
            lambda client: {client.get("/zones/a/setpoint").json()["setpoint"] for _ in range(10)},
            [first, second] * 4,
        )
    assert given == [{start + 1}] * 8  # the next part is an hour away


def test_a_refit_left_undone_is_made_after_a_restart(empty_url):
    with opened(empty_url, time.time()) as site:
        site.profiles.put_zone("a", PROFILE, None)
        Room(site, "a").vote(10, 1)
    with serving(empty_url) as server, server.client() as client:
        eventually(lambda: client.get("/zones/a/setpoint").json()["vote_offset"] < -0.5)


def test_migrations_give_the_schema(empty_url):
    with closing(Database(empty_url)) as database, database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert not compare_metadata(context, schema.metadata)


def test_a_database_from_a_later_release_is_refused(empty_url):
    with closing(Database(empty_url)) as database, database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '999'")
    with pytest.raises(StorageUnavailableError, match="later release"):
        Database(empty_url)


def test_a_database_can_be_shared_with_another_user_of_alembic(empty_url):
    engine = sa.create_engine(empty_url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num")
    with opened(empty_url) as site, engine.begin() as connection:
        assert site.profiles.put_zone("a", PROFILE, None)
        assert connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == "theirs"
    engine.dispose()


def test_behind_pgbouncer_in_transaction_mode(cluster):
    with cluster.pooled(cluster.new_database()) as url, serving(url) as server:
        with server.client() as client:
            client.put("/zones/a", json=PROFILE).raise_for_status()
            # psycopg would prepare a statement at its fifth use.
            replies = together(
                lambda _: [client.post("/zones/a/votes?vote=0") for _ in range(12)], range(6)
            )
        assert {reply.status_code for some in replies for reply in some} == {201}


def test_text_that_postgres_cannot_hold_is_no_failure(client):
    assert client.get("/zones?after=a%00").status_code in (200, 422)
    assert client.get("/vote/a%00").status_code == 404


@pytest.mark.parametrize("rest", ["a@secret@127.0.0.1/x", "secret/x"])
def test_a_malformed_url_is_refused_without_its_password(rest):
    with pytest.raises(StorageUnavailableError, match="malformed") as refusal:
        Database(f"postgresql://comfortd:{rest}")
    assert "secret" not in str(refusal.value)


def test_postgres_outages(cluster):
    with serving(cluster.new_database()) as server, server.client() as client:
        with cluster.stopped():  # before the first connection
            assert_only_zones_are_down(client)
        assert_recovers(client)
        for count, outage in enumerate([cluster.stopped, cluster.frozen], 1):
            assert client.post("/zones/a/votes?vote=1").json() == {"count": count}
            with outage():
                assert_only_zones_are_down(client)
            assert_recovers(client)
        with cluster.frozen():
            assert_only_zones_are_down(client)
            server.process.send_signal(signal.SIGINT)  # unlike SIGTERM, it waits for threads
            server.process.wait(20)
        log = server.log.read_text()
    assert "database is unavailable" in log
    assert PASSWORD not in log
    assert "Traceback" not in log


def test_sqlite_outages(tmp_path):
    file = tmp_path / "volume" / "zones.db"
    with serving(f"sqlite:///{file}") as server, server.client() as client:
        assert_only_zones_are_down(client)  # no such folder
        file.parent.mkdir()
        file.write_text("not a database " * 100)
        assert_only_zones_are_down(client)
        assert file.read_text() == "not a database " * 100
        file.unlink()
        assert_recovers(client)

        # A full disk. Permissions would not stop root.
        pid, size = server.process.pid, resource.RLIMIT_FSIZE
        usual = resource.prlimit(pid, size)
        resource.prlimit(pid, size, (4096, usual[1]))
        assert client.post("/zones/a/votes?vote=1").status_code == 503
        assert client.get("/pmv", params=PROFILE).status_code == 200
        resource.prlimit(pid, size, usual)
        assert client.post("/zones/a/votes?vote=1").json() == {"count": 1}


def test_a_file_damaged_in_use_can_be_put_back(tmp_path):
    file = tmp_path / "zones.db"
    with opened(f"sqlite:///{file}") as site:
        site.profiles.put_zone("a", PROFILE, None)
    backup = file.read_bytes()
    with serving(f"sqlite:///{file}") as server, server.client() as client:
        assert client.get("/zones/a").status_code == 200
        file.write_bytes(b"x" * len(backup))
        assert client.get("/zones/a/votes").status_code == 503
        (tmp_path / "backup").write_bytes(backup)
        (tmp_path / "backup").replace(file)
        eventually(lambda: client.get("/zones/a/setpoint").status_code == 200)
        assert client.post("/zones/a/votes?vote=1").json() == {"count": 1}
    with opened(f"sqlite:///{file}") as site:
        assert site.voting.zone_row("a").vote_count == 1


def test_many_can_open_an_empty_database_at_once(empty_url):
    for site in together(lambda url: Site(url, default_bundle), [empty_url] * 6):
        with closing(site.database):
            assert site.listing.page("", 1) == (0, [], None)


def test_a_frozen_server_does_not_keep_a_thread(cluster):
    with opened(cluster.new_database()) as site, ExitStack() as outage:
        with (
            pytest.raises(StorageUnavailableError, match="no answer"),
            site.database.reading() as connection,
        ):
            outage.enter_context(cluster.frozen())
            connection.execute(sa.select(1))
        outage.close()
        assert site.listing.page("", 1) == (0, [], None)
