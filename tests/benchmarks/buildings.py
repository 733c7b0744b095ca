"""Buildings of 1,000 zones on SQLite, through HTTP, on one core. Needs Linux.

python -m tests.benchmarks.buildings [exchange] [beat] [history]
"""

import asyncio
import re
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from comfortd.sites import state
from comfortd.sites.profile import checked
from tests.benchmarks.speed.report import duration, figure, row, table
from tests.benchmarks.speed.zones import send
from tests.benchmarks.timing import cpu_seconds, on_client_core, pinned_server

ZONES, BUILDINGS = 1000, 100
OFFICE = {"schedule": "Mon-Fri 08:00-18:00", "timezone": "UTC", "step": 0.5}
TUESDAY = datetime.fromisoformat("2026-01-13T10:00:01Z").timestamp()
CHANGES_A_DAY = 20


class Estate:
    """A server, its buildings, and rooms whose air wanders by 0.1 K and 0.5 % a reading."""

    def __init__(self, server, client, file, buildings, distinct, zones):
        self.server, self.client, self.file = server, client, file
        self.random = np.random.default_rng(0)
        self.ids = [[f"b{b:02}-z{n:03}" for n in range(zones)] for b in range(buildings)]
        self.tdb = self.random.uniform(20, 26, (buildings, zones))
        self.rh = self.random.uniform(30, 60, (buildings, zones))
        for b in range(buildings):
            client.put(f"/buildings/b{b}", json=OFFICE).raise_for_status()
        client.put("/zones/model", json={"building": "b0"}).raise_for_status()
        with self.database() as database:  # copied, since 100,000 PUTs would take minutes
            database.row_factory = sqlite3.Row
            model = dict(database.execute("SELECT * FROM zones").fetchone())
            rows = (
                model | self._zone(name, f"b{b}", distinct)
                for b, names in enumerate(self.ids)
                for name in names
            )
            columns = f"({', '.join(model)}) VALUES (:{', :'.join(model)})"
            database.executemany(f"INSERT INTO zones {columns}", rows)
        client.delete("/zones/model").raise_for_status()

    def _zone(self, name, building, distinct):
        own = {"met": round(self.random.uniform(1.0, 1.4), 6) if distinct else 1.2}
        profile = orjson.dumps(own | {"building": building}).decode()
        return {"id": name, "building": building, "profile": profile, "checked": checked(own)}

    @contextmanager
    def database(self):
        with closing(sqlite3.connect(self.file, timeout=60)) as database, database:
            yield database

    def readings(self, b):
        self.tdb[b] += self.random.normal(0, 0.1, len(self.ids[b]))
        self.rh[b] += self.random.normal(0, 0.5, len(self.ids[b]))
        tdb, rh = self.tdb[b].round(2).tolist(), self.rh[b].round(1).tolist()
        return {"id": self.ids[b], "tdb": tdb, "rh": rh}

    def timed(self, call):
        """Elapsed time, and the server's CPU time."""
        started, used = time.perf_counter(), cpu_seconds(self.server)
        call()
        return time.perf_counter() - started, cpu_seconds(self.server) - used

    def exchange(self, b=0, **when):
        t_out = round(self.random.normal(5, 0.1), 1)
        body, replies = orjson.dumps({"t_out": t_out, "zones": self.readings(b), **when}), []
        path = f"/buildings/b{b}/exchange"
        times = self.timed(lambda: replies.append(self.client.post(path, content=body)))
        reply = replies[0].raise_for_status().json()
        assert not reply["errors"] and set(reply["status"]) == {"ok"}, reply
        return times

    def push_and_poll(self):
        rows = zip(*self.readings(0).values(), strict=True)
        pushes = [f"POST /zones/{name}/readings?tdb={tdb}&rh={rh}" for name, tdb, rh in rows]
        polls = [f"GET /zones/{name}/setpoint" for name in self.ids[0]]
        return self.timed(lambda: [asyncio.run(send(self.server.port, x)) for x in (pushes, polls)])

    def get(self, path, **query):
        return self.timed(lambda: self.client.get(path, params=query).raise_for_status())


@contextmanager
def estate(buildings=1, distinct=False, clock="readings", zones=ZONES, env=None):
    with TemporaryDirectory() as folder:
        file = Path(folder, "zones.db")
        env = {"COMFORTD_DATABASE_URL": f"sqlite:///{file}", "COMFORTD_CLOCK": clock} | (env or {})
        with pinned_server(env=env) as server, server.client() as client:
            yield Estate(server, client, file, buildings, distinct, zones)


