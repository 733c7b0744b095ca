"""What a user can tell the reader, and what the reader says when it cannot tell."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from comfortd.inputs.errors import InputError, excerpt


class TableError(InputError):
    """A file that cannot be read. The message names the cause and any option that helps."""

    def __init__(self, message: str) -> None:
        super().__init__("bad_table", None, message)


@dataclass(frozen=True)
class TrendOptions:
    """Whatever is left out is told from the file. `columns` maps a role to a name or pattern."""

    columns: Mapping[str, str] = field(default_factory=dict)
    temperature_unit: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for option, given, choices in (
            ("--temperature-unit", self.temperature_unit, ("C", "F", "K")),
            ("--date-order", self.date_order, ("dmy", "mdy", "ymd")),
            ("--decimal", self.decimal, (".", ",")),
        ):
            if given is not None and given not in choices:
                listed = " or ".join(map(repr, choices))
                raise TableError(f"{option} is {listed}, not {excerpt(given)!r}")
