"""Whether a room is in use, by its motion detector."""

from comfortd.sites.state import Movement

_LINGERS = 1800.0  # s after the last movement, since people sit still
_SUSTAINED = 900.0  # s of movement, which no passer-by makes
_LONGEST_PAUSE = 600.0  # s within that


def with_report(before: Movement | None, moving: bool, at: float) -> Movement | None:
    """The latest spell of movement, after the detector has reported."""
    if before is None:
        return Movement(at, None) if moving else None
    if moving:
        goes_on = before.ended is None or at - before.ended <= _LONGEST_PAUSE
        return Movement(before.began if goes_on else at, None)
    return Movement(before.began, before.ended or at)


def is_present(movement: Movement | None, now: float, expected: bool) -> bool:
    """Unless people are `expected`, a moment's movement shows nobody."""
    if movement is None:
        return False
    last = movement.ended or now
    return now - last < _LINGERS and (expected or last - movement.began >= _SUSTAINED)
