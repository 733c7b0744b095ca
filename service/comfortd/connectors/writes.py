"""Which writes to make, and in what order. Values are in the device's unit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from comfortd.connectors.contract import Raw
from comfortd.connectors.holds import Goal, Hold, Rules
from comfortd.connectors.values import OCCUPIED, SCHEDULED, same

_OPPOSITES = {x[n]: x[2 - n] for x in (SCHEDULED, OCCUPIED) for n in (0, 2)}


class Write(NamedTuple):
    hold: Hold
    value: Raw | None  # None to relinquish
    releases: bool = False
    asked: int = 0


def opposite(hold: Hold, among: Sequence[Hold]) -> Hold | None:
    """The other edge of its pair."""
    field = _OPPOSITES.get(hold.point.field)
    for other in among:
        if other.point.field == field:
            return other
    return None


def plan(
    holds: Sequence[Hold],
    goals: Sequence[Goal],
    rules: Rules,
    now: float,
    neighbours: Sequence[Hold] = (),
) -> list[Write]:
    """One zone's writes on one device. One that would cross the other edge has to wait.

    `neighbours` are the zone's holds on any device.
    """
    outward: list[Write] = []
    inward: list[Write] = []
    among = (*holds, *neighbours)
    for hold, goal in zip(holds, goals, strict=True):
        other = opposite(hold, among)
        hold.wanted = _within_the_fuse(hold, goal, rules)
        if other and other.state == "overridden":
            _make_way(hold, goal, _in_unit_of(hold, other, other.in_force))
        if (write := _next_write(hold, goal, rules, now)) is None:
            continue
        side, after = hold.side, _left_by(write)
        if other is None or not _beyond(after, hold.in_force, side):
            outward.append(write)
            continue
        # The other edge may yet reach a value that is on its way, or about to be sent.
        bounds = [other.in_force, *(_left_by(x) for x in inward if x.hold is other)]
        if other.stage in ("sent", "returning"):
            bounds.append(other.written)
        clear = all(
            _beyond(_in_unit_of(hold, other, x), after, side) for x in bounds if type(x) is float
        )
        # An edge that is not ours will not move, and must not keep us from giving back.
        if clear or (write.releases and not other.holding):
            inward.append(write)
    return outward + inward


def begin(write: Write, now: float) -> None:
    """Call, and store the hold, before the write is sent."""
    hold, stage = write.hold, "returning" if write.releases else "sent"
    if hold.stage not in ("sent", "returning"):
        empty = hold.prioritised and hold.stage == "free"
        hold.earlier = [None if empty else hold.shown if hold.holding else hold.in_force]
    elif hold.written not in hold.earlier:
        hold.earlier.append(hold.written)
    if hold.stage != stage or not same(write.value, hold.written):
        hold.enter("returning" if write.releases else "sent", now)
        hold.attempts = 0
    hold.written, hold.asked = write.value, write.asked
    hold.attempts += 1
    hold.writes.append(now)


def _within_the_fuse(hold: Hold, goal: Goal, rules: Rules) -> Raw | None:
    """Standby is skipped from half of `max_writes` on, and any setback at the end of it."""
    left = rules.max_writes - len(hold.writes)
    spare = left > (rules.max_writes / 2 if goal.use == "standby" else 2)
    if spare or goal.forced or goal.in_use is None or same(goal.value, hold.written):
        return goal.value
    return goal.in_use


def _next_write(hold: Hold, goal: Goal, rules: Rules, now: float) -> Write | None:
    wanted = hold.wanted
    if wanted is None or not (rules.control and goal.control):
        return _release(hold, rules, now)
    if hold.state == "overridden":
        return None
    if not hold.holding:
        if not hold.is_usable(hold.original):
            hold.state = "unsafe"  # giving it back would leave the plant at that value
            return None
        if not hold.prioritised and hold.is_setback(hold.original):
            hold.original = goal.fallback  # it may be our own leftover
        if not hold.prioritised and same(wanted, hold.in_force):
            hold.enter("held", now)
            hold.written, hold.shown, hold.asked, hold.state = wanted, wanted, goal.asked, "held"
            return None
    elif hold.stage != "returning" and same(wanted, hold.written):
        unheeded = hold.stage == "sent" and hold.state == "no_effect"
        if not ((unheeded and _retry_is_due(hold, rules, now)) or _was_pushed(hold, goal)):
            hold.asked = goal.asked
            return None
    elif hold.stage == "held" and same(wanted, hold.shown):  # it has gone there by itself
        hold.written = wanted
        return None
    is_setpoint = goal.in_use is not None
    set_back = hold.is_setback(hold.in_force) and not hold.is_setback(wanted)
    if (
        len(hold.writes) < rules.max_writes - 1
        or set_back
        or (is_setpoint and goal.asked != hold.asked)
    ):
        return Write(hold, wanted, asked=goal.asked)
    # A setpoint is nearly right as it is. A flag or a word is given back rather than left wrong.
    release = None if is_setpoint else _release(hold, rules, now)
    hold.state = "over_budget"
    return release


def _release(hold: Hold, rules: Rules, now: float) -> Write | None:
    if not hold.holding or (hold.stage == "returning" and not _retry_is_due(hold, rules, now)):
        return None
    if hold.prioritised:
        return Write(hold, None, releases=True)
    if hold.original is None or (hold.stage == "held" and same(hold.shown, hold.original)):
        hold.enter("free", now)  # there is nothing to restore
        hold.state = "released"
        return None
    return Write(hold, hold.original, releases=True)


def _retry_is_due(hold: Hold, rules: Rules, now: float) -> bool:
    pause = rules.interval * 2.0 ** min(hold.attempts, 12) if hold.attempts else 0.0
    return (now - hold.writes[-1] if hold.writes else math.inf) >= pause


def _was_pushed(hold: Hold, goal: Goal) -> bool:
    """By the other edge, since our last write, and the zone now leaves the gap that it needs."""
    if not (hold.stage == "held" and hold.takes.gap and hold.degrees):
        return False
    room = goal.gap >= hold.takes.gap * hold.degrees[1] - 1e-3
    since = hold.learned_at > max(hold.writes, default=0.0)
    return room and since and _beyond(hold.written, hold.shown, hold.side)


def _left_by(write: Write) -> Raw | None:
    return write.hold.original if write.releases else write.value


def _beyond(a: Raw | None, b: Raw | None, side: float) -> bool:
    """Whether a is past b, in that direction. What is not known may be."""
    return not (isinstance(a, float) and isinstance(b, float)) or side * (a - b) > 1e-6


def _in_unit_of(hold: Hold, other: Hold, value: Raw | None) -> Raw | None:
    celsius = other.celsius(value)
    return value if celsius is None or hold.degrees is None else hold.from_celsius(celsius)


def _make_way(hold: Hold, goal: Goal, theirs: Raw | None) -> None:
    """Keep the gap from an operator's edge, unless theirs is no setpoint, such as 0 for off."""
    if isinstance(theirs, float) and isinstance(hold.wanted, float):
        limit = round(theirs - hold.side * goal.gap, 6)
        if _beyond(hold.wanted, limit, hold.side) and hold.is_usable(limit):
            hold.wanted = limit
