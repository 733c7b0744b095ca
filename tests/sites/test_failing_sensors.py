"""A building's zones while their sensors fail, driven by polls and by the exchange."""

from itertools import pairwise

import pytest

import comfortd
from comfortd.sites.deciding import decision
from comfortd.sites.fields import SENSORS, SHARED_SENSORS
from comfortd.sites.sensing import readings
from comfortd.sites.state import Building
from tests.zones.room import DAY, HOUR, Room, opened

ROOM = {"tdb": 22, "rh": 50}
FALLBACK = (21, 22.5, 24)


class Office:
    """One zone that is polled, and 16 like it that are exchanged, and so go through arrays."""

    def __init__(self, site):
        self.site, self.room = site, Room(site)
        self.ids = [f"z{n}" for n in range(16)]

    def put(self, **profile):
        for home, zones in (("polled", [self.room.id]), ("exchanged", self.ids)):
            self.site.profiles.put_building(home, {"timezone": "America/Chicago"} | profile, None)
            for zone in zones:
                self.site.profiles.put_zone(zone, {"building": home}, None)

    def send(self, after=0, shared=None, **own):
        """The polled zone's reply, with its `band`, once the others are seen to agree."""
        self.room.now += after
        site, now = self.site, self.room.now

        def readings_of(place):
            shares = isinstance(place, Building)
            sent, known = (shared or {}, SHARED_SENSORS) if shares else (own, SENSORS)
            return readings.read_sensors(sent, known, place.profile.units, now)

        if shared:
            site.exchange.push("polled", shared, now, None)
        if own:
            self.room.push(**own)
        reply = self.room.poll()
        polled = site.zones.find(self.room.id).memory.decision
        zones = site.exchange.run(["exchanged"], self.ids, readings_of, None).zones
        assert len(zones) == 16
        for zone in zones.values():
            x = zone.memory.decision
            assert band(x) == pytest.approx(band(polled))
            assert (x.status, x.troubles) == (polled.status, polled.troubles)
            assert (x.limited_by, decision.action(zone)) == (reply["limited_by"], reply["action"])
        return reply | {"band": tuple(round(t, 6) for t in band(polled))}

    def keep(self, seconds, every=900, shared=None, **own):
        return [self.send(every, shared, **own) for _ in range(seconds // every)]


def band(x):
    return x.heating, x.setpoint, x.cooling


def stateless(**fields):
    x = comfortd.setpoint(**fields)
    return pytest.approx((x.heating_setpoint, x.setpoint, x.cooling_setpoint))


@pytest.fixture
def office(tmp_path):
    with opened(f"sqlite:///{tmp_path / 'zones.db'}") as site:
        yield Office(site)


@pytest.mark.parametrize(
    ("name", "spike"),
    [("tdb", 0), ("tdb", -40), ("tdb", 37), ("tdb", 85), ("tg", 37), ("rh", 99), ("rh", 0)],
)
def test_a_spike_is_held_and_leaves_no_trace(office, name, spike):
    office.put(clo=1, max_rate=1)
    room = ROOM | {"tg": 22}
    start = office.send(**room)
    held = office.send(60, **room | {name: spike})
    assert (held["status"], held["ok"], held["sensors"]) == ("degraded", True, (name,))
    assert (held["band"], held["action"]) == (start["band"], "hold")
    assert "suspect" in held["reason"] or "bad value" in held["reason"]
    assert office.send(60, **room) == start


def test_a_real_change_is_believed_once_it_is_confirmed(office):
    office.put(clo=1)
    office.send(**ROOM)
    actions = [office.send(60, tdb=t, rh=50)["action"] for t in (14, 13.5, 13.2)]
    assert actions == ["hold", "hold", "heat"]


def test_a_failed_sensor_does_not_confirm_itself(office):
    office.put(clo=1)
    office.send(**ROOM)
    replies = office.keep(2 * HOUR, tdb=0, rh=50)
    assert ("heat" not in {x["action"] for x in replies}, replies[-1]["status"]) == (True, "fault")


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("bad", [{"rh": "fault"}, {"t_out": "unavailable"}])
def test_a_lost_helper_sensor_keeps_the_setpoints_the_dial_and_the_guard(office, bad, shared):
    office.put()
    own, others = {"tdb": 25, "t_surface": 18, "offset": -1}, {"rh": 70, "t_out": 20}

    def sent(values):
        return own | ({"shared": values | {"tdb": 25}} if shared else values)

    start = office.send(6 * HOUR, **sent(others))
    assert (start["status"], "condensation" in start["limited_by"]) == ("ok", True)
    for reply in office.keep(3 * HOUR, **sent(others | bad)):
        assert (reply["status"], reply["sensors"]) == ("degraded", tuple(bad))
        assert reply["band"] == start["band"]
    assert office.send(900, **sent(others))["band"] == start["band"]


@pytest.mark.parametrize("bad", [{"rh": 99}, {"rh": 65}, {"rh": "fault"}, {"tdb": 38}])
def test_one_bad_shared_reading_starts_no_cooling(office, bad):
    office.put(clo=0.5)
    air = {"tdb": 24, "rh": 45}
    edge = office.send(shared=air, tdb=25)["cooling_setpoint"]
    start = office.send(60, air, tdb=edge)
    for reply in (office.send(60, air | bad, tdb=edge), office.send(60, air, tdb=edge)):
        assert (reply["band"], reply["action"]) == (start["band"], "hold")


def test_a_sensor_that_joins_a_running_zone_starts_nothing(office):
    office.put(clo=0.5)
    edge = office.send(tdb=25)["cooling_setpoint"]
    office.send(60, tdb=edge)
    assert office.send(60, {"tdb": 24, "rh": 99}, tdb=edge)["action"] == "hold"


def test_a_first_good_value_after_a_bad_one_is_a_recovery(office):
    office.put(clo=0.5)
    edge = office.send(tdb=25, rh="fault")["cooling_setpoint"]
    assert office.send(1, tdb=edge, rh=90)["action"] == "hold"
    end = office.keep(3 * HOUR, tdb=edge, rh=90)[-1]
    assert (end["status"], end["action"]) == ("ok", "cool")


def test_the_last_good_value_stands_in_and_then_the_buildings(office):
    office.put(clo=0.5)
    shared = {"dew_point": 5}
    start = office.send(shared=shared, tdb=24, dew_point=16)
    replies = office.keep(2 * HOUR, shared=shared, tdb=24, dew_point="fault")
    assert [round(x["dew_point"]) for x in (start, replies[3], replies[-1])] == [16, 16, 5]


def test_the_buildings_weather_stands_in_for_a_zones_own(office):
    office.put(clo="ashrae55")
    office.send(6 * HOUR, {"t_out": -10}, t_out=28, **ROOM)
    assert office.room.clothing() == 0.46
    office.keep(2 * HOUR, shared={"t_out": -10}, t_out="unavailable", **ROOM)
    assert office.room.clothing() == 1


@pytest.mark.parametrize("profile", [{}, {"max_rate": 1}])
def test_a_lost_air_temperature_leads_to_the_fallback_after_grace_and_by_a_ramp(office, profile):
    office.put(clo=0.5, **profile)
    start = office.send(tdb=25, rh=50)
    replies = office.keep(6 * HOUR, rh=50)
    assert [x["status"] for x in replies[:6]] == ["ok", *["degraded"] * 4, "stale"]
    assert {x["band"] for x in replies[:6]} == {start["band"]}
    for before, after in pairwise(replies):
        assert after["band"] == pytest.approx(before["band"], abs=1.21)
    assert (replies[-1]["band"], replies[-1]["ok"]) == (FALLBACK, False)
    # A bad value does not bring the old good one back.
    assert office.send(60, tdb="fault")["status"] == "fault"


@pytest.mark.parametrize("down", [2 * HOUR, 8 * HOUR])
def test_a_recovery_is_drift_and_arrives(office, down):
    office.put(clo=0.5, fallback_heating_setpoint=17)
    start = office.send(tdb=21, rh=50)
    lowest = office.keep(down, tdb="fault", rh=50)[-1]["heating_setpoint"]
    assert office.send(60, tdb=21, rh=50)["heating_setpoint"] == lowest < 23
    assert office.keep(3 * HOUR, tdb=21, rh=50)[-1]["band"] == start["band"]


def test_a_request_to_shed_load_during_a_ramp_does_not_end_it(office):
    office.put(clo=0.4)
    office.send(tdb=26, rh=30)
    before = office.keep(7 * HOUR // 4, rh=30)[-1]
    after = office.send(demand_level=1)
    assert "max_rate" in before["limited_by"]
    assert after["cooling_setpoint"] >= before["cooling_setpoint"] > 25
    assert after["cooling_setpoint"] == pytest.approx(before["cooling_setpoint"] + 0.5)
    assert office.send(window_open=True)["band"][::2] == (4, 49)


@pytest.mark.parametrize("shared", [False, True])
def test_one_absurd_outdoor_reading_at_dawn_is_ignored(office, shared):
    office.put()

    def send(after, t_out):
        outdoors = {"t_out": t_out}
        return office.send(after, **ROOM, **({"shared": outdoors} if shared else outdoors))

    start = send(6 * HOUR, 15)
    later = [send(600, -40), *(send(600, 15) for _ in range(6))]
    assert {x["band"] for x in later} == {start["band"]}
    assert [x["status"] for x in later[:2]] == ["degraded", "ok"]


def test_one_value_for_days_is_stuck_and_at_last_lost(office):
    office.put(clo=1, rh=50)
    replies = office.keep(12 * DAY, every=6 * HOUR, tdb=22)
    assert [replies[4 * day]["status"] for day in (1, 3, 11)] == ["ok", "degraded", "fault"]
    assert "stuck" in replies[-1]["reason"]
    assert office.send(HOUR, tdb=22.1)["status"] == "ok"


def test_a_sensor_that_reports_on_change_is_quiet_and_not_stale(office):
    office.put(clo=1, rh=50)
    for n, minutes in enumerate((0, 7, 31, 12, 5, 5, 5, 5)):
        office.send(60 * minutes, tdb=22 + n / 10)
    assert office.send(8 * HOUR)["status"] == "ok"
    assert office.send(6 * HOUR)["status"] == "stale"


@pytest.mark.parametrize("shared", [None, {"occupied": True}])
def test_an_empty_room_stays_set_back_when_its_sensor_lapses(office, shared):
    office.put(clo=1, rh=50, tdb=18)
    office.send(shared=shared, occupied=False)
    replies = office.keep(6 * DAY, every=DAY, shared=shared)
    assert {x["heating_setpoint"] for x in replies} == {16}
    assert (replies[-1]["status"], replies[-1]["sensors"]) == ("degraded", ("occupied",))


def test_presence_with_a_schedule(office):
    office.put(clo=1, schedule="08:00-18:00", **ROOM)
    assert office.send(occupied=False)["heating_setpoint"] == 16
    standby, used = office.send(9 * HOUR), office.send(60, occupied=True)
    assert used["band"] == stateless(clo=1, **ROOM)
    assert standby["band"][::2] == pytest.approx((used["band"][0] - 0.5, used["band"][2] + 0.5))
    assert office.send(11 * HOUR)["band"] == used["band"]  # someone works late
    assert office.keep(2 * HOUR, occupied="fault")[-1]["heating_setpoint"] == 16
    assert office.send(60, occupied=True)["band"] == used["band"]


def test_a_clock_that_steps_back_does_not_refresh_dead_sensors(office):
    office.put(clo=1)
    office.send(shared={"dew_point": 10}, tdb=22)
    office.room.now -= DAY
    office.site.beat()
    assert office.send(600)["status"] == "ok"
    assert set(office.send(600)["sensors"]) == {"tdb", "dew_point"}
    assert office.send(60, {"dew_point": 10}, tdb=22)["status"] == "ok"


def test_a_clock_that_steps_back_does_not_freeze_the_rate_limit(office):
    office.put(clo=1, max_rate=1, step=0.25, max_age=DAY, **ROOM)
    start = office.send(tr=26)["setpoint"]
    for _ in range(3):
        office.send(60, tr=20)
    office.send(-DAY)
    assert office.keep(HOUR)[-1]["setpoint"] == start + 1


def test_a_clock_that_steps_back_does_not_lengthen_an_override(office):
    office.put(clo=1, **ROOM)
    for zone in (office.room.id, *office.ids):
        office.site.zones.override(zone, {"occupied": False, "minutes": 30}, None)
    office.send(-DAY)
    assert [x["heating_setpoint"] == 16 for x in office.keep(2400, every=1200)] == [True, False]


def test_a_clock_that_steps_back_keeps_the_weather(office):
    office.put(**ROOM)
    for n in range(12):
        before = office.send(6 * HOUR, {"t_out": 5 + n})
    clothing = office.room.clothing()
    after = office.send(60 - DAY, {"t_out": 16})
    assert (after["status"], after["band"]) == ("ok", before["band"])
    assert office.room.clothing() == pytest.approx(clothing)


def test_a_clock_that_steps_back_does_not_put_refits_off(office):
    office.put(clo=0.5, tdb=24.7, rh=50, vote_half_life=DAY)
    room = office.room
    room.vote(10, 1)
    learned = room.learn()
    room.now -= DAY
    office.site.beat()
    assert room.learn() == pytest.approx(learned, abs=0.01)
    assert office.site.voting.zone_row(room.id).refit_at < room.now + HOUR
