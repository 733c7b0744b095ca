"""MQTT's own habits and faults, against mosquitto."""

import asyncio
import json
import logging
import socket
import subprocess
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import pytest
import yaml

from comfortd.connectors.contract import DeviceError, Point, PointError, Report, Shown
from comfortd.connectors.mqtt import Config
from comfortd.connectors.settings import read_connectors
from comfortd.connectors.values import as_written, reading_of
from comfortd.inputs.errors import InputError
from comfortd.inputs.quantities import SI
from tests.connectors.peers.mqtt import Broker, Peer, retained, thermostat
from tests.connectors.rig import Rig
from tests.server import eventually, free_port
from tests.shared_data import program

STATUS = "comfortd/home/status"
AIR = Point("den", "tdb", "", "z/den#temperature")
HEATING = Point("den", "heating_setpoint", "", "z/den/set#heat", written=True)
DEN = Shown("den", 1, "Den", "si", {"cooling_setpoint": 26.5, "status": "ok", "ok": True})


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def peer(broker):
    with Peer(broker) as peer:
        yield peer


def config(address, **options):
    return Config(name="home", protocol="mqtt", address=address, **options)


@asynccontextmanager
async def opened(settings, *points):
    link = settings.link()
    try:
        await link.open(points)
        yield link
    finally:
        await link.close()


def asynchronous(test):
    def run(broker, peer):
        asyncio.run(test(broker, peer))

    return run


async def delivered(peer):
    await asyncio.to_thread(peer.settle)
    await asyncio.sleep(0.05)


async def values(link, *points, device=""):
    return [report and report.value for report in await link.read(device, points, False)]


async def readable(link, *points, device=""):
    async with asyncio.timeout(20):
        while True:
            try:
                return await values(link, *points, device=device)
            except DeviceError:
                await asyncio.sleep(0.05)


@asynchronous
async def test_each_firmwares_payloads(broker, peer):
    tasmota = {"BME280": {"Temperature": 71.6, "Humidity": 41}, "TempUnit": "F"}
    good = [
        ("tdb", "#temperature", {"temperature": 21.5, "battery": 90}, Report(21.5)),
        ("tdb", "#BME280.Temperature", tasmota, Report(71.6, unit="F")),
        ("rh", "#BME280.Humidity", tasmota, Report(41)),
        ("tdb", "", "21.50\n", Report(21.5)),
        ("tdb", "#probes.1", {"probes": [3, "-4.5"]}, Report(-4.5)),
        ("occupied", "", "ON", Report(True)),
        ("motion", "#occupancy", {"occupancy": True}, Report(True)),
        ("device_offset", "", "-1.5", Report(-1.5)),
        ("window_open", "#!contact", {"contact": True}, Report(False)),  # true is closed
        ("mode", "#system_mode", {"system_mode": "heat"}, Report("heat")),
    ]
    bad = [
        ("tdb", "", "nan", "sent 'nan'"),
        ("tdb", "", "None", "sent 'None'"),
        ("tdb", "", "1e999", "sent '1e999'"),
        ("tdb", "#t", {"t": None}, "sent 'null'"),
        ("tdb", "#t", {"t": True}, "sent 'True'"),
        ("occupied", "", "maybe", "sent 'maybe'"),
        ("tdb", "#temp", {"temperature": 21}, "no temp, only temperature"),
        ("tdb", "", {"temperature": 21}, "needs a JSON path"),
        ("tdb", "#t", "21", "no JSON object"),
        ("tdb", "#t", '{"t": 2', "valid JSON"),
        ("tdb", "#t", "[" * 50_000, "valid JSON"),
        ("tdb", "", b"\xff\x00", "valid JSON"),
        ("tdb", "#t", {"t": 21, "more": "x" * 70_000}, "over 64 kB"),
    ]
    points = [Point("den", x[0], "", f"t/{n}{x[1]}") for n, x in enumerate(good + bad)]
    async with opened(config(broker.address), *points) as link:
        for n, case in enumerate(good + bad):
            peer.send(f"t/{n}", case[2])
        await delivered(peer)
        reports = await link.read("", points, False)
    assert reports[: len(good)] == [case[3] for case in good]
    for report, case in zip(reports[len(good) :], bad, strict=True):
        assert report.value is None and case[3] in report.fault


