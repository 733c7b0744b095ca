"""What an assessment assumes, and the service's calculations under those assumptions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from comfortd.comfort.pmv import COMFORT_LIMIT, Pmv
from comfortd.comfort.solver import Solver
from comfortd.control.guards import device_grid
from comfortd.control.proposal import Refinements
from comfortd.control.search import Setpoints, response
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.conditions import Exposure
from comfortd.inputs.fields import ROOM_RANGE
from comfortd.inputs.quantities import SI, Units
from comfortd.inputs.reader import Inputs
from comfortd.inputs.schedule import Schedule
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values
from comfortd.physics.roots import solve_rising
from comfortd.sites.deciding.band import band_of
from comfortd.sites.deciding.limits import goal_of
from comfortd.sites.fields import PROFILE

_PMV_PER_KELVIN = 0.25  # of a typical room, for a search's first step
_EDGE = 0.005  # K, the longest last step of that search


class Assumptions:
    """What to assume and how to judge. ``given`` holds fields of `Setpoint`, in ``units``."""

    def __init__(
        self,
        given: Mapping[str, Any],
        bundle: Bundle,
        *,
        units: Units = SI,
        schedule: Schedule | None = None,
        comfort_limit: float = COMFORT_LIMIT,
        max_gap: float | None = None,  # s
        mode: str | None = None,  # heating or cooling
    ) -> None:
        inputs = Inputs(Setpoint.fields, given, units, arrays=False)
        device_grid(inputs)
        self.fixed = {name: inputs.values[name] for name in given}
        self.bundle, self.units, self.schedule = bundle, units, schedule
        self.comfort_limit, self.max_gap, self.mode = comfort_limit, max_gap, mode

    def pmv(self, values: Mapping[str, Values]) -> Pmv:
        conditions = {name: value for name, value in values.items() if name in Pmv.fields}
        return Pmv(Inputs(Pmv.fields, conditions), self.bundle)

    def goal(self, values: Mapping[str, Values], refined: Refinements) -> Setpoints:
        """Where a zone with these settings would take its setpoints, and could leave them.

        A zone reckons with walls that lag behind the air, and corrects itself as they catch up.
        Advice is read once, so its edges must also be comfortable when they have.
        """
        count = len(values["tdb"])
        columns = {
            name: np.broadcast_to(x, count) if type(x) is float else x
            for name, x in {**PROFILE.defaults, **values}.items()
        }
        inputs = Inputs.checked(columns, self.units, count)
        band, _ = band_of(inputs, refined, self.bundle)
        if np.ndim(refined.walls_follow):
            followed, _ = band_of(inputs, replace(refined, walls_follow=1.0), self.bundle)
            soon, (low, middle, high) = band.setpoints, followed.setpoints
            heating, cooling = soon.heating.clip(low, middle), soon.cooling.clip(middle, high)
            band = replace(band, setpoints=Setpoints(heating, middle, cooling))
        return goal_of(inputs, band, self.bundle)[0].setpoints

    def comfort_edge(
        self,
        values: Mapping[str, Values],
        now: Exposure,
        vote: Values,
        side: Values,
        walls_follow: Values = 1.0,
    ) -> Values:
        """The air temperature at which PMV is at the cool (−1) or warm (1) limit, unguarded."""
        chosen = {**Setpoint.fields.defaults, **values}
        hold_rh = chosen["humidity_hold"] == "rh"
        follow = (chosen["radiant"] == "follow") * walls_follow
        solver = Solver(np, chosen["standard"], self.bundle)
        vote_at = response(np, solver, self.bundle.saturation, now, hold_rh, follow)
        start = (now.tdb, vote, _PMV_PER_KELVIN)
        return solve_rising(np, vote_at, side * self.comfort_limit, start, ROOM_RANGE, _EDGE)[0]
