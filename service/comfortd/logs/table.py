"""The one reader of delimited text."""

from pathlib import Path

import polars as pl

from comfortd.inputs.errors import InputError

# A comma comes last, because beside either of the others it is a decimal sign or part of a name.
_SEPARATORS = (b"\t", b";", b",")


class TableError(InputError):
    """A file that cannot be read as a table. The message names the file and the cause."""

    def __init__(self, message: str) -> None:
        super().__init__("bad_table", None, message)


def read_table(path: Path) -> pl.DataFrame:
    """Read a UTF-8 table with one header line, separated by commas, semicolons or tabs.

    A column whose cells are all numbers or blank is Float64, with a decimal comma understood unless
    commas separate the fields. Other columns are text. Blank cells are null, blank rows left out.
    """
    try:
        content = path.read_bytes()
        header = content.lstrip().partition(b"\n")[0]
        if b"\0" in header:
            raise TableError(f"{path} is not UTF-8 text: save it as CSV UTF-8")
        separator = next((sign for sign in _SEPARATORS if sign in header), b",").decode()
        text = pl.read_csv(content, separator=separator, infer_schema=False, encoding="utf8-lossy")
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}") from error
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise TableError(f"{path} is not a table of delimited text: {cause}") from error
    text = text.select(pl.all().str.strip_chars().replace("", None))
    text = text.filter(pl.any_horizontal(pl.all().is_not_null()))
    return pl.DataFrame([_typed(column, decimal_comma=separator != ",") for column in text])


def _typed(text: pl.Series, *, decimal_comma: bool) -> pl.Series:
    digits = text.str.replace(",", ".", literal=True) if decimal_comma else text
    numbers = digits.cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == text.null_count() else text
