"""Which of a sensor's readings to believe, and when it is quiet, late, stuck or lost.

Zones, buildings and the assessment of logs all judge by these rules. Times are Unix seconds.
"""

from typing import Any, NamedTuple

from msgspec import Struct

_HOUR, _DAY = 3600.0, 86400.0  # s
_LONGEST_QUIET = 12 * _HOUR
_MISSED = 2.5  # usual gaps: one lost report is no fault
_BRISK = 120.0  # s; gaps this short are uneven for many reasons
_AGREEING = 3  # readings that confirm a jump
_AGREEING_FOR = 600.0  # s, over which two are enough

# A lively sensor is stuck after hours, and a coarse one in a steady room only after days.
STUCK_SOONEST, _STUCK_UNKNOWN, _STUCK_LATEST = 6 * _HOUR, 2 * _DAY, 3 * _DAY
STUCK_REPEATS = 6
_STUCK_RUNS = 8.0  # times the longest that it has kept one value before
_CHANGES_TO_KNOW = 20
FINE_CHANGE = 0.25  # K or %; a sensor that never changes by less is coarse
_STUCK_IS_LOST = 7 * _DAY


class Rule(NamedTuple):
    """How far a real quantity moves between two readings, and where it usually lies. In SI."""

    at_once: float
    per_hour: float
    most: float
    low: float
    high: float


_ROOM = Rule(5.0, 12.0, 12.0, 2.0, 45.0)
RULES = {
    **dict.fromkeys(("tdb", "tr", "tg", "t_surface", "wet_bulb"), _ROOM),
    "rh": Rule(20.0, 60.0, 45.0, 1.0, 100.0),
    "dew_point": Rule(5.0, 12.0, 15.0, -35.0, 35.0),
    "t_out": Rule(8.0, 8.0, 30.0, -35.0, 50.0),
    "t_running_mean": Rule(10.0, 0.5, 20.0, -35.0, 40.0),
}
# Return air is a mix of many rooms, so no shower or open window moves it far.
SHARED_RULES = RULES | {"rh": Rule(12.0, 30.0, 30.0, 1.0, 100.0)}
_LIVELY = RULES.keys() - {"t_running_mean"}


class Sensor(Struct, array_like=True, gc=False):
    """What is known of one sensor. It is stored by position, so new fields go last."""

    value: Any = None  # the last that was believed
    at: float = 0.0  # when that was last reported
    heard: float = 0.0  # when anything was
    since: float = 0.0  # when the value last changed
    beside: float | None = None  # the room's air temperature at the time
    gap: float = 0.0  # the longest recent time between reports
    last_gap: float = 0.0
    steadiness: int = 0  # below 0, it seems to report only on change
    repeats: int = 0  # reports of the present value
    changes: int = 0  # fine ones
    longest: float = 0.0  # that it has kept one value
    doubt: str | None = None  # "fault" after a bad value, "suspect" after an unlikely one
    doubted: float = 0.0  # since when
    candidate: float | None = None  # the unlikely value
    candidate_at: float = 0.0
    agreeing: int = 0


class Health(NamedTuple):
    status: str  # ok, suspect, fault, stale or stuck
    lost: bool = False  # its last good value is too old to stand in


SOUND = Health("ok")


def take(sensor: Sensor, rule: Rule | None, value: Any, at: float) -> bool:
    """Note a report, whose value is None if it was bad. True if the value is believed."""
    gap, sensor.heard = at - sensor.heard, at
    if value is None:
        return _doubt(sensor, "fault", at)
    if rule and not (
        likely(rule, value, sensor.value, at - sensor.at) or _confirms(sensor, rule, value, at)
    ):
        return _doubt(sensor, "suspect", at)
    if gap >= 1.0 and sensor.value is not None:
        _note_rhythm(sensor, gap, value == sensor.value)
    if value == sensor.value:
        sensor.repeats += 1
    else:
        if rule and sensor.value is not None:
            sensor.changes += -FINE_CHANGE < value - sensor.value < FINE_CHANGE
            if sensor.at - sensor.since > sensor.longest:
                sensor.longest = sensor.at - sensor.since
        sensor.value, sensor.since, sensor.repeats = value, at, 1
    sensor.at, sensor.doubt, sensor.candidate = at, None, None
    return True


