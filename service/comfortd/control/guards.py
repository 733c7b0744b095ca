"""From the comfortable band to the one that is safe to command, in order of rising precedence."""

import math
from collections.abc import Callable
from operator import add

from comfortd.control import memory, setbacks
from comfortd.control.grid import Grid, usual_ceiling
from comfortd.control.search import Setpoints
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.reader import Inputs
from comfortd.physics.namespace import Values

# People dress lightly in warm weather, which puts the band's cool edge near 24 °C. Heating to it
# would warm in the morning what is cooled an hour later.
WARM_WEATHER_HEATING = 21.0  # °C, ASHRAE Guideline 36's occupied heating setpoint
STANDBY = 0.5  # K, Guideline 36
PREVIOUS = ("previous_heating_setpoint", "previous_setpoint", "previous_cooling_setpoint")
_IN_ORDER = (
    ("min_setpoint", "max_heating_setpoint"),
    ("min_cooling_setpoint", "max_setpoint"),
    ("setback_heating", "setback_cooling"),
    ("device_min", "device_max"),
)


def device_grid(inputs: Inputs, chosen: bool = False) -> Grid:
    """The grid of a call's step, limits and gap. Refuses those that no setpoints can satisfy."""
    xp, values = inputs.xp, inputs.values
    low, high, gap = values["min_setpoint"], values["max_setpoint"], values["min_gap"]
    unit = (inputs.step_units or inputs.units).of(Quantity.TEMPERATURE)
    grid = Grid(xp, unit, values["step"], low, high, gap)
    if xp.any(grid.too_narrow | (low > high)):
        message = "min_setpoint is above max_setpoint."
        inputs.refuse(low > high, "inconsistent", "min_setpoint", message)
        message = "min_gap is wider than the range from min_setpoint to max_setpoint."
        inputs.refuse(gap > high - low + 1e-9, "inconsistent", "min_gap", message)
        message = "step leaves no two setpoints min_gap apart between the limits."
        inputs.refuse(grid.too_narrow, "inconsistent", "step", message)
    for lower, upper in _IN_ORDER:
        if values[lower] is not None and values[upper] is not None:
            crossed = values[lower] > values[upper]
            inputs.refuse(crossed, "inconsistent", lower, f"{lower} is above {upper}.")
    if (ceiling := values["max_heating_setpoint"]) is None:
        ceiling = high if chosen else usual_ceiling(xp, low, values["offset"])
    grid.limit_edges(ceiling, values["min_cooling_setpoint"])
    if values["device_min"] is not None or values["device_max"] is not None:
        cramped = grid.limit_to_device(values["device_min"], values["device_max"])
        message = "No two setpoints fit min_gap apart between device_min and device_max."
        inputs.refuse(cramped, "inconsistent", "device_min", message)
    return grid