@asynchronous
async def test_only_a_new_measurement_is_news(broker, peer):
    window = Point("den", "window_open", "", "z/window")
    peer.send("z/den", {"temperature": 30}, retain=True)
    peer.send("z/window", "ON", retain=True)
    await delivered(peer)
    async with opened(config(broker.address), AIR, window) as link:

        async def after(*payloads):
            for payload in payloads:
                peer.send("z/den", payload, retain=True)
            await delivered(peer)
            return (await link.read("", [AIR], False))[0]

        assert await values(link, AIR, window) == [None, True]  # a state holds until it changes
        assert await after({"temperature": 20}, {"temperature": 21}) == Report(21)
        assert await after() is None
        assert await after({"temperature": 21}) == Report(21)
        assert await after("") is None  # the topic was cleared
        assert await after({"battery": 80}) is None

        cached = {"temperature": 22, "last_seen": round(time.time() - 7200) * 1000}
        assert await after(cached) is None
        behind = cached | {"last_seen": cached["last_seen"] + 60_000}  # by a slow clock
        assert await after(behind) == Report(22)
        assert await after(behind) is None
        await after({"temperature": 23, "last_seen": datetime.now(UTC).isoformat()})
    async with opened(config(broker.address), AIR) as link:
        assert await values(link, AIR) == [23]  # retained, but it says how old it is


@asynchronous
async def test_commands_are_spelt_for_the_device_and_never_retained(broker, peer):
    cases = [
        ("setpoint", "z/den/set#a.b", 21.500000000000004, b'{"a":{"b":21.5}}'),
        ("setpoint", "cmnd/den/TempTargetSet", 72.0, b"72"),
        ("dehumidify", "z/plug/set#state", True, b'{"state":"ON"}'),
        ("ok", "alarm#!", True, b"OFF"),
        ("in_control", "ours#!", False, b"ON"),
        ("heating_offset", "den/offset", 1.5, b"1.5"),
        ("dehumidify", "shellies/plug/relay/0/command", True, b"on"),
        ("action", "den/action", "heat", b"heat"),
    ]
    async with opened(config(broker.address)) as link:
        for field, address, value, _ in cases:
            await link.write(Point("den", field, "", address, written=True), value)
    await delivered(peer)
    assert [peer.payloads(x[1].split("#")[0]) for x in cases] == [[x[3]] for x in cases]
    assert retained(broker) == {STATUS: b"offline"}


@asynchronous
async def test_a_written_point_shows_at_its_readback(broker, peer):
    esphome = Point("den", "setpoint", "", "node/target/command", written=True)
    tasmota = Point("den", "ok", "", "cmnd/x/POWER", readback="stat/x/RESULT#POWER", written=True)
    blind = Point("den", "pmv_now", "", "den/pmv", written=True)
    shelly = Point("den", "in_control", "", "shellies/a/relay/0/command", written=True)
    points = (HEATING, esphome, tasmota, blind, shelly)
    shown = {"z/den": {"heat": 19}, "node/target/state": "24.0", "stat/x/RESULT": {"POWER": "ON"}}
    for topic, payload in (shown | {"den/pmv": "1", "shellies/a/relay/0": "off"}).items():
        peer.send(topic, payload, retain=True)
    await delivered(peer)
    async with opened(config(broker.address), *points) as link:
        for _ in range(2):
            assert await values(link, *points) == [19, 24, True, None, False]
        await link.write(HEATING, 21.0)
        peer.send("z/den", {"heat": 19, "temperature": 20})  # not yet the echo
        asyncio.get_running_loop().call_later(0.2, peer.send, "z/den", {"heat": 21})
        assert await values(link, HEATING) == [21]
        await link.write(HEATING, 22.0)
        assert await values(link, HEATING) == [21]  # unheeded
        peer.send("z/den", "{")
        await delivered(peer)
        (report,) = await link.read("", [HEATING], False)
        assert report.value == 21 and report.fault


