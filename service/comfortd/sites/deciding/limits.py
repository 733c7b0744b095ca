"""Step 4: which setpoints are allowed? The stateless guards, with no memory of earlier ones."""

from functools import partial

from msgspec import Struct

from comfortd.control.guards import Guards
from comfortd.control.search import Setpoints
from comfortd.inputs.conditions import dew_point
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values
from comfortd.sites.deciding.band import Band
from comfortd.sites.state import Intent


class Goal(Struct, gc=False):
    """Where the setpoints are to go [°C], on the device's step."""

    setpoints: Setpoints
    rounded_off: Setpoints  # K by which each lay above that
    comfortable: tuple[Values, Values]  # the edges, but for any setback
    limited_by: Values
    driest: Setpoints | None  # the lowest that keep a cold surface dry


def goal_of(
    inputs: Inputs, band: Band, bundle: Bundle, intent: Intent | None = None
) -> tuple[Goal, Guards]:
    """`inputs` have the intent's fields. Only one zone at a time can have its edges held."""
    chosen = band.drivers is None
    shift = intent.dial if intent and chosen else inputs.values["offset"]  # votes need comfort
    heating, setpoint, cooling = band.setpoints
    wanted = Setpoints(heating + shift, setpoint + shift, cooling + shift)
    if held := intent and intent.forced and intent.forced.edges:
        wanted, chosen = Setpoints(held[0], (held[0] + held[1]) / 2.0, held[1]), True
    guards = Guards(inputs, chosen=chosen)
    setpoints = guards.command(wanted, partial(dew_point, inputs, bundle.saturation))
    codes = inputs.codes({**guards.bound, "override": True} if held else guards.bound)
    goal = Goal(setpoints, guards.rounded_off(), guards.edges_in_use(), codes, guards.driest())
    return goal, guards
