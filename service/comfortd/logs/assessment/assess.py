"""Judges each row of a zone's log, with the calculations that the service itself would use."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl
from msgspec.structs import asdict

from comfortd.control.proposal import Refinements
from comfortd.inputs.conditions import Exposure
from comfortd.inputs.errors import InputError
from comfortd.logs.assessment import spans
from comfortd.logs.assessment.assumptions import Assumptions
from comfortd.logs.assessment.conditions import NO_CLOTHING, RowConditions, logged, plausible
from comfortd.logs.assessment.outdoors import Logged
from comfortd.logs.assessment.spans import HOUR, Spells
from comfortd.logs.trends import Trends
from comfortd.physics.namespace import Values

SETPOINTS = ("heating_setpoint", "setpoint", "cooling_setpoint")
HEATING, COOLING = -1, 1
_HEATING_WEATHER, _COOLING_WEATHER = 10.0, 20.0  # °C, a day's mean outdoors
_HELD = 0.5  # K from its setpoint, within which a room is taken to be held there
_CHUNK = 32768  # rows at once, which bounds the working memory
_THREADS = 4
_Map: TypeAlias = Callable[..., Iterator[int]]


@dataclass
class ZoneAssessment:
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
    zones: list[ZoneAssessment]
    skipped: Counter[str]  # of all zones, and of rows that belong to none
    taken: list[str]
    assumptions: Assumptions


def assess(
    trends: Trends,
    assumptions: Assumptions,
    progress: Callable[[str, int, int], None] | None = None,
) -> Assessment:
    frames = {name: frame for name, frame in trends.zones.items() if frame.height}
    total, done = sum(frame.height for frame in frames.values()), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        if progress:
            progress("Assessing", done, total)

    with ThreadPoolExecutor(min(pl.thread_pool_size(), _THREADS)) as pool:
        if total > 2 * _CHUNK * len(frames):
            zones = [_zone(name, frames[name], assumptions, pool.map, advance) for name in frames]
        else:  # too short to share among the threads, so each takes whole zones
            zones = []
            for zone in pool.map(lambda name: _zone(name, frames[name], assumptions), frames):
                zones.append(zone)
                advance(frames[zone.name].height)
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
        advice = "".join(f" {sentence}" for sentence in trends.left_out)
        if "no humidity" in skipped:
            advice += " Name the humidity with --column rh=NAME, or assume one with --rh."
        raise InputError("inconsistent", None, f"No row can be assessed ({reasons_given}).{advice}")
    return Assessment(zones, skipped, trends.taken, assumptions)


def _zone(
    name: str,
    frame: pl.DataFrame,
    assumptions: Assumptions,
    each: _Map = map,
    advance: Callable[[int], None] = lambda rows: None,
) -> ZoneAssessment:
    time, clock = (spans.epoch_seconds(frame[column]) for column in ("time", "local"))
    seconds, interval = spans.durations(time, assumptions.max_gap)
    conditions = RowConditions(frame, time, clock, assumptions.fixed)
    values, good, notes = conditions.values, conditions.good, conditions.notes
    if frame.height == 1:
        notes.append("One row has no interval, so it counts as no time.")

    if schedule := assumptions.schedule:
        occupancy, in_use = "schedule", schedule.overlap(clock, seconds)
        occupied = schedule.holds(clock) | (in_use > 0)
    elif (presence := logged(frame, "occupied")) is not None:
        occupancy, occupied = "column", presence != 0
        in_use = seconds * occupied
        if blanks := np.count_nonzero(np.isnan(presence) & good):
            notes.append(f"Rows with a blank occupancy, taken as occupied: {blanks:,}.")
    else:
        occupancy, occupied, in_use = "all", np.ones(len(time), dtype=bool), seconds

    conditions.add_radiant(clock, occupied)
    advance(int(np.count_nonzero(~good)))
    columns = _judge(conditions, occupied, assumptions, each, advance)
    columns |= {"hours": seconds / HOUR, "occupied": occupied, "occupied_hours": in_use / HOUR}
    for role in ("tdb", "rh", "tr", "v", "met", "clo"):
        if role in values:
            columns[role] = np.broadcast_to(values[role], len(time))
    real = {role: x for role in SETPOINTS if (x := plausible(frame, role, "tdb")) is not None}
    columns |= {f"real_{role}": column for role, column in real.items()}
    tdb = values["tdb"]
    mode_from, mode = _mode(assumptions.mode, tdb, real, conditions.outdoors)
    columns["mode"] = mode.astype(np.int8)
    columns["overcooled"] = (mode == COOLING) * np.maximum(columns["cooling_setpoint"] - tdb, 0)
    columns["overheated"] = (mode == HEATING) * np.maximum(tdb - columns["heating_setpoint"], 0)
    series = [pl.Series(key, column, nan_to_null=True) for key, column in columns.items()]
    rows = frame.select("time", "local").hstack(series)

    sensors = {role: logged(frame, role) for role in ("tdb", "rh", "dew_point", "tr", "t_out")}
    return ZoneAssessment(
        name=name,
        rows=rows if good.all() else rows.filter(good),
        skipped=conditions.skipped,
        interval=interval,
        gaps=spans.gaps(time, clock, seconds, good),
        stuck={
            role: spans.stuck(time, clock, seconds, readings)
            for role, readings in sensors.items()
            if readings is not None and role not in assumptions.fixed
        },
        occupancy=occupancy,
        clothing=conditions.clothing,
        mode_from=mode_from,
        notes=notes,
    )


def _picked(values: Mapping[str, Values], rows: Values) -> dict[str, Values]:
    return {name: x[rows] if np.ndim(x) else x for name, x in values.items()}


def _judge(
    conditions: RowConditions,
    occupied: Values,
    assumptions: Assumptions,
    each: _Map,
    advance: Callable[[int], None],
) -> dict[str, Values]:
    values, good = conditions.values, conditions.good
    columns = {name: np.zeros(len(good)) for name in ("pmv", "ppd", "outside_band", *SETPOINTS)}
    columns["applicable"] = np.zeros(len(good), dtype=bool)
    columns["verdict"] = np.zeros(len(good), dtype=np.int8)

    def fill(rows: Values) -> int:
        given = _picked(values, rows)
        vote = assumptions.pmv(given)
        refined = Refinements(**_picked(asdict(conditions.refined), rows))
        goal = assumptions.goal({**given, "occupied": occupied[rows]}, refined)
        found = (vote.pmv, vote.ppd, vote.applicable, *goal)
        for name, column in zip(("pmv", "ppd", "applicable", *SETPOINTS), found, strict=True):
            columns[name][rows] = column
        side = np.sign(vote.pmv) * (abs(vote.pmv) >= assumptions.comfort_limit)
        columns["verdict"][rows] = side
        if len(outside := np.flatnonzero(side)):
            now = Exposure(*(column[outside] for column in vote.exposure))
            follow = np.broadcast_to(refined.walls_follow, len(rows))[outside]
            edge = assumptions.comfort_edge(given, now, vote.pmv[outside], side[outside], follow)
            columns["outside_band"][rows[outside]] = now.tdb - edge
        return len(rows)

    judged = np.flatnonzero(good)
    chunks = [judged[at : at + _CHUNK] for at in range(0, len(judged), _CHUNK)]
    for count in each(fill, chunks):
        advance(count)
    return columns


def _mode(
    given: str | None, tdb: Values, real: Mapping[str, Values], outdoors: Logged | None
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
    mean = outdoors.day_mean
    return "weather", HEATING * (mean <= _HEATING_WEATHER) + COOLING * (mean >= _COOLING_WEATHER)
