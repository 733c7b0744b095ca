"""How long a room takes to recover from its setback, and how long it holds once the plant stops.

Times are Unix seconds, and temperatures °C. A `side` is HEATING or COOLING.
"""

from math import exp, log, sqrt
from operator import mul

from msgspec import Struct, field

HEATING, COOLING = 0, 1
_MINUTE, _HOUR = 60.0, 3600.0  # s
LONGEST_LEAD, LONGEST_COAST = 8 * _HOUR, _HOUR
NEAR = 0.3  # K from an edge, at which a room has reached it: about 0.04 PMV
USUAL_LOADS = (15.0, 0.0)  # K on either side: a morning at about 7 °C, and one at 26 °C

# The logarithm of a recovery's hours is a line in `_features`, which a Kalman filter follows.
# It starts from a slow room, so that the first mornings are early rather than late.
_FIRST_WEIGHTS = (0.2, 1.2, 0.3, 0.2)
_FIRST_VARIANCES = (1.0, 0.16, 0.16, 0.09)
_DAILY_DRIFT = 0.01  # of those variances: seasons change, and so do plants
_FIRST_SCATTER, _LEAST_SCATTER = 0.3**2, 0.15**2  # the variance of mornings that look alike
_MOST_SURPRISE = 2.0  # standard deviations that one morning can count for
_CAUTION = 0.5  # standard deviations by which a start is early
_LOAD_SPREADS = (15.0, 8.0)  # K
_USUAL_SHORTFALL, _USUAL_NIGHT = 3.0, 14 * _HOUR

_LEAST_SHORTFALL = 0.6  # K; a smaller one says more of the sensor than of the room
_MOVED = 0.15  # K
_ANSWERS_WITHIN, _STALLS_AFTER = 40 * _MINUTE, 90 * _MINUTE
_TREND = 20 * _MINUTE
_ALREADY_MOVING = 0.5  # K over the recent mean: some other controller has started the plant


class Morning(Struct, array_like=True, frozen=True, gc=False):
    """What a recovery depends on."""

    side: int
    shortfall: float  # K to the occupied edge
    load: float  # K by which the outdoors lies beyond that edge
    empty_for: float  # s


class Pace(Struct, array_like=True, gc=False):
    """What is known of one side."""

    weights: tuple[float, ...] = _FIRST_WEIGHTS
    covariance: tuple[tuple[float, ...], ...] = tuple(
        tuple(x * (i == j) for j in range(4)) for i, x in enumerate(_FIRST_VARIANCES)
    )
    scatter: float = _FIRST_SCATTER
    mornings: int = 0
    holds: float | None = None  # s for which the room stays NEAR its edge, times `_pull`


class Trial(Struct, array_like=True, gc=False):
    """A start or a stop that is being watched."""

    morning: Morning
    since: float
    air: float  # at that time
    stopping: bool = False
    gained: float = 0.0  # K at best
    gained_at: float = 0.0


class Habits(Struct, array_like=True, gc=False):
    """What a room has taught. It is stored by position, so new fields go last."""

    paces: tuple[Pace, Pace] = field(default_factory=lambda: (Pace(), Pace()))
    trial: Trial | None = None
    followed: bool | None = None  # whether the plant answered the last start
    recent_air: float | None = None


def lead(habits: Habits, morning: Morning) -> float:
    """How long [s] before people come the setback should end."""
    if morning.shortfall <= NEAR:
        return 0.0
    mean, variance, _ = _expected(habits.paces[morning.side], _features(morning))
    return min(_HOUR * exp(mean + _CAUTION * sqrt(variance)), LONGEST_LEAD)


def coast(habits: Habits, side: int, load: float) -> float:
    """How long [s] before people leave the plant may stop. None is risked until one is seen."""
    return min((habits.paces[side].holds or 0.0) / _pull(load), LONGEST_COAST)


