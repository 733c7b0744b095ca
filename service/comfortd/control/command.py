"""What every setpoint reply holds, however its band was found."""

from comfortd.comfort.results import Result, output
from comfortd.control.guards import Guards
from comfortd.control.search import Setpoints
from comfortd.inputs.hints import N
from comfortd.inputs.quantities import Quantity as Q
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values


class Command(Result[N]):
    """Guarded setpoints, and what they ask of the equipment."""

    setpoints: Setpoints
    _guards: Guards

    @output(Q.TEMPERATURE)
    def setpoint(self) -> Values:
        """Air temperature at which PMV is target_pmv; with a mode, that mode's edge."""
        return self.setpoints.setpoint

    @output(Q.TEMPERATURE)
    def heating_setpoint(self) -> Values:
        """Heat below this: the band's cool edge."""
        return self.setpoints.heating

    @output(Q.TEMPERATURE)
    def cooling_setpoint(self) -> Values:
        """Cool above this: the band's warm edge."""
        return self.setpoints.cooling

    @output("word")
    def action(self) -> Values:
        """heat below heating_setpoint, cool above cooling_setpoint, else hold."""
        tdb = self.inputs.values["tdb"]
        slack = 1e-9  # a reading equal to a setpoint, converted from °F
        otherwise = self._word(tdb > self.setpoints.cooling + slack, "cool", "hold")
        return self._word(tdb < self.setpoints.heating - slack, "heat", otherwise)

    @output("codes")
    def limited_by(self) -> Values:
        """What moved any of the three setpoints from its comfort value; empty if nothing did."""
        return self.inputs.codes(self._guards.bound)

    @output("word")
    def units(self) -> Values:
        """si or ip: the units of this reply."""
        return self.inputs.units.name


class Fixed(Command):
    """Setpoints for a room whose temperature is not known."""

    def __init__(self, guards: Guards, bundle: Bundle, setpoints: Setpoints) -> None:
        super().__init__(guards.inputs, bundle)
        self._guards, self.setpoints = guards, setpoints

    @output("word")
    def action(self) -> Values:
        """None is claimed."""
        return None
