"""A point's cells as values in SI units, null where they cannot be trusted."""

from dataclasses import dataclass, replace

import polars as pl

from comfortd.inputs.quantities import Unit
from comfortd.logs.read_options import TableError
from comfortd.logs.reader.names import unit_of
from comfortd.logs.reader.numerals import each_distinct
from comfortd.logs.reader.points import Point
from comfortd.logs.units import DEGREES, SPEEDS

_FRACTION = "fractions of 1"
# Each role's units, and the range outside which a value is a fault or a code such as -999.
_INDOORS = (DEGREES, -30.0, 60.0)
_KINDS = {
    "tdb": _INDOORS,
    "rh": ({"%": Unit("%"), _FRACTION: Unit(_FRACTION, 0.01)}, 0.0, 100.0),
    "dew_point": (DEGREES, -60.0, 45.0),
    "tr": (DEGREES, -30.0, 80.0),
    "v": (SPEEDS, 0.0, 5.0),
    "vr": (SPEEDS, 0.0, 5.0),
    "met": ({"met": Unit("met")}, 0.5, 10.0),
    "clo": ({"clo": Unit("clo")}, 0.0, 5.0),
    "t_out": (DEGREES, -70.0, 60.0),
    "setpoint": (DEGREES, 1.0, 45.0),
    "heating_setpoint": (DEGREES, 1.0, 45.0),
    "cooling_setpoint": (DEGREES, 1.0, 45.0),
}
# Where the median of a room's temperatures lies in each unit. 40 could be °C or °F.
_USUAL = {"°C": (-5, 38), "°F": (48, 110), "K": (265, 320)}
_HEATED = 15.0  # °C, the median of a room that is never at 0 °C
_PRESENCE = {
    **dict.fromkeys(["true", "on", "yes", "y", "occupied", "occ", "active", "present"], 1.0),
    **dict.fromkeys(["detected", "home", "bypass", "wahr", "ja"], 1.0),
    **dict.fromkeys(["false", "off", "no", "n", "unoccupied", "unocc", "inactive", "vacant"], 0.0),
    **dict.fromkeys(["clear", "away", "not_home", "standby", "absent", "falsch", "nein"], 0.0),
}
_VALUE = pl.col("value")


@dataclass(frozen=True)
class Readings:
    """`rows` has time, local, value and blank. `bad` counts cells that were filled and unusable."""

    rows: pl.DataFrame
    unit: str | None
    guessed: bool
    bad: int


def read_values(point: Point, stated: str | None, room_unit: str | None) -> Readings:
    """`stated` is the user's temperature unit, and `room_unit` that of the zone's air."""
    table = replace(point.table, cells=point.rows.select(cell="cell"))
    cells = table.text("cell").alias(point.name)
    try:
        numbers = table.numbers(cells)
        if point.role == "occupied":
            values, unit, guessed = _presence(cells, numbers["value"]), None, False
        else:
            numbers = numbers.with_columns(pl.col("unit").fill_null(point.rows["unit"]))
            numbers = numbers.with_columns(pl.when(~point.rows["flagged"]).then(_VALUE))
            values, unit, guessed = _in_si(point, numbers, stated, room_unit)
    except TableError as error:
        raise TableError(f"{point.path}: {error}") from error
    rows = point.rows.select(
        "time", "local", value=pl.when(~pl.col("flagged")).then(values), blank=cells.is_null()
    )
    return Readings(rows, unit, guessed, rows["value"].null_count() - cells.null_count())


def _presence(cells: pl.Series, count: pl.Series) -> pl.Series:
    if count.null_count() > cells.null_count():
        count = count.fill_null(_presence_in_words(cells))
    return pl.select(pl.when(count >= 0).then(count > 0)).to_series()


def _presence_in_words(cells: pl.Series) -> pl.Series:
    word = pl.col("cell").str.to_lowercase().str.replace(r"\s*\{ok\}.*", "")
    known = (
        cells.unique()
        .to_frame("cell")
        .with_columns(word=word.replace_strict(_PRESENCE, default=None))
    )
    return each_distinct(cells, known)["word"]


def _in_si(
    point: Point, numbers: pl.DataFrame, stated: str | None, room_unit: str | None
) -> tuple[pl.Series, str | None, bool]:
    units, low, high = _KINDS[point.role or ""]
    if numbers["value"].is_null().all():
        return numbers["value"], None, False
    spelled = {text: unit_of(text) for text in numbers["unit"].drop_nulls().unique()}
    in_cells = sorted({unit for unit in spelled.values() if unit in units and unit})
    forced = unit_of(stated) if stated and units is DEGREES else None
    unit = forced or point.unit or next(iter(in_cells), None)
    guessed = unit is None
    unit = unit or _guess_unit(point, numbers["value"], room_unit)
    if unit not in units:
        raise TableError(
            f"{point.name!r} is in {unit}, which is no unit of {point.role}: choose another with "
            f"--column {point.role}=NAME"
        )

    def converted(unit: str) -> pl.Expr:
        # Rounding keeps 69.8 °F at exactly 21 °C.
        return _VALUE if units[unit] == Unit(unit) else units[unit].to_si(_VALUE).round(9)

    value = pl.when(pl.col("unit").is_null()).then(converted(unit)).otherwise(None)
    for name in in_cells:
        texts = [text for text, meant in spelled.items() if meant == name]
        value = (
            pl.when(pl.col("unit").is_in(texts)).then(converted(forced or name)).otherwise(value)
        )
    sound = pl.when(_VALUE.is_between(low, high) & ~_dropped_out(point.role)).then(_VALUE)
    values = numbers.select(value=value).select(sound).to_series()
    if values.is_null().all() and point.role in ("tdb", "rh") and not guessed and not in_cells:
        remedy = "--temperature-unit" if units is DEGREES else f"--column {point.role}=NAME"
        raise TableError(
            f"{point.name!r} has no value from {low:g} to {high:g} in SI units when read in "
            f"{unit}: check {remedy}"
        )
    shown = unit if forced or not in_cells else " and ".join(in_cells)
    return values, shown, guessed and (units is DEGREES or unit == _FRACTION)


def _dropped_out(role: str | None) -> pl.Expr:
    """Exactly 0 is what a sensor without power reports. Only a cold room is really at 0 °C."""
    if role == "tdb":
        return (_VALUE == 0) & (_VALUE.filter(_VALUE != 0).median() > _HEATED).fill_null(True)
    return _VALUE == 0 if role == "rh" else pl.lit(False)


def _guess_unit(point: Point, values: pl.Series, room_unit: str | None) -> str:
    units = _KINDS[point.role or ""][0]
    if point.role == "rh":
        within = values.filter(values.is_between(0, 100, closed="right"))
        return _FRACTION if len(within) and (within <= 1).all() else "%"
    if units is not DEGREES:
        return next(iter(units))
    if point.role in ("t_out", "dew_point") and room_unit in units:
        return str(room_unit)
    # Zero and the far-off codes are what a dead sensor reports, in any unit.
    live = values.filter(values.is_between(-30, 330) & (values != 0)).to_frame("value")
    middle = live.select(_VALUE.median()).item()
    for unit, (low, high) in _USUAL.items():
        if middle is None or low <= middle <= high:
            return unit
    if room_unit in units:
        return str(room_unit)
    raise TableError(
        f"{point.name!r} names no unit, and values around {middle:g} do not show it: give "
        "--temperature-unit C, F or K"
    )
