"""What a caller is told about bad input."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

_ECHOED_CHARACTERS = 24


class InputError(ValueError):
    """Bad input: a short code, the field at fault, and one sentence that names the cause."""

    def __init__(self, code: str, field: str | None, message: str) -> None:
        super().__init__(code, field, message)
        self.code = code
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return self.message


class RowError(NamedTuple):
    """Why one row of an array has no result. Rows count from 0, in flattened order."""

    row: int
    field: str | None
    message: str


def excerpt(text: str) -> str:
    """As much of a caller's text as is safe to repeat."""
    shown = "".join(c if c.isprintable() else "?" for c in text[:_ECHOED_CHARACTERS])
    return shown + "…" * (len(text) > _ECHOED_CHARACTERS)


def suggestion(text: str, known: Iterable[str]) -> str:
    """The end of a sentence that rejects a name: the nearest known one, or a full stop."""
    nearest = difflib.get_close_matches(text[:_ECHOED_CHARACTERS].lower(), list(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else "."
