"""Step 5, for drift: one deadband, one rate limit and one daily allowance."""

from msgspec import Struct

from comfortd.control.search import Setpoints
from comfortd.learning.start import NEAR
from comfortd.sites.deciding.limits import Goal
from comfortd.sites.profile import Profile
from comfortd.sites.state import DAY, HOUR, Intent, Pace

# A long move is made in parts [K], which call for no auxiliary heat. A quick start takes longer
# ones, so that it leaves some of the day's changes.
_STRIDE, LONGEST_STRIDE = 1.0, 1.5
_USUAL_RATE = 4.0  # K/h
# Of a day's changes, this share can be in hand. The rest come back evenly: by default, four are in
# hand and one comes back every three hours, so no 24 hours have more than twelve.
_IN_HAND = 1.0 / 3.0
_TINY = 1e-6


class Paced(Struct, gc=False):
    setpoints: Setpoints
    pace: Pace
    share: float = 0.0  # of the way to the goal, that they have been moved
    held_by: tuple[str, ...] = ()


def paced(
    served: Setpoints,
    pace: Pace,
    goal: Goal,
    intent: Intent,
    air: float | None,
    profile: Profile,
    now: float,
) -> Paced:
    """As much of the way from `served` to the goal as is due."""
    at_rest = Pace(pace.rested_at) if pace.since or pace.starting else pace
    heating, _, cooling = target = goal.setpoints
    if target != served and intent.mode == "auto" and not intent.conditioned:
        # Nobody is there to feel the middle setpoint.
        target = Setpoints(heating, min(max(served.setpoint, heating), cooling), cooling)
    if target == served:
        return Paced(served, at_rest)

    # The deadband.
    step, deadband = 1.0 / profile.grid.per_kelvin, profile.values["hysteresis"]
    if not pace.starting and _departure(served, target, goal, intent, step) < deadband - _TINY:
        return Paced(served, at_rest, 0.0, ("hysteresis",))

    # The rate limit.
    distance = max(abs(want - have) for want, have in zip(target, served, strict=True))
    rate = ((given := profile.values["max_rate"]) or _USUAL_RATE) / HOUR
    stride = min(max(rate * HOUR, _STRIDE), LONGEST_STRIDE) if pace.starting else _STRIDE
    stride = max((stride + _TINY) // step, 1.0) * step
    if (since := pace.since) is None:
        since, head_start = now, stride / rate if pace.starting else 0.0
        pace = Pace(pace.rested_at, pace.starting, since, since - head_start)
    reach = distance if pace.starting and not given else rate * (now - pace.earned_from) + _TINY
    rest = 0.0 if pace.starting else deadband + step  # a smaller one would never be made up
    part, arrives = min(reach, distance + _TINY - rest) // step * step, reach >= distance
    if not arrives and part < stride - _TINY:
        return Paced(served, pace, 0.0, ("max_rate",))

    # The allowance. Changes are kept in hand for what the room needs, and the last for arriving.
    most = _IN_HAND * profile.values["max_changes"]
    interval = DAY / (profile.values["max_changes"] - most)
    in_hand = most - max(pace.rested_at - now, 0.0) / interval
    urgent = _is_felt(served, target, air) or now - since >= interval - _TINY
    needed = max(1.0 if urgent else most - intent.occupied, 1.0 if arrives else 2.0)
    if in_hand < needed - _TINY and not pace.starting:
        return Paced(served, pace, 0.0, ("max_changes" if arrives else "max_rate",))
    rested_at = now + interval * (most - max(in_hand - 1.0, 0.0))

    if arrives:
        return Paced(target, Pace(rested_at), 1.0)
    share, grid = part / distance, profile.grid
    between = (have + share * (want - have) for have, want in zip(served, target, strict=True))
    moved = Setpoints(*(grid.temperature(grid.nearest(t)) for t in between))
    pace = Pace(rested_at, pace.starting, since, pace.earned_from + part / rate)
    return Paced(moved, pace, share, ("max_rate",))


def _departure(
    served: Setpoints, target: Setpoints, goal: Goal, intent: Intent, step: float
) -> float:
    """How far [K] the goal, before rounding, is from any that would give the `served` setpoints."""
    rests = goal.rounded_off
    furthest = max(
        abs(target[0] + rests[0] - served[0] + step / 2.0),
        abs(target[1] + rests[1] - served[1]) * (intent.mode == "auto"),
        abs(target[2] + rests[2] - served[2] - step / 2.0),
    )
    return float(furthest - step / 2.0)


def _is_felt(served: Setpoints, target: Setpoints, air: float | None) -> bool:
    """Whether it is for more heating or cooling, at an edge where the room is or may be."""
    too_cool = target.heating > served.heating and (air is None or air < target.heating + NEAR)
    too_warm = target.cooling < served.cooling and (air is None or air > target.cooling - NEAR)
    return bool(too_cool or too_warm)
