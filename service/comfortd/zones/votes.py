"""Casting votes, and refitting a zone's offset to them."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from comfortd.control.votes.offset import learn_offset
from comfortd.inputs.conditions import Exposure, exposure
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics.moist_air import saturation_pressure
from comfortd.zones.zone import Zone

MOST_VOTES_FITTED = 5000
_LINK_WINDOW = 600.0  # s
_LINK_VOTES = 120  # in a window: a full lecture room, and no more
_VOTER_PAUSE = 60.0  # s


def pseudonym(zone: Zone, voter: str | None) -> str | None:
    """A label that tells voters apart within one zone and says nothing else."""
    if not voter:
        return None
    return hashlib.sha256((zone.voter_salt + voter).encode()).hexdigest()[:16]


def admit_link_vote(zone: Zone, voter: str | None, now: float) -> list[list[Any]]:
    """The link's recent votes with this one, unless it comes too soon."""
    recent = [vote for vote in zone.link_votes if now - vote[0] < _LINK_WINDOW]
    if any(who == voter and now - at < _VOTER_PAUSE for at, who in recent):
        raise InputError("too_often", None, "You have just voted; please wait a minute.")
    if len(recent) >= _LINK_VOTES:
        raise InputError("too_often", None, "Many have just voted here; please try again later.")
    return [*recent, [now, voter]]


def conditions_of(inputs: Inputs) -> dict[str, float]:
    """What a voter is taken to feel: with groups, their mean conditions."""
    groups: Sequence[dict[str, float]] = inputs.values["groups"] or ({},)
    rows = [exposure(inputs, saturation_pressure, group) for group in groups]
    counts = [group.get("count", 1.0) for group in groups]
    mean: Any = np.average(rows, axis=0, weights=counts if any(counts) else None)
    return dict(zip(Exposure._fields, mean.tolist(), strict=True))


def fitted_offset(
    votes: Sequence[Any], settings: dict[str, Any], now: float, bundle: Bundle
) -> float:
    known = [vote for vote in votes if vote.tdb is not None]

    def column(name: str, dtype: type = float) -> Any:
        return np.array([getattr(vote, name) for vote in known], dtype)

    return learn_offset(
        vote=column("vote"),
        age=np.maximum(now - column("at"), 0.0),
        voter=column("voter", object),
        conditions=Exposure(*map(column, Exposure._fields)),
        standard=settings["standard"],
        max_offset=settings["max_vote_offset"],
        half_life=settings["vote_half_life"],
        bundle=bundle,
    )
