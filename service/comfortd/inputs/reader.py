"""Reads one call's inputs, whether a single row or arrays."""

import math
import struct
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from comfortd.inputs.errors import InputError, RowError, excerpt, suggestion
from comfortd.inputs.fields import SYNONYMS, FieldSet
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import SI, Units
from comfortd.physics.namespace import Floats, Namespace, Values

_SCALARS = frozenset((float, int, str, bool, type(None), dict, np.float64))


class Inputs:
    """Checked values in SI: all floats for one row, else all 1-D arrays. Absent ones are None.

    A bad scalar raises `InputError`. A bad row of an array is noted in `errors` and given a
    stand-in value, so that the other rows can still be calculated together.
    """

    index: Any = None  # the row labels, if pandas Series were given
    step_units: Units | None = None  # if a zone's device counts its steps in other units
    rows: "list[Inputs] | None" = None  # under `fewest` rows, all good: these, and not `values`

    def __init__(
        self,
        fields: FieldSet,
        given: Mapping[str, Any],
        units: Units = SI,
        *,
        arrays: bool = True,
        fewest: int = 0,
    ) -> None:
        self.units = units
        self.xp: Namespace = Floats
        self.shape: tuple[int, ...] | None = None
        self.failed: Values = None  # a mask of the bad rows, once there is one
        self._refusals: list[tuple[Values, str, Any]] = []
        self.values: dict[str, Values] = fields.defaults.copy()
        columns = {}
        for name, raw in given.items():
            field = fields.get(name)
            if field is None:
                raise unknown_field(name, fields)
            if (
                type(raw) in _SCALARS
                or not arrays
                or name in fields.lists
                or not hasattr(raw, "__len__")
            ):
                self.values[name] = field.read(name, raw, units)
            elif (column := raw if type(raw) is np.ndarray else _as_array(name, raw)).ndim:
                columns[name] = column
            else:
                self.values[name] = field.read(name, column.item(), units)
        for first, second in fields.alternatives:
            if second in given and first in given:
                raise InputError("conflict", second, f"Give {first} or {second}, not both.")
        if columns:
            self.xp = np
            self._align(given, columns)
            self.shape = _broadcast(columns)
            if 0 < (count := math.prod(self.shape)) < fewest:
                self.rows = self._read_rows(fields, columns, count)
            if self.rows is None:
                self._read_columns(fields, columns, count)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"xp": None}  # a module cannot be pickled

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, xp=Floats if state["shape"] is None else np)

    @classmethod
    def checked(cls, values: dict[str, Values], units: Units, rows: int | None = None) -> Self:
        """Values that are already checked and in SI: floats, or with `rows` 1-D arrays too."""
        inputs = cls.__new__(cls)
        inputs.units, inputs.values, inputs.failed, inputs._refusals = units, values, None, []
        inputs.xp, inputs.shape = (Floats, None) if rows is None else (np, (rows,))
        return inputs

    def required(self, name: str, message: str = "") -> Values:
        if (value := self.values[name]) is None:
            raise InputError("missing_field", name, message or f"{name} is required.")
        return value

    def refuse(self, bad: Values, code: str, name: str, message: str) -> None:
        """Reject the rows where ``bad`` holds."""
        if self.shape is None:
            if bad:
                raise InputError(code, name, message)
        elif np.any(bad):
            self._note(bad, name, message)

    def errors(self) -> list[RowError]:
        """The first fault of each bad row."""
        return sorted(
            RowError(row, name, why if isinstance(why, str) else why[row])
            for rows, name, why in self._refusals
            for row in rows.tolist()
        )

    def codes(self, raised: Mapping[str, Values]) -> Values:
        """The codes that hold: a tuple, or an array of one for each row."""
        if self.shape is None:
            return tuple([code for code, holds in raised.items() if holds])
        raised = {code: holds for code, holds in raised.items() if np.any(holds)}
        masks = np.zeros(math.prod(self.shape), dtype=np.int64)
        for bit, holds in enumerate(raised.values()):
            masks |= np.left_shift(holds, bit, dtype=np.int64)
        distinct = np.unique(masks)
        tuples = np.empty(len(distinct), dtype=object)
        for index, mask in enumerate(distinct.tolist()):
            tuples[index] = tuple(code for bit, code in enumerate(raised) if mask >> bit & 1)
        return tuples[np.searchsorted(distinct, masks)]

    def _note(self, bad: Values, name: str, why: str | dict[int, str]) -> None:
        if self.failed is None:
            self.failed = np.zeros(math.prod(self.shape or ()), dtype=bool)
        self._refusals.append((np.flatnonzero(bad & ~self.failed), name, why))
        self.failed |= bad

    def _align(self, given: Mapping[str, Any], columns: dict[str, Values]) -> None:
        """Put each pandas Series in the order of the first. Only labels may pair their rows."""
        series = [x for x in columns if hasattr(given[x], "iloc") and columns[x].ndim == 1]
        if not series:
            return
        self.index = first = given[series[0]].index
        for name in series[1:]:
            if (own := given[name].index).equals(first):
                continue
            alike = own.is_unique and first.is_unique and len(own) == len(first)
            if not alike or (order := own.get_indexer(first)).min() < 0:
                fault = "has other labels, or repeated ones in another order"
            elif len(series) < len(columns):
                fault = "has another order, and a plain array could follow either"
            else:
                columns[name] = columns[name][order]
                continue
            message = f"Beside {series[0]}, {name} {fault}; give them one index."
            raise InputError("index_mismatch", name, message)

    def _read_rows(
        self, fields: FieldSet, columns: dict[str, Values], count: int
    ) -> "list[Inputs] | None":
        """Each row as floats; None if one is bad."""
        units, rows = self.units, [self.values.copy() for _ in range(count)]
        try:
            for name, column in columns.items():
                read = fields[name].read
                for row, cell in enumerate(self._flat(column).tolist()):
                    rows[row][name] = read(name, cell, units)
        except InputError:
            return None
        return [self.checked(values, units) for values in rows]

    def _read_columns(self, fields: FieldSet, columns: dict[str, Values], count: int) -> None:
        # Always copies: results are worked out on demand, after the caller may have moved on.
        # One allocation for them all takes half the time of one each.
        spaces = iter(np.empty((len(columns), count)))
        for name, value in self.values.items():
            if name in columns:
                flat = self._flat(columns[name])
                self.values[name] = self._read_column(name, fields[name], flat, next(spaces))
            elif type(value) is float:
                # As np.broadcast_to gives, in a fifth of its time.
                self.values[name] = np.ndarray(count, float, struct.pack("d", value), strides=0)

    def _flat(self, column: Values) -> Values:
        if column.shape != self.shape:
            column = np.broadcast_to(column, self.shape or ())
        return column if column.ndim == 1 else column.reshape(-1)

    def _read_column(self, name: str, field: Any, raw: Values, column: Values) -> Values:
        if isinstance(field, Number) and raw.dtype.kind in "fiu":
            column[...] = raw
            if unit := self.units.differing.get(field.quantity):
                column[...] = unit.to_si(column)
            if not len(column) or field.accepts_all(column):
                return column
            with np.errstate(invalid="ignore"):
                doubtful = np.flatnonzero(~field.accepts(column))
        else:
            stand_in = field.stand_in
            column = np.full(len(raw), stand_in, object if isinstance(stand_in, str) else None)
            doubtful = np.arange(len(raw))

        messages: dict[int, str] = {}
        for row, cell in zip(doubtful.tolist(), raw[doubtful].tolist(), strict=True):
            try:
                column[row] = field.read(name, cell, self.units)
            except InputError as error:
                column[row] = field.stand_in
                messages[row] = error.message
        if messages:
            bad = np.zeros(len(raw), dtype=bool)
            bad[list(messages)] = True
            self._note(bad, name, messages)
        return column


