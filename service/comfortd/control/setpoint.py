"""The setpoints for a room, and what bound them."""

from collections.abc import Mapping

from comfortd.control.command import Command
from comfortd.control.groups import Group, dissatisfied, least_dissatisfied, mean_vote
from comfortd.control.guards import Guards
from comfortd.control.search import Band, comfort_band, response
from comfortd.inputs.conditions import Exposure, exposure
from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import Control, FieldSet
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics import limits, moist_air
from comfortd.physics.namespace import Values
from comfortd.results import given, output
from comfortd.solver import Solver

_EVERYONE: tuple[Mapping[str, float]] = ({},)


class Setpoint(Command):
    """The air temperatures that make a room comfortable, as a device can take them."""

    fields = FieldSet(Control)

    def __init__(self, inputs: Inputs, bundle: Bundle) -> None:
        super().__init__(inputs, bundle)
        self._solver = Solver(inputs.xp, inputs.values["standard"], bundle)
        self._saturation = bundle.saturation.function(inputs.xp)
        self._exposures, self._groups = self._occupants({})
        self._now = self._exposures[0]
        self._guards = Guards(inputs, self._dew_point)
        self._vote_now, self._comfort = self._search(self._groups)
        self.band = self._guards.command(self._comfort)

    def _occupants(self, change: Mapping[str, float]) -> tuple[list[Exposure], list[Group]]:
        inputs, values, saturation = self.inputs, self.inputs.values, self._saturation
        members = values["groups"] or _EVERYONE
        counts = [member.get("count", 1.0) for member in members]
        if not (total := sum(counts)):
            raise InputError("inconsistent", "groups", "groups has nobody in it; every count is 0.")
        hold_rh, follow = values["humidity_hold"] == "rh", values["radiant"] == "follow"
        exposures, groups = [], []
        for member, count in zip(members, counts, strict=True):
            now = exposure(inputs, saturation, {**member, **change})
            vote_at = response(inputs.xp, self._solver.function(), saturation, now, hold_rh, follow)
            exposures.append(now)
            groups.append(Group(count / total, vote_at))
        return exposures, groups

    def _search(self, groups: list[Group]) -> tuple[Values, Band]:
        """The occupants' mean PMV now, and their comfortable band."""
        xp, values, now = self.inputs.xp, self.inputs.values, self._now
        vote_at, target = mean_vote(groups), values["target_pmv"]
        if len(groups) > 1:
            target = vote_at(least_dissatisfied(xp, groups, now.tdb, target))
        vote = vote_at(now.tdb)
        offset = values["offset"]
        # A hair beyond the limits, so that a band held there is still seen to be after the shift.
        bounds = values["min_setpoint"] - offset - 1e-9, values["max_setpoint"] - offset + 1e-9
        low, centre, high = comfort_band(xp, vote_at, now, vote, target, values["band"], bounds)
        return vote, Band(low + offset, centre + offset, high + offset)

    def _dew_point(self) -> Values:
        p_vap = 0.01 * self._now.rh * self._saturation(self._now.tdb)
        return moist_air.dew_point(self.inputs.xp, self._saturation, p_vap)

    def drift(self) -> float | None:
        return None if len(self._groups) > 1 else self._solver.drift(self._now, self._vote_now)

    @output(Q.PLAIN)
    def pmv_now(self) -> Values:
        """PMV of the room as it is; with groups, their mean."""
        return self._vote_now

    @output(Q.PLAIN)
    def pmv_at_setpoint(self) -> Values:
        """PMV at the setpoint that is delivered, after every limit."""
        return mean_vote(self._groups)(self.band.setpoint)

    @output(Q.TEMPERATURE, nullable=True)
    def dew_point(self) -> Values:
        """The room's dew point; null for perfectly dry air."""
        return self._dew_point()

    @output("codes")
    def warnings(self) -> Values:
        """Short codes, such as target_unreachable, or tdb_high for a limit of the standard."""
        xp, values, best = self.inputs.xp, self.inputs.values, self._comfort.setpoint
        raised, *others = [
            limits.passed_limits(xp, now, self._vote_now, self._solver.ashrae)
            for now in self._exposures
        ]
        for other in others:
            raised = {code: passed | other[code] for code, passed in raised.items()}
        raised["target_unreachable"] = (best <= values["min_setpoint"]) | (
            best >= values["max_setpoint"]
        )
        raised["coarse_model"] = self.bundle.coarse
        return self._codes(raised | self._guards.warnings)

    @output("word")
    def model(self) -> Values:
        """The id of the model bundle."""
        return self.bundle.id

    @output(Q.TEMPERATURE, listed=True, when=given("fan_speeds"))
    def fan_cooling_setpoints(self) -> Values:
        """The cooling setpoint at each of fan_speeds."""
        speeds = self.inputs.values["fan_speeds"]
        bands = [self._search(self._occupants({"v": speed})[1])[1] for speed in speeds]
        return tuple(self._guards.other_cooling(band.cooling, self.band) for band in bands)

    @output(Q.PLAIN, listed=True, when=given("groups"))
    def group_pmv_at_setpoint(self) -> Values:
        """Each group's PMV at the setpoint."""
        return tuple(group.vote_at(self.band.setpoint) for group in self._groups)

    @output(Q.PERCENT, when=given("groups"))
    def ppd_at_setpoint(self) -> Values:
        """The share of all the groups' people who are dissatisfied at the setpoint."""
        return dissatisfied(self.inputs.xp, self._groups, self.band.setpoint)
