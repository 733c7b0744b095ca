"""Judges each row of a zone's log, with the calculations that the service itself would use."""

from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from comfortd.comfort import COMFORT_LIMIT, Pmv
from comfortd.control.guards import device_grid
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import ROOM_RANGE
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import SI, Units
from comfortd.inputs.reader import Inputs
from comfortd.logs.assessment import spans
from comfortd.logs.assessment.conditions import NO_CLOTHING, RowConditions, logged, plausible
from comfortd.logs.assessment.schedule import Schedule
from comfortd.logs.assessment.spans import DAY, HOUR, Spells
from comfortd.logs.trends import Trends
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values

SETPOINTS = ("heating_setpoint", "setpoint", "cooling_setpoint")
HEATING, COOLING = -1, 1
_HEATING_WEATHER, _COOLING_WEATHER = 10.0, 20.0  # °C, a day's mean outdoors
_HELD = 0.5  # K from its setpoint, within which a room is taken to be held there
_CHUNK = 32768  # rows at once, which bounds the working memory
_THREADS = 4


class Settings:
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

    def recommended(self, values: Mapping[str, Values]) -> Setpoint:
        """In the user's units, since ``step`` counts in them."""
        given = dict(values)
        for name, value in values.items():
            field = Setpoint.fields[name]
            if isinstance(field, Number) and (unit := self.units.differing.get(field.quantity)):
                given[name] = unit.from_si(value)
        return Setpoint(Inputs(Setpoint.fields, given, self.units), self.bundle)

    def comfort_edges(self, values: Mapping[str, Values]) -> tuple[Values, Values]:
        """The air temperatures at which PMV is at the comfort limit, free of every guard."""
        kept = (Pmv.fields.keys() - {"t_out"}) | {"humidity_hold", "radiant"}
        given = {name: value for name, value in values.items() if name in kept}
        given |= {"band": self.comfort_limit, "step": 0.0, "min_gap": 0.0}
        given["min_setpoint"], given["max_setpoint"] = ROOM_RANGE
        band = Setpoint(Inputs(Setpoint.fields, given), self.bundle)
        return band.heating_setpoint, band.cooling_setpoint


@dataclass
class Zone:
    """One zone's assessment.

    `rows` has the rows with a result, in SI: ``time`` and ``local``; ``hours``, ``occupied`` and
    ``occupied_hours``; the conditions; ``pmv``, ``ppd``, ``applicable``, ``verdict`` (−1 too
    cool, 0, 1 too warm) and ``outside_band``; the `SETPOINTS`, and those logged as ``real_*``;
    ``mode`` (`HEATING`, `COOLING`, or 0 for neither or unknown), ``overcooled``, ``overheated``.
    """

    name: str
    rows: pl.DataFrame
    skipped: Counter[str]
    interval: float  # s
    gaps: Spells
    stuck: dict[str, Spells]
    occupancy: str  # schedule, column or all
    clothing: str  # option, column or weather
    mode_from: str | None  # option, setpoints or weather
    notes: list[str]


@dataclass
class Assessment:
    zones: list[Zone]
    skipped: Counter[str]  # of all zones, and of rows that belong to none
    taken: list[str]
    settings: Settings


def assess(
    trends: Trends, settings: Settings, progress: Callable[[str, int, int], None] | None = None
) -> Assessment:
    frames = {name: frame for name, frame in trends.zones.items() if frame.height}
    total, done = sum(frame.height for frame in frames.values()), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        if progress:
            progress("Assessing", done, total)

    zones = [_zone(name, frame, settings, advance) for name, frame in frames.items()]
    skipped = sum((zone.skipped for zone in zones), Counter[str]())
    for reasons in trends.skipped.values():
        skipped.update(reasons)
    for zone in zones:
        zone.skipped.update(trends.skipped.get(zone.name, {}))
    if not any(zone.rows.height for zone in zones):
        if NO_CLOTHING in skipped:
            message = (
                "The log has no clothing or outdoor temperature, and a guess would move the "
                "setpoint by 3 K. Give --clo, such as 0.5 for summer or 1.0 for winter."
            )
            raise InputError("missing_field", "clo", message)
        reasons_given = "; ".join(f"{why}: {count:,}" for why, count in skipped.most_common())
        advice = " Give --rh to assume a humidity." if "no humidity" in skipped else ""
        raise InputError("inconsistent", None, f"No row can be assessed ({reasons_given}).{advice}")
    return Assessment(zones, skipped, trends.taken, settings)


