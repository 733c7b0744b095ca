"""Wall clocks placed in UTC, through the changes of daylight saving."""

from datetime import timedelta

import polars as pl

from comfortd.inputs.errors import excerpt
from comfortd.logs.read_options import TableError

_LOCAL, _OFFSET = pl.col("local"), pl.col("offset")
_HOUR = timedelta(hours=1)


def place_in_utc(stamps: pl.DataFrame, timezone: str | None) -> pl.DataFrame:
    """`time` and `local` for rows of `local`, `offset` and `series`, in the order of the file.

    `time` is null where the clock shows an hour that its time zone skipped.
    """
    stated = (_LOCAL - _OFFSET.cast(pl.Duration("us"))).dt.replace_time_zone("UTC")
    if timezone is None:
        return stamps.select(
            pl.coalesce(stated, _LOCAL.dt.replace_time_zone("UTC")).alias("time"), "local"
        )
    try:
        early, late = (
            stamps["local"].dt.replace_time_zone(timezone, ambiguous=which, non_existent="null")
            for which in ("earliest", "latest")
        )
    except pl.exceptions.PolarsError as error:
        raise TableError(
            f"--timezone {excerpt(timezone)!r} is unknown: give a name like Europe/Brussels"
        ) from error
    second = _second_pass(stamps, early != late)
    placed = pl.when(second).then(late).otherwise(early).dt.convert_time_zone("UTC")
    time = pl.coalesce(stated, placed)
    return stamps.select(
        time=time, local=time.dt.convert_time_zone(timezone).dt.replace_time_zone(None)
    )


def _second_pass(stamps: pl.DataFrame, twice: pl.Series) -> pl.Series:
    """The rows after the clock went back: past a step backwards, or else repeats of a stamp."""
    rows = stamps.with_row_index().filter(twice)
    step = _LOCAL.diff().dt.total_microseconds()
    if rows.height and stamps.select(step.sign().over("series").sum()).item() < 0:
        rows = rows.reverse()
    back = (step < 0).fill_null(False)
    second = pl.when(back.any()).then(back.cum_sum() > 0).otherwise(~_LOCAL.is_first_distinct())
    rows = rows.with_columns(night=_LOCAL.dt.date()).filter(second.over("series", "night"))
    return pl.repeat(False, stamps.height, eager=True).scatter(rows["index"], True)


def describe_clock(stamps: pl.DataFrame, timezone: str | None) -> list[str]:
    """Which time zone was taken, and any change of daylight saving that it leaves open."""
    offsets = stamps["offset"].drop_nulls().unique().sort() // 60_000_000
    if len(offsets):
        listed = ", ".join(f"{'-+'[m >= 0]}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in offsets)
        local = f"that of {timezone}" if timezone else "as stamped (--timezone changes it)"
        return [f"Times carry their offset from UTC ({listed}); local time is {local}."]
    if timezone:
        return [f"Times are local to {timezone}."]
    # Nearly every country changes its clocks early on a Sunday, in spring and in autumn.
    nights = stamps.filter(_LOCAL.dt.hour() <= 4).filter(
        _LOCAL.dt.weekday() == 7, _LOCAL.dt.month().is_in([3, 4, 9, 10, 11])
    )
    step = _LOCAL.diff()
    nights = nights.with_columns(night=_LOCAL.dt.date()).sort("local")
    changes = nights.group_by("night", "series").agg(
        repeats=_LOCAL.n_unique() < pl.len(),
        skips=(step.max() - step.median() - _HOUR).abs() < _HOUR / 30,
    )
    notes = ["Times have no time zone and are taken as they are (--timezone names one)."]
    for change, result in (("repeats", "a repeated time counts once"), ("skips", "it is a gap")):
        if days := changes.filter(change)["night"].unique().sort().cast(pl.String).to_list():
            notes.append(
                f"The clock {change} time on the night of {', '.join(days)}, as for daylight "
                f"saving; without --timezone {result}."
            )
    return notes
