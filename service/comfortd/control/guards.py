"""From the comfortable band to the one that is safe to command, in order of rising precedence."""

import math
from collections.abc import Callable
from operator import add

from comfortd.control import memory
from comfortd.control.grid import Grid
from comfortd.control.search import Band
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.reader import Inputs
from comfortd.physics.namespace import Values

# People dress lightly in warm weather, which puts the band's cool edge near 24 °C. Heating to it
# would warm in the morning what is cooled an hour later.
WARM_WEATHER_HEATING = 21.0  # °C, ASHRAE Guideline 36's occupied heating setpoint
WINDOW_SETBACK = (4.0, 49.0)  # °C, Guideline 36
PREVIOUS = ("previous_heating_setpoint", "previous_setpoint", "previous_cooling_setpoint")


def device_grid(inputs: Inputs) -> Grid:
    """The grid of a call's step, limits and gap. Refuses those that no setpoints can satisfy."""
    values = inputs.values
    low, high, gap = values["min_setpoint"], values["max_setpoint"], values["min_gap"]
    grid = Grid(inputs.xp, inputs.units.of(Quantity.TEMPERATURE), values["step"], low, high, gap)
    if inputs.xp.any(grid.too_narrow | (low > high)):
        message = "min_setpoint is above max_setpoint."
        inputs.refuse(low > high, "inconsistent", "min_setpoint", message)
        message = "min_gap is wider than the range from min_setpoint to max_setpoint."
        inputs.refuse(gap > high - low + 1e-9, "inconsistent", "min_gap", message)
        message = "step leaves no two setpoints min_gap apart between the limits."
        inputs.refuse(grid.too_narrow, "inconsistent", "step", message)
    return grid