def _zone(
    name: str, frame: pl.DataFrame, settings: Settings, advance: Callable[[int], None]
) -> Zone:
    time, clock = (spans.epoch_seconds(frame[column]) for column in ("time", "local"))
    seconds, interval = spans.durations(time, settings.max_gap)
    conditions = RowConditions(frame, clock, settings.fixed)
    values, good, notes = conditions.values, conditions.good, conditions.notes
    advance(int(np.count_nonzero(~good)))
    if frame.height == 1:
        notes.append("One row has no interval, so it counts as no time.")

    if schedule := settings.schedule:
        occupancy, in_use = "schedule", schedule.overlap(clock, seconds)
        occupied = schedule.holds(clock) | (in_use > 0)
    elif (presence := logged(frame, "occupied")) is not None:
        occupancy, occupied = "column", presence != 0
        in_use = seconds * occupied
        if blanks := np.count_nonzero(np.isnan(presence) & good):
            notes.append(f"Rows with a blank occupancy, taken as occupied: {blanks:,}.")
    else:
        occupancy, occupied, in_use = "all", np.ones(len(time), dtype=bool), seconds

    columns = _judge(values, good, occupied, settings, advance)
    columns |= {"hours": seconds / HOUR, "occupied": occupied, "occupied_hours": in_use / HOUR}
    for role in ("tdb", "rh", "tr", "v", "met", "clo"):
        if role in values:
            columns[role] = np.broadcast_to(values[role], len(time))
    real = {role: x for role in SETPOINTS if (x := plausible(frame, role, "tdb")) is not None}
    columns |= {f"real_{role}": column for role, column in real.items()}
    tdb = values["tdb"]
    mode_from, mode = _mode(settings.mode, tdb, real, plausible(frame, "t_out", "t_out"), clock)
    columns["mode"] = mode.astype(np.int8)
    columns["overcooled"] = (mode == COOLING) * np.maximum(columns["cooling_setpoint"] - tdb, 0)
    columns["overheated"] = (mode == HEATING) * np.maximum(tdb - columns["heating_setpoint"], 0)
    series = [pl.Series(key, column, nan_to_null=True) for key, column in columns.items()]
    rows = frame.select("time", "local").hstack(series)

    sensors = {role: logged(frame, role) for role in ("tdb", "rh", "dew_point", "tr", "t_out")}
    return Zone(
        name=name,
        rows=rows if good.all() else rows.filter(good),
        skipped=conditions.skipped,
        interval=interval,
        gaps=spans.gaps(time, clock, seconds, good),
        stuck={
            role: spans.stuck(time, clock, seconds, readings)
            for role, readings in sensors.items()
            if readings is not None and role not in settings.fixed
        },
        occupancy=occupancy,
        clothing=conditions.clothing,
        mode_from=mode_from,
        notes=notes,
    )


def _picked(values: Mapping[str, Values], rows: Values) -> dict[str, Values]:
    return {name: x[rows] if np.ndim(x) else x for name, x in values.items()}


def _judge(
    values: Mapping[str, Values],
    good: Values,
    occupied: Values,
    settings: Settings,
    advance: Callable[[int], None],
) -> dict[str, Values]:
    columns = {name: np.zeros(len(good)) for name in ("pmv", "ppd", "outside_band", *SETPOINTS)}
    columns["applicable"] = np.zeros(len(good), dtype=bool)
    columns["verdict"] = np.zeros(len(good), dtype=np.int8)

    def fill(rows: Values) -> int:
        given = _picked(values, rows)
        vote = settings.pmv(given)
        command = settings.recommended({**given, "occupied": bool(occupied[rows[0]])})
        for result, names in (vote, ("pmv", "ppd", "applicable")), (command, SETPOINTS):
            for name in names:
                columns[name][rows] = getattr(result, name)
        outside = abs(vote.pmv) >= settings.comfort_limit
        columns["verdict"][rows] = np.sign(vote.pmv) * outside
        if outside.any():
            tdb, edges = given["tdb"][outside], settings.comfort_edges(_picked(given, outside))
            columns["outside_band"][rows[outside]] = tdb - np.clip(tdb, *edges)
        return len(rows)

    # Apart, because `Inputs` reads an array of flags one at a time.
    groups = np.flatnonzero(good & occupied), np.flatnonzero(good & ~occupied)
    chunks = [rows[at : at + _CHUNK] for rows in groups for at in range(0, len(rows), _CHUNK)]
    with ThreadPoolExecutor(min(pl.thread_pool_size(), _THREADS)) as pool:
        for count in pool.map(fill, chunks):
            advance(count)
    return columns


def _mode(
    given: str | None, tdb: Values, real: Mapping[str, Values], outdoors: Values, clock: Values
) -> tuple[str | None, Values]:
    """The evidence for whether each row was being heated or cooled, and what it says."""
    if given:
        return "option", np.full(len(tdb), COOLING if given == "cooling" else HEATING)
    if real.keys() - {"setpoint"}:
        above = tdb - real.get("heating_setpoint", np.nan)
        below = real.get("cooling_setpoint", np.nan) - tdb
        heated, cooled = (above <= _HELD) & ~(below <= above), (below <= _HELD) & ~(above <= below)
        return "setpoints", HEATING * heated + COOLING * cooled
    if outdoors is None:
        return None, np.zeros(len(tdb))
    days = pl.DataFrame({"day": clock // DAY, "t": outdoors}, nan_to_null=True)
    mean = days.select(pl.col("t").mean().over("day")).to_series().to_numpy()
    return "weather", HEATING * (mean <= _HEATING_WEATHER) + COOLING * (mean >= _COOLING_WEATHER)
