"""The setpoints that a device can take: whole steps of its own unit, within limits, a gap apart."""

import math

from comfortd.control.search import Setpoints
from comfortd.inputs.quantities import Unit
from comfortd.physics.namespace import Namespace, Values

# With light clothing or little activity, PMV alone would heat a room to 28 °C.
_HEATING_CEILING = 23.0  # °C
_FINEST_STEP = 1e-4  # stands in for a step of 0
_SLACK = 1e-6  # of a step: 22.3 / 0.1 must count as 223 whichever way the division rounds


def usual_ceiling(xp: Namespace, min_setpoint: Values, offset: Values) -> Values:
    """The highest heating setpoint [°C], unless one is given. It follows the dial."""
    return xp.maximum(min_setpoint, _HEATING_CEILING + offset)


class Grid:
    """Counts temperatures in steps, so that limits and gap are checked on whole numbers.

    A band is valid when it is in order and its edges are a gap apart. The element-wise minimum or
    maximum of two valid bands is valid too, so guards can be applied one after another by `clip`
    without undoing the order or the gap.
    """

    def __init__(
        self,
        xp: Namespace,
        unit: Unit,
        step: Values,
        low: Values,
        high: Values,
        gap: Values,
        slack: float = _SLACK,
    ) -> None:
        self.xp = xp
        self._unit = unit
        self._slack = slack
        self._step = xp.maximum(step, _FINEST_STEP)
        self.per_kelvin = unit.per_si / self._step
        self._origin = unit.zero / self._step
        self.gap = self.round_up(gap * self.per_kelvin)
        self.device: tuple[Values, Values] = (-math.inf, math.inf)
        low, high = self.at_least(low), self.at_most(high)
        self.too_narrow = high - low < self.gap
        self.lowest = Setpoints(low, low, low + self.gap)
        self.highest = Setpoints(high - self.gap, high, high)

    def limit_edges(self, heating_ceiling: Values, cooling_floor: Values) -> None:
        """Never heat above the one, nor cool below the other [°C], which may be None."""
        xp, low, high = self.xp, self.lowest, self.highest
        self.heating_ceiling = heating_ceiling
        ceiling = xp.clip(self.at_most(heating_ceiling), low.heating, high.heating)
        self.highest = Setpoints(ceiling, high.setpoint, high.cooling)
        if cooling_floor is not None:
            floor = xp.clip(self.at_least(cooling_floor), low.cooling, high.cooling)
            self.lowest = Setpoints(low.heating, low.setpoint, floor)

    def limit_to_device(self, least: Values, most: Values) -> Values:
        """Put the device's range [°C] before every other limit; true if it has no room."""
        low, high = self.device = (
            -math.inf if least is None else self.at_least(least),
            math.inf if most is None else self.at_most(most),
        )
        ends = Setpoints(low, low, low + self.gap), Setpoints(high - self.gap, high, high)
        self.lowest, self.highest = self.clip(self.lowest, *ends), self.clip(self.highest, *ends)
        return high - low < self.gap

    def on_device(self, heating: Values, cooling: Values) -> tuple[Values, Values]:
        """Two edges, moved into the device's range."""
        (low, high), clip = self.device, self.xp.clip
        return clip(heating, low, high - self.gap), clip(cooling, low + self.gap, high)

    def steps(self, t: Values) -> Values:
        return t * self.per_kelvin + self._origin

    def at_least(self, t: Values) -> Values:
        return self.round_up(self.steps(t))

    def at_most(self, t: Values) -> Values:
        return self.round_down(self.steps(t))

    def round_up(self, steps: Values) -> Values:
        return self.xp.ceil(steps - self._slack)

    def round_down(self, steps: Values) -> Values:
        return self.xp.floor(steps + self._slack)

    def nearest(self, t: Values) -> Values:
        return self.xp.floor(self.steps(t) + 0.5)

    def temperature(self, steps: Values) -> Values:
        # Dividing by 10 gives exactly 24.1, where multiplying by 0.1 gives 24.100000000000001.
        return self._unit.to_si(steps / (1.0 / self._step))

    def clip(self, setpoints: Setpoints, lowest: Setpoints, highest: Setpoints) -> Setpoints:
        least, most = self.xp.minimum, self.xp.maximum
        return Setpoints(
            least(most(setpoints[0], lowest[0]), highest[0]),
            least(most(setpoints[1], lowest[1]), highest[1]),
            least(most(setpoints[2], lowest[2]), highest[2]),
        )

    def raised(self, setpoints: Setpoints) -> Setpoints:
        """The lowest valid band that is nowhere below this one."""
        xp = self.xp
        setpoint = xp.maximum(setpoints.setpoint, setpoints.heating)
        cooling = xp.maximum(setpoints.cooling, xp.maximum(setpoint, setpoints.heating + self.gap))
        return Setpoints(setpoints.heating, setpoint, cooling)

    def lowered(self, setpoints: Setpoints) -> Setpoints:
        """The highest valid band that is nowhere above this one."""
        xp = self.xp
        setpoint = xp.minimum(setpoints.setpoint, setpoints.cooling)
        heating = xp.minimum(setpoints.heating, xp.minimum(setpoint, setpoints.cooling - self.gap))
        return Setpoints(heating, setpoint, setpoints.cooling)

    def quantise(self, ideal: Setpoints) -> tuple[Setpoints, Values]:
        """The valid band in steps, edges moved toward comfort; and whether the gap widened it."""
        xp = self.xp
        heating, cooling = self.at_least(ideal.heating), self.at_most(ideal.cooling)
        centred = xp.floor(self.steps(0.5 * (ideal.heating + ideal.cooling)) - 0.5 * self.gap + 0.5)
        narrow = cooling - heating < self.gap
        heating = xp.where(narrow, centred, heating)
        cooling = xp.where(narrow, centred + self.gap, cooling)
        setpoints = Setpoints(
            heating, xp.clip(self.nearest(ideal.setpoint), heating, cooling), cooling
        )
        return self.clip(setpoints, self.lowest, self.highest), narrow