class Guards:
    """One call's guards. `bound` and `warnings` say, by code, in which rows each one acted.

    Setpoints that a person has `chosen` are spared the usual checks on heating.
    """

    def __init__(self, inputs: Inputs, chosen: bool = False) -> None:
        self.inputs = inputs
        self.xp = inputs.xp
        self.values = inputs.values
        self.grid, self._chosen = device_grid(inputs, chosen), chosen
        self.bound: dict[str, Values] = {}
        self.warnings: dict[str, Values] = {}
        self._dry_above: Values = None
        self._shedding = (self.values["demand_level"] > 0.0) | self.values["standby"]

    def command(self, comfort: Setpoints, dew_point: Callable[[], Values]) -> Setpoints:
        """The setpoints to send [°C]."""
        grid, xp, values = self.grid, self.xp, self.values
        ideal = self._within_edge_limits(comfort)
        setpoints, self.bound["min_gap"] = grid.quantise(ideal)
        self._ideal, self._rounded = ideal, setpoints
        if values["t_surface"] is not None and values["tdb"] is not None:
            self._dry_above = self._dry_floor(dew_point())
            unguarded, setpoints = setpoints, self._keep_dry(setpoints, 0.0)
            self.bound["condensation"] = memory.differs(setpoints, unguarded)
        self._unshed = setpoints
        if xp.any(shedding := self._shedding):
            setpoints, bound = self._shed(setpoints), self.bound
            bound["demand_level"], bound["standby"] = (
                values["demand_level"] > 0.0,
                values["standby"],
            )
            bound["min_setpoint"] |= shedding & (
                setpoints[0] <= grid.at_least(values["min_setpoint"])
            )
            bound["max_setpoint"] |= shedding & (
                setpoints[2] >= grid.at_most(values["max_setpoint"])
            )
        if (previous := self._previous()) is not None:
            fresh = setpoints

            def shifted(shifts: Setpoints) -> Setpoints:
                moved, _ = grid.quantise(Setpoints(*map(add, ideal, shifts)))
                # The surface's margin gives way by no more than the smallest shift.
                return self._shed(self._keep_dry(moved, xp.maximum(shifts.heating, shifts.cooling)))

            setpoints = held = memory.hold(
                grid, fresh, shifted, previous, values["hysteresis"], self._shedding
            )
            self.bound["hysteresis"] = memory.differs(held, fresh)
            if values["max_rate"] is not None:
                setpoints = memory.limit_rate(grid, held, previous, self._reach())
                self.bound["max_rate"] = memory.differs(setpoints, held)
        sent = self._sent = self._as_sent(self._set_back(setpoints))
        return sent

    def _as_sent(self, steps: Setpoints) -> Setpoints:
        grid, xp, values = self.grid, self.xp, self.values
        heating, setpoint, cooling = steps
        if (one_edge := values["mode"] != "auto") is not False:
            setpoint = xp.where(
                one_edge, xp.where(values["mode"] == "heat", heating, cooling), setpoint
            )
        return Setpoints(
            grid.temperature(heating), grid.temperature(setpoint), grid.temperature(cooling)
        )

    def edges_in_use(self) -> tuple[Values, Values]:
        """The edges [°C] that the last command would have had, but for a setback or standby."""
        heating, _, cooling = self._shed(self._unshed, standby=False)
        return self.grid.temperature(heating), self.grid.temperature(cooling)

    def rounded_off(self) -> Setpoints:
        """What the step took from the last command's setpoints [K]. Edges were rounded inward."""
        grid, clip, ideal, rounded = self.grid, self.xp.clip, self._ideal, self._rounded
        return Setpoints(
            clip(grid.steps(ideal[0]) - rounded[0], -1.0, 0.0) / grid.per_kelvin,
            clip(grid.steps(ideal[1]) - rounded[1], -0.5, 0.5) / grid.per_kelvin,
            clip(grid.steps(ideal[2]) - rounded[2], 0.0, 1.0) / grid.per_kelvin,
        )

    def driest(self) -> Setpoints | None:
        """The lowest setpoints [°C] that the last command's condensation guard would allow."""
        if self._dry_above is None:
            return None
        lowest = self._as_sent(self._keep_dry(self.grid.lowest, 0.0))
        # It has no say in a setback's edges, nor in a setpoint that only heats.
        sent, heats = self._sent, self.values["mode"] == "heat"
        setpoint = self.xp.where(heats, -math.inf, self.xp.minimum(lowest.setpoint, sent.setpoint))
        return Setpoints(-math.inf, setpoint, self.xp.minimum(lowest.cooling, sent.cooling))

    def confine(self, moved: Setpoints, start: Setpoints) -> Setpoints:
        """Setpoints [°C] that have been moved: in order, and no further past a limit."""
        grid = self.grid
        steps, was = (Setpoints(*map(grid.nearest, x)) for x in (moved, start))
        lowest, highest = map(min, grid.lowest, was), map(max, grid.highest, was)
        return self._as_sent(grid.clip(grid.raised(steps), Setpoints(*lowest), Setpoints(*highest)))

    def other_cooling(self, comfort: Values, commanded: Setpoints) -> Values:
        """The cooling setpoint for another comfort edge, beside the commanded heating one."""
        grid, xp = self.grid, self.xp
        heating = xp.maximum(grid.nearest(commanded.heating), grid.lowest.heating)
        cooling = xp.maximum(grid.at_most(comfort), grid.lowest.cooling)
        setpoints = self._shed(self._keep_dry(Setpoints(heating, heating, cooling), 0.0))
        cooling = xp.minimum(
            xp.maximum(setpoints.cooling, heating + grid.gap), grid.highest.cooling
        )
        return xp.where(self._vacant(), commanded.cooling, grid.temperature(cooling))

    def _within_edge_limits(self, comfort: Setpoints) -> Setpoints:
        """Notes which limits bind. The grid then holds the rounded setpoints to them too."""
        xp, values, bound = self.xp, self.values, self.bound
        heating, setpoint, cooling = comfort
        t_out = values["t_out"]
        if t_out is not None and values["warm_weather"] is not None and not self._chosen:
            # The ceiling lifts gradually, so that a cooler morning does not move the edge by 3 K.
            lift = xp.maximum(values["warm_weather"] - t_out, 0.0)
            warm = WARM_WEATHER_HEATING + values["offset"] + lift
            bound["warm_weather"] = (heating > warm) & (warm < self.grid.heating_ceiling)
            heating = xp.minimum(heating, warm)
        bound["max_heating_setpoint"] = heating > self.grid.heating_ceiling
        heating = xp.minimum(heating, self.grid.heating_ceiling)
        if (floor := values["min_cooling_setpoint"]) is not None:
            bound["min_cooling_setpoint"] = cooling < floor
            cooling = xp.maximum(cooling, floor)
        bound["min_setpoint"] = heating <= values["min_setpoint"]
        bound["max_setpoint"] = cooling >= values["max_setpoint"]
        if values["device_min"] is not None:
            bound["device_min"] = heating <= values["device_min"]
        if values["device_max"] is not None:
            bound["device_max"] = cooling >= values["device_max"]
        return Setpoints(heating, setpoint, cooling)

    def _shed(self, setpoints: Setpoints, standby: bool = True) -> Setpoints:
        """Widen for demand and standby (Guideline 36), in whole steps that no rounding undoes."""
        grid, xp, level = self.grid, self.xp, self.values["demand_level"]
        if not xp.any(self._shedding):
            return setpoints
        kelvin = (
            xp.where(level > 2.0, 2.0, 0.5 * level) + standby * STANDBY * self.values["standby"]
        )
        steps = grid.round_up(kelvin * grid.per_kelvin)
        heating, cooling = setpoints.heating - steps, setpoints.cooling + steps
        return grid.clip(Setpoints(heating, setpoints.setpoint, cooling), grid.lowest, grid.highest)

    def _dry_floor(self, dew_point: Values) -> Values:
        """The lowest air temperature that keeps the surface dry, if it cools along with the air."""
        values = self.values
        wettest = self.xp.where(self.xp.isnan(dew_point), -100.0, dew_point)
        shortfall = wettest + values["condensation_margin"] - values["t_surface"]
        self.warnings["condensation_risk"] = shortfall > 0.0
        return values["tdb"] + shortfall

    def _keep_dry(self, setpoints: Setpoints, shift: Values) -> Setpoints:
        if self._dry_above is None:
            return setpoints
        grid, xp = self.grid, self.xp
        floor = grid.at_least(self._dry_above + shift)
        # The single setpoint stops at tdb, where cooling ends; any higher would heat.
        setpoint = xp.minimum(floor, grid.at_most(self.values["tdb"] + shift))
        return grid.clip(
            setpoints, grid.raised(Setpoints(grid.lowest.heating, setpoint, floor)), grid.highest
        )

    def _previous(self) -> Setpoints | None:
        """The previous setpoints in steps; unknown if they were a setback, which ends at once."""
        grid, xp, values = self.grid, self.xp, self.values
        given = [values[name] for name in PREVIOUS]
        if given[0] is None and given[1] is None and given[2] is None:
            return None
        heating, setpoint, cooling = (math.nan if t is None else grid.steps(t) for t in given)
        if (one_edge := (mode := values["mode"]) != "auto") is not False:
            heating = xp.where((mode == "heat") & xp.isnan(heating), setpoint, heating)
            cooling = xp.where((mode == "cool") & xp.isnan(cooling), setpoint, cooling)
            setpoint = xp.where(one_edge, math.nan, setpoint)
        was_set_back = setbacks.recognised(grid, values, heating, cooling)
        if not xp.any(was_set_back):
            return Setpoints(heating, setpoint, cooling)
        on_an_edge = was_set_back & ((setpoint == heating) | (setpoint == cooling))
        heating, cooling = (xp.where(was_set_back, math.nan, t) for t in (heating, cooling))
        return Setpoints(heating, xp.where(on_an_edge, math.nan, setpoint), cooling)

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

    def _set_back(self, setpoints: Setpoints) -> Setpoints:
        grid, xp, values, vacant = self.grid, self.xp, self.values, self._vacant()
        if not xp.any(vacant):
            return setpoints
        window = values["window_open"]
        low, high = setbacks.edges(grid, values, setpoints)
        frost, heat = setbacks.window_edges(grid, low, high)
        heating = xp.where(vacant, xp.where(window, frost, low), setpoints.heating)
        cooling = xp.where(vacant, xp.where(window, heat, high), setpoints.cooling)
        in_use = xp.logical_not(vacant)
        bound = self.bound = {code: acted & in_use for code, acted in self.bound.items()}
        bound["unoccupied"] = xp.logical_not(values["occupied"])
        bound["window_open"] = window
        for code, edge, end in zip(
            ("device_min", "device_max"), (heating, cooling), grid.device, strict=True
        ):
            if values[code] is not None:
                bound[code] = bound[code] | (edge == end)
        return Setpoints(heating, xp.clip(setpoints.setpoint, heating, cooling), cooling)
