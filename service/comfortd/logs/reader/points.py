"""The points in one file, whether it is wide, long, or a single point's history."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from comfortd.logs.read_options import TableError, TrendOptions
from comfortd.logs.reader.clock import describe_clock, place_in_utc
from comfortd.logs.reader.header import DATE
from comfortd.logs.reader.names import has, meaning, words
from comfortd.logs.reader.stamps import read_stamps
from comfortd.logs.table import Table, open_table

_TIME = "time|timestamp|datetime|date|ts|zeit|datum|uhrzeit|zeitstempel|last changed|last updated"
_VALUE = "(present |point )?value|state|reading|val|wert"
_POINT = (
    "(entity|point|tag|sensor|object|variable|metric|parameter|channel|device|item|measurement)"
    "( id| name| path)?|name|id|field|quantity"
)
_ZONE = "(zone|room|space|location|area|raum)( id| name| number| no)?"
_STATUS = "status|quality|flags?|reliability"
_UNTRUSTED = (
    r"(?i)\b(fault|down|stale|disabled|null|bad|error|offline|unreliable|invalid|uncertain|"
    r"fail(ed|ure)?|out.of.service|no.sensor)\b"
)
_TRUSTED = r"(?i)no.(fault|error)"


@dataclass
class Point:
    """One series. `rows` has time, local, cell, unit and flagged, in the order of the file."""

    name: str
    path: Path
    table: Table
    rows: pl.DataFrame
    listed_zone: str | None = None
    role: str | None = None
    zone: str = ""
    unit: str | None = None
    chosen: bool = False


@dataclass
class Notes:
    """What the user is told about the reading."""

    taken: list[str] = field(default_factory=list)
    skipped: dict[str, Counter[str]] = field(default_factory=dict)

    def skip(self, zone: str, reason: str, rows: int) -> None:
        if rows:
            self.skipped.setdefault(zone, Counter())[reason] += rows


def read_points(path: Path, options: TrendOptions, notes: Notes, *, timed: bool) -> list[Point]:
    table = open_table(path, options)
    if table.cells.is_empty():
        raise TableError(f"{path} has no rows below its header")
    try:
        return _points(path, table, options, notes, timed)
    except TableError as error:
        raise TableError(f"{path}: {error}") from error


def _points(
    path: Path, table: Table, options: TrendOptions, notes: Notes, timed: bool
) -> list[Point]:
    spoken_for = {name.casefold() for name in options.columns.values()}
    free = [name for name in table.cells.columns if name.casefold() not in spoken_for]

    def called(pattern: str, among: list[str] = free) -> str | None:
        fitting = [name for name in among if re.fullmatch(pattern, words(name))]
        return min(fitting, key=lambda name: words(name) in ("id", "state"), default=None)

    value, point = called(_VALUE, table.cells.columns), called(_POINT)
    zone = _chosen(table, options, "zone") or called(_ZONE)
    if words(value or "") == "state" and any(meaning(name).role == "tdb" for name in free):
        value = None
    if value is None:
        zone, point = zone or (point if words(point or "") != "id" else None), None
    if options.columns.get("zone") == "none":
        zone = None
    keys = {key: table.text(name) for key, name in (("zone", zone), ("point", point)) if name}
    series = pl.DataFrame(keys).hash_rows() if keys else pl.lit(0)
    times = _time_columns(table, options) if timed else []
    rows = _times(table, times, series, options, notes) if timed else _row_times(table)
    rows = rows.with_columns(**keys).with_row_index()
    notes.skip("", "more fields than the header", int(table.overlong.sum()))
    rows = rows.filter(~table.overlong & rows["time"].is_not_null())
    if rows.is_empty():
        raise TableError("every row has more fields than the header: quote cells with commas")
    for key in keys:
        notes.skip("", f"no {key} name", rows[key].null_count())
        rows = rows.drop_nulls(key)
    columns = [value] if value and point else table.cells.columns
    columns = [c for c in columns if c not in (*times, zone) and not _is_status(c)]
    unit = called("units?|uom|unit of measurement|einheit") if value else None
    names = _point_names(table, path, columns, None if point else value, options)
    units = table.text(unit) if unit else pl.lit(None, pl.String)
    parts = rows.partition_by(list(keys)) if keys else [rows]
    points = []
    for column, name in names.items():
        cells = table.cells.select(cell=column, unit=units, flagged=_flagged(table, column))
        for part in parts:
            own = cells if part.height == cells.height else cells[part["index"]]
            points.append(
                Point(
                    part["point"][0] if point else name,
                    path,
                    table,
                    own.hstack([part["time"], part["local"]]),
                    part["zone"][0] if zone else None,
                )
            )
    if not points:
        raise TableError("it has no column besides the times and the names")
    return points


def _chosen(table: Table, options: TrendOptions, role: str) -> str | None:
    name = options.columns.get(role, "none")
    known = {column.casefold(): column for column in table.cells.columns}
    if name != "none" and name.casefold() not in known:
        raise TableError(f"--column {role}={name} is none of {', '.join(table.cells.columns)}")
    return None if name == "none" else known[name.casefold()]


def _time_columns(table: Table, options: TrendOptions) -> list[str]:
    """The column of stamps, or those of the date and of the time of day."""
    head = table.cells.head(50)

    def mostly(name: str, pattern: str) -> bool:
        cells = head[name].drop_nulls().str.strip_chars()
        return 2 * cells.str.contains(pattern).sum() > len(cells)

    clocks = [c for c in head.columns if mostly(c, r"^(1899-12-3\d )?\d\d?:\d\d")]
    dated = [c for c in head.columns if mostly(c, DATE.pattern + r"|\w{3} \d\d?, \d{4}")]
    dated = [name for name in dated if name not in clocks]
    named = [c for c in head.columns if has(_TIME, words(c)) and c not in clocks]
    fitting = [name for name in dated if name in named] or dated or named
    column = _chosen(table, options, "time")
    if column is None or column in clocks:
        clocks = [column] if column else clocks
        column = next(iter(fitting), None)
    if column is None:
        raise TableError("no column holds dates: name the one with --column time=NAME")
    return (
        [column, clocks[0]]
        if clocks and not mostly(column, r"[1-9]\d?:|:[0-5]?[1-9]|:[1-5]")
        else [column]
    )


def _times(
    table: Table, names: list[str], series: pl.Series | pl.Expr, options: TrendOptions, notes: Notes
) -> pl.DataFrame:
    cells = table.text(names[0])
    if len(names) == 2:
        # A workbook gives a date a midnight, and a time of day a date.
        clock = table.text(names[1]).str.replace(r"^1899-12-3\d ", "")
        cells = cells.str.replace(r"[ T]00:00(:00)?$", "") + " " + clock
    stamps, how = read_stamps(cells, options)
    unread = stamps["local"].null_count()
    if unread > max(stamps.height / 2, 10) or unread == stamps.height:
        example = cells.filter(stamps["local"].is_null()).drop_nulls().first() or ""
        raise TableError(
            f"column {names[0]!r} holds {example!r:.40}, not a date and time like "
            "2026-07-14 08:00: name the right one with --column time=NAME"
        )
    stamps = stamps.with_columns(series=series)
    placed = place_in_utc(stamps, options.timezone)
    notes.skip(
        "", "no readable time", placed.filter(~table.overlong & stamps["local"].is_null()).height
    )
    notes.skip("", "a time that daylight saving skips", placed["time"].null_count() - unread)
    notes.taken.append(f"Time is from {' and '.join(map(repr, names))}, {how}.")
    notes.taken += describe_clock(stamps, options.timezone)
    return placed


def _row_times(table: Table) -> pl.DataFrame:
    """A minute for each row, where only the values matter."""
    local = (pl.int_range(table.cells.height) * 60_000_000).cast(pl.Datetime("us"))
    return pl.select(time=local.dt.replace_time_zone("UTC"), local=local)


def _is_status(name: str) -> bool:
    return has(_STATUS, words(name)) and meaning(name).role != "occupied"


def _flagged(table: Table, column: str) -> pl.Expr:
    """Whether a status marks the cell as bad: the column's own, or else the row's."""
    names = table.cells.columns
    statuses = [name for name in names if _is_status(name)]
    general = [s for s in statuses if re.fullmatch(f"(trend |status )?({_STATUS})", words(s))]
    if len(set(map(words, general))) < len(general):
        following = names[names.index(column) + 1 :][:1]
        own = [name for name in following if name in general]
    else:
        own = general + [s for s in statuses if words(s).startswith(f"{words(column)} ")]
    bad = (pl.col(s).str.contains(_UNTRUSTED) & ~pl.col(s).str.contains(_TRUSTED) for s in own)
    return pl.any_horizontal(pl.lit(False), *bad).fill_null(False)


def _point_names(
    table: Table, path: Path, columns: list[str], value: str | None, options: TrendOptions
) -> dict[str, str]:
    """Each column's point: from a key above the table, or for a lone value, a title or the file."""
    key = {words(row[0]): row[1] for row in table.titles if len(row) > 1 and row[1]}
    names = {c: c if meaning(c).role else key.get(words(c), c) for c in columns}
    if value and value not in options.columns.values():
        titles = [cell for row in table.titles for cell in row if cell]
        titles = [re.sub(r"^history:(.*/)?", "", title) for title in titles]
        histories = [title for title in titles if meaning(title).role]
        unit = meaning(value).unit
        name = histories[0] if histories else path.stem
        if not histories and any(c.startswith("history:") for r in table.titles for c in r):
            name = titles[0]
        names[value] = f"{name} ({unit})" if unit else name
    return names
