"""Zones on a real database, with a clock that the test moves."""

import uuid
from datetime import datetime

import pytest

from comfortd.api.units import take_units
from comfortd.api.zones.encoding import answer_reply
from comfortd.control.setpoint import Setpoint
from comfortd.models.bundle import default_bundle
from comfortd.zones.database import Database
from comfortd.zones.service import Zones

HOUR, DAY = 3600, 86400


class Room:
    def __init__(self, database):
        self.database, self.id = database, uuid.uuid4().hex
        self.now = datetime.fromisoformat("2026-07-14T00:00-05:00").timestamp()
        self.zones = Zones(take_units, default_bundle, lambda: self.now)

    def do(self, action, **fields):
        return self.database.run(getattr(self.zones, action), self.id, fields, write=True)

    def poll(self, after=0):
        self.now += after
        return answer_reply(self.database.run(self.zones.poll, self.id), Setpoint)

    def learn(self):
        while self.zones.refit_next(self.database):
            pass
        return self.poll()["vote_offset"]


@pytest.fixture
def room(database_url):
    database = Database(database_url, 2)
    yield Room(database)
    database.close()


def test_a_dead_sensor_is_not_hidden_by_a_live_one(room):
    room.do("put", clo=0.5, fallback_setpoint=25, step=0.5)
    room.do("push", tdb=28, rh=50)
    assert room.poll(after=899)["status"] == "ok"
    room.do("push", tdb=28)
    reply = room.poll(after=2)
    assert (reply["status"], reply["sensors"], reply["pmv_now"]) == ("stale", ("rh",), None)
    assert (reply["setpoint"], reply["cooling_setpoint"], reply["action"]) == (25, 25, "cool")
    assert room.poll(after=900)["action"] is None


def test_states_outlast_measurements_and_hold_in_the_fallback(room):
    room.do("put", clo=0.5)
    room.do("push", tdb=24, rh=50, window_open=True)
    assert room.poll(after=DAY)["cooling_setpoint"] == 49
    assert room.poll(after=4 * DAY)["cooling_setpoint"] == 24


def test_readings_that_contradict_each_other_are_a_fault(room):
    room.do("put", clo=0.5, rh=50)
    room.do("push", tdb=18, dew_point=20)
    assert (room.poll()["status"], room.poll()["sensors"]) == ("fault", ("dew_point",))


@pytest.mark.parametrize("interval", [5, 60, 900])
def test_polling_more_often_does_not_move_the_setpoint_faster(room, interval):
    room.do("put", clo=1, max_rate=1, step=0.25, max_age=DAY)
    room.do("push", tdb=23, rh=50)
    start = room.poll()["setpoint"]
    room.now += 5 * HOUR  # a long rest saves nothing up
    room.do("push", clo=0.4)
    assert {room.poll()["setpoint"] for _ in range(5)} == {start + 0.25}
    for _ in range(HOUR // interval):
        reply = room.poll(after=interval)
    assert reply["setpoint"] == start + 1.25


def test_clothing_follows_the_outdoor_temperature_at_six(room):
    room.do("put", timezone="America/Chicago", max_age=2 * DAY)
    room.do("push", tdb=23, rh=50)
    clothing = []
    for hour in range(31):
        room.do("push", t_out={6: -10, 30: 28}.get(hour, 10))
        clothing.append(room.database.run(room.zones.pmv, room.id).result.clo_dynamic)
        room.now += HOUR
    assert clothing[6:] == [1.0] * 24 + [0.46]


def test_stored_readings_are_bounded(room):
    room.do("put", clo=1)
    for _ in range(400):
        room.do("push", tdb=20)
        room.do("push", rh=50)
        room.now += 300
    _, rows = room.database.run(room.zones.history, room.id)
    assert len(rows) == 288
    assert rows[-1].readings == {"tdb": 20, "rh": 50}


def test_old_votes_fade(room):
    room.do("put", clo=0.5)
    room.do("push", tdb=24.7, rh=50)
    for _ in range(10):
        room.do("vote", vote=1)
    assert room.learn() < -0.5
    room.now += 365 * DAY
    assert room.learn() == pytest.approx(0, abs=0.02)
