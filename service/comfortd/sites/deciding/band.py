"""Step 3: which temperatures would be comfortable? For one room on floats, or many on arrays."""

from msgspec import Struct

from comfortd.control.proposal import Proposal, Refinements
from comfortd.control.search import Setpoints
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values
from comfortd.sites.deciding.conditions import Conditions, has_radiant
from comfortd.sites.state import Intent

# The band is also found a little beyond the limits, so that it is known without the votes too.
_BEYOND = 5.0  # K
_COAST_MARGIN = 0.04  # PMV, of the 0.05 that an edge keeps in hand
_WALLS_FOLLOW = 0.4  # K per K of air, over the hour or two of a start
_USUAL_AIR, _PA_PER_PERCENT = 23.0, 28.0  # °C, and the vapour pressure of 1 % there


class Drivers(Struct, gc=False):
    """All that can move a band without anybody's asking."""

    clo: Values
    moisture: Values  # Pa
    radiant: Values  # K by which the walls would be warmer than usual air
    air_speed: Values
    heating_margin: Values  # PMV
    cooling_margin: Values
    coast: Values


class Band(Struct, gc=False):
    """Before the dial and the votes. A fallback band has no PMV and no drivers."""

    setpoints: Setpoints
    pmv: Values = None
    drivers: Drivers | None = None


def refinements_of(conditions: Conditions, intent: Intent) -> Refinements:
    coast = _COAST_MARGIN * (intent.phase == "coast")
    if x := conditions.estimate:
        return Refinements(x.follows, x.heating_margin, x.cooling_margin, coast, _BEYOND)
    to_recover = intent.scheduled is False and not intent.occupied
    follow = _WALLS_FOLLOW if to_recover and has_radiant(conditions.values) else 1.0
    return Refinements(follow, None, None, coast, _BEYOND)


def band_of(inputs: Inputs, refined: Refinements, bundle: Bundle) -> tuple[Band, Proposal]:
    proposal, xp = Proposal(inputs, bundle, refined), inputs.xp
    tdb, tr, vr, rh, _, clo = proposal.now
    if len(proposal.groups) > 1:
        clo = sum(g.share * x.clo for g, x in zip(proposal.groups, proposal.exposures, strict=True))
    per_percent = xp.where(proposal.holds_rh, _PA_PER_PERCENT, 0.01 * proposal.saturation(tdb))
    radiant = tr + proposal.walls_follow * (_USUAL_AIR - tdb) - _USUAL_AIR
    drivers = Drivers(clo, rh * per_percent, radiant, vr, *proposal.margins, refined.coast)
    return Band(proposal.unshifted, proposal.vote, drivers), proposal
