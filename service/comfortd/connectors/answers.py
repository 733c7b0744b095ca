"""Tells a device's own answer to a write from a person's change, and learns what the device takes.

Values decide that more than the clock does, since a device may echo first and answer much later.
"""

from comfortd.connectors.contract import Raw
from comfortd.connectors.holds import Hold
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.units import SYSTEMS
from comfortd.sites.device import Takes, strictest

ROUNDING = 0.51  # K by which a device may differ from what it was given
_SOON = 900.0  # s after an echo, in which a device has usually made up its mind
_PUSHES_IN = 300.0  # s; shorter, since a person who widens the band looks just the same
_ASLEEP_FOR = 1800.0  # s, at most
_STEPS = ((0.5, "si"), (1.0, "si"), (0.5, "ip"), (1.0, "ip"))
_SHOWN_TO = 0.06  # of a degree, since a device shows one decimal
_LEAST_NUDGE = 0.45  # K; no button moves a setpoint by less
_WARMEST = 25.5  # °C that people heat to
_WIDEST_GAP = 3.05  # K
# Usual limits [°C]. A device that refuses a value is offered the next.
_MINIMA, _MAXIMA = (5.0, 7.0, 10.0, 12.0, 15.0, 16.0, 17.0, 18.0), (40.0, 35.0, 32.0, 30.0, 28.0)


def is_answer(
    hold: Hold, ours: Raw | None, other: Hold | None, interval: float, now: float
) -> bool:
    """Whether a new value is the device's doing. `other` is the opposite edge on that device."""
    value, written = hold.celsius(ours), hold.celsius(hold.written)
    if value is None or written is None:
        return False
    soon = hold.stage == "sent" or now - hold.since < _SOON
    if lesson := _rounding(hold, value, written, soon):
        return _learn(hold, lesson, now)
    if lesson := _limit(hold, value, written):
        return _learn(hold, lesson, now) if soon else True
    moving = other and (
        other.stage == "sent" or now - other.since < max(2.5 * interval, _PUSHES_IN)
    )
    if moving and (lesson := _gap(hold, value, written, other)):
        return _learn(hold, lesson, now)
    # It may put a value of its own in place of one out of range. People undo setbacks too.
    odd = not _MINIMA[2] <= written <= _MAXIMA[1] or (hold.side > 0.0 and value > _WARMEST)
    if (hold.stage == "sent" or (soon and odd)) and refused(hold, now):
        return True
    before = hold.celsius(hold.earlier[0]) if hold.stage == "sent" and hold.earlier else None
    return before is not None and min(before, written) < value < max(before, written)


def is_as_near_as_it_goes(hold: Hold, ours: Raw | None, other: Hold | None, now: float) -> bool:
    """Whether a write has changed nothing because the device was there already, as it sees it."""
    value, written = hold.celsius(ours), hold.celsius(hold.written)
    if value is None or written is None or hold.attempts < 3:
        return False
    lesson = _rounding(hold, value, written, True) or _gap(hold, value, written, other)
    if now - hold.since >= _ASLEEP_FOR and not (lesson := lesson or _limit(hold, value, written)):
        return hold.obeyed and refused(hold, now)
    return lesson is not None and _learn(hold, lesson, now)


def refused(hold: Hold, now: float) -> bool:
    """Whether the last write may have been out of the device's range, which is then narrowed."""
    if (written := hold.celsius(hold.written)) is None:
        return False
    if hold.side >= 0.0 and (low := next((t for t in _MINIMA if t > written + 0.1), None)):
        return _learn(hold, Takes(low=low), now)
    if hold.side <= 0.0 and (high := next((t for t in _MAXIMA if t < written - 0.1), None)):
        return _learn(hold, Takes(high=high), now)
    return False


def _learn(hold: Hold, lesson: Takes, now: float) -> bool:
    hold.takes, hold.learned_at = strictest([hold.takes, lesson]), now
    return True


def _rounding(hold: Hold, value: float, written: float, soon: bool) -> Takes | None:
    """The finest usual step that has the value, and not what was written."""
    if (moved := abs(value - written)) >= _LEAST_NUDGE and not soon:
        return None
    fitting = []
    for step, units in _STEPS:
        unit, lesson = SYSTEMS[units].of(Quantity.TEMPERATURE), Takes(step, units)
        off = [abs((unit.from_si(t) + step / 2.0) % step - step / 2.0) for t in (value, written)]
        if off[0] < _SHOWN_TO < off[1] and moved < lesson.step_in_kelvin:
            foreign = hold.degrees is not None and hold.degrees[1] != unit.per_si
            fitting.append((foreign, moved > 0.51 * lesson.step_in_kelvin, step, lesson))
    return min(fitting, key=lambda x: x[:3])[3] if fitting else None


def _limit(hold: Hold, value: float, written: float) -> Takes | None:
    if hold.side >= 0.0 and written < value <= _MINIMA[-1] + _SHOWN_TO:
        return Takes(low=round(value, 6))
    if hold.side <= 0.0 and written > value >= _MAXIMA[-1] - _SHOWN_TO:
        return Takes(high=round(value, 6))
    return None


def _gap(hold: Hold, value: float, written: float, other: Hold | None) -> Takes | None:
    """A device pushes an edge outward, to keep its distance from the other."""
    if other is None or not other.holding or (theirs := other.celsius(other.written)) is None:
        return None
    if (shown := other.celsius(other.in_force)) is not None and abs(shown - theirs) < ROUNDING:
        theirs = shown  # as the device has rounded it
    gap, outward = hold.side * (theirs - value), hold.side * (written - value) > 0.0
    return Takes(gap=round(gap, 6)) if outward and 0.0 < gap <= _WIDEST_GAP else None
