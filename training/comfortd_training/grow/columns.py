"""The columns of a user's table, by name."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import polars as pl

from comfortd.logs.table import TableError, read_table
from comfortd_training.export import Array
from comfortd_training.job import TrainingError


def open_table(path: Path) -> pl.DataFrame:
    try:
        return read_table(path)
    except TableError as error:
        raise TrainingError(str(error)) from error


def numbers(table: pl.DataFrame, names: Sequence[str], path: Path) -> Array:
    """The named columns side by side, with NaN for each cell that is blank or not finite."""
    for name in names:
        if name not in table.columns:
            known = {column.lower(): column for column in table.columns}
            close = get_close_matches(name.lower(), known, n=1)
            hint = f"Did you mean {known[close[0]]!r}?" if close else f"It has: {table.columns}"
            raise TrainingError(f"{path} has no column {name!r}. {hint}")
        cells = table[name].drop_nulls()
        if cells.is_empty():
            raise TrainingError(f"column {name!r} of {path} is blank")
        if not cells.dtype.is_numeric():
            text = cells.cast(pl.String)
            unread = text.str.replace(",", ".").cast(pl.Float64, strict=False).is_null()
            example = text[unread.arg_max() or 0]
            raise TrainingError(f"column {name!r} of {path} holds {example!r}, not a number")
    values = np.column_stack([table[name].cast(pl.Float64).to_numpy() for name in names])
    return np.where(np.isfinite(values), values, np.nan)
