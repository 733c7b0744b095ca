"""How much warmer than the standard's neutral a zone's occupants want it."""

import numpy as np

from comfortd.control.search import comfort_band, response
from comfortd.control.votes.grnn import Grnn
from comfortd.inputs.conditions import Exposure
from comfortd.models.bundle import Bundle, default_bundle
from comfortd.physics.namespace import Values
from comfortd.solver import Solver

_DAY = 86400.0  # s
_NEUTRAL_RANGE = (0.0, 45.0)  # °C
_FORGOTTEN = 1e-6  # a weight; twenty half-lives

# A controlled room stays near one temperature, so its votes say little about their own slope.
_SLOPE = 0.2  # votes per K, until the votes show otherwise
_SLOPE_WEIGHT = 150.0  # K², the scatter of temperatures at which they count as much as that
_SLOPE_RANGE = (0.12, 0.6)

_STANDARD_WEIGHT = 3.0  # votes that the standard's neutral counts as
_MOST_PER_PERSON = 4.0  # votes that one person counts as, however often they vote
_REACH = 0.25  # K that one counted vote can justify
_PLAUSIBLE = 2.0  # K from the standard that one person's own neutral is believed to lie
_VOTE_NOISE = 8.0  # K: two standard deviations of what a single vote says about that neutral

_SPREADS = (1.5, 8.0)  # K
_SHRINKAGE = 20.0  # votes


def learn_offset(
    *,
    vote: Values,
    age: Values,
    voter: Values,
    conditions: Exposure,
    standard: str,
    max_offset: float = 2.0,
    half_life: float = 30 * _DAY,
    bundle: Bundle | None = None,
) -> float:
    """The shift [K] of the band's centre at which the mean vote would be 0.

    Arrays have a row for each vote: `age` in seconds, `voter` a name or None for someone new,
    and the `conditions` at the time. A vote's weight halves every `half_life` seconds.
    """
    vote, age = np.asarray(vote, float), np.maximum(np.asarray(age, float), 0.0)
    columns = np.array(np.broadcast_arrays(vote, *conditions), float)
    freshness = 0.5 ** (age / half_life)
    usable = np.isfinite(columns).all(axis=0) & (freshness > _FORGOTTEN)
    if not usable.any():
        return 0.0
    vote, age, freshness = vote[usable], age[usable], freshness[usable]
    person = _people(np.asarray(voter, object)[usable])
    warmth = _above_neutral(Exposure(*columns[1:, usable]), standard, bundle or default_bundle())

    weight = _shared_out(freshness, person)
    slope = _slope(warmth, vote, weight)
    wanted = _believable(warmth - vote / slope, freshness, person)
    centre = np.average(wanted, weights=weight)
    # Where the line is wrong, the votes cast nearest to the answer put it right.
    network = Grnn(warmth[:, None], wanted - centre, _SHRINKAGE, weight)
    network.tune(*_SPREADS)
    centre += network(np.array([[np.clip(centre, -max_offset, max_offset)]]))[0]

    evidence = freshness.sum()
    reach = min(max_offset, _REACH * _shared_out(freshness, _person_days(person, age)).sum())
    return float(np.clip(centre * evidence / (evidence + _STANDARD_WEIGHT), -reach, reach))


def _above_neutral(now: Exposure, standard: str, bundle: Bundle) -> Values:
    """How far [K] each room was above the temperature at which its PMV would be 0."""
    pmv = Solver(np, standard, bundle)
    vote_at = response(np, pmv, bundle.saturation, now, hold_rh=False, radiant_follows=True)
    zero = np.zeros(len(now.tdb))
    limits = (zero + _NEUTRAL_RANGE[0], zero + _NEUTRAL_RANGE[1])
    return now.tdb - comfort_band(np, vote_at, now, pmv(*now), zero, zero, limits).setpoint


def _people(voter: Values) -> Values:
    numbers: dict[str | int, int] = {}
    names = (row if name is None else name for row, name in enumerate(voter.tolist()))
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _person_days(person: Values, age: Values) -> Values:
    """A number for each person and day, counting days back from their newest vote."""
    newest = np.full(person.max() + 1, np.inf)
    np.minimum.at(newest, person, age)
    day = (age - newest[person]) // _DAY
    return np.unique(day * len(newest) + person, return_inverse=True)[1]


def _shared_out(freshness: Values, group: Values) -> Values:
    """Weights by which a group's first vote counts in full, and further ones ever less."""
    repeats = np.maximum(np.bincount(group, freshness)[group] - 1.0, 0.0)
    return freshness / (1.0 + repeats / _MOST_PER_PERSON)


def _slope(warmth: Values, vote: Values, weight: Values) -> float:
    apart = warmth - np.average(warmth, weights=weight)
    rise = (weight * apart) @ vote + _SLOPE_WEIGHT * _SLOPE
    return float(np.clip(rise / (weight @ apart**2 + _SLOPE_WEIGHT), *_SLOPE_RANGE))


def _believable(wanted: Values, freshness: Values, person: Values) -> Values:
    """The offsets that votes ask for, less what puts a person's mean beyond belief."""
    count = np.bincount(person, freshness)
    mean = np.bincount(person, freshness * wanted) / count
    limit = _PLAUSIBLE + _VOTE_NOISE / np.sqrt(np.maximum(count, 1.0))
    return wanted - (mean - np.clip(mean, -limit, limit))[person]
