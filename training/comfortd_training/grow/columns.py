"""The columns of a user's table, by name."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from comfortd.logs.read_options import TrendOptions
from comfortd.logs.table import Table, open_plain_table
from comfortd_training.export import Array
from comfortd_training.job import TrainingError

_MISSING = r"(?i)^([-+]?(nan|inf|infinity)|n/?a|null|none|unavailable|unknown|-+|#.*)$"


def read_columns(path: Path, names: Sequence[str], reading: TrendOptions) -> Array:
    """The named columns side by side, with NaN for each cell that is blank or marked missing."""
    table = open_plain_table(path, reading)
    return np.column_stack([_numbers(table, _find(table, name, path), path) for name in names])


def _find(table: Table, name: str, path: Path) -> str:
    """The column of this name, or the only one that differs by its case or a unit in brackets."""
    columns = table.cells.columns
    alike = [c for c in columns if name.lower() in (c.lower(), c.lower().partition(" [")[0])]
    if name in columns or len(alike) == 1:
        return name if name in columns else alike[0]
    known = {column.lower(): column for column in columns}
    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {known[close[0]]!r}?" if close else f"It has: {columns}"
    raise TrainingError(f"{path} has no column {name!r}. {hint}")


def _numbers(table: Table, name: str, path: Path) -> Array:
    cells = table.text(name)
    if cells.is_null().all():
        raise TrainingError(f"column {name!r} of {path} is blank")
    values, units = table.numbers(cells)
    # A unit in the cells does no harm while it is the same in all of them.
    odd_unit = units.ne_missing(units.filter(values.is_not_null()).first())
    unread = cells.filter((values.is_null() | odd_unit) & ~cells.str.contains(_MISSING))
    if len(unread):
        raise TrainingError(f"column {name!r} of {path} holds {unread[0]!r}, not a number")
    return values.to_numpy()
