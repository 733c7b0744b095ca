"""Zones on a real database, with a clock that the test moves."""

import pytest

import comfortd
from tests.zones.room import DAY, HOUR


def test_a_dead_sensor_is_not_hidden_by_a_live_one(room):
    room.put(clo=0.5, fallback_setpoint=25, step=0.5)
    room.push(tdb=28, rh=50)
    assert room.poll(after=899)["status"] == "ok"
    room.push(tdb=28)
    reply = room.poll(after=2)
    assert (reply["status"], reply["sensors"], reply["action"]) == ("degraded", ("rh",), "cool")
    reply = room.poll(after=2 * HOUR)
    assert (reply["status"], reply["sensors"], reply["action"]) == ("stale", ("tdb", "rh"), None)


def test_states_outlast_measurements_and_hold_in_the_fallback(room):
    room.put(clo=0.5)
    room.push(tdb=24, rh=50, occupied=False)
    assert room.poll(after=DAY)["cooling_setpoint"] == 32
    reply = room.poll(after=4 * DAY)
    assert (reply["cooling_setpoint"], "occupied" in reply["sensors"]) == (32, True)


def test_readings_that_contradict_each_other_degrade_the_zone(room):
    room.put(clo=0.5, rh=50)
    room.push(tdb=18, dew_point=20)
    assert (room.poll()["status"], room.poll()["sensors"]) == ("degraded", ("dew_point",))


@pytest.mark.parametrize("interval", [5, 60, 900])
def test_polling_more_often_does_not_move_the_setpoint_faster(room, interval):
    room.put(clo=1, max_rate=1, step=0.25, max_age=DAY)
    room.push(tdb=23, rh=50, tr=27)
    start = room.poll()["setpoint"]
    room.now += 5 * HOUR  # a long rest saves nothing up
    room.push(tr=21)
    assert {room.poll()["setpoint"] for _ in range(5)} == {start}
    served = [room.poll(after=interval)["setpoint"] for _ in range(HOUR // interval)]
    assert served == [start] * (len(served) - 1) + [start + 1]


def test_ashraes_clothing_follows_the_outdoor_temperature_at_six(room):
    room.put(clo="ashrae55", timezone="America/Chicago", max_age=2 * DAY)
    room.push(tdb=23, rh=50)
    clothing = []
    for hour in range(31):
        room.push(t_out={6: -5, 30: 26}.get(hour, 10))
        clothing.append(room.clothing())
        room.now += HOUR
    assert clothing[6:] == pytest.approx([1.0] * 24 + [0.46], abs=1e-3)


def test_a_request_is_not_changed_by_being_read(room):
    room.put(clo=0.5)
    sent = {"tdb": 50, "units": "ip"}
    assert [room.site.zones.push(room.id, sent, room.now, None)[0].value for _ in range(2)] == [
        10,
        10,
    ]


def test_readings_are_kept_at_five_minute_steps(room):
    room.put(clo=1)
    for _ in range(50):
        room.push(tdb=20)
        room.push(rh=50)
        room.now += 60
    rows = room.site.records.samples(room.site.zones.find(room.id), False, (0, room.now))
    assert [row.values for row in rows] == [{"tdb": 20, "rh": 50}] * 10


def test_old_votes_fade(room):
    room.put(clo=0.5)
    room.push(tdb=24.7, rh=50)
    room.vote(10, 1)
    assert room.learn() < -0.5
    room.now += 365 * DAY
    assert room.learn() == pytest.approx(0, abs=0.02)


def clothing_at(t_running_mean):
    return pytest.approx(comfortd.pmv(tdb=23, rh=50, t_running_mean=t_running_mean).clo_dynamic)


def test_clothing_follows_the_zones_own_running_mean_unless_one_is_given(room):
    profile = {"timezone": "America/Chicago", "max_age": 9 * DAY}
    room.put(**profile)
    room.push(tdb=23, rh=50)
    for _ in range(9):
        room.push(t_out=18)
        room.now += 6 * HOUR
    assert room.clothing() == clothing_at(18)
    room.put(t_running_mean=21, **profile)
    assert room.clothing() == clothing_at(21)
    room.push(t_running_mean=15)
    assert room.clothing() == clothing_at(15)
    assert room.poll(after=31 * HOUR)["sensors"] == ("t_out", "t_running_mean")


@pytest.mark.parametrize(
    ("profile", "setpoints"),
    [
        ({"fallback_heating_setpoint": 25, "fallback_cooling_setpoint": 27}, (25, 26, 27)),
        ({"fallback_heating_setpoint": 23, "max_heating_setpoint": 22}, (22, 23.5, 24)),
        ({"mode": "cool"}, (21, 24, 24)),
        ({"device_min": 5, "device_max": 25, "window_open": True}, (5, 22.5, 25)),
    ],
)
def test_the_fallback_is_as_given_within_the_given_limits(room, profile, setpoints):
    room.put(**profile)
    reply = room.poll()
    assert (reply["heating_setpoint"], reply["setpoint"], reply["cooling_setpoint"]) == setpoints
    assert (reply["status"], reply["dehumidify"], reply["units"]) == ("stale", None, "si")


def test_a_change_of_mode_gives_the_other_edge_at_once(room):
    room.put(clo=1, max_rate=0.5)
    for mode, edge in (("heat", "heating_setpoint"), ("cool", "cooling_setpoint")):
        room.push(tdb=22, rh=50, mode=mode)
        reply = room.poll()
        assert reply["setpoint"] == reply[edge]
    assert room.push(mode="dry").field == "mode"
    reply = room.poll()
    assert (reply["status"], reply["setpoint"]) == ("degraded", reply["cooling_setpoint"])


@pytest.mark.parametrize(("beyond", "status"), [(0, "ok"), (-1, "degraded")])
def test_a_room_that_is_held_on_its_setpoint_is_not_stuck(room, beyond, status):
    room.put(clo=1, rh=40, humidity_hold="rh")
    for step in range(30):
        room.now += 600
        room.push(tdb=22 + 0.1 * (step % 2))
    held = room.poll()["cooling_setpoint"] + beyond
    for _ in range(60):
        room.now += 600
        room.push(tdb=held)
    assert room.poll()["status"] == status