def started(habits: Habits, morning: Morning, at: float, air: float) -> None:
    """The setback has ended."""
    recent = air if habits.recent_air is None else habits.recent_air
    ours = _gain(morning.side, recent, air) < _ALREADY_MOVING
    telling = ours and morning.shortfall >= _LEAST_SHORTFALL
    habits.trial = Trial(morning, at, air, gained_at=at) if telling else None


def stopped(habits: Habits, side: int, load: float, at: float, air: float) -> None:
    """The setback has begun, with the room at that side's edge."""
    habits.trial = Trial(Morning(side, 0.0, load, 0.0), at, air, True) if habits.followed else None


def watch(habits: Habits, at: float, seconds: float, air: float, band: tuple[float, float]) -> None:
    """Take a sound reading, `seconds` after the last, under the edges that were commanded."""
    recent = air if habits.recent_air is None else habits.recent_air
    habits.recent_air = air + (recent - air) * exp(-seconds / _TREND)
    if (trial := habits.trial) is None or at <= trial.since:
        return
    side, taken = trial.morning.side, at - trial.since
    pace, gained = habits.paces[side], _gain(side, trial.air, air)
    if trial.stopping:
        if gained < -NEAR:
            holds = taken * NEAR / -gained * _pull(trial.morning.load)
            pace.holds = holds if pace.holds is None else 0.7 * pace.holds + 0.3 * holds
        elif taken < _STALLS_AFTER:
            return
    elif (left := _gain(side, air, band[side])) <= NEAR or taken >= LONGEST_LEAD:
        if gained >= _MOVED:  # else the edge has come to the room
            habits.followed = True
            _learn(pace, trial.morning, taken * (1.0 + max(left - NEAR, 0.0) / gained))
    elif gained >= trial.gained + _MOVED:
        trial.gained, trial.gained_at = gained, at
        return
    elif at - trial.gained_at < (_STALLS_AFTER if trial.gained else _ANSWERS_WITHIN):
        return
    else:  # the plant has failed, or it follows other setpoints
        habits.followed = False
    habits.trial = None


def interrupt(habits: Habits) -> None:
    """Something has happened that makes this start or stop no guide to others."""
    habits.trial = habits.recent_air = None


def _gain(side: int, before: float, after: float) -> float:
    return after - before if side == HEATING else before - after


def _pull(load: float) -> float:
    """How hard a room is drawn from its edge. Sun and people count as 10 K of weather."""
    return max(10.0 + load, 5.0)


def _features(morning: Morning) -> tuple[float, ...]:
    nights = min(max(morning.empty_for / _USUAL_NIGHT, 0.25), 6.0)
    load = (morning.load - USUAL_LOADS[morning.side]) / _LOAD_SPREADS[morning.side]
    return 1.0, log(morning.shortfall / _USUAL_SHORTFALL), load, log(nights)


def _expected(pace: Pace, x: tuple[float, ...]) -> tuple[float, float, list[float]]:
    """The logarithm's mean and variance, and its covariance with each weight."""
    shared = [sum(map(mul, row, x)) for row in pace.covariance]
    return sum(map(mul, pace.weights, x)), sum(map(mul, shared, x)) + pace.scatter, shared


def _learn(pace: Pace, morning: Morning, seconds: float) -> None:
    mean, variance, shared = _expected(pace, _features(morning))
    most = _MOST_SURPRISE * sqrt(variance)
    surprise = min(max(log(seconds / _HOUR) - mean, -most), most)
    pace.weights = tuple(
        w + x * surprise / variance for w, x in zip(pace.weights, shared, strict=True)
    )
    # Doubt returns towards the first morning's, so it stays bounded in weather that never varies.
    pace.covariance = tuple(
        tuple(
            (1.0 - _DAILY_DRIFT) * (x - shared[i] * shared[j] / variance)
            + _DAILY_DRIFT * _FIRST_VARIANCES[i] * (i == j)
            for j, x in enumerate(row)
        )
        for i, row in enumerate(pace.covariance)
    )
    pace.scatter = max(pace.scatter * (0.85 + 0.15 * surprise**2 / variance), _LEAST_SCATTER)
    pace.mornings += 1
