"""Rows as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts with one of these as a formula."""
    if isinstance(cell, dict):
        cell = tuple(f"{name}:{value}" for name, value in cell.items())
    if isinstance(cell, tuple):
        cell = " ".join(cell)
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
