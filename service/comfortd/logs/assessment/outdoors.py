"""A zone's rule for the weather, `comfortd.sites.sensing.weather`, on a whole log's columns."""

from typing import NamedTuple

import numpy as np

from comfortd.logs.assessment.spans import DAY, HOUR
from comfortd.physics import adaptive
from comfortd.physics.namespace import Values
from comfortd.physics.occupant import running_mean_from_morning
from comfortd.sites.sensing import weather


class Logged(NamedTuple):
    """For each row of a log; NaN where there is none."""

    t_out: Values
    t_running_mean: Values
    day_mean: Values  # of the day of the latest reading
    age: Values  # s from the nearest reading before the row, or else to the first


def over_a_log(at: Values, clock: Values, t_out: Values) -> Logged:
    """What `with_reading` and `outdoors` give row by row, for years of rows at once.

    `at` rises, `clock` is the wall clock [s since 1970], and `t_out` has NaN in its blanks.
    """
    known = ~np.isnan(t_out)
    latest = np.maximum(np.cumsum(known) - 1, 0)
    clock = np.maximum.accumulate(clock)  # it runs backward once a year
    times, wall, readings = at[known], clock[known], t_out[known]

    sixes, rows = _periods(clock, weather.COLDEST * HOUR)
    before = np.searchsorted(wall, sixes) - 1
    slot = (wall[np.minimum(before + 1, len(wall) - 1)] - sixes) // weather.SAME_MOMENT
    after = np.searchsorted(wall, sixes + (slot + 1) * weather.SAME_MOMENT) - 1
    earlier = (before >= 0) & ((wall[before] - sixes) // weather.SAME_MOMENT > -slot)
    morning = np.minimum(np.repeat(np.where(earlier, before, after), rows), latest)

    midnights, counts = _periods(wall, 0.0)
    days = _days(times, wall, readings, midnights[counts > 0], counts[counts > 0])
    day = np.repeat(np.arange(len(days)), counts[counts > 0])[latest]
    mean, at_six = _running_means(days)[day], readings[morning]
    first = np.isnan(mean)
    at_six[first] -= weather.warming(wall[morning[first]] // HOUR)
    return Logged(
        at_six, mean, np.array([weather.day_mean(x) for x in days])[day], abs(at - times[latest])
    )


def _periods(clock: Values, offset: float) -> tuple[Values, Values]:
    """The start of each 24 hours from `offset` [s] after midnight, and its number of rows."""
    starts = np.arange((clock[0] - offset) // DAY, (clock[-1] - offset) // DAY + 1) * DAY + offset
    return starts, np.diff(np.searchsorted(clock, starts), append=len(clock))


def _days(
    at: Values, wall: Values, t_out: Values, midnights: Values, counts: Values
) -> list[weather.Day]:
    """As `with_reading` leaves them: a day's first line is shared with the day before."""
    firsts = np.cumsum(counts) - counts
    step, rise = np.diff(at, prepend=at[0]), np.diff(t_out, prepend=t_out[0])
    step[step > weather.LONGEST_LINE] = 0.0
    carried = np.minimum(wall[firsts] - midnights, step[firsts])
    middle = t_out[firsts] - rise[firsts] * carried / np.maximum(2.0 * step[firsts], 1e-9)
    elapsed, area = np.cumsum(step), np.cumsum(step * (t_out - rise / 2.0))
    began = elapsed[firsts] - carried
    seconds = np.diff(began, append=elapsed[-1])
    integrals = np.diff(area[firsts] - carried * middle, append=area[-1])
    early = np.clip(
        np.searchsorted(elapsed, began + weather.SAME_MOMENT) - 1, firsts, firsts + counts - 1
    )
    guesses = running_mean_from_morning(t_out[early] - weather.warming(wall[early] // HOUR))
    table = np.transpose([midnights // DAY, guesses, seconds, integrals]).tolist()
    return [{"date": int(a), "guess": b, "seconds": c, "integral": d} for a, b, c, d in table]


def _running_means(days: list[weather.Day]) -> Values:
    """Each day's. Those after an unbroken week, as most are, are worked out together."""
    whole = np.array([x["date"] if x["seconds"] >= weather.WHOLE_DAY else np.nan for x in days])
    dates, means = np.array([(x["date"], weather.day_mean(x)) for x in days]).T
    week = [
        np.where(np.roll(whole, ago) == dates - ago, np.roll(means, ago), np.nan)
        for ago in range(1, weather.DAYS + 1)
    ]
    running = adaptive.running_mean(week)
    for index in np.flatnonzero(np.isnan(running)).tolist():
        today = days[index]["date"]
        ended = [
            x
            for x in days[max(index - weather.DAYS, 0) : index]
            if today - x["date"] <= weather.DAYS
        ]
        running[index] = weather.running_mean(ended, today)  # None becomes NaN
    return running
