"""What a zone's device can take, as a connector has found it, and the profile that follows."""

import math
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from comfortd.control.guards import device_grid
from comfortd.inputs.errors import InputError
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.units import SYSTEMS
from comfortd.sites.profile import Profile, with_settings


class Takes(Struct, array_like=True, frozen=True, gc=False):
    step: float = 0.0
    step_units: str = "si"
    low: float = -math.inf  # °C
    high: float = math.inf
    gap: float = 0.0  # K

    @property
    def step_in_kelvin(self) -> float:
        return self.step / SYSTEMS[self.step_units].of(Quantity.TEMPERATURE).per_si


ANYTHING = Takes()


def strictest(several: Iterable[Takes]) -> Takes:
    found = ANYTHING
    for x in several:
        if x != found:
            coarse = x if x.step_in_kelvin > found.step_in_kelvin else found
            limits = max(x.low, found.low), min(x.high, found.high), max(x.gap, found.gap)
            found = Takes(coarse.step, coarse.step_units, *limits)
    return found


@lru_cache(maxsize=8192)
def on_device(profile: Profile, takes: Takes) -> Profile:
    """The profile's own step and limits stay where they are the stricter."""
    values, units = profile.values, profile.units
    settings = {
        name: limit
        for name, limit, sign in (
            ("device_min", takes.low, 1.0),
            ("device_max", takes.high, -1.0),
            ("min_gap", takes.gap, 1.0),
        )
        if math.isfinite(limit) and (values[name] is None or sign * (limit - values[name]) > 0.0)
    }
    if takes.step:
        wanted = values["step"] / units.of(Quantity.TEMPERATURE).per_si / takes.step_in_kelvin
        step, units = takes.step * max(math.ceil(wanted - 0.2), 1), SYSTEMS[takes.step_units]
        if (step, units) != (values["step"], profile.units):
            settings["step"] = step
    try:
        fitted = with_settings(profile, settings, units) if settings else profile
        device_grid(fitted.inputs({}))
    except InputError:  # the profile's limits leave no room, and the device will say so itself
        return profile
    return fitted