def _broadcast(columns: Mapping[str, Values]) -> tuple[int, ...]:
    shape: tuple[int, ...] = ()
    for name, column in columns.items():
        if column.shape != shape:
            try:
                shape = np.broadcast_shapes(shape, column.shape) if shape else column.shape
            except ValueError:
                message = f"{name} has shape {column.shape}, unlike the others' {shape}."
                raise InputError("length_mismatch", name, message) from None
    return shape


def _as_array(name: str, raw: Any) -> Values:
    if isinstance(raw, np.ma.MaskedArray):
        return np.ma.filled(raw.astype(float), np.nan)
    if not isinstance(raw, list | tuple):
        return np.asarray(raw)
    # Left to itself, NumPy would read True as 1 in a list of numbers.
    numeric = set(map(type, raw)) <= {float, int, np.float64}
    try:
        return np.fromiter(raw, float, len(raw)) if numeric else np.array(raw, dtype=object)
    except (ValueError, OverflowError):
        raise InputError("not_a_number", name, f"{name} is not an array of numbers.") from None


def unknown_field(name: str, known: Mapping[str, Any]) -> InputError:
    synonym = SYNONYMS.get(name.lower())
    ending = f"; did you mean {synonym}?" if synonym in known else suggestion(name, known)
    return InputError(
        "unknown_field", excerpt(name), f"{excerpt(name)} is not a field here{ending}"
    )