@asynchronous
async def test_a_devices_own_will_interrupts_only_that_device(broker, peer):
    own = Point("den", "setpoint", "tele/den/LWT", "den/set", written=True)
    async with opened(config(broker.address), own, AIR) as link:
        for offline, online in (
            ("Offline", "Online"),
            ({"state": "offline"}, {"state": "online"}),
            ({"value": False, "status": "Dead"}, {"value": True, "status": "Asleep"}),
        ):
            peer.send("den", "21")
            peer.send(own.device, offline)
            await delivered(peer)
            for _ in range(2):
                with pytest.raises(DeviceError, match="is offline"):
                    await link.read(own.device, [own], False)
            with pytest.raises(DeviceError, match="is offline"):
                await link.write(own, 22.0)
            assert await values(link, AIR) == [None]
            peer.send(own.device, online)
            await delivered(peer)
            assert await readable(link, own, device=own.device) == [None]


@asynchronous
async def test_a_sensor_that_falls_asleep_keeps_its_reading(broker, peer):
    air = Point("den", "tdb", "ht/online", "ht/temperature")
    valve = Point("den", "setpoint", air.device, "ht/target/set", written=True)
    async with opened(config(broker.address), air, valve) as link:
        for t in (21, 22):
            for topic, payload in ((air.device, "true"), (air.point, t), (air.device, "false")):
                peer.send(topic, payload)
            await delivered(peer)
            reading, setpoint = await link.read(air.device, [air, valve], False)
            assert reading == Report(t) and "offline" in setpoint.fault
            peer.send(air.point, 30)  # a bridge's cached value
            await delivered(peer)
            with pytest.raises(DeviceError, match="is offline"):
                await link.read(air.device, [air, valve], False)


@asynchronous
async def test_a_rows_values_say_what_a_message_means(broker, peer):
    by_name, by_number = (("day", "true"), ("Night", "false")), (("0", "true"), ("1", "false"))
    cases = [
        (by_name, "DAY", True),
        (by_name, "Night", False),
        (by_name, "ON", None),
        (by_number, 0, True),
        (by_number, True, False),
        ((("off", "true"),), "OFF", True),
    ]
    points = [Point("den", "occupied", "", f"t/{n}#x", values=x[0]) for n, x in enumerate(cases)]
    flag = Point("den", "in_control", "", "flag/set", written=True, values=by_name)
    async with opened(config(broker.address), *points, flag) as link:
        for n, case in enumerate(cases):
            peer.send(f"t/{n}", {"x": case[1]})
        await link.write(flag, as_written(flag, False))
        peer.send("flag", "NIGHT")
        await delivered(peer)
        *reports, shown = await link.read("", [*points, flag], False)
        with pytest.raises(PointError, match="leave out the !"):
            link.resolution(Point("den", "occupied", "", "t#!x", values=by_name))
    readings = [reading_of(*pair, SI, 0.0) for pair in zip(points, reports, strict=True)]
    assert [x.value for x in readings] == [case[2] for case in cases]
    assert (peer.payloads("flag/set"), shown.value) == ([b"Night"], as_written(flag, False))


@asynchronous
async def test_an_outage_is_told_once_and_no_command_waits_it_out(broker, peer):
    async with opened(config(broker.address), AIR, HEATING) as link:
        with broker.down():
            await asyncio.sleep(0.1)
            with pytest.raises(DeviceError, match=broker.address):
                await link.write(HEATING, 30.0)
        await asyncio.to_thread(eventually, lambda: retained(broker) == {STATUS: b"online"})
        await asyncio.to_thread(peer.ready.wait, 20)
        with pytest.raises(DeviceError, match="dropped"):
            await link.read("", [AIR], False)
        peer.send("z/den", {"temperature": 21})
        await delivered(peer)
        assert await values(link, AIR) == [21]
    assert peer.payloads("z/den/set") == []


