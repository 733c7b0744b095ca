"""What a zone's votes do to its setpoints."""

import pytest

from comfortd.storage import votes
from tests.zones.room import DAY, Room


@pytest.mark.parametrize("dial", [{"offset": 2}, {"target_pmv": 0.5}])
def test_the_dial_counts_once_and_still_turns(room, dial):
    room.put(clo=0.5, hysteresis=0, **dial)
    room.push(tdb=26.5, rh=50)
    start = room.poll()["setpoint"]
    room.push(tdb=start)
    room.vote(30, 0)
    assert room.learn() == pytest.approx(0, abs=0.1)
    room.push(offset=-1.5)
    room.now += DAY / 2  # past a refit
    room.push(tdb=start, rh=50)
    room.learn()
    assert room.poll()["setpoint"] == pytest.approx(start - 1.5, abs=0.11)


@pytest.mark.parametrize(("vote", "tdb"), [(3, 41), (-3, 9)])
def test_complaints_about_a_failed_plant_do_not_make_it_worse(room, vote, tdb):
    room.put(clo=0.5)
    room.push(tdb=tdb, rh=50)
    room.vote(15, vote)
    assert room.learn() * vote <= 0


@pytest.mark.parametrize("flood", [{"voter": "one"}, {"dew_point": 40}])
def test_a_flood_of_votes_pushes_nobody_out_of_the_fit(room, monkeypatch, flood):
    monkeypatch.setattr(votes, "VOTES_FITTED", 250)  # in place of 5,000, to be quick
    with_four_people = Room(room.site)
    for each in (room, with_four_people):
        each.put(clo=0.5, max_age=DAY)
        each.push(tdb=24.7, rh=50)
        each.vote(40, 0)
    with_four_people.vote(4, -3)
    cap = with_four_people.learn()
    for _ in range(300):
        room.now += 60
        room.vote(1, -3, **flood)
    assert room.learn() < cap
    fitted = room.fitted_votes()
    assert [vote.number for vote in fitted[:40]] == list(range(1, 41))
    assert room.site.voting.zone_row(room.id).vote_count == 340


def test_the_setpoint_stays_where_people_were_content_under_any_clothing_rule(room):
    room.put(hysteresis=0)
    room.push(tdb=23.2, rh=50, t_out=10)
    room.vote(60, 0)
    offsets = []
    for clo in (None, "ashrae55", 0.8):
        if clo:
            room.push(clo=clo)
        offsets.append(room.learn())
        assert room.poll()["setpoint"] == pytest.approx(23.2, abs=0.2)
    assert offsets[0] - offsets[1] > 1.5