def likely(rule: Rule, value: float, last: float | None, seconds: float) -> bool:
    """Whether a value is believed by itself, so long after the last one."""
    at_once, per_hour, most, low, high = rule
    if not low <= value <= high:
        return last is not None and abs(value - last) <= at_once / 2.0
    if last is None or (jump := abs(value - last)) <= at_once or seconds > 2 * _DAY:
        return True
    return jump <= min(at_once + per_hour * seconds / _HOUR, most)


def stuck_after(changes: int, longest: float) -> float:
    """How long [s] one value must be repeated, by a sensor with that past, to count as stuck."""
    soonest = _STUCK_UNKNOWN if changes < _CHANGES_TO_KNOW else STUCK_SOONEST
    return min(max(_STUCK_RUNS * longest, soonest), _STUCK_LATEST)


def health(
    sensor: Sensor, name: str, now: float, max_age: float, learn: bool, grace: float
) -> Health:
    """With `learn`, a sensor may be silent for longer than `max_age` if that is its habit."""
    wait = grace  # for a good value after a bad one
    if learn:
        if sensor.gap > max_age:  # its next report may come later than the grace period ends
            wait += min(sensor.gap, _LONGEST_QUIET)
        habit = _LONGEST_QUIET if sensor.steadiness < 0 else _MISSED * sensor.gap
        max_age = max(max_age, min(habit, _LONGEST_QUIET))
    late, stuck = now - sensor.at - max_age, name in _LIVELY and _stuck(sensor)
    # Going from one kind of trouble to another does not make an old value good again.
    lost = late > grace or (stuck and sensor.at - sensor.since > _STUCK_IS_LOST)
    if sensor.doubt:
        return Health(sensor.doubt, lost or sensor.value is None or now - sensor.doubted > wait)
    if late > 0.0:
        return Health("stale", lost)
    return Health("stuck", lost) if stuck else SOUND


def shift(sensor: Sensor, seconds: float) -> None:
    """Move its times along with a clock that has been stepped, so that ages stay true."""
    for name in ("at", "heard", "since", "doubted", "candidate_at"):
        setattr(sensor, name, getattr(sensor, name) + seconds)


def _note_rhythm(sensor: Sensor, gap: float, repeated: bool) -> None:
    # Even gaps prove little: a sensor that reports on change has them while the room warms up.
    # One outage makes two uneven gaps, which a steady sensor can just afford.
    if repeated:
        sensor.steadiness = 12 if sensor.steadiness > 6 else sensor.steadiness + 6
        if gap > _MISSED * sensor.gap > 0.0:  # an outage is not time spent stuck
            sensor.since += gap
    elif abs(gap - sensor.last_gap) <= 0.2 * gap or max(gap, sensor.last_gap) < _BRISK:
        sensor.steadiness += sensor.steadiness < 12
    elif sensor.last_gap:
        sensor.steadiness = max(sensor.steadiness - 6, -60)
    # A gap counts once the sensor has kept to it twice, or comes close: a single one is an outage.
    usual, shorter = 0.9 * sensor.gap, 3.0 * sensor.last_gap
    if gap > usual:
        usual = max(usual, min(gap, shorter)) if shorter else gap
    sensor.gap, sensor.last_gap = usual, gap


def _stuck(sensor: Sensor) -> bool:
    kept = sensor.at - sensor.since
    return (
        kept >= STUCK_SOONEST
        and sensor.repeats >= STUCK_REPEATS
        and kept >= stuck_after(sensor.changes, sensor.longest)
    )


def _doubt(sensor: Sensor, kind: str, at: float) -> bool:
    if sensor.doubt is None:
        sensor.doubted = at
    sensor.doubt = kind
    return False


def _confirms(sensor: Sensor, rule: Rule, value: float, at: float) -> bool:
    """Outside the usual range a repeat confirms nothing: a failed sensor repeats 0 or −40."""
    before, sensor.candidate = sensor.candidate, value
    if before is None or abs(value - before) > rule.at_once:
        sensor.candidate_at, sensor.agreeing = at, 1
        return False
    if value == before and not rule.low <= value <= rule.high:
        return False
    sensor.agreeing += 1
    return sensor.agreeing >= _AGREEING or at - sensor.candidate_at >= _AGREEING_FOR
