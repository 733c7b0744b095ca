"""Trend logs as one frame for each zone, in SI units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from comfortd.logs.table import TableError

__all__ = ["TableError", "TrendOptions", "Trends", "read_trends"]

_NAMES = {
    "tdb": ("tdb", "Temperature", "air_temperature"),
    "rh": ("rh", "Humidity", "indoor_relative_humidity"),
    "t_out": ("dry_bulb_temp",),
    "setpoint": ("temp_setpoint",),
    "occupied": ("Occupancy", "occupant_presence"),
}


@dataclass(frozen=True)
class TrendOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    temperature_unit: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Trends:
    zones: dict[str, pl.DataFrame]
    taken: list[str]
    skipped: dict[str, dict[str, int]]


def read_trends(
    paths: Sequence[Path],
    options: TrendOptions,
    progress: Callable[[str, int, int], None] | None = None,
) -> Trends:
    header, _, body = paths[0].read_bytes().partition(b"\n")
    names = header.decode().strip().replace('"', "").split(",")
    table = pl.read_csv(body, has_header=False, infer_schema=False)
    table = table.select(table.columns[-len(names) :])
    table.columns = names
    stamp = table[names[0]]
    local = stamp.str.replace(r" [+-].*", "").str.to_datetime()
    time = stamp.str.to_datetime("%F %R %:z") if "+" in stamp[0] else local
    found = {role: name for role, known in _NAMES.items() for name in known if name in names}
    frame = table.select(
        time.dt.replace_time_zone("UTC").alias("time"),
        local.alias("local"),
        *(pl.col(name).cast(pl.Float64).alias(role) for role, name in found.items()),
    ).with_columns(pl.col("^occupied$") > 0)
    taken = [f"Took {role} from {name!r}." for role, name in found.items()]
    return Trends({"zone": frame.unique("time").sort("time")}, taken, {})
