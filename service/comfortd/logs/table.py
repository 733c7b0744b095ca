"""The one reader of tables: delimited text and workbooks."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from unicodedata import normalize

import polars as pl

from comfortd.logs.read_options import TableError, TrendOptions
from comfortd.logs.reader.header import DATE, Header, find_header
from comfortd.logs.reader.numerals import decimal_sign, read_numbers

__all__ = ["Table", "TableError", "open_plain_table", "open_table", "read_table", "tidied"]

# A comma comes last, because beside any of the others it is a decimal sign or part of a name.
_SEPARATORS = "\t;|,"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_HEAD_ROWS = 1000  # the header is looked for among these
_PADDING = ' \t"\u00a0\ufeff\u200b'
_FOOTER = r"(?i)^(grand )?(totals?|sum|average|mean|min(imum)?|max(imum)?|count):?$|^[*`#=]{3}"
_ROW_NAME = re.compile(r"\d+(\.0)?")
_NO_OPTIONS = TrendOptions()


@dataclass(frozen=True)
class Table:
    """A table's cells as text. `overlong` marks the rows with more fields than the header."""

    cells: pl.DataFrame
    titles: list[list[str]]
    overlong: pl.Series
    stated_decimal: str | None
    likely_decimal: str | None

    def text(self, name: str) -> pl.Series:
        return tidied(self.cells[name])

    def numbers(self, cells: pl.Series) -> pl.DataFrame:
        """The `value` and `unit` of each of these cells of the table."""
        return read_numbers(cells, self.stated_decimal, self.likely_decimal)


def open_table(path: Path, options: TrendOptions = _NO_OPTIONS) -> Table:
    """Find the table in a file, below any titles, without its blank rows and footers."""
    try:
        if path.suffix.lower() in _WORKBOOKS:
            header, body = _read_workbook(path, options.sheet)
            separator = None
        else:
            header, body, separator = _read_text(path, options.encoding)
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}") from error
    except (pl.exceptions.PolarsError, csv.Error) as error:
        cause = str(error).partition("\n")[0][:100]
        raise TableError(f"{path} is not a table of delimited text: {cause}") from error
    if _may_have_blank_rows(body):
        body = body.filter(pl.any_horizontal(_trimmed(pl.all()).is_not_null()))
    rows = body.height
    while rows and _is_footer(body.row(rows - 1)):
        rows -= 1
    body, width = body[:rows], len(header.names)
    spare = _trimmed(pl.nth(range(width, body.width))).is_not_null()
    overlong = pl.any_horizontal(spare) if body.width > width else pl.repeat(False, pl.len())
    cells = body[:, :width]
    cells.columns = _distinct(header.names)
    sample = cells.head(200).select(_trimmed(pl.all()))
    likely = decimal_sign(pl.concat(column.alias("") for column in sample))
    if likely is None and separator in (",", None):
        likely = None if any(c.str.contains(r"^-?\d+,\d{3}$").any() for c in sample) else "."
    return Table(cells, header.titles, body.select(overlong).to_series(), options.decimal, likely)


def open_plain_table(path: Path, options: TrendOptions = _NO_OPTIONS) -> Table:
    """A table in which every row counts: one that is too long is refused."""
    table = open_table(path, options)
    if table.overlong.any():
        raise TableError(
            f"{path}: data row {table.overlong.arg_true()[0] + 1} has more fields than the header. "
            "Put quotes around cells that hold the separator"
        )
    return table


def read_table(path: Path, options: TrendOptions = _NO_OPTIONS) -> pl.DataFrame:
    """A table whose columns are Float64 where all cells are clearly numbers or blank, else text."""
    table = open_plain_table(path, options)
    return pl.DataFrame([_typed(table, table.text(name)) for name in table.cells.columns])


def _typed(table: Table, text: pl.Series) -> pl.Series:
    try:
        values, units = table.numbers(text)
    except TableError:
        return text
    plain = values.null_count() == text.null_count() and units.is_null().all()
    return values.alias(text.name) if plain else text