@asynchronous
async def test_checking_leaves_a_running_service_alone(broker, peer):
    settings = config(broker.address, home_assistant=True, client_id="mine")
    peer.send("z/den", {"temperature": 30}, retain=True)
    async with opened(settings, AIR) as link:
        await link.show([DEN])
        await delivered(peer)
        peer.heard.clear()
        async with opened(settings.for_checking(), AIR) as visitor:
            assert await values(visitor, AIR) == [30]  # of any age
        await delivered(peer)
        assert [message.topic for message in peer.heard] == ["settled"]
        assert await values(link, AIR) == [None]


def devices(broker):
    found = retained(broker).items()
    return {topic: json.loads(x) for topic, x in found if topic.startswith("homeassistant/")}


@asynchronous
async def test_zones_are_announced_once_and_come_back_and_go(broker, peer):
    settings = config(broker.address, home_assistant=True)
    alike = [Shown(x, 2, "{{ 1 }}", "ip", {}) for x in ("a.b", "a_b", "a:b", "a_2eb")]
    den = "homeassistant/device/comfortd__home__den/config"
    async with opened(settings) as link:
        assert STATUS not in retained(broker)  # until the zones are up to date
        for _ in range(2):
            await link.show([DEN, *alike])
            await delivered(peer)
        found, kept = devices(broker), retained(broker)
        assert len(found) == 5 and len(peer.payloads(den)) == 1
        assert len({x["unique_id"] for d in found.values() for x in d["components"].values()}) == 30
        assert {"device", "origin", "components"} <= found[den].keys()
        assert kept[found[den]["availability_topic"]] == b"online"
        assert json.loads(kept[found[den]["state_topic"]])["cooling_setpoint"] == 26.5
        units = [x["components"]["setpoint"]["unit_of_measurement"] for x in found.values()]
        assert sorted(units) == ["°C", "°F", "°F", "°F", "°F"]

        with broker.down():
            await asyncio.sleep(0.1)
        await readable(link)
        await link.show([DEN, *alike])
        assert retained(broker) == kept

    others = {f"homeassistant/device/{x}/config": "{}" for x in ("lamp", "comfortd__home2__den")}
    await asyncio.to_thread(peer.ready.wait, 20)
    for topic, payload in others.items():
        peer.send(topic, payload, retain=True)
    await delivered(peer)
    async with opened(settings) as link:  # four were deleted while it was stopped
        for _ in range(2):
            await link.show([DEN])
    assert retained(broker).keys() == {STATUS, den, "comfortd/home/zones/den", *others}


@asynchronous
async def test_readings_are_taken_only_if_asked_for_and_new(broker, peer):
    topic = "comfortd/home/zones/den/readings"
    peer.send(topic, {"t_out": 5}, retain=True)
    for accept, expected in ((False, []), (True, [("den", "tdb", "21.5")])):
        settings = config(broker.address, home_assistant=True, accept_readings=accept)
        async with opened(settings) as link:
            await link.show([DEN])
            peer.send(topic, {"tdb": 21.5, "rh": None, "max_setpoint": 40})
            peer.send(topic, "[1]")
            peer.send(topic.replace("den", "unknown"), {"tdb": 20})
            await delivered(peer)
            assert (link.received(), link.received()) == (expected, [])


def test_a_late_report_of_a_restart_is_no_operator_and_a_kill_fires_the_will(tmp_path):
    with thermostat(tmp_path) as device:
        rig = Rig(device, tmp_path)
        rig.configure()
        with rig.serving():
            eventually(rig.in_control)
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(device, "report", lambda: None)
                with device.down():
                    eventually(lambda: rig.status()["state"] == "disconnected")
                eventually(lambda: rig.status()["state"] == "connected")
                rig.beats(2)
                assert rig.point("tdb")["value"] == 22
            eventually(rig.in_control)
            assert retained(device.broker)["comfortd/bms/status"] == b"online"
            rig.server.process.kill()
            eventually(lambda: retained(device.broker)["comfortd/bms/status"] == b"offline")


