"""Completes a zone's columns into the conditions of each row, and notes the rows that have none."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import polars as pl

from comfortd.control.margins import default_margins
from comfortd.control.proposal import Refinements
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.conditions import relative_humidity, tabulated_clothing
from comfortd.inputs.fields import ROOM_RANGE
from comfortd.inputs.kinds import Number
from comfortd.inputs.reader import Inputs
from comfortd.logs.assessment.outdoors import Logged, over_a_log
from comfortd.logs.assessment.spans import DAY
from comfortd.logs.assessment.spikes import spikes
from comfortd.logs.assessment.walls import Estimates, estimates
from comfortd.physics import moist_air, occupant
from comfortd.physics.namespace import Values
from comfortd.sites.sensing.sensors import RULES
from comfortd.sites.sensing.weather import DAYS

NO_CLOTHING = "no --clo or outdoor temperature"
_MISSING = {"tdb": "no air temperature", "rh": "no humidity", "clo": NO_CLOTHING}


def number_field(name: str) -> Number:
    return cast(Number, Setpoint.fields[name])


def logged(frame: pl.DataFrame, role: str) -> Values:
    """A column with NaN in its blanks; None if it is absent or all blank."""
    if role not in frame.columns or frame[role].null_count() == frame.height:
        return None
    return frame[role].cast(pl.Float64).to_numpy()


def plausible(frame: pl.DataFrame, role: str, field: str) -> Values:
    """As `logged`, with values beyond the field's range, such as fault codes, as blanks."""
    if (column := logged(frame, role)) is None:
        return None
    accepted = number_field(field).accepts(column)
    return np.where(accepted, column, np.nan) if accepted.any() else None


