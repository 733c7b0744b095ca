"""Sound sensors in real rooms are seldom doubted. Run with -s for the figures."""

import numpy as np
import pytest

from comfortd.logs.assessment.conditions import logged
from comfortd.logs.assessment.spans import epoch_seconds
from comfortd.logs.trends import TrendOptions, read_trends
from comfortd.sites.profile import profile_of
from comfortd.sites.sensing import sensors
from tests.shared_data import shared_file


@pytest.fixture(scope="module", params=["office-belgium", "lecture-room-singapore"])
def stretches(request):
    """Each sensor's name, times and values, in each part of the log that has no gap."""
    path = shared_file(f"data/trends/{request.param}.csv")
    (frame,) = read_trends([path], TrendOptions()).zones.values()
    found = []
    for name in ("tdb", "rh", "t_out"):
        if (values := logged(frame, name)) is not None:
            rows = np.transpose([epoch_seconds(frame["time"]), values])[~np.isnan(values)]
            steps = np.diff(rows[:, 0])
            breaks = np.flatnonzero(steps > 2.5 * np.median(steps)) + 1
            found += [(name, *part.T) for part in np.split(rows, breaks)]
    assert len({name for name, *_ in found}) == (2 if "office" in request.param else 3)
    return found


def doubted(name, times, values, sent):
    """At how many of the log's rows the sensor is in doubt, just before the row or just after."""
    sensor, count, patience = sensors.Sensor(heard=times[0]), 0, profile_of("{}").patience(name)
    for at, value, is_sent in zip(times.tolist(), values.tolist(), sent, strict=True):
        late = sensor.value and sensors.health(sensor, name, at, *patience).status == "stale"
        if is_sent:
            sensors.take(sensor, sensors.RULES[name], value, at)
        count += bool(late) or sensors.health(sensor, name, at, *patience).status != "ok"
    return count


@pytest.mark.parametrize(
    ("step", "on_change"), [(0, False), (0.1, False), (0.5, False), (1, False), (0.1, True)]
)
def test_few_readings_are_doubted(stretches, step, on_change):
    count = total = 0
    for name, times, values in stretches:
        values = np.round(values / step) * step if step else values
        sent = (np.diff(values, prepend=np.inf) != 0) | (not on_change)
        count, total = count + doubted(name, times, values, sent), total + len(times)
    print(f"{step=} {on_change=}: {count} of {total}, {count / total:.3%}")
    assert count / total < 0.005


def test_a_coarse_sensor_that_reports_on_change_is_seldom_late(stretches):
    """It may be quiet for hours before it has sent the three readings that show its habit."""
    count = total = 0
    for name, times, values in stretches:
        values = np.round(values * 2) / 2
        count += doubted(name, times, values, np.diff(values, prepend=np.inf) != 0)
        total += len(times)
    print(f"step=0.5 on_change=True: {count} of {total}, {count / total:.3%}")
    assert count / total < 0.01


def test_an_hourly_sensor_is_late_only_once(stretches):
    for name, times, values in stretches:
        hourly = slice(None, None, round(3600 / np.median(np.diff(times))))
        assert doubted(name, times[hourly], values[hourly], times[hourly] > 0) <= 1
