"""The adaptive comfort temperature and its bands."""

from comfortd.comfort.results import Result, given, output
from comfortd.inputs.conditions import radiant_temperature
from comfortd.inputs.fields import FieldSet, Weather
from comfortd.inputs.hints import N
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics import adaptive
from comfortd.physics.namespace import Values


class Adaptive(Result[N]):
    """Comfortable operative temperatures in a building without mechanical cooling."""

    fields = FieldSet(Weather)
    fewest_array_rows = 5
    # Each is worked out once, if at all.
    _allowance: Values = None
    _usual_band: tuple[Values, Values] | None = None

    def __init__(self, inputs: Inputs, bundle: Bundle) -> None:
        super().__init__(inputs, bundle)
        xp, values = inputs.xp, inputs.values
        ashrae = values["standard"] == "ashrae"
        model = self._model = adaptive.model_of(xp, ashrae)
        if values["t_daily_means"] is None:
            self._mean = inputs.required("t_running_mean", "Give t_running_mean or t_daily_means.")
        else:
            self._mean = adaptive.running_mean(values["t_daily_means"])
        # Extending the line would call 15 °C comfortable in a frost.
        bounded = xp.clip(self._mean, model.lowest_mean, model.highest_mean)
        self._comfort = model.slope * bounded + model.intercept
        self._operative = None
        if values["tdb"] is not None or values["tr"] is not None or values["tg"] is not None:
            tdb = inputs.required("tdb", "tdb is required beside tr or tg.")
            tr = radiant_temperature(inputs, values["v"])
            self._operative = adaptive.operative_temperature(xp, tdb, tr, values["v"], ashrae)

    def _upper(self, width: Values) -> Values:
        limit = self._comfort + width
        if self._operative is None:
            return limit + adaptive.air_speed_allowance(self.inputs.values["v"], limit)
        if self._allowance is None:
            self._allowance = adaptive.air_speed_allowance(self.inputs.values["v"], self._operative)
        limit += self._allowance
        return limit

    def _band(self) -> tuple[Values, Values]:
        if self._usual_band is None:
            self._usual_band = self._comfort - self._model.below, self._upper(self._model.above)
        return self._usual_band

    def _beyond(self) -> tuple[Values, Values]:
        return self._mean < self._model.lowest_mean, self._mean > self._model.highest_mean

    @output(Q.TEMPERATURE)
    def t_comfort(self) -> Values:
        """The most comfortable operative temperature."""
        return self._comfort

    @output(Q.TEMPERATURE)
    def lower(self) -> Values:
        """Lower limit of ASHRAE's 80 % band, or of EN category II."""
        return self._band()[0]

    @output(Q.TEMPERATURE)
    def upper(self) -> Values:
        """Upper limit of that band."""
        return self._band()[1]

    @output(Q.TEMPERATURE)
    def lower_strict(self) -> Values:
        """Lower limit of ASHRAE's 90 % band, or of EN category I."""
        return self._comfort - self._model.below_strict

    @output(Q.TEMPERATURE)
    def upper_strict(self) -> Values:
        """Upper limit of that band."""
        return self._upper(self._model.above_strict)

    @output(Q.TEMPERATURE, nullable=True)
    def lower_relaxed(self) -> Values:
        """Lower limit of EN category III; null under ASHRAE."""
        return self._comfort - self._model.below_relaxed

    @output(Q.TEMPERATURE, nullable=True)
    def upper_relaxed(self) -> Values:
        """Upper limit of that band."""
        return self._upper(self._model.above_relaxed)

    @output(Q.TEMPERATURE)
    def t_running_mean(self) -> Values:
        """The running mean outdoor temperature that was used."""
        return self._mean

    @output("flag")
    def applicable(self) -> Values:
        """Whether the running mean is in the standard's range. Beyond it the bands stop moving."""
        low, high = self._beyond()
        return self.inputs.xp.logical_not(low | high)

    @output("codes")
    def warnings(self) -> Values:
        """t_running_mean_low or t_running_mean_high."""
        low, high = self._beyond()
        return self.inputs.codes({"t_running_mean_low": low, "t_running_mean_high": high})

    @output("word")
    def standard(self) -> Values:
        """The standard that was applied."""
        return self.inputs.values["standard"]

    @output(Q.TEMPERATURE, when=given("tdb"))
    def t_operative(self) -> Values:
        """The room's operative temperature, if tdb was given."""
        return self._operative

    @output("flag", when=given("tdb"))
    def comfortable(self) -> Values:
        """Whether it is between lower and upper."""
        lower, upper = self._band()
        return (self._operative >= lower) & (self._operative <= upper)
