"""Named results, worked out on demand, whose definitions also drive the wire formats."""

# To mypy a Quantity, being a string, might be "flag".
# mypy: disable-error-code="overload-overlap"

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from comfortd.inputs.errors import RowError
from comfortd.inputs.fields import FieldSet
from comfortd.inputs.hints import Array, M, N
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.physics.namespace import Values

if TYPE_CHECKING:
    import pandas  # type: ignore[import-untyped, unused-ignore]

# A number of some quantity, a bool, a word, or a tuple of short codes.
Kind: TypeAlias = Quantity | Literal["flag", "word", "codes"]
_When: TypeAlias = Callable[[Inputs], bool]
_DTYPES: dict[Kind, type] = {"flag": bool, "word": object, "codes": object}


@dataclass
class Output(Generic[N, M]):
    """One named value of a `Result`: an N for one row, an M for arrays.

    Its method's docstring is its description.
    """

    compute: Callable[[Any], Values]
    kind: Kind
    nullable: bool = False  # good input can give NaN
    listed: bool = False  # a tuple of numbers, or in arrays a last axis
    when: _When | None = None  # the calls that have it, if not all

    def __post_init__(self) -> None:
        self.__doc__ = self.compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...
    @overload
    def __get__(self, result: "Result[float]", owner: type) -> N: ...
    @overload
    def __get__(self, result: "Result[Array]", owner: type) -> M: ...
    def __get__(self, result: "Result | None", owner: type) -> Values:
        if result is None:
            return self
        inputs = result.inputs
        if self.when and not self.is_in(inputs):
            return None
        if inputs.shape is None:
            value = self.compute(result)
        elif inputs.rows:
            value = self._of_each_row(result._rows, inputs.shape)
        elif self.listed:
            value = np.stack([self._for_all_rows(x, inputs) for x in self.compute(result)], axis=-1)
        else:
            value = self._for_all_rows(self.compute(result), inputs)
        result.__dict__[self.name] = value
        return value

    def is_in(self, inputs: Inputs) -> bool:
        """Whether a call with these inputs has this output."""
        return not self.when or any(map(self.when, inputs.rows or (inputs,)))

    def _of_each_row(self, rows: "list[Any]", shape: tuple[int, ...]) -> Values:
        if self.listed:
            return np.array([*map(self.compute, rows)], float).reshape(*shape, -1)
        dtype = _DTYPES.get(self.kind, float)
        column: Values = np.fromiter(map(self.compute, rows), dtype, len(rows))
        return column if len(shape) == 1 else column.reshape(shape)

    def _for_all_rows(self, value: Values, inputs: Inputs) -> Values:
        assert inputs.shape is not None
        if not isinstance(value, np.ndarray) or not (value.ndim and value.flags.writeable):
            dtype = object if self.kind == "word" else None
            # Given a bare word, np.full would make a new string for each row.
            value = np.full(math.prod(inputs.shape), np.asarray(value, dtype))
        if inputs.failed is not None:
            blanks: dict[Kind, Any] = {"flag": False, "word": None, "codes": None}
            value = np.where(inputs.failed, blanks.get(self.kind, np.nan), value)
        return value if len(inputs.shape) == 1 else value.reshape(inputs.shape)


_Declares: TypeAlias = Callable[[Callable[[Any], Values]], Output[N, M]]
_Objects: TypeAlias = NDArray[np.object_]
_Flags: TypeAlias = NDArray[np.bool_]


@overload
def output(kind: Quantity, *, nullable: bool = False) -> _Declares[float, Array]: ...
@overload
def output(kind: Quantity, *, when: _When) -> _Declares[float | None, Array | None]: ...
@overload
def output(
    kind: Quantity, *, listed: bool, when: _When
) -> _Declares[tuple[float, ...] | None, Array | None]: ...
@overload
def output(kind: Literal["flag"]) -> _Declares[bool, _Flags]: ...
@overload
def output(kind: Literal["flag"], *, when: _When) -> _Declares[bool | None, _Flags | None]: ...
@overload
def output(kind: Literal["word"]) -> _Declares[str, _Objects]: ...
@overload
def output(kind: Literal["codes"]) -> _Declares[tuple[str, ...], _Objects]: ...
@overload
def output(kind: Kind, **options: Any) -> _Declares: ...
def output(kind: Kind, **options: Any) -> _Declares:
    """Declare a method as a result's named value, with the options of `Output`."""
    return lambda compute: Output(compute, kind, **options)


def given(name: str) -> _When:
    return lambda inputs: inputs.values[name] is not None


class Result(Generic[N]):
    """The answer to one call: floats for scalar inputs, else arrays of the inputs' shape.

    In arrays, a bad row is NaN (or False, or None), and `errors` says why.
    """

    fields: ClassVar[FieldSet]
    outputs: ClassVar[dict[str, Output]] = {}
    fewest_array_rows: ClassVar[int] = 10  # fewer are quicker one by one, as floats
    _rows: list[Self]  # their results, if the inputs are read that way

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Output)}
        cls.outputs = {**cls.outputs, **own}

    def __init__(self, inputs: Inputs, bundle: Bundle) -> None:
        self.inputs = inputs
        self.bundle = bundle

    @classmethod
    def of(cls, inputs: Inputs, bundle: Bundle) -> Self:
        """The result of inputs that may have been read as `rows`."""
        if inputs.rows is None:
            return cls(inputs, bundle)
        result = cls.__new__(cls)
        result.inputs, result.bundle = inputs, bundle
        result._rows = [cls(row, bundle) for row in inputs.rows]
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.inputs, self.bundle)

    @cached_property
    def errors(self) -> list[RowError]:
        """The row, field and message of each bad row."""
        return self.inputs.errors()

    def to_dict(self) -> dict[str, Values]:
        """Every named value; for 1-D inputs, the columns of a data frame."""
        if self.inputs.shape is None:  # a third quicker than through the descriptors
            return {name: x.compute(self) for name, x in self.present().items()}
        return {name: getattr(self, name) for name in self.present()}

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas frame with a row for each row of the inputs, under their Series' index."""
        import pandas

        shape, index = self.inputs.shape, self.inputs.index
        if shape is None:
            return pandas.DataFrame([self.to_dict()])
        columns = {
            name: x.reshape(-1, x.shape[-1]).tolist() if self.outputs[name].listed else x.ravel()
            for name, x in self.to_dict().items()
        }
        return pandas.DataFrame(columns, index if np.shape(index) == shape else None)

    def present(self) -> dict[str, Output]:
        """The named values that this call has."""
        return {name: x for name, x in self.outputs.items() if not x.when or x.is_in(self.inputs)}

    def drift(self) -> float | None:
        """How far the first row's PMV is from the exact solver's; None if it has none to check."""
        return None

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in self.to_dict().items())
        return f"{type(self).__name__}({values})"

    def _word(self, condition: Values, if_true: Values, if_false: Values) -> Values:
        """One of two words for each row."""
        if not isinstance(condition, np.ndarray):
            return if_true if condition else if_false
        return np.where(condition, np.asarray(if_true, object), np.asarray(if_false, object))