def exchange():
    headings = ("Profiles", "Time", "Exchange", "A push and a poll each", "Ratio")
    table(f"An exchange of {ZONES:,} zones, in zones a second", *headings)
    for distinct in (False, True):
        with estate(distinct=distinct, clock="wall") as site:
            site.exchange()
            together, apart = [], []
            for _ in range(3):
                together += [site.exchange() for _ in range(10)]
                apart.append(site.push_and_poll())
        rates = (ZONES / np.median(times, axis=0) for times in (together, apart))
        for kind, fast, slow in zip(("elapsed", "CPU"), *rates, strict=True):
            row("distinct" if distinct else "alike", kind, *map(figure, (fast, slow, fast / slow)))


def _waits(server, request, until):
    waits = []
    with server.client() as client:
        while (started := time.perf_counter()) < until:
            client.request(*request.split()).raise_for_status()
            waits.append(time.perf_counter() - started)
            time.sleep(0.25)
    return waits


def beat():
    """Five minutes by the real clock, so five beats and one round of samples."""
    others = ("GET /pmv?tdb=24&rh=50&clo=0.6", "POST /zones/other/readings?tdb=22")
    with estate(BUILDINGS, distinct=True, clock="wall") as site, ThreadPoolExecutor() as threads:
        site.client.put("/zones/other").raise_for_status()
        for b in range(BUILDINGS):
            site.exchange(b)
        started, used, exchanges = time.perf_counter(), [cpu_seconds(site.server)], []
        waits = threads.map(lambda x: _waits(site.server, x, started + state.PERIOD), others)
        for minute in range(state.PERIOD // 60):
            for b in range(BUILDINGS):
                exchanges.append(site.exchange(b)[0])
                due = started + 60 * (minute + (b + 1) / BUILDINGS)
                time.sleep(max(due - time.perf_counter(), 0))
            used.append(cpu_seconds(site.server))
        status = Path(f"/proc/{site.server.process.pid}/status").read_text()
    title = f"{BUILDINGS * ZONES:,} zones, each exchanged and decided every minute"
    table(title, "Share of a core", "In the busiest minute", "Peak memory")
    peak, shares = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6, np.diff(used) / 60
    row(figure(shares.mean()), figure(shares.max()), f"{peak:.0f} MB")
    table("Requests meanwhile", "Request", "Median", "p99", "Longest")
    for label, times in zip(("`/pmv`", "A push", "An exchange"), (*waits, exchanges), strict=True):
        row(label, *map(duration, np.percentile(times, [50, 99, 100])))


def _prolong(site, days):
    """Copy each zone's latest records back over so many days."""
    with site.database() as database:
        for name, count in (("samples", 288 * days), ("hours", 24 * days), ("changes", 0)):
            step, copies = "slot - n, zone_id, sample", f"slot = (SELECT min(slot) FROM {name})"
            if name == "changes":
                count, copies = CHANGES_A_DAY * days, "number = 1"
                step = f"zone_id, 1 - n, at - n * {state.DAY / CHANGES_A_DAY}, heating, "
                step += "setpoint, cooling, 'humidity weather', 'controller'"
            database.execute(f"CREATE TEMP TABLE latest AS SELECT * FROM {name} WHERE {copies}")
            if name != "changes":  # so that they are added in the order of time, as real ones are
                database.execute(f"DELETE FROM {name} WHERE {copies}")
            copy = f"INSERT INTO {name} SELECT {re.sub(r'- n(?=[, ])', '- :n', step)} FROM latest"
            numbers = range(count, -(name != "changes"), -1)
            database.executemany(copy, ({"n": n} for n in numbers))
            database.execute("DROP TABLE latest")


def longer_history():
    with estate() as short, estate() as long:
        now = TUESDAY
        for site, days in ((short, 1), (long, 10)):
            for minute in range(0, 125, 5):
                site.exchange(time=TUESDAY + 60 * minute)
            _prolong(site, days)
        now += 7200
        lately = {"from": int(now - state.DAY / 2)}
        work = {
            "An exchange that stores samples": lambda site, _: site.exchange(time=now),
            "A poll": lambda site, zone: site.get(f"{zone}/setpoint"),
            "Half a day of history": lambda site, zone: site.get(f"{zone}/history", **lately),
            "Half a day of changes": lambda site, zone: site.get(f"{zone}/changes", **lately),
        }
        table("Ten times the history, in CPU time", "Work", "1 day", "10 days", "Ratio")
        for label, call in work.items():
            times = {short: [], long: []}
            for turn in range(36 if "exchange" in label else 200):
                now += state.PERIOD * ("exchange" in label)
                for site in (short, long)[:: 1 if turn % 2 else -1]:
                    times[site].append(call(site, f"/zones/{site.ids[0][turn]}")[1])
            ratio = median(np.divide(times[long], times[short]))
            row(label, *(duration(median(x)) for x in times.values()), f"{ratio:.2f}")


SECTIONS = {"exchange": exchange, "beat": beat, "history": longer_history}

if __name__ == "__main__":
    if set(sys.argv[1:]) - SECTIONS.keys():
        sys.exit(__doc__)
    with on_client_core():
        for section in sys.argv[1:] or SECTIONS:
            SECTIONS[section]()
