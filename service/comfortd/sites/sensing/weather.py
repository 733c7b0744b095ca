"""What outdoor readings add up to: the temperature at 06:00, and the running mean.

Times are Unix seconds and temperatures °C. A time zone of None is the server's.
"""

from datetime import datetime, time, timedelta, tzinfo
from typing import NamedTuple, TypedDict

import numpy as np

from comfortd.physics import adaptive
from comfortd.physics.namespace import Values
from comfortd.physics.occupant import running_mean_from_morning

_HOUR = 3600.0  # s
DAYS = 7  # that the running mean looks back
SAME_MOMENT = 900.0  # s; of two readings this close, the later one stands
LONGEST_LINE = 13 * _HOUR  # between two readings: twice a day still gives a mean
WHOLE_DAY = 18 * _HOUR  # of readings, to outweigh the swing from night to afternoon
COLDEST, _WARMEST = 6, 15  # o'clock, on a usual day


class Observation(TypedDict):
    t_out: float
    at: float


class Day(TypedDict):
    date: int  # the local date's ordinal
    guess: float  # at its mean, from its first reading alone
    seconds: float  # that lie between readings
    integral: float  # K·s over them


class Weather(TypedDict):
    """Plain data, which can be stored as JSON."""

    latest: Observation
    morning: Observation  # the nearest to the last 06:00, when the latest came
    days: list[Day]  # oldest first
    running_mean: float | None  # None until a day has ended


class Outdoors(NamedTuple):
    """The fields of a calculation that the weather gives."""

    t_out: float
    t_running_mean: float | None


def with_reading(weather: Weather | None, t_out: float, at: float, tz: tzinfo | None) -> Weather:
    """The weather after a reading. The running mean moves with the first reading of each day."""
    reading = Observation(t_out=t_out, at=at)
    before = weather or Weather(latest=reading, morning=reading, days=[], running_mean=None)
    today = _date(at, tz)
    days = {x["date"]: x.copy() for x in before["days"] if 0 <= today - x["date"] <= DAYS}
    guess = running_mean_from_morning(_as_at_six(reading, tz))
    day = days.setdefault(today, Day(date=today, guess=guess, seconds=0.0, integral=0.0))
    if 0.0 < at - before["latest"]["at"] <= LONGEST_LINE:
        _add_line(days, before["latest"], reading, tz)
    if day["seconds"] < SAME_MOMENT:
        day["guess"] = guess
    return Weather(
        latest=reading,
        morning=_nearest_to_six([reading, before["latest"], before["morning"]], at, tz),
        days=list(days.values()),
        running_mean=running_mean([x for x in days.values() if x is not day], today),
    )


def outdoors(weather: Weather, now: float, tz: tzinfo | None) -> Outdoors:
    morning = _nearest_to_six([weather["latest"], weather["morning"]], now, tz)
    mean = weather["running_mean"]
    # On the first day the clothing rests on this one reading, which may be an afternoon's.
    return Outdoors(_as_at_six(morning, tz) if mean is None else morning["t_out"], mean)


def day_mean(day: Day) -> float:
    return day["integral"] / day["seconds"] if day["seconds"] >= WHOLE_DAY else day["guess"]


def _date(at: float, tz: tzinfo | None) -> int:
    return datetime.fromtimestamp(at, tz).toordinal()


def _nearest_to_six(newest_first: list[Observation], now: float, tz: tzinfo | None) -> Observation:
    date = (datetime.fromtimestamp(now, tz) - timedelta(hours=COLDEST)).date()
    six = datetime.combine(date, time(COLDEST), tz).timestamp()
    return min(newest_first, key=lambda x: abs((x["at"] - six) // SAME_MOMENT))


def _as_at_six(reading: Observation, tz: tzinfo | None) -> float:
    """Less a usual day's warming. The server's clock is often UTC, and says nothing of the sun."""
    hour = datetime.fromtimestamp(reading["at"], tz).hour if tz else COLDEST
    return reading["t_out"] - float(warming(hour))


def warming(hour: Values) -> Values:
    """How much warmer [K] a usual day is at that hour than at 06:00."""
    since, rising = (hour - COLDEST) % 24, _WARMEST - COLDEST
    share = (since <= rising) * since / rising + (since > rising) * (24 - since) / (24 - rising)
    return 2.0 * running_mean_from_morning(0.0) * share


def _add_line(
    days: dict[int, Day], first: Observation, last: Observation, tz: tzinfo | None
) -> None:
    """Share the straight line between two readings among the days that it crosses."""
    start, end = first["at"], last["at"]
    today = _date(end, tz)
    midnight = max(datetime.fromordinal(today).replace(tzinfo=tz).timestamp(), start)
    rise = (last["t_out"] - first["t_out"]) / (end - start)
    for date, begins, ends in ((today - 1, start, midnight), (today, midnight, end)):
        if day := days.get(date):
            middle = first["t_out"] + rise * ((begins + ends) / 2.0 - start)
            day["seconds"] += ends - begins
            day["integral"] += (ends - begins) * middle


def running_mean(ended: list[Day], today: int) -> float | None:
    """A day that an outage cut short takes its mean from the days around it, if there are any."""
    trusted = [x for x in ended if not SAME_MOMENT <= x["seconds"] < WHOLE_DAY] or ended
    if not trusted:
        return None
    dates = [x["date"] for x in trusted]
    means = [day_mean(x) for x in trusted]
    yesterday_first = range(today - 1, dates[0] - 1, -1)
    mean: float = adaptive.running_mean(np.interp(yesterday_first, dates, means).tolist())
    return mean
