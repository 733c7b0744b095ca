"""What every protocol must do, against an independent peer and through a real service."""

import subprocess
import sys
from importlib import import_module

import pytest

from comfortd.connectors.settings import PROTOCOLS
from tests.connectors.rig import EDGES, PROFILE, Rig
from tests.server import eventually

START = (19, 27)


@pytest.fixture(params=PROTOCOLS)
def rig(request, tmp_path):
    with import_module(f"tests.connectors.peers.{request.param}").thermostat(tmp_path) as peer:
        yield Rig(peer, tmp_path)


def test_checking_and_shadow_mode_read_and_write_nothing(rig):
    rig.configure(mode=None)
    with rig.serving() as client:
        eventually(lambda: rig.point("cooling_setpoint").get("wanted"))
        command = [sys.executable, "-m", "comfortd", "check", rig.file]
        checked = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert checked.returncode == 0, checked.stdout + checked.stderr
        assert [x.split()[2] for x in checked.stdout.splitlines() if " 22 " in x] == ["tdb"]
        points = [rig.point(edge) for edge in EDGES]
        assert [(x["state"], x["value"], x["wanted"]) for x in points] == [
            ("shadow", *pair) for pair in zip(START, rig.wanted(), strict=True)
        ]
        last = client.get("/zones/den/history").json()["history"][-1]
        assert (last["tdb"], last["rh"], last["device_cooling_setpoint"]) == (22, 40, 27)
        assert client.get("/connectors").json()["connectors"][0]["state"] == "connected"
    assert rig.peer.writes() == []


def test_a_reading_becomes_a_setpoint_and_an_operator_is_left_alone(rig):
    dead = {"target": "attic", "field": "tdb", **rig.peer.dead}
    rig.configure(more=[dead])
    with rig.serving(profile=PROFILE | {"max_rate": 3600}) as client:  # so that drift comes soon
        client.put("/zones/attic", json=PROFILE)
        eventually(rig.in_control)
        dry, written = rig.wanted(), len(rig.peer.writes())
        rig.beats()
        assert len(rig.peer.writes()) == written  # only on change
        rig.peer.measure("rh", 59)
        eventually(lambda: rig.in_control() and rig.wanted() != dry)

        for heating, cooling in ((26, 28), (16, 18)):  # each jumps over the other edge
            edges = dict(zip(EDGES, (heating, cooling), strict=True))
            client.put("/zones/den/override", json=edges | {"minutes": 9})
            eventually(rig.in_control)
        held = dict(zip(EDGES, START, strict=True))
        for field, value in rig.peer.writes():
            held[field] = value
            assert None in held.values() or held[EDGES[0]] < held[EDGES[1]]

        rig.peer.operate("cooling_setpoint", 20)
        eventually(lambda: rig.state("cooling_setpoint") == "overridden")
        written = len(rig.peer.writes())
        client.delete("/zones/den/override")
        eventually(lambda: rig.in_force() == (19, 20))  # heating keeps its gap
        rig.beats()
        assert {field for field, _ in rig.peer.writes()[written:]} == {"heating_setpoint"}
    assert rig.in_force() == (19, 20)


def test_outages_garbage_and_lost_sensors_end_in_the_right_state(rig):
    rig.configure()
    with rig.serving() as client:
        eventually(rig.in_control)
        wanted = rig.wanted()
        with rig.peer.down():
            eventually(lambda: rig.status()["state"] == "disconnected")
        eventually(rig.in_control)
        with rig.peer.garbled():
            eventually(lambda: rig.status()["state"] != "connected")
            assert rig.wanted() == wanted
        rig.peer.measure("tdb", 22.1)
        rig.peer.measure("rh", 41)
        eventually(lambda: rig.in_control() and rig.status()["state"] == "connected")

        client.patch("/zones/den", json={"grace": 0})
        rig.peer.measure("tdb", -127)
        eventually(lambda: rig.in_force() == START)
        rig.peer.measure("tdb", 22)
        eventually(rig.in_control)
    assert rig.in_force() == START


def test_after_a_kill_the_points_are_still_given_back(rig):
    rig.configure()
    with rig.serving():
        eventually(rig.in_control)
        held = rig.in_force()
        rig.server.process.kill()
    assert rig.in_force() == held
    rig.configure(without=["heating_setpoint"])
    with rig.serving():
        eventually(lambda: rig.in_force() == (START[0], held[1]))  # within 30 s
    assert rig.in_force() == START
