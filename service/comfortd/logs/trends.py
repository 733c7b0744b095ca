"""Trend logs as one frame for each zone, in SI units."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl

from comfortd.logs.read_options import TableError, TrendOptions
from comfortd.logs.reader.points import Notes, Point, read_points
from comfortd.logs.reader.readings import read_values
from comfortd.logs.reader.roles import cast_roles, group_zones, listed

__all__ = ["ROLES", "TableError", "TrendOptions", "Trends", "read_trends"]

_MEASURED = ("tdb", "rh", "dew_point", "tr", "v", "t_out")
_SETTINGS = ("met", "clo", "occupied", "setpoint", "heating_setpoint", "cooling_setpoint")
ROLES = (*_MEASURED, *_SETTINGS)
# A value holds for two of its point's usual steps, within these bounds.
_SHORTEST_HOLD, _LONGEST_HOLD = timedelta(minutes=15), timedelta(hours=3)
_SETTING_HOLD = timedelta(days=4)  # a long weekend, for a setting that is logged only on change
_POLLING_LAG = timedelta(minutes=1)  # between the points of one scan
_TIME, _VALUE = pl.col("time"), pl.col("value")


@dataclass(frozen=True)
class Trends:
    """Each zone's rows at the times of its air temperature: `time` in UTC, `local`, and the roles.

    `taken` says how the files were read. `skipped` counts dropped rows by zone ("" for whole
    files) and reason.
    """

    zones: dict[str, pl.DataFrame]
    taken: list[str]
    skipped: dict[str, dict[str, int]]


def read_trends(
    paths: Sequence[Path],
    options: TrendOptions,
    progress: Callable[[str, int, int], None] | None = None,
    *,
    roles: Sequence[str] = ROLES,
    timed: bool = True,
) -> Trends:
    """Read files that together log some zones. Unless `timed`, rows count as minutes from 1970."""
    report = progress or (lambda stage, done, total: None)
    notes, points = Notes(), []
    paths = list(dict.fromkeys(map(Path, paths)))
    if not paths:
        raise TableError("no file is given")
    for done, path in enumerate(paths):
        report("Reading", done, len(paths))
        points += read_points(path, options, notes, timed=timed)
    report("Reading", len(paths), len(paths))
    cast_roles(points, options.columns, roles)
    grouped, zones = group_zones(points, notes), {}
    sources: dict[tuple[str, str], list[Point]] = defaultdict(list)
    for done, (zone, found) in enumerate(grouped.items()):
        report("Aligning", done, len(grouped))
        found = {role: found[role] for role in roles if role in found}
        zones[zone] = _align(zone, _read_zone(zone, found, options, notes, sources), notes)
    report("Aligning", len(grouped), len(grouped))
    taken = [f"{role} is from {listed(used)}{unit}." for (role, unit), used in sources.items()]
    if all(frame["tdb"].is_null().all() for frame in zones.values()):
        raise TableError(
            f"{listed([p for found in grouped.values() for p in found['tdb']])} holds no usable "
            "temperature: choose another with --column tdb=NAME"
        )
    if any("\ufffd" in zone for zone in zones):
        notes.taken.append("Some names are not UTF-8: --encoding, such as cp1252, mends them.")
    skipped = {zone: dict(reasons) for zone, reasons in notes.skipped.items()}
    return Trends(zones, list(dict.fromkeys(taken + notes.taken)), skipped)


def _read_zone(
    zone: str,
    found: dict[str, list[Point]],
    options: TrendOptions,
    notes: Notes,
    sources: dict[tuple[str, str], list[Point]],
) -> dict[str, pl.DataFrame]:
    series, room_unit = {}, None
    bad: Counter[str] = Counter()
    for role in sorted(found, key=lambda role: role != "tdb"):
        pieces = []
        for point in found[role]:
            read = read_values(point, options.temperature_unit, room_unit)
            room_unit = read.unit if role == "tdb" else room_unit
            unit = f", in {read.unit}" if read.unit else ""
            sources[role, unit + " (judged by the values)" * read.guessed].append(point)
            bad[role] += read.bad
            pieces.append(read.rows)
        series[role] = pl.concat(pieces)
    if counts := ", ".join(f"{count:,} of {role}" for role, count in bad.items() if count):
        notes.taken.append(
            f"Values in {zone!r} that are flagged, impossible or not numbers count as missing: "
            f"{counts}."
        )
    return series


def _align(zone: str, series: dict[str, pl.DataFrame], notes: Notes) -> pl.DataFrame:
    # Where a column is mostly blank, the points share a table and not their times. A blank then
    # says only that it was another point's turn.
    shares = [rows["blank"].to_numpy().mean() for rows in series.values()]
    if any(0.45 < share < 1 for share in shares):
        series = {role: rows.filter(~pl.col("blank")) for role, rows in series.items()}
    air = series.pop("tdb")
    ordered = _in_order(air)
    times = ordered["time"]
    columns = {"time": times, "local": ordered["local"], "tdb": ordered["value"]}
    frame = pl.DataFrame(
        columns | {role: _at_times(times, rows, role) for role, rows in series.items()}
    )
    notes.skip(zone, "repeated time", air.height - frame.height)
    if not frame["tdb"].has_nulls():
        return frame
    filled = frame.select(pl.any_horizontal(pl.exclude("time", "local").is_not_null()))
    used = filled.to_series().arg_true()
    if used.is_empty():
        return frame
    notes.skip(zone, "no reading yet, or no more", frame.height - (used[-1] + 1 - used[0]))
    return frame[used[0] : used[-1] + 1]


def _in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """By rising time, with the first usable value of each time."""
    if (np.diff(rows["time"].to_physical().to_numpy()) > 0).all():
        return rows
    rows = rows.sort(_TIME, _VALUE.is_null(), maintain_order=True)
    return rows.filter(_TIME.ne_missing(_TIME.shift()))


def _at_times(times: pl.Series, rows: pl.DataFrame, role: str) -> pl.Series:
    rows = _in_order(rows)
    if rows["time"].equals(times):
        return rows["value"]
    step, repeats = rows.select(_TIME.diff().median(), (_VALUE.shift() == _VALUE).mean()).row(0)
    hold = min(max(2 * (step or _SHORTEST_HOLD), _SHORTEST_HOLD), _LONGEST_HOLD)
    if role in _SETTINGS and (repeats or 0) < 0.5:
        hold = _SETTING_HOLD
    rows = rows.select("time", "value", logged="time")
    before = times.to_frame().join_asof(rows, on="time", tolerance=hold)
    after = times.to_frame().join_asof(rows, on="time", strategy="forward", tolerance=_POLLING_LAG)
    nearer = (after["logged"] - times < times - before["logged"]).fill_null(
        before["logged"].is_null()
    )
    return after["value"].zip_with(nearer, before["value"])