def test_a_retained_open_window_is_no_fresh_word_after_a_restart(tmp_path):
    with thermostat(tmp_path) as device, Peer(device.broker) as contact:
        contact.send("z/window", "ON", retain=True)
        rig = Rig(device, tmp_path)
        rig.configure(more=[{"target": "den", "field": "window_open", "point": "z/window"}])

        def age():
            return rig.client.get("/zones/den/readings").json()["sensors"]["window_open"]["age"]

        with rig.serving():
            eventually(lambda: rig.wanted() == (4, 49))
        stopped = time.time()
        with rig.serving():
            eventually(lambda: rig.point("window_open").get("value"))
            rig.beats()
            assert time.time() - stopped <= age() + 0.1
            contact.send("z/window", "ON", retain=True)
            eventually(lambda: age() < 1)


def planned(folder, **options):
    connector = {"name": "home", "protocol": "mqtt", "address": "127.0.0.1", "home_assistant": True}
    (file := folder / "connectors.yaml").write_text(
        yaml.safe_dump({"connectors": [connector | options]})
    )
    return read_connectors(file)[0].config


def test_tls_and_credentials(tmp_path, monkeypatch, caplog):
    for name in ("broker", "client"):
        make = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        make += f" -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        subprocess.run([program("openssl"), *make.split()], cwd=tmp_path, check=True)
    users, port = tmp_path / "users", free_port()
    users.touch(0o600)
    subprocess.run([program("mosquitto_passwd"), "-b", users, "us", "SECRET"], check=True)
    listener = (
        f"listener {port} 127.0.0.1\npassword_file {users}\nrequire_certificate true\n"
        f"cafile {tmp_path}/client.pem\ncertfile {tmp_path}/broker.pem\n"
        f"keyfile {tmp_path}/broker.key\n"
    )
    monkeypatch.setenv("RIGHT", "SECRET")
    monkeypatch.setenv("WRONG", "SECRET2")
    caplog.set_level(logging.DEBUG)
    right = {"address": f"127.0.0.1:{port}", "username": "us", "password_env": "RIGHT", "tls": True}
    right |= {"ca_file": "broker.pem", "cert_file": "client.pem", "key_file": "client.key"}

    async def connect(**changes):
        async with opened(settings := planned(tmp_path, **right | changes)):
            return repr(settings)

    with Broker(tmp_path, listener):
        said = asyncio.run(connect())
        for changes, cause in (
            ({"password_env": "WRONG"}, "Not authorized"),
            ({"ca_file": None}, "certificate verify failed"),
            ({"address": f"localhost:{port}"}, "Hostname mismatch"),
        ):
            with pytest.raises(DeviceError, match=cause) as refusal:
                asyncio.run(connect(**changes))
            said += str(refusal.value)
    assert "SECRET" not in said + caplog.text


def test_a_server_that_is_no_broker_is_given_up(monkeypatch):
    monkeypatch.setattr("comfortd.connectors.mqtt.session._TIMEOUT", 0.3)

    async def connect(port):
        async with opened(config(f"127.0.0.1:{port}")):
            pass

    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(DeviceError, match="tim"):
        asyncio.run(connect(silent.getsockname()[1]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"address": "mqtt://us:SECRET@127.0.0.1"}, "HOST:PORT"),
        ({"address": "127.0.0.1:70000"}, "HOST:PORT"),
        ({"username": "us", "password": "SECRET"}, "did you mean password_env"),
        ({"username": "us", "password_env": "SECRET"}, "must name an environment variable"),
        ({"password_env": "PATH"}, "needs username"),
        ({"ca_file": "connectors.yaml"}, "needs tls"),
        ({"tls": True, "ca_file": "gone.pem"}, "no file"),
        ({"tls": True, "ca_file": "connectors.yaml"}, "PEM"),
        ({"discovery_prefix": "a/#"}, "discovery_prefix"),
    ],
)
def test_bad_options_are_named_without_their_secrets(tmp_path, options, cause):
    with pytest.raises(InputError, match=f"(?i){cause}") as refusal:
        planned(tmp_path, **options)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("address", ["z/+/t", "z/#", "#t", "z#a..b", "z#!t", "z\n", "z" * 1001])
def test_a_point_is_one_topic(address):
    with pytest.raises(PointError):
        config("127.0.0.1").link().resolution(Point("den", "tdb", "", address))
