import json
import math
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from comfortd.sites.sensing.weather import outdoors, with_reading
from tests.zones.room import HOUR, MIDNIGHT

CHICAGO = ZoneInfo("America/Chicago")


def seen(readings, tz=CHICAGO, start=MIDNIGHT):
    """What calculations are given after each reading, which is (hours from the start, t_out)."""
    weather, given = None, []
    for hour, t_out in readings:
        at = start + hour * HOUR
        weather = json.loads(json.dumps(with_reading(weather, t_out, at, tz)))
        assert len(weather["days"]) <= 8
        given.append(outdoors(weather, at, tz))
    return given


def weighted(oldest_first):
    """EN 16798-1's approximation, whose weights are 0.8 a day."""
    week = oldest_first[::-1][:7]
    return np.average(week, weights=0.8 ** np.arange(len(week)))


def test_the_running_mean_weighs_the_last_seven_days_and_moves_once_a_day():
    means = [30, -10, 4, 9, 15, 11, 20, 18, 12, 0]
    hours = np.arange(0, 240, 1 / 6)
    given = seen((h, means[int(h // 24)] + 6 * math.sin(h * math.pi / 12)) for h in hours)
    for day in range(1, 10):
        (mean,) = {x.t_running_mean for x in given[144 * day : 144 * (day + 1)]}
        assert mean == pytest.approx(weighted(means[:day]), abs=0.15)


def test_a_burst_of_readings_counts_for_its_time_only():
    hours = sorted({*range(25), *np.linspace(14, 15, 500).tolist()})
    given = seen((h, 22 if 14 <= h <= 15 else 10) for h in hours)
    assert given[-1].t_running_mean == pytest.approx(10 + 12 * 2 / 24)


@pytest.mark.parametrize(("tz", "hour"), [(CHICAGO, 6), (None, 6), (None, 15)])
def test_one_reading_a_day_is_the_mornings(tz, hour):
    mornings = [3, 8, 12, 5, 9, 14, 7, 10, 11]
    given = seen(((24 * day + hour, t) for day, t in enumerate(mornings)), tz)
    assert given[0] == (3, None)
    assert given[-1].t_running_mean == pytest.approx(weighted(mornings[:-1]) + 4)


def test_a_first_afternoon_is_not_taken_for_a_morning():
    assert set(seen([(15, 18), (16, 17.5), (20, 14)])) == {(10, None)}


def test_a_correction_replaces_a_reading():
    assert seen([(6, 50), (6.01, 10), (30, 10)])[1:] == [(10, None), (10, 14)]


def test_days_lost_to_an_outage_take_their_neighbours_means():
    hours = [*range(62), *range(110, 169)]  # down from the third day's 13:00 to the fifth's 14:00
    given = seen((h, 10 if h < 100 else 18) for h in hours)
    assert given[-1].t_running_mean == pytest.approx(weighted([10, 10, 12, 14, 16, 18, 18]))


def test_weather_older_than_a_week_is_forgotten():
    assert seen([*((h, 30) for h in range(49)), (24 * 20 + 6, 2)])[-1] == (2, None)


@pytest.mark.parametrize("date", ["2026-03-07", "2026-10-31"])
def test_the_clocks_may_change_or_go_back(date):
    start = datetime.fromisoformat(date).replace(tzinfo=CHICAGO).timestamp()
    given = seen(((h, 7) for h in [*range(50), 47, *range(48, 100)]), start=start)
    assert given[-1] == pytest.approx((7, 7))