class Guards:
    """One call's guards. `bound` and `warnings` say, by code, in which rows each one acted."""

    def __init__(self, inputs: Inputs, dew_point: Callable[[], Values]) -> None:
        self.inputs = inputs
        self.xp = inputs.xp
        self.values = inputs.values
        self.grid = device_grid(inputs)
        self.bound: dict[str, Values] = {}
        self.warnings: dict[str, Values] = {}
        self._dry_above = None if self.values["t_surface"] is None else self._dry_floor(dew_point())

    def command(self, comfort: Band) -> Band:
        """The setpoints to send [°C]."""
        grid, values = self.grid, self.values
        ideal = self._save_energy(comfort)
        self.bound["min_setpoint"] = ideal.heating <= values["min_setpoint"]
        self.bound["max_setpoint"] = ideal.cooling >= values["max_setpoint"]
        band, self.bound["min_gap"] = grid.quantise(ideal)
        if self._dry_above is not None:
            unguarded, band = band, self._keep_dry(band, 0.0)
            self.bound["condensation"] = memory.differs(band, unguarded)
        if (previous := self._previous()) is not None:
            fresh = band

            def shifted(shifts: Band) -> Band:
                moved, _ = grid.quantise(Band(*map(add, ideal, shifts)))
                # The surface's margin gives way by no more than the smallest shift.
                return self._keep_dry(moved, self.xp.maximum(shifts.heating, shifts.cooling))

            band = held = memory.hold(grid, fresh, shifted, previous, values["hysteresis"])
            self.bound["hysteresis"] = memory.differs(held, fresh)
            if values["max_rate"] is not None:
                band = memory.limit_rate(grid, held, previous, self._reach())
                self.bound["max_rate"] = memory.differs(band, held)
        return Band(*map(grid.temperature, self._set_back(band)))

    def other_cooling(self, comfort: Values, commanded: Band) -> Values:
        """The cooling setpoint for another comfort edge, beside the commanded heating one."""
        grid, xp = self.grid, self.xp
        heating = xp.maximum(grid.nearest(commanded.heating), grid.lowest.heating)
        cooling = grid.at_most(comfort + self._widening())
        band = self._keep_dry(grid.raised(Band(heating, heating, cooling)), 0.0)
        cooling = grid.temperature(xp.minimum(band.cooling, grid.highest.cooling))
        return xp.where(self._vacant(), commanded.cooling, cooling)

    def _widening(self) -> Values:
        """0.5, 1 and 2 K at demand levels 1, 2 and 3 (Guideline 36)."""
        level = self.values["demand_level"]
        return self.xp.where(level > 2.0, 2.0, 0.5 * level)

    def _save_energy(self, comfort: Band) -> Band:
        heating, setpoint, cooling = comfort
        if (t_out := self.values["t_out"]) is not None:
            # The ceiling lifts gradually, so that a cooler morning does not move the edge by 3 K.
            cooler = self.xp.maximum(self.values["warm_weather"] - t_out, 0.0)
            self.bound["warm_weather"] = heating > WARM_WEATHER_HEATING + cooler
            heating = self.xp.minimum(heating, WARM_WEATHER_HEATING + cooler)
        widening = self._widening()
        self.bound["demand_level"] = widening > 0.0
        return Band(heating - widening, setpoint, cooling + widening)

    def _dry_floor(self, dew_point: Values) -> Values:
        """The lowest air temperature that keeps the surface dry, if it cools along with the air."""
        values = self.values
        wettest = self.xp.where(self.xp.isnan(dew_point), -100.0, dew_point)
        shortfall = wettest + values["condensation_margin"] - values["t_surface"]
        self.warnings["condensation_risk"] = shortfall > 0.0
        return values["tdb"] + shortfall

    def _keep_dry(self, band: Band, shift: Values) -> Band:
        if self._dry_above is None:
            return band
        grid, xp = self.grid, self.xp
        floor = grid.at_least(self._dry_above + shift)
        # The single setpoint stops at tdb, where cooling ends; any higher would heat.
        setpoint = xp.minimum(floor, grid.at_most(self.values["tdb"] + shift))
        return grid.clip(
            band, grid.raised(Band(grid.lowest.heating, setpoint, floor)), grid.highest
        )

    def _previous(self) -> Band | None:
        """The previous setpoints in steps; unknown if they were a setback, which ends at once."""
        grid, xp, values = self.grid, self.xp, self.values
        given = [values[name] for name in PREVIOUS]
        if given[0] is None and given[1] is None and given[2] is None:
            return None
        heating, setpoint, cooling = (math.nan if t is None else grid.steps(t) for t in given)
        low, high = self._unoccupied_edges()
        was_set_back = ((heating < grid.lowest.heating - 0.5) & (heating < low + 0.5)) | (
            (cooling > grid.highest.cooling + 0.5) & (cooling > high - 0.5)
        )
        heating, cooling = (xp.where(was_set_back, math.nan, t) for t in (heating, cooling))
        return Band(heating, setpoint, cooling)

    def _reach(self) -> Values:
        """How many steps a setpoint may move."""
        xp, values = self.xp, self.values
        per_second = values["max_rate"] * self.grid.per_kelvin / 3600.0
        elapsed = self.inputs.required("elapsed", "max_rate needs elapsed, in seconds.")
        reach = per_second * elapsed
        # Nothing carries over from call to call, so less than a step would never move at all.
        if values["unchanged_for"] is not None:
            return xp.minimum(xp.maximum(reach, 1.0), per_second * values["unchanged_for"])
        creeping = (reach > 0.0) & (reach < 1.0 - 1e-6)
        self.warnings["rate_below_step"] = creeping
        return xp.where(creeping, 1.0, reach)

    def _vacant(self) -> Values:
        return self.values["window_open"] | self.xp.logical_not(self.values["occupied"])

    def _unoccupied_edges(self) -> tuple[Values, Values]:
        grid, xp, values = self.grid, self.xp, self.values
        return (
            xp.minimum(grid.nearest(values["setback_heating"]), grid.lowest.heating),
            xp.maximum(grid.nearest(values["setback_cooling"]), grid.highest.cooling),
        )

    def _set_back(self, band: Band) -> Band:
        grid, xp, vacant = self.grid, self.xp, self._vacant()
        if not xp.any(vacant):
            return band
        window = self.values["window_open"]
        low, high = self._unoccupied_edges()
        low = xp.where(window, xp.minimum(grid.at_least(WINDOW_SETBACK[0]), low), low)
        high = xp.where(window, xp.maximum(grid.at_most(WINDOW_SETBACK[1]), high), high)
        in_use = xp.logical_not(vacant)
        self.bound = {code: acted & in_use for code, acted in self.bound.items()}
        self.bound["unoccupied"] = xp.logical_not(self.values["occupied"])
        self.bound["window_open"] = window
        heating, cooling = xp.where(vacant, low, band.heating), xp.where(vacant, high, band.cooling)
        return Band(heating, band.setpoint, cooling)
