"""Where the standards say that PMV applies."""

import math

from comfortd.physics.fanger import vapour_pressure
from comfortd.physics.namespace import Namespace, Values

_NAMES = ("tdb", "tr", "vr", "met", "clo", "pmv")
# ISO 7730, clause 4.1, in the order of the names.
_ISO = ((10.0, 30.0), (10.0, 40.0), (0.0, 1.0), (0.8, 4.0), (0.0, 2.0), (-2.0, 2.0))
_ASHRAE = ((10.0, 40.0), (10.0, 40.0), (0.0, 2.0), (1.0, 4.0), (0.0, 1.5), (-math.inf, math.inf))
_ISO_VAPOUR_PRESSURE = 2700.0  # Pa
_CODES = tuple((f"{name}_low", f"{name}_high") for name in _NAMES)


def passed_limits(
    xp: Namespace, conditions: tuple[Values, ...], vote: Values, ashrae: Values
) -> dict[str, Values]:
    """For each limit's code, whether (tdb, tr, vr, rh, met, clo) and their PMV are beyond it."""
    tdb, tr, vr, rh, met, clo = conditions
    bounds: Values = _ASHRAE if ashrae is True else _ISO
    if type(ashrae) is not bool:
        bounds = xp.where(ashrae, xp.asarray(_ASHRAE)[..., None], xp.asarray(_ISO)[..., None])
    passed = {}
    for value, (low, high), (under, over) in zip(
        (tdb, tr, vr, met, clo, vote), bounds, _CODES, strict=True
    ):
        passed[under] = value < low
        passed[over] = value > high
    humid = vapour_pressure(xp, tdb, rh) > _ISO_VAPOUR_PRESSURE
    passed["humidity_high"] = humid & xp.logical_not(ashrae)
    return passed
