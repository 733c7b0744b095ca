"""What people ask for arrives, and drift is paced."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import comfortd
from comfortd.formats.overview import explanation_reply
from tests.sites.place import DAY, HOUR, MINUTE, MONDAY, OFFICE, Place

ROOM = {"tdb": 22, "rh": 40}


def single_call(**fields):
    x = comfortd.setpoint(**fields)
    return pytest.approx((x.heating_setpoint, x.cooling_setpoint))


def test_the_manuals_worked_day():
    page = (Path(__file__).parents[2] / "docs/explanation/deciding.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| (\d\d):(\d\d) \|(.*?)\| ([\d.]+), ([\d.]+) \|(.*?)\|", page)
    shown = {60 * int(hour) + int(minute): rest for hour, minute, *rest in rows}
    place, room = Place(**OFFICE, clo=1, step=0.5), {"tdb": "18", "dew_point": "4"}
    place.override(shared=True, demand_level=2, start=MONDAY + 16 * HOUR, minutes=60)
    for minute in range(24 * 60):
        place.now, row = MONDAY + minute * MINUTE, shown.get(minute)
        room |= dict(re.findall(r"(\w+)=([\w.]+)", row[0])) if row else {}
        wobble = {name: float(room[name]) + 1e-3 * (minute % 2) for name in ("tdb", "dew_point")}
        edges = place.edges(**room | wobble)
        why = place.why if place.changes[-1].at == place.now else ()
        assert why == tuple(re.findall("`(.*?)`", row[3]) if row else ()), minute
        assert not row or edges == (float(row[1]), float(row[2]))
    assert len(shown) > 10


def test_the_dial_and_the_votes_move_the_default_ceiling():
    place = Place(units="ip")
    heating, cooling = place.edges(tdb=72, rh=40, clo=0.6)
    place.edit(offset=2)
    assert place.edges() == pytest.approx((heating + 2, cooling + 2))
    place.zone.vote_offset = 1.0
    assert place.edges() == pytest.approx((heating + 3.8, cooling + 3.8))


def test_a_given_ceiling_holds_and_says_so():
    place = Place(clo=0.6, max_heating_setpoint=23)
    place.poll(**ROOM)
    reply = place.poll(offset=2)
    assert (reply["heating_setpoint"], reply["limited_by"]) == (23, ("max_heating_setpoint",))


@pytest.mark.parametrize("rh", [25, 40, 55])
@pytest.mark.parametrize("by", ["push", "edit"])
def test_half_a_degree_moves_it_at_once_whatever_drift_is_waiting(by, rh):
    place = Place(clo=1, step=0.5)
    heating, cooling = place.edges(**ROOM)
    place.now += MINUTE
    place.push(rh=rh)
    getattr(place, by)(offset=0.5)
    assert place.edges() == (heating + 0.5, cooling + 0.5)
    assert place.why == ("dial:rose", "edit")[: 1 + (by == "edit")]


def test_the_operators_dial_and_the_thermostats_both_count():
    place = Place(clo=1, offset=2)
    assert place.edges(offset=0, **ROOM) == single_call(clo=1, offset=2, **ROOM)
    assert place.edges(offset=-0.5) == single_call(clo=1, offset=1.5, **ROOM)


def test_a_dial_that_jitters_is_drift():
    place, noise = Place(clo=1), random.Random(0)
    place.run(DAY, lambda: ROOM | {"offset": noise.uniform(0.46, 0.54)})
    assert len(place.changes) == 1


SIZES = [{}, {"max_rate": 2}, {"hysteresis": 0.15}, OFFICE, OFFICE | {"max_rate": 2}]


@pytest.mark.parametrize("profile", SIZES, ids=str)
@pytest.mark.parametrize("scatter", [0, 4])
def test_a_lost_radiant_sensor_is_ramped_from_within_twelve_changes_a_day(profile, scatter):
    place, noise = Place(clo=1, **profile), random.Random(0)

    def room():
        return {"tdb": 21, "rh": noise.gauss(40, scatter)}

    place.run(9 * HOUR, lambda: room() | {"tr": 24})
    made = place.run(5 * HOUR, room)  # the sensor is lost after an hour and a quarter
    expected = comfortd.setpoint(tdb=21, rh=40, clo=1).heating_setpoint
    assert made.heating == pytest.approx(expected, abs=0.25 if scatter else 0)
    assert ("sensor:lost",) in [x.causes[:1] for x in place.changes]
    place.run(4 * DAY, room)
    assert max(Counter(x.at // DAY for x in place.changes).values()) <= 12


@pytest.mark.parametrize(
    "setting",
    [
        {"hysteresis": 0.15},
        {"max_changes": 12},
        {"radiant": "follow"},
        {"early_start": True},
        {"offset": 0},
        {"step": 0.1},
    ],
    ids=str,
)
def test_giving_a_setting_its_default_changes_nothing(setting):
    def changes(**profile):
        place, noise = Place(**OFFICE, **profile), random.Random(0)
        place.run(
            2 * DAY, lambda: {"tdb": noise.gauss(21, 0.2), "rh": noise.gauss(40, 4), "t_out": 18}
        )
        return place.changes

    assert changes(**setting) == changes()


def test_an_open_window_needs_fresh_word_every_four_hours():
    place = Place(clo=1)
    assert place.edges(window_open=True, **ROOM) == (4, 49)
    place.run(3 * HOUR, lambda: ROOM)
    place.push(window_open=True)
    assert place.run(4 * HOUR, lambda: ROOM).heating == 4
    made = place.run(5 * MINUTE, lambda: ROOM)
    assert (made.heating, made.cooling) == single_call(clo=1, **ROOM)
    assert (made.status, place.why) == ("degraded", ("window:ended",))
    assert "counts as closed" in place.poll()["reason"]
    assert place.edges(window_open=True) == (4, 49)
    place.push(window_open=False)
    assert place.run(3 * DAY, lambda: ROOM, HOUR).status == "ok"


def test_a_holiday_without_a_schedule_changes_only_that_day():
    place, comfort = Place(clo=1, holidays=["2027-01-05"], **ROOM), single_call(clo=1, **ROOM)
    assert place.edges() == comfort
    place.now += DAY
    assert (place.edges(), place.why) == ((16, 32), ("schedule:ended",))
    assert place.edges(occupied=True) == comfort
    place.now += DAY
    assert place.edges(occupied=False) == (16, 32)
    assert place.edges(occupied=True) == comfort


@pytest.mark.parametrize(
    ("own", "closed"),
    [
        ({}, [1]),
        ({"holidays": ["2027-01-06"]}, [1, 2]),
        ({"holidays": ["2027-01-06"], "building_holidays": False}, [2]),
        ({"schedule": "00:00-24:00", "building_holidays": False}, []),
        ({"holidays": []}, []),
    ],
)
def test_holidays_add_up_and_a_zone_can_be_exempt(own, closed):
    place = Place(OFFICE | {"holidays": ["2027-01-05"]}, clo=1, **ROOM, **own)
    for day in range(4):
        place.now = MONDAY + day * DAY + 12 * HOUR
        assert (place.edges() == (16, 32)) == (day in closed)


@pytest.mark.parametrize(
    ("before", "after", "cause", "sign"),
    [
        ({"rh": 30}, {"rh": 48}, "humidity:rose", -1),
        ({"dew_point": 14}, {"dew_point": 10}, "humidity:fell", 1),
        ({"tr": 22}, {"tr": 20}, "radiant:fell", 1),
        ({"tg": 22}, {"tg": 23}, "radiant:rose", -1),
        ({"v": 0.1}, {"v": 0.3}, "air_speed:rose", 1),
        ({"t_running_mean": 15}, {"t_running_mean": 19}, "weather:rose", 1),
        ({"t_running_mean": 27}, {"t_running_mean": 32}, "margin:rose", -1),
        # What changes without effect, or pushes the other way, is no cause.
        ({"tr": 22, "t_running_mean": 0}, {"tr": 20, "t_running_mean": 8}, "radiant:fell", 1),
        ({"tr": 22, "rh": 40}, {"tr": 19, "rh": 50}, "radiant:fell", 1),
    ],
)
def test_a_drift_names_its_cause_and_direction(before, after, cause, sign):
    place = Place(t_running_mean=10, **ROOM)
    start = place.decide(**before)
    end = place.run(3 * HOUR + 5 * MINUTE, lambda: after)
    assert {x.causes for x in place.changes[1:]} == {(cause,)}
    assert sign * (end.cooling - start.cooling) > 0


@pytest.mark.parametrize("rh", range(30, 60, 3))
@pytest.mark.parametrize("votes", [-0.5, -0.2, -1.3])
def test_what_votes_have_moved_is_what_was_served(votes, rh):
    place = Place(clo=1, step=0.5)
    before = place.edges(tdb=22, rh=rh)
    place.zone.vote_offset = votes
    after = place.edges()
    moved = [a - b for a, b in zip(after, before, strict=True)]
    assert explanation_reply(place.answer)["moved_by_votes"] == moved
    assert moved == pytest.approx([votes] * 2, abs=0.49)


def test_votes_that_a_limit_swallows_have_moved_nothing():
    place = Place(clo=0.3, max_setpoint=24, max_heating_setpoint=22)
    place.zone.vote_offset = 1.0
    assert place.edges(**ROOM) == (22, 24)
    assert explanation_reply(place.answer)["moved_by_votes"] == [0, 0]


def test_the_explanation_shows_where_paced_setpoints_are_heading():
    place = Place(clo=1, max_rate=0.5)
    start = place.edges(tr=22, **ROOM)
    assert place.edges(tr=19) == start
    explained = explanation_reply(place.answer)
    assert tuple(explained["goal"].values()) == single_call(clo=1, tr=19, **ROOM)
    assert explained["steps"][-1]["details"] == ["max_rate"]


def test_a_flickering_detector_keeps_a_room_in_use():
    place, noise = Place(clo=1, **OFFICE, **ROOM), random.Random(0)

    def detector():
        there = 8 <= (place.now - MONDAY) / HOUR < 20  # someone works late
        return {"motion": there and noise.random() < 0.3}

    assert not place.run(7 * HOUR, detector, MINUTE).intent.occupied
    assert place.run(13 * HOUR, detector, MINUTE).limited_by == ()
    assert place.run(31 * MINUTE, detector, MINUTE).heating == 16
    causes = ["edit", "start:began", "schedule:began", "occupancy:began", "occupancy:ended"]
    assert [x.causes[0] for x in place.changes] == causes


def test_a_room_without_movement_stands_by_and_comes_back_at_once():
    place = Place(clo=1, **OFFICE, **ROOM)
    place.now += 9 * HOUR
    heating, _ = place.edges(motion=True)
    place.push(motion=False)
    assert place.run(29 * MINUTE, every=MINUTE).heating == heating
    assert place.run(MINUTE, every=MINUTE).heating == pytest.approx(heating - 0.5)
    assert (place.edges(motion=True)[0], place.why) == (heating, ("occupancy:began",))


@pytest.mark.parametrize(
    ("minutes", "heated"),
    [({0}, False), ({0, 1, 20, 21}, False), (range(10), False), (range(0, 20, 3), True)],
)
def test_outside_its_hours_only_lasting_movement_starts_anything(minutes, heated):
    place = Place(clo=1, **OFFICE, **ROOM)
    place.now += 2 * HOUR
    edges = []
    for minute in range(60):
        place.now += MINUTE
        edges.append(place.edges(motion=minute in minutes)[0])
    assert (max(edges) > 16, edges[-1]) == (heated, 16)


def test_a_detector_that_dies_on_movement_gives_way_to_the_schedule():
    place = Place(clo=1, **OFFICE, **ROOM)
    place.now += 17 * HOUR
    place.decide(motion=True)
    made = place.run(5 * HOUR)
    assert (made.heating, made.status) == (16, "degraded")


def test_a_zones_override_goes_before_its_buildings():
    place = Place(clo=1, **ROOM)
    heating, cooling = place.edges()
    place.override(shared=True, demand_level=2, minutes=120)
    assert place.edges() == pytest.approx((heating - 1, cooling + 1))
    place.override(heating_setpoint=24, cooling_setpoint=26, minutes=30)
    assert (place.edges(), place.why) == ((24, 26), ("override:began",))
    place.now += HOUR
    assert (place.edges(), place.why) == (
        pytest.approx((heating - 1, cooling + 1)),
        ("override:ended",),
    )


def test_the_condensation_guard_acts_at_once_and_lets_go_as_drift():
    place = Place(clo=1, max_rate=0.5)
    _, cooling = place.edges(tdb=24, rh=50, t_surface=17)
    assert place.edges(rh=65)[1] > cooling + 0.5
    assert place.why == ("guard", "condensation")
    assert place.edges(rh=50)[1] > cooling + 0.5
    assert place.run(5 * HOUR, lambda: {"tdb": 24, "rh": 50, "t_surface": 17}).cooling == cooling
    assert {x.causes for x in place.changes[1:]} == {("guard", "condensation")}
