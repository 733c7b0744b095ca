"""The setpoints for a room, and what bound them."""

from comfortd.control.grid import Grid
from comfortd.control.search import Band, comfort_band, response
from comfortd.inputs.conditions import exposure
from comfortd.inputs.fields import Control, FieldSet
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics import limits, moist_air
from comfortd.physics.namespace import Values
from comfortd.results import Result, output


def device_grid(inputs: Inputs) -> Grid:
    """The grid of a call's step, limits and gap. Refuses those that no setpoints can satisfy."""
    values = inputs.values
    low, high, gap = values["min_setpoint"], values["max_setpoint"], values["min_gap"]
    grid = Grid(inputs.xp, inputs.units.of(Q.TEMPERATURE), values["step"], low, high, gap)
    if inputs.xp.any(grid.too_narrow | (low > high)):
        message = "min_setpoint is above max_setpoint."
        inputs.refuse(low > high, "inconsistent", "min_setpoint", message)
        message = "min_gap is wider than the range from min_setpoint to max_setpoint."
        inputs.refuse(gap > high - low + 1e-9, "inconsistent", "min_gap", message)
        message = "step leaves no two setpoints min_gap apart between the limits."
        inputs.refuse(grid.too_narrow, "inconsistent", "step", message)
    return grid


class Setpoint(Result):
    """The air temperatures that make a room comfortable, as a device can take them."""

    fields = FieldSet(Control)

    def __init__(self, inputs: Inputs, bundle: Bundle) -> None:
        super().__init__(inputs, bundle)
        xp, values = inputs.xp, inputs.values
        now = self._now = exposure(inputs, bundle.saturation)
        grid = device_grid(inputs)
        low, high = values["min_setpoint"], values["max_setpoint"]
        hold_rh, follow = values["humidity_hold"] == "rh", values["radiant"] == "follow"
        self._vote_at = response(xp, bundle.pmv, bundle.saturation, now, hold_rh, follow)
        self._vote_now = bundle.pmv(*now)
        target, half_width = values["target_pmv"], values["band"]
        ideal = comfort_band(
            xp, self._vote_at, now, self._vote_now, target, half_width, (low, high)
        )
        steps, widened = grid.quantise(ideal)
        self._band = Band(*map(grid.temperature, steps))
        self._unreachable = (ideal.setpoint <= low) | (ideal.setpoint >= high)
        self._bound = {
            "min_setpoint": ideal.heating <= low,
            "max_setpoint": ideal.cooling >= high,
            "min_gap": widened,
        }

    @output(Q.TEMPERATURE)
    def setpoint(self) -> Values:
        """Air temperature at which PMV is target_pmv."""
        return self._band.setpoint

    @output(Q.TEMPERATURE)
    def heating_setpoint(self) -> Values:
        """Heat below this: the band's cool edge."""
        return self._band.heating

    @output(Q.TEMPERATURE)
    def cooling_setpoint(self) -> Values:
        """Cool above this: the band's warm edge."""
        return self._band.cooling

    @output(Q.PLAIN)
    def pmv_now(self) -> Values:
        """PMV of the room as it is."""
        return self._vote_now

    @output(Q.PLAIN)
    def pmv_at_setpoint(self) -> Values:
        """PMV at the setpoint that is delivered, after every limit."""
        return self._vote_at(self._band.setpoint)

    @output("word")
    def action(self) -> Values:
        """heat below heating_setpoint, cool above cooling_setpoint, else hold."""
        tdb, slack = self._now.tdb, 1e-9  # a reading equal to a setpoint, converted from °F
        otherwise = self._word(tdb > self._band.cooling + slack, "cool", "hold")
        return self._word(tdb < self._band.heating - slack, "heat", otherwise)

    @output("codes")
    def limited_by(self) -> Values:
        """What moved any of the three setpoints from its comfort value; empty if nothing did."""
        return self._codes(self._bound)

    @output(Q.TEMPERATURE, nullable=True)
    def dew_point(self) -> Values:
        """The room's dew point; null for perfectly dry air."""
        saturation = self.bundle.saturation
        p_vap = 0.01 * self._now.rh * saturation(self._now.tdb)
        return moist_air.dew_point(self.inputs.xp, saturation, p_vap)

    @output("codes")
    def warnings(self) -> Values:
        """Short codes: the standard's limits that the room is beyond, and target_unreachable."""
        raised = limits.passed_limits(self.inputs.xp, self._now, self._vote_now)
        raised["target_unreachable"] = self._unreachable
        raised["coarse_model"] = self.bundle.coarse
        return self._codes(raised)

    @output("word")
    def model(self) -> Values:
        """The id of the model bundle."""
        return self.bundle.id
