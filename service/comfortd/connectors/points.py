"""A point list, as spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from comfortd.connectors.contract import Point, PointError
from comfortd.connectors.values import FLAGS, OUTPUTS, WORDS, plain_raw, units_of
from comfortd.inputs.errors import InputError, excerpt, suggestion
from comfortd.inputs.quantities import SI
from comfortd.sites.fields import ID, RIVALS, SENSORS

HEARTBEAT = "heartbeat"
_REQUIRED = ("target", "field", "point")
_COLUMNS = (*_REQUIRED, "device", "unit", "scale", "step", "readback", "values", "note")
_SLIP = 0.8  # difflib's likeness of units to unit, or of sclae to scale
_MOST_BYTES = 16 << 20
# Below any title, the line that names the columns; the sign between them is the file's own.
_HEADER = re.compile(r"(?im)^(?=.*\btarget\b)(?=.*\bfield\b)[^,;\t|\n]*([,;\t|])")


def read_points(path: Path) -> list[Point]:
    """Rows count from 1, as in a spreadsheet."""
    points: list[Point] = []
    claimed: dict[tuple[str, ...], int] = {}
    number = 0
    try:
        for number, cells in _rows(path):
            points.append(point := _point(number, cells))
            for claim, what in _claims(point):
                if (first := claimed.setdefault(claim, number)) != number:
                    raise PointError(f"{what} is in row {first} too")
        if not points:
            raise PointError("it has no points below its header")
    except OSError as error:
        raise InputError("bad_setting", "points", f"{path}: {error.strerror}.") from None
    except (PointError, csv.Error) as error:
        where = f"row {number}: " if number and isinstance(error, PointError) else ""
        raise InputError("bad_setting", "points", f"{path}: {where}{error}") from None
    return points


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    if path.stat().st_size > _MOST_BYTES:
        raise PointError("it is over 16 MB")
    text = path.read_text("utf-8-sig", errors="replace")
    if not (header := _HEADER.search(text[:20_000])):
        raise PointError(f"no row names the columns {', '.join(_REQUIRED)}; save it as CSV UTF-8")
    rows = csv.reader(
        io.StringIO(text[header.start() :]), delimiter=header[1], skipinitialspace=True
    )
    names = [name.strip().lower() for name in next(rows)]
    for name in filter(None, names):
        # Other columns are the user's own, unless they look like a slip for one that is missing.
        absent = [x for x in _COLUMNS if x not in (*names, "note", "values")]
        if name not in _COLUMNS and (meant := get_close_matches(name, absent, 1, _SLIP)):
            raise PointError(f"{excerpt(name)} is not a column; did you mean {meant[0]}?")
        if name in _COLUMNS and names.count(name) > 1:
            raise PointError(f"the column {name} is there twice")
    for number, row in enumerate(rows, text.count("\n", 0, header.start()) + 2):
        cells = [cell.strip() for cell in row]
        if any(cells) and not cells[0].startswith("#"):
            unnamed = [x for at, x in enumerate(cells) if at >= len(names) or not names[at]]
            yield number, dict(zip(names, cells, strict=False)) | {"": "".join(unnamed)}


def _point(row: int, cells: dict[str, str]) -> Point:
    target, field, address = (cells.get(name, "") for name in _REQUIRED)
    field = field.lower().replace(" ", "_")
    if cells[""]:
        raise PointError("a cell is under no column; is there a decimal comma without quotes?")
    if field not in (known := (*SENSORS, *OUTPUTS, HEARTBEAT)):
        raise PointError(f"'{excerpt(field)}' is not a field{suggestion(field, known)}")
    if field != HEARTBEAT and not ID.fullmatch(target):
        raise PointError(f"the target '{excerpt(target)}' is not a zone's or a building's id")
    if not address or "\ufffd" in address:
        raise PointError("the point is blank" if not address else "save the file as CSV UTF-8")
    point = Point(
        target=target,
        field=field,
        device=re.sub(r"^(\d+)\.0$", r"\1", cells.get("device", "")),  # as pandas saves it
        point=address,
        unit=cells.get("unit", ""),
        scale=_number("scale", cells.get("scale") or "1"),
        step=abs(_number("step", step)) if (step := cells.get("step")) else 0.0,
        readback=cells.get("readback", ""),
        written=field not in SENSORS,
        row=row,
        values=_meanings(field, cells.get("values", "")),
    )
    units_of(field, point.unit)
    if point.values and point.scale != 1.0:
        raise PointError("values are the raw ones, so leave scale blank")
    return point


def _meanings(field: str, text: str) -> tuple[tuple[str, str], ...]:
    pairs: dict[str, str] = {}
    for item in filter(str.strip, re.split("[;|]", text)):
        raw, equals, meaning = (part.strip() for part in item.rpartition("="))
        if not (raw and equals and meaning):
            raise PointError(f"values must be like 0=true;1=false, but has '{excerpt(item)}'")
        if plain_raw(raw) in map(plain_raw, pairs):
            raise PointError(f"values has {excerpt(raw)} twice")
        pairs[raw] = meaning.lower()
        if field in SENSORS:
            try:
                SENSORS[field].read(field, meaning, SI)
            except InputError as error:
                raise PointError(f"in values, {error.message.rstrip('.')}") from None
    if pairs and field not in SENSORS:
        meanings = WORDS.get(field) or (("true", "false") if field in FLAGS else ())
        if not meanings or set(pairs.values()) != set(meanings):
            wanted = f"a raw value for each of {', '.join(meanings)}" if meanings else "no values"
            raise PointError(f"{field} takes {wanted}")
    return tuple(pairs.items())


def _number(name: str, text: str) -> float:
    try:
        if math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))) and value:
            return value
    except ValueError:
        pass
    raise PointError(f"{name} must be a number other than 0, but is '{excerpt(text)}'")


def _claims(point: Point) -> Iterator[tuple[tuple[str, ...], str]]:
    """What no two rows may share."""
    if point.written:
        yield ("point", point.device.partition("#")[0], point.point), "the written point"
    if point.field != HEARTBEAT:
        same = min(point.field, *RIVALS.get(point.field, ()), point.field)
        yield ("field", point.target, same), f"{point.field} of {point.target}, or its like,"
