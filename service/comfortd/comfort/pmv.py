"""PMV: completes the inputs, picks the network or the exact solver, and names the result."""

from functools import cached_property, reduce
from operator import or_

from comfortd.comfort.results import Output, Result, output
from comfortd.comfort.solver import Solver
from comfortd.inputs.conditions import bedding_assumed, exposure, tabulated_clothing
from comfortd.inputs.fields import Conditions, FieldSet
from comfortd.inputs.hints import Array, N
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics import ashrae, fanger, limits, moist_air, two_node
from comfortd.physics.namespace import Values

COMFORT_LIMIT = 0.5  # |PMV|, ISO 7730 category B


def _by_ashrae(inputs: Inputs) -> bool:
    return bool(inputs.xp.any(inputs.values["standard"] == "ashrae"))


class Pmv(Result[N]):
    """Predicted mean vote, from the network or, outside its domain, from the exact solver."""

    fields = FieldSet(Conditions)
    _exact = False

    def __init__(self, inputs: Inputs, bundle: Bundle, tr_estimated: bool = False) -> None:
        self.inputs, self.bundle, self._tr_estimated = inputs, bundle, tr_estimated
        saturation = moist_air.saturation_pressure if self._exact else bundle.saturation
        self.exposure = exposure(inputs, saturation)
        self._solver = Solver(inputs.xp, inputs.values["standard"], None if self._exact else bundle)
        self._vote, self._by_network, self._effect = self._solver.answer(self.exposure)
        self._passed: dict[str, Values] | None = None

    def drift(self) -> float | None:
        return None if self._exact else self._solver.drift(self.exposure, self._vote)

    def _passed_limits(self) -> dict[str, Values]:
        if self._passed is None:
            self._passed = limits.passed_limits(
                self.inputs.xp, self.exposure, self._vote, self._solver.ashrae
            )
        return self._passed

    def _as_measured(self) -> tuple[Values, ...]:
        """The exposure before the body's movement; vr and clo_dynamic stand as they were given."""
        tdb, tr, vr, rh, met, _ = self.exposure
        values = self.inputs.values
        speed = values["v"] if values["vr"] is None else vr
        return tdb, tr, speed, rh, met, tabulated_clothing(self.inputs)

    @output(Q.PLAIN)
    def pmv(self) -> Values:
        """Predicted mean vote: −3 is cold, 0 neutral, +3 hot."""
        return self._vote

    @output(Q.PERCENT)
    def ppd(self) -> Values:
        """Predicted percentage dissatisfied."""
        return fanger.ppd(self.inputs.xp, self._vote)

    @output("word")
    def category(self) -> Values:
        """ISO 7730 category: A, B or C for |PMV| under 0.2, 0.5 or 0.7, else none."""
        return fanger.category(self._vote)

    @output("flag")
    def comfortable(self) -> Values:
        """Whether |PMV| is under 0.5."""
        return abs(self._vote) < COMFORT_LIMIT

    @output("flag")
    def applicable(self) -> Values:
        """Whether the conditions are within the standard's limits; warnings names those passed."""
        return self.inputs.xp.logical_not(reduce(or_, self._passed_limits().values()))

    @output("codes")
    def warnings(self) -> Values:
        """Short codes, such as tdb_high for a limit of the standard that was passed."""
        coarse = self.bundle.coarse and self._by_network
        raised = {**self._passed_limits(), "coarse_model": coarse}
        raised["bedding_assumed"] = bedding_assumed(self.inputs.values)
        raised["radiant_estimated"] = self._tr_estimated
        if (by_ashrae := self._solver.ashrae) is not False:
            tdb, tr, v, _, met, clo = self._as_measured()
            too_fast = limits.air_speed_needs_control(self.inputs.xp, tdb, tr, v, met, clo)
            raised["air_speed_needs_control"] = by_ashrae & too_fast
        return self.inputs.codes(raised)

    @output("word")
    def standard(self) -> Values:
        """The standard that was applied."""
        return self.inputs.values["standard"]

    @output(Q.SPEED)
    def vr(self) -> Values:
        """The relative air speed that was used."""
        return self.exposure.vr

    @output(Q.CLO)
    def clo_dynamic(self) -> Values:
        """The clothing insulation that was used."""
        return self.exposure.clo

    @output("word")
    def source(self) -> Values:
        """network, or exact where the exact solver answered."""
        return self._word(self._by_network, "network", "exact")

    @output("word")
    def model(self) -> Values:
        """The id of the model bundle."""
        return self.bundle.id

    @output(Q.TEMPERATURE_DIFFERENCE, when=_by_ashrae)
    def cooling_effect(self) -> Values:
        """Under ashrae: the drop in temperature that feels the same as the moving air."""
        return self._effect


class _Term(Output[float, Array]):
    """The heat balance's term of the same name."""

    def __init__(self, kind: Q, description: str) -> None:
        super().__init__(lambda result: result._terms[self.name], kind)
        self.__doc__ = description


class ExactPmv(Pmv[N]):
    """PMV from the converged heat balance, with the heat losses and the network's answer."""

    _exact = True

    @cached_property
    def _network_vote(self) -> Values:
        served = Solver(self.inputs.xp, self.inputs.values["standard"], self.bundle)
        vote, by_network, _ = served.answer(self.exposure)
        return self.inputs.xp.where(by_network, vote, float("nan"))

    @cached_property
    def _terms(self) -> dict[str, Values]:
        xp = self.inputs.xp
        felt = ashrae.as_felt(xp, self.exposure, self._effect)
        return fanger.HeatBalance(xp, *felt).converged_terms()

    @output(Q.PLAIN, nullable=True)
    def network_pmv(self) -> Values:
        """The network's PMV; null outside its domain."""
        return self._network_vote

    @output(Q.PLAIN, nullable=True)
    def difference(self) -> Values:
        """network_pmv minus pmv."""
        return self._network_vote - self._vote

    @output(Q.HEAT_FLUX)
    def heat_production(self) -> Values:
        """Metabolic heat, which the six losses balance when PMV is 0."""
        return fanger.WATTS_PER_MET * self.exposure.met

    loss_skin_diffusion = _Term(Q.HEAT_FLUX, "Heat lost by vapour diffusing through the skin.")
    loss_sweating = _Term(Q.HEAT_FLUX, "Heat lost by sweating.")
    loss_respiration_latent = _Term(Q.HEAT_FLUX, "Heat lost as vapour in the breath.")
    loss_respiration_dry = _Term(Q.HEAT_FLUX, "Heat lost by warming the breath.")
    loss_radiation = _Term(Q.HEAT_FLUX, "Heat lost by radiation.")
    loss_convection = _Term(Q.HEAT_FLUX, "Heat lost by convection.")
    t_clothing = _Term(Q.TEMPERATURE, "Temperature of the clothing's surface.")

    @output(Q.TEMPERATURE, when=_by_ashrae)
    def set(self) -> Values:
        """Under ashrae: the standard effective temperature."""
        # The two-node model adds the body's movement itself.
        return two_node.standard_effective_temperature(*self._as_measured())
