"""Who has a written point, by what its device reports. The manual draws this state machine."""

from typing import NamedTuple

from comfortd.connectors import answers
from comfortd.connectors.contract import Raw, Report
from comfortd.connectors.holds import Goal, Hold, Rules
from comfortd.connectors.values import same, scaled
from comfortd.sites.device import ANYTHING
from comfortd.sites.state import DAY

_SET_BACK_FOR = 1800.0  # s that someone else's setback is left in a room that is in use
_LESSONS_LAST = 30 * DAY  # since devices are replaced, and their limits edited
_STATES = {"free": "released", "theirs": "overridden"}


class Sight(NamedTuple):
    """One look at a point."""

    report: Report | None
    other: Hold | None  # the opposite edge, if it is on the same device
    interrupted: bool  # the device or the service has been away since the last look
    now: float


def notice(hold: Hold, sight: Sight, goal: Goal, rules: Rules) -> None:
    """Move the hold to its stage, and say what state the point is in."""
    report, now, trouble = sight.report, sight.now, None
    if hold.writes and not now - DAY < hold.writes[0] <= hold.writes[-1] <= now:
        hold.writes = [at for at in hold.writes if 0.0 <= now - at < DAY]
    if now - hold.learned_at > _LESSONS_LAST:
        hold.takes = ANYTHING
    hold.note, slots = None, report.priorities if report else None
    if report is None:
        _presume(hold, sight)
    else:
        value = hold.in_force
        ours = scaled(hold.point, slots.ours) if slots else value
        beneath = scaled(hold.point, slots.beneath) if slots else value
        if hold.stage == "free":
            _when_free(hold, bool(slots), ours, beneath, rules, now)
        elif hold.stage == "theirs":
            _when_theirs(hold, ours, goal, rules, now)
        elif hold.stage == "returning":
            trouble = _when_returning(hold, ours, now)
        else:
            trouble = _when_ours(hold, ours, beneath, sight, goal, rules)
        if slots:
            hold.original = beneath
            kelvin = hold.degrees[1] if hold.degrees else 0.0
            if slots.stronger:
                trouble, hold.note = "overridden", "it has a value at a stronger priority"
            elif hold.stage == "held" and not same(value, ours, answers.ROUNDING * kelvin or 1e-3):
                trouble = "no_effect"
    hold.state = trouble or _STATES.get(hold.stage, "held")


def resume(hold: Hold) -> None:
    """An operator has handed the point back. What it seemed to take is learned anew."""
    hold.takes, hold.attempts = ANYTHING, 0
    if hold.stage == "theirs":
        hold.use = "resumed"


def _presume(hold: Hold, sight: Sight) -> None:
    """A point that shows nothing is taken to have what it was sent, unless that may be lost."""
    if hold.stage in ("sent", "returning"):
        if sight.interrupted:
            hold.written, hold.attempts = None, 0
        else:
            hold.in_force = hold.written
            if hold.stage == "returning" and hold.attempts:
                hold.enter("free", sight.now)


def _when_free(
    hold: Hold, prioritised: bool, ours: Raw | None, beneath: Raw | None, rules: Rules, now: float
) -> None:
    hold.prioritised, hold.original = prioritised, beneath
    if prioritised and ours is not None:
        hold.note = "our priority has a value that we have no record of"
        if rules.control:  # it is a leftover, as after a kill and a lost database
            _take(hold, ours, now)


def _when_theirs(hold: Hold, ours: Raw | None, goal: Goal, rules: Rules, now: float) -> None:
    use, waited = _kind(goal.use), now - hold.since
    if rules.resume_after is not None:
        over, hold.note = waited >= rules.resume_after, "someone else has changed it"
    elif use == "comfort" and hold.is_setback(hold.in_force) and not hold.is_setback(goal.value):
        over = waited >= _SET_BACK_FOR or use != hold.use
        hold.note = "something has set it back while the room is in use; it gets half an hour"
    else:
        over = waited >= DAY or use != hold.use
        hold.note = (
            "someone else has changed it; that lasts until a setback begins or ends, or a day"
        )
    # To take it only to give it back would undo their change for nothing.
    needed = rules.control and goal.control and goal.value is not None
    handed_back = ours is not None and (same(ours, hold.shown) or same(ours, hold.written))
    stranded = hold.is_setback(hold.written) and hold.is_setback(ours) and not needed
    if handed_back or stranded or (needed and (over or hold.use == "resumed")):
        hold.note = None
        _take(hold, ours, now)


def _when_returning(hold: Hold, ours: Raw | None, now: float) -> str | None:
    if not same(ours, hold.written) and hold.is_unchanged(ours):
        return "no_effect"
    hold.enter("free", now)
    return None


def _when_ours(
    hold: Hold, ours: Raw | None, beneath: Raw | None, sight: Sight, goal: Goal, rules: Rules
) -> str | None:
    now = sight.now
    if hold.stage == "held" and same(ours, hold.shown):
        return None
    unlike = hold.stage == "sent" and not same(ours, hold.written)
    if unlike and hold.is_unchanged(ours):
        if not answers.is_as_near_as_it_goes(hold, ours, sight.other, now):
            return "no_effect"
    elif same(ours, hold.written):
        hold.obeyed = True
    elif not answers.is_answer(hold, ours, sight.other, rules.interval, now):
        # A BMS may clear our priority and write beneath it, as Metasys's Adjust does.
        lost = ours is None and same(beneath, hold.original)
        if unlike and not lost and any(x and x.has_a_queue for x in (hold, sight.other)):
            hold.earlier.append(ours)  # its answer to an earlier write
            return "no_effect"
        if sight.interrupted or lost:
            hold.note = "it changed while out of sight, so it is written again"
            _take(hold, ours, now)
            return "restarted"
        hold.enter("theirs", now)
        hold.use, hold.note = _kind(goal.use), "someone else has changed it"
        return None
    hold.enter("held", now)
    hold.shown, hold.attempts = ours, 0
    return None


def _take(hold: Hold, ours: Raw | None, now: float) -> None:
    """As if we had written what it has."""
    hold.enter("free" if ours is None else "held", now)
    hold.written = hold.shown = ours
    hold.attempts = 0


def _kind(use: str) -> str:
    return "comfort" if use == "standby" else use