class RowConditions:
    """`values` holds, in SI, an array or one value for each field; `good` says for which rows."""

    def __init__(
        self, frame: pl.DataFrame, time: Values, clock: Values, fixed: Mapping[str, Any]
    ) -> None:
        self._frame, self._fixed, self._time = frame, fixed, time
        self.good = np.ones(frame.height, dtype=bool)
        self.skipped: Counter[str] = Counter()
        self.notes: list[str] = []
        self.values: dict[str, Values] = dict(fixed)
        self.refined = Refinements()
        self._take("tdb", self._believed("tdb", logged(frame, "tdb")))
        if "rh" not in fixed:
            self._take("rh", self._humidity())
        for name, alternative in (("v", "vr"), ("met", "met")):
            if name not in fixed and alternative not in fixed:
                default = number_field(name).default
                self._optional(name, default, f"{default:g} {number_field(name).quantity}")
        self._t_out = self._believed("t_out", plausible(frame, "t_out", "t_out"), needed=False)
        self.outdoors = self._weather(time, clock)
        morning = fixed.get("t_out", self.outdoors and self.outdoors.t_out)
        if morning is not None:
            # Unknown weather must not narrow the band as a hot spell does, so it passes as cold.
            self.values["t_out"] = np.nan_to_num(morning, nan=0.0)
        self.clothing = "option"
        if fixed.get("clo") == occupant.BY_ASHRAE_55:
            self.clothing = "weather"
            self._take("clo", self._dressed("t_out", morning, clo="ashrae55"))
        elif "clo" not in fixed and "clo_dynamic" not in fixed:
            self._take("clo", self._clothing())

    def add_radiant(self, clock: Values, occupied: Values) -> None:
        """`tr` as logged, or else as a zone would estimate it, or else as the air."""
        tdb = self.values["tdb"]
        column = self._believed("tr", logged(self._frame, "tr"), needed=False)
        tr = np.full(len(tdb), np.nan) if column is None else column
        blank = np.isnan(tr) & self.good
        has_history = self.outdoors is not None and self._time[-1] - self._time[0] >= DAY
        if has_history and "t_out" not in self._fixed and blank.any():
            air = np.where(self.good, tdb, np.nan)
            sound = np.where(number_field("tr").accepts(tr), tr, np.nan)
            found = estimates(self._time, clock, air, self._t_out, sound, occupied)
            if (estimated := blank & ~np.isnan(found.tr)).any():
                blank &= ~estimated
                tr = column = np.where(estimated, found.tr.clip(*ROOM_RANGE), tr)
                self._allow_for(found, estimated, ~blank)
        if column is not None:
            if count := np.count_nonzero(blank):
                self.notes.append(f"Rows with a blank tr, taken as tdb: {count:,}.")
            self._take("tr", np.where(np.isnan(tr), tdb, tr))

    def _allow_for(self, found: Estimates, estimated: Values, known: Values) -> None:
        self.notes.append(
            "Rows with tr estimated from the air's history and the weather, "
            f"which may be 1 K or 0.1 PMV off: {np.count_nonzero(estimated):,}."
        )
        weather = occupant.running_mean_from_morning(self.values["t_out"])
        heating, cooling = default_margins(np, known, weather, clothing_guessed=False)
        self.refined = Refinements(
            np.where(estimated, found.walls_follow, 1.0),
            np.where(estimated, found.heating_margin, heating),
            np.where(estimated, found.cooling_margin, cooling),
        )

    def _refuse(self, bad: Values, reason: str) -> None:
        if count := int(np.count_nonzero(bad & self.good)):
            self.skipped[reason] += count
            self.good &= ~bad

    def _believed(self, name: str, column: Values, *, needed: bool = True) -> Values:
        """With its spikes as blanks. Their rows are skipped if the reading is `needed`."""
        if column is None or name not in RULES:
            return column
        suspect = spikes(RULES[name], self._time, column, number_field(name).accepts(column))
        if not (count := np.count_nonzero(suspect)):
            return column
        if needed:
            self._refuse(suspect, f"{name} is a suspect spike")
        else:
            self.notes.append(f"Suspect spikes of {name}, taken as blank: {count:,}.")
        return np.where(suspect, np.nan, column)

    def _take(self, name: str, column: Values) -> None:
        # `Inputs` would refuse the same rows, but with a sentence each, which is far slower.
        column = np.broadcast_to(np.nan if column is None else column, len(self.good))
        field = number_field(name)
        if field.overshoot:
            overshot = (column > field.high) & (column <= field.high + field.overshoot)
            column = np.where(overshot, field.high, column)
        self._refuse(np.isnan(column), _MISSING.get(name, f"no {name}"))
        limits = f"{field.low:g} to {field.high:g} {field.quantity}"
        self._refuse((column < field.low) | (column > field.high), f"{name} is outside {limits}")
        self._refuse(~field.accepts(column), f"{name} looks like a fraction")
        self.values[name] = column

    def _optional(self, name: str, otherwise: Values, described: str) -> None:
        if (column := logged(self._frame, name)) is not None:
            column = self._believed(name, column, needed=False)
            blank = np.isnan(column)
            if count := np.count_nonzero(blank & self.good):
                self.notes.append(f"Rows with a blank {name}, taken as {described}: {count:,}.")
            self._take(name, np.where(blank, otherwise, column))

    def _humidity(self) -> Values:
        rh, dew_point = logged(self._frame, "rh"), plausible(self._frame, "dew_point", "dew_point")
        rh = self._believed("rh", rh, needed=dew_point is None)
        dew_point = self._believed("dew_point", dew_point, needed=rh is None)
        if dew_point is None:
            return rh
        rh = np.full(len(dew_point), np.nan) if rh is None else rh.copy()
        rows = np.flatnonzero(np.isnan(rh) & ~np.isnan(dew_point) & self.good)
        air = {"tdb": self.values["tdb"][rows], "dew_point": dew_point[rows]}
        inputs = Inputs(Setpoint.fields, air)
        rh[rows] = relative_humidity(inputs, moist_air.saturation_pressure)
        if inputs.failed is not None:
            impossible = np.zeros(len(rh), dtype=bool)
            impossible[rows] = inputs.failed
            self._refuse(impossible, "dew_point is above the air temperature")
        return rh

    def _weather(self, time: Values, clock: Values) -> Logged | None:
        if (readings := self._t_out) is None or np.isnan(readings).all():
            return None
        outdoors = over_a_log(time, clock, readings)
        if late := np.count_nonzero((outdoors.age > DAY) & (outdoors.age <= DAYS * DAY)):
            self.notes.append(
                f"Rows over a day from an outdoor reading, given its weather: {late:,}."
            )
        outdoors.day_mean[outdoors.age > DAY] = np.nan
        for column in outdoors.t_out, outdoors.t_running_mean:
            column[outdoors.age > DAYS * DAY] = np.nan
        return outdoors

    def _clothing(self) -> Values:
        column = logged(self._frame, "clo")
        self.clothing = "weather" if column is None else "column"
        if given := [name for name in ("t_running_mean", "t_out") if name in self._fixed]:
            usual = self._dressed(given[0], self._fixed[given[0]])
        elif self.outdoors:
            mean, first = self.outdoors.t_running_mean, self.outdoors.t_out
            mean = np.where(np.isnan(mean), occupant.running_mean_from_morning(first), mean)
            usual = self._dressed("t_running_mean", mean)
        else:
            return column
        return usual if column is None else np.where(np.isnan(column), usual, column)

    def _dressed(self, name: str, weather: Values, **rule: str) -> Values:
        """The clothing that the service would assume in that weather; NaN where it is unknown."""
        if weather is None:
            return None
        met = np.where(self.good, {**Setpoint.fields.defaults, **self.values}["met"], 1.0)
        inputs = Inputs(Setpoint.fields, {name: np.nan_to_num(weather), "met": met, **rule})
        return np.where(np.isnan(weather), np.nan, tabulated_clothing(inputs))
