"""A recorded week of the EnergyPlus office, replayed over HTTP and through BACnet."""

import asyncio
import tempfile
from contextlib import suppress
from datetime import datetime

import numpy as np

from comfortd.connectors.bacnet import Config
from comfortd.connectors.contract import Point
from comfortd.connectors.loop import Connector
from comfortd.connectors.settings import Planned
from comfortd.models.bundle import default_bundle
from comfortd.runtime.clock import ReadingsClock
from comfortd.runtime.connecting import StoreHost
from comfortd.runtime.store import Store
from tests.benchmarks.building.office import SMALL_2004, STEPS_PER_HOUR
from tests.benchmarks.building.weather import Weather
from tests.connectors.peers.bacnet import OBJECTS, POINTS, PORT
from tests.connectors.rig import EDGES
from tests.server import running

FIRST_DAY, STEPS_PER_DAY = 122, 24 * STEPS_PER_HOUR  # Monday 3 May, with both heating and cooling
START = datetime.fromisoformat("2027-05-03T00:00-06:00").timestamp()
ZONES = [name.lower() for name in SMALL_2004.zones]
BUILDING = {"schedule": "Mon-Fri 08:00-18:00", "timezone": "America/Chicago", "step": 0.1}
OUTDOORS = "analog-input:99"


class WeekOverError(Exception):
    pass


def recorded():
    """Each step's time, outdoor temperature, and rooms' temperatures and humidities."""
    from tests.benchmarks.building.simulation import Simulation

    def thermostat(*_):
        if len(simulation.rooms) >= (FIRST_DAY + 7) * STEPS_PER_DAY:
            raise WeekOverError
        return [(22.0, 24.0)] * len(ZONES)

    weather = Weather("Chicago")
    simulation = Simulation(SMALL_2004, weather, thermostat)
    with suppress(WeekOverError):
        simulation.run()
    hourly = np.loadtxt(weather.path, delimiter=",", usecols=6, skiprows=8, encoding="latin-1")
    first = FIRST_DAY * STEPS_PER_DAY
    for step in range(7 * STEPS_PER_DAY):
        tdb, _, rh = np.transpose(simulation.rooms[first + step])
        t_out = float(hourly[(first + step) // STEPS_PER_HOUR])
        yield (
            START + step * 3600 / STEPS_PER_HOUR,
            t_out,
            tdb.round(1).tolist(),
            rh.round().tolist(),
        )


def over_http(week):
    with running("--clock", "readings") as server, server.client() as client:
        client.put("/buildings/office", json=BUILDING).raise_for_status()
        for zone in ZONES:
            client.put(f"/zones/{zone}", json={"building": "office"}).raise_for_status()
        for at, t_out, tdb, rh in week:
            sent = {"time": at, "t_out": t_out, "zones": {"id": ZONES, "tdb": tdb, "rh": rh}}
            reply = client.post("/buildings/office/exchange", json=sent).json()
            yield [reply[edge] for edge in EDGES]


async def through_bacnet(week, call, folder):
    """The setpoints in force in the device after each step."""
    device, objects, where = f"127.0.0.1:{PORT}", {OUTDOORS: {}}, {}
    points = [Point("office", "t_out", device, OUTDOORS)]
    for number, zone in enumerate(ZONES):
        for field, point in POINTS.items():
            name = where[zone, field] = f"{point}{number}"
            objects[name] = OBJECTS[point] | {"name": name}
            points.append(Point(zone, field, device, name, written=field in EDGES))
    call("start", PORT, objects, {})
    clock = ReadingsClock()
    store = Store(f"sqlite:///{folder}/site.db", default_bundle, clock)
    site = await store.site()
    dated = site.at
    site.profiles.put_building("office", BUILDING, None)
    for zone in ZONES:
        site.profiles.put_zone(zone, {"building": "office"}, None)
    # The budget counts real days, and this week passes in a minute.
    options = {"address": "127.0.0.2", "mode": "control", "max_writes": 100_000}
    config = Config(name="bms", protocol="bacnet", **options)
    connector, in_force = Connector(Planned(config, points), StoreHost("bms", store)), []
    assert await connector.open()
    for at, t_out, tdb, rh in week:
        values = {where[x, "tdb"]: y for x, y in zip(ZONES, tdb, strict=True)}
        values |= {where[x, "rh"]: y for x, y in zip(ZONES, rh, strict=True)}
        call("measure", PORT, values | {OUTDOORS: t_out})
        await asyncio.sleep(0.02)  # for the notifications
        site.at = lambda _, at=at: dated(at)  # BACnet's readings carry no time of their own
        await connector.beat(60)
        in_force.append(
            [[call("read", PORT, where[x, y], "present_value") for x in ZONES] for y in EDGES]
        )
    await connector.close()
    store.close()
    return in_force


def main(call):
    week = list(recorded())
    expected = np.array(list(over_http(week)))
    with tempfile.TemporaryDirectory() as folder:
        found = np.array(asyncio.run(through_bacnet(week, call, folder)))
    gaps, changes = abs(found - expected), np.count_nonzero(np.diff(expected, axis=0))
    print(f"{gaps.size} setpoints, {changes} changes, {len(np.unique(expected))} distinct values")
    print(f"{np.sum(gaps > 1e-4)} differ; the largest gap is {gaps.max():.6f} K")
