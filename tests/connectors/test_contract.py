"""What every protocol must do, against an independent peer and through a real service."""

import math
import random
import time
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
        checked = rig.command("check")
        assert checked.returncode == 0, checked.stdout + checked.stderr
        assert [x.split()[2] for x in checked.stdout.splitlines() if " 22 " in x] == ["tdb"]
        assert (
            "heating_setpoint={:g} °C, cooling_setpoint={:g} °C".format(*rig.wanted())
            in checked.stdout
        )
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


def test_release_gives_back_after_a_kill_but_not_behind_a_service(rig):
    rig.configure()
    with rig.serving():
        eventually(rig.in_control)
        refused = rig.command("release")
        assert (refused.returncode, "a service is running it" in refused.stdout) == (1, True)
        assert rig.in_control()
        rig.server.process.kill()
    released = rig.command("release")
    assert released.returncode == 0, released.stdout + released.stderr
    assert "cooling_setpoint: is given back, and shows 27" in released.stdout
    assert rig.in_force() == START


def test_shadow_hands_back_and_resume_takes_back(rig):
    rig.configure()
    with rig.serving() as client:
        eventually(rig.in_control)
        client.patch("/zones/den", json={"shadow": True}).raise_for_status()
        eventually(lambda: rig.in_force() == START and rig.state(EDGES[1]) == "shadow")
        client.patch("/zones/den", json={"shadow": None})
        eventually(rig.in_control)
        rig.peer.answer("cooling_setpoint", 26)
        eventually(lambda: rig.state("cooling_setpoint") == "overridden")
        assert client.post("/connectors/other/resume").status_code == 404
        client.post("/connectors/bms/resume?zone=den").raise_for_status()
        eventually(rig.in_control)


class Habits:
    """Has a peer echo each write, and a while later round and limit it."""

    def __init__(self, rig, rng):
        self.rig, self.step, self.late = rig, rng.choice([0.5, 1]), rng.choice([0.1, 1])
        self.limits, self.due = rng.choice([(5, 30), (10, 35), (17, 30)]), {}

    def settle(self):
        """Whether the device has nothing more to say."""
        for field, value in zip(EDGES, self.rig.in_force(), strict=True):
            rounded = math.floor(value / self.step + 0.5) * self.step
            own = min(max(rounded, self.limits[0]), self.limits[1])
            if own == value:
                self.due.pop(field, None)
            elif time.monotonic() > self.due.setdefault(field, time.monotonic() + self.late):
                self.rig.peer.answer(field, own)
        return not self.due


def test_a_device_with_habits_is_kept_through_setbacks_kills_and_a_lost_database(rig, request):
    habits, profile = Habits(rig, rng := random.Random(request.node.name)), {"clo": 1.0}
    rig.configure()

    def ask(**readings):
        rig.client.post("/zones/den/readings", json=readings).raise_for_status()
        eventually(lambda: habits.settle() and rig.in_control())

    with rig.serving(profile=profile):
        ask(occupied=True)
        for readings in rng.sample([{"occupied": False}, {"window_open": True}], 2):
            ask(**readings)
        assert rig.in_force() == habits.limits
        rig.server.process.kill()
    rig.env = {"COMFORTD_DATABASE_URL": f"sqlite:///{rig.folder}/new.db"}
    with rig.serving(profile=profile):
        ask(occupied=True)
        assert 20 <= rig.in_force()[0] < rig.in_force()[1] <= 26
    assert 19 <= rig.in_force()[0] < rig.in_force()[1] <= 27  # and not our own setback
