"""The setpoints for a room, and what bound them."""

from collections.abc import Mapping
from functools import reduce
from typing import Self

from comfortd.comfort.results import given, output
from comfortd.control.command import Command
from comfortd.control.groups import dissatisfied, mean_vote
from comfortd.control.guards import Guards
from comfortd.control.proposal import Proposal, radiant_known
from comfortd.control.search import Setpoints
from comfortd.inputs.conditions import (
    Exposure,
    bedding_assumed,
    tabulated_clothing,
    values_of_group,
)
from comfortd.inputs.fields import Control, FieldSet
from comfortd.inputs.hints import N
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics import limits, moist_air
from comfortd.physics.namespace import Values


class Setpoint(Command[N]):
    """The air temperatures that make a room comfortable, as a device can take them."""

    fields = FieldSet(Control)
    fewest_array_rows = 40

    def __init__(self, inputs: Inputs, bundle: Bundle) -> None:
        super().__init__(inputs, bundle)
        self._guards = Guards(inputs)
        self._proposal = Proposal(inputs, bundle)
        self.setpoints = self._guards.command(self._proposal.setpoints, self._dew_point)

    @classmethod
    def from_steps(cls, proposal: Proposal, guards: Guards, setpoints: Setpoints) -> Self:
        """For a zone, which takes the same steps and paces the setpoints itself."""
        result = cls.__new__(cls)
        result.inputs, result.bundle = guards.inputs, proposal.bundle
        result._proposal, result._guards, result.setpoints = proposal, guards, setpoints
        return result

    def _vapour_pressure(self) -> Values:
        now = self._proposal.now
        return 0.01 * now.rh * self._proposal.saturation(now.tdb)

    def _occupant_warnings(self) -> dict[str, Values]:
        """What holds for any group, at any of the air speeds that it may be given."""
        inputs, xp, ashrae = self.inputs, self.inputs.xp, self._proposal.solver.ashrae
        raised: dict[str, Values] = {}
        for own, now in zip(self._proposal.members, self._proposal.exposures, strict=True):
            values = values_of_group(inputs, own)
            passed = limits.passed_limits(xp, now, self._proposal.vote, ashrae)
            passed["bedding_assumed"] = bedding_assumed(values)
            if ashrae is not False:
                passed["air_speed_needs_control"] = ashrae & self._draughty(own, now)
            raised = {code: x | raised[code] for code, x in passed.items()} if raised else passed
        return raised

    def _draughty(self, own: Mapping[str, float], now: Exposure) -> Values:
        inputs, values = self.inputs, values_of_group(self.inputs, own)
        speeds = (values["v"] if values["vr"] is None else now.vr, *(values["fan_speeds"] or ()))
        fastest, clo = reduce(inputs.xp.maximum, speeds), tabulated_clothing(inputs, own)
        return limits.air_speed_needs_control(inputs.xp, now.tdb, now.tr, fastest, now.met, clo)

    def _dew_point(self) -> Values:
        saturation = self._proposal.saturation
        return moist_air.dew_point(self.inputs.xp, saturation, self._vapour_pressure())

    def drift(self) -> float | None:
        found = self._proposal
        return None if len(found.groups) > 1 else found.solver.drift(found.now, found.vote)

    @output(Q.PLAIN)
    def pmv_now(self) -> Values:
        """PMV of the room as it is; with groups, their mean."""
        return self._proposal.vote

    @output(Q.PLAIN)
    def pmv_at_setpoint(self) -> Values:
        """PMV at the setpoint that is delivered, after every limit."""
        return mean_vote(self._proposal.groups)(self.setpoints.setpoint)

    @output(Q.TEMPERATURE, nullable=True)
    def dew_point(self) -> Values:
        """The room's dew point; null for perfectly dry air."""
        return self._dew_point()

    @output("flag")
    def dehumidify(self) -> Values:
        """Whether the dew point is above max_dew_point, occupied or not."""
        most = self._proposal.saturation(self.inputs.values["max_dew_point"])
        return self._vapour_pressure() > most + 1e-6

    @output("codes")
    def warnings(self) -> Values:
        """Short codes, such as target_unreachable, or tdb_high for a limit of the standard."""
        raised, best = self._occupant_warnings(), self._proposal.setpoints.setpoint
        low, high = self._proposal.limits
        raised["target_unreachable"] = (best <= low) | (best >= high)
        values = self.inputs.values
        raised["radiant_assumed"] = values["band"] is None and not radiant_known(values)
        raised["radiant_estimated"] = self._proposal.refined.heating_margin is not None
        raised["coarse_model"] = self.bundle.coarse
        return self.inputs.codes(raised | self._guards.warnings)

    @output("word")
    def model(self) -> Values:
        """The id of the model bundle."""
        return self.bundle.id

    @output(Q.TEMPERATURE, listed=True, when=given("fan_speeds"))
    def fan_cooling_setpoints(self) -> Values:
        """The cooling setpoint at each of fan_speeds."""
        inputs, speeds = self.inputs, self.inputs.values["fan_speeds"]
        others = (Proposal(inputs, self.bundle, self._proposal.refined, {"v": v}) for v in speeds)
        return tuple(
            self._guards.other_cooling(x.setpoints.cooling, self.setpoints) for x in others
        )

    @output(Q.PLAIN, listed=True, when=given("groups"))
    def group_pmv_at_setpoint(self) -> Values:
        """Each group's PMV at the setpoint."""
        return tuple(group.vote_at(self.setpoints.setpoint) for group in self._proposal.groups)

    @output(Q.PERCENT, when=given("groups"))
    def ppd_at_setpoint(self) -> Values:
        """The share of all the groups' people who are dissatisfied at the setpoint."""
        return dissatisfied(self.inputs.xp, self._proposal.groups, self.setpoints.setpoint)