def _read_text(path: Path, encoding: str | None) -> tuple[Header, pl.DataFrame, str]:
    try:
        text = path.read_text(encoding=encoding or "utf-8-sig", errors="replace")
    except (LookupError, UnicodeError) as error:
        raise TableError(f"--encoding {encoding} does not read {path}: {error}") from error
    lines = [line[0] for line in islice(re.finditer(".*\n|.+", text), _HEAD_ROWS)]
    if any("\0" in line for line in lines):
        raise TableError(
            f"{path} is not UTF-8 text: save it as CSV UTF-8, or give --encoding, such as utf-16"
        )
    for separator in _SEPARATORS:
        # A separator of the table is in far more lines than one that a title or a note holds.
        if 2 * sum(separator in line for line in lines) < sum(bool(x.strip()) for x in lines) - 8:
            continue
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        read = [([cell.strip(_PADDING) for cell in row], reader.line_num) for row in reader]
        rows = [row for row, _ in read]
        header = find_header(rows)
        if header and (separator == "," or any(len(row) > 1 for row in rows[header.end :])):
            break
    else:
        raise _no_table(path, bool(text.strip()))
    body = lines[read[header.end - 1][1] :]
    start = sum(map(len, lines)) - sum(map(len, body))
    places = separator.join(map(str, range(len(header.names) + 2)))
    content = f"{places}\n{text[start:]}".encode()
    del text
    cells = pl.read_csv(
        content, separator=separator, infer_schema=False, truncate_ragged_lines=True
    )
    quoted = separator != "," or any(line.startswith('"') for line in body[:1])
    if _has_row_names(rows[header.end :], len(header.names), quoted=quoted):
        cells = cells.drop("0")
    return header, cells, separator


def _has_row_names(rows: list[list[str]], width: int, *, quoted: bool) -> bool:
    """Whether rows start with a number that the header has no name for, as R writes them.

    An unquoted decimal comma also makes one field more, so something must rule that out.
    """
    full = [row for row in rows if len(row) > width and row[width] and _ROW_NAME.fullmatch(row[0])]
    return 2 * len(full) > len(rows) and (quoted or bool(DATE.search(full[0][1])))


def _read_workbook(path: Path, sheet: str | None) -> tuple[Header, pl.DataFrame]:
    import fastexcel

    tables = {}
    try:
        book = fastexcel.read_excel(path.read_bytes())
        if sheet is not None and sheet not in book.sheet_names:
            raise TableError(f"{path} has no sheet {sheet!r}: --sheet is one of {book.sheet_names}")
        for name in [sheet] if sheet else book.sheet_names:
            page = book.load_sheet(name, header_row=None, dtypes="string")
            cells = page.to_polars()
            head = cells.head(_HEAD_ROWS).rows()
            header = find_header([[(cell or "").strip(_PADDING) for cell in row] for row in head])
            if header and cells.height > header.end and (sheet or page.visible == "visible"):
                tables[name] = header, cells[header.end :]
    except fastexcel.FastExcelError as error:
        raise TableError(f"{path} is not a workbook that can be read: save it again") from error
    if len(tables) > 1:
        raise TableError(f"{path} has tables on the sheets {list(tables)}: choose with --sheet")
    if not tables:
        raise _no_table(path, filled=True)
    return next(iter(tables.values()))


def _no_table(path: Path, filled: bool) -> TableError:
    if not filled:
        return TableError(f"{path} is empty")
    return TableError(
        f"{path} has no row of column names above its numbers: add a header line, with commas, "
        "semicolons or tabs between the columns"
    )


def tidied(cells: pl.Series) -> pl.Series:
    """The cells without their padding, and null where that is all they hold."""
    return cells if _is_tidy(cells) else cells.to_frame().select(_trimmed(pl.all())).to_series()


def _trimmed(cells: pl.Expr) -> pl.Expr:
    text = cells.str.strip_chars(_PADDING)
    return pl.when(text != "").then(text)


def _is_tidy(cells: pl.Series) -> bool:
    """Whether all cells are bare numbers or null, which is far quicker to see than to trim them."""
    return all(
        part.cast(pl.Float64, strict=False).null_count() == part.null_count()
        for part in (cells.head(20), cells)
    )


def _may_have_blank_rows(body: pl.DataFrame) -> bool:
    first = body.to_series()
    return first.has_nulls() or bool((first < "#").any())  # padding sorts before any word or digit


def _is_footer(row: tuple[str | None, ...]) -> bool:
    cells = [cell.strip(_PADDING) for cell in row if cell and cell.strip(_PADDING)]
    alone = len(cells) == 1 and row[0] is not None and not DATE.search(cells[0][:12])
    note = alone and re.match(r"\W*[^\W\d]+:? ", cells[0])
    return bool(not cells or note or re.search(_FOOTER, cells[0]))


def _distinct(names: list[str]) -> list[str]:
    distinct: list[str] = []
    for place, name in enumerate(names, start=1):
        # Polars takes a name between ^ and $ for a pattern, and * for every column.
        name = (
            " ".join(normalize("NFKC", name.replace("º", "°")).lstrip("#^*").split())
            or f"column {place}"
        )
        distinct.append(f"{name} (column {place})" if name in distinct else name)
    return distinct
