"""The air temperatures that would suit a room's occupants, before any guard."""

from collections.abc import Mapping

from msgspec import Struct

from comfortd.comfort.solver import Solver
from comfortd.control.groups import Group, least_dissatisfied, mean_vote
from comfortd.control.margins import default_margins
from comfortd.control.search import Setpoints, comfort_band, response
from comfortd.inputs.conditions import (
    Exposure,
    dressed_by_weather,
    exposure,
)
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values
from comfortd.physics.occupant import running_mean_from_morning

_EVERYONE: tuple[Mapping[str, float]] = ({},)


class Refinements(Struct, frozen=True, gc=False):
    """What a zone knows beyond the fields of a call."""

    walls_follow: Values = 1.0  # K of tr per K of air, unless `radiant` is fixed
    heating_margin: Values = None  # PMV from the target, for the error of an estimated tr
    cooling_margin: Values = None
    coast: Values = 0.0  # PMV that is added to both
    # K beyond the limits, up to which the band is sought. A hair lets an edge that is held at a
    # limit still be seen there after the shift.
    beyond: Values = 1e-9


_PLAIN = Refinements()


class Proposal:
    """`setpoints` are the comfortable ones, or the nearest of the `limits` [°C].

    `change` replaces some of every group's conditions, such as the air speed of a fan.
    """

    def __init__(
        self,
        inputs: Inputs,
        bundle: Bundle,
        refined: Refinements = _PLAIN,
        change: Mapping[str, float] | None = None,
    ) -> None:
        xp, values = inputs.xp, inputs.values
        self._inputs, self.bundle, self.refined = inputs, bundle, refined
        self.limits = lowest, highest = _room_limits(inputs)
        self.holds_rh = values["humidity_hold"] == "rh"
        self.walls_follow = (values["radiant"] == "follow") * refined.walls_follow
        self.solver = Solver(xp, values["standard"], bundle)
        self.saturation = bundle.saturation.function(xp)
        self.members = values["groups"] or _EVERYONE
        self.exposures, self.groups = self._occupants(change or {})
        self.now = now = self.exposures[0]
        vote_at, target, offset = mean_vote(self.groups), values["target_pmv"], values["offset"]
        low, high = lowest - offset, highest - offset
        if len(self.groups) > 1:
            best = least_dissatisfied(xp, self.groups, now.tdb, target, (low - 1e-9, high + 1e-9))
            target = vote_at(best)
        self.vote = vote = vote_at(now.tdb)
        self.margins = below, above = self._margins()
        if values["band"] is None:
            below, above = below + refined.coast, above + refined.coast
        bounds = low - refined.beyond, high + refined.beyond
        band = self.unshifted = comfort_band(xp, vote_at, now, vote, target, (below, above), bounds)
        self.setpoints = Setpoints(band[0] + offset, band[1] + offset, band[2] + offset)

    def _occupants(self, change: Mapping[str, float]) -> tuple[list[Exposure], list[Group]]:
        inputs, saturation = self._inputs, self.saturation
        counts = [member.get("count", 1.0) for member in self.members]
        if not (total := sum(counts)):
            raise InputError("inconsistent", "groups", "groups has nobody in it; every count is 0.")
        hold_rh, follow = self.holds_rh, self.walls_follow
        exposures, groups = [], []
        for member, count in zip(self.members, counts, strict=True):
            now = exposure(inputs, saturation, {**member, **change})
            vote_at = response(inputs.xp, self.solver.function(), saturation, now, hold_rh, follow)
            exposures.append(now)
            groups.append(Group(count / total, vote_at))
        return exposures, groups

    def _margins(self) -> tuple[Values, Values]:
        values = self._inputs.values
        if (given := values["band"]) is not None:
            return given, given
        if self.refined.heating_margin is not None:
            return self.refined.heating_margin, self.refined.cooling_margin
        mean, guessed = values["t_running_mean"], False
        if mean is None and values["t_out"] is not None:
            mean, guessed = running_mean_from_morning(values["t_out"]), dressed_by_weather(values)
        return default_margins(self._inputs.xp, radiant_known(values), mean, guessed)


def _room_limits(inputs: Inputs) -> tuple[Values, Values]:
    """The range of an occupied room's setpoints [°C]."""
    xp, values = inputs.xp, inputs.values
    low, high = values["min_setpoint"], values["max_setpoint"]
    if (least := values["device_min"]) is not None:
        low, high = xp.maximum(low, least), xp.maximum(high, least)
    if (most := values["device_max"]) is not None:
        low, high = xp.minimum(low, most), xp.minimum(high, most)
    return low, high


def radiant_known(values: Mapping[str, Values]) -> bool:
    return values["tr"] is not None or values["tg"] is not None
