"""Lets one equation run on Python floats, on NumPy arrays and under a tracer.

An equation takes an array namespace ``xp`` and uses only arithmetic, comparisons, ``&``, ``|`` and
the array-API functions of `Floats`. One row of NumPy costs thirty times what plain floats do, which
is why single requests do not go through arrays.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

Values: TypeAlias = Any
"""A float, a NumPy array or a traced tensor, which have no common static type."""

Namespace: TypeAlias = Any
"""`Floats`, ``numpy`` or a tracer such as ``ndonnx``."""

# Rows at a time: small enough that an equation's temporaries stay in the processor's cache.
BLOCK_ROWS = 32768
_FEWEST_ARRAY_ROWS = 24  # fewer are quicker one by one, as floats


def _where(condition: bool, if_true: Any, if_false: Any) -> Any:
    return if_true if condition else if_false


def _maximum(a: float, b: float) -> float:
    return b if b > a else a


def _minimum(a: float, b: float) -> float:
    return b if b < a else a


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


class Floats:
    """The array API on plain floats."""

    abs = abs
    exp = math.exp
    log = math.log
    sqrt = math.sqrt
    tanh = math.tanh
    floor = math.floor
    ceil = math.ceil
    isnan = math.isnan
    logical_not = operator.not_
    all = bool
    any = bool
    # Not static methods, whose look-up Python cannot cache.
    where, maximum, minimum, clip = _where, _maximum, _minimum, _clip


def namespace_of(*values: Values) -> Namespace:
    """NumPy if any of the values is an array, else `Floats`."""
    return np if np.ndarray in map(type, values) else Floats


def row_wise(equation: Callable[..., Values], *values: Values) -> Values:
    """``equation(xp, *values)`` of floats or 1-D arrays, in whichever namespace is quickest."""
    if namespace_of(*values) is Floats:
        return equation(Floats, *values)
    columns = np.broadcast_arrays(*values)
    if len(columns[0]) < _FEWEST_ARRAY_ROWS:
        return np.array([equation(Floats, *row) for row in np.transpose(columns).tolist()], float)
    return in_blocks(partial(equation, np), *columns, rows=BLOCK_ROWS // 2)  # of doubles


def in_blocks(function: Callable[..., Values], *columns: Values, rows: int = BLOCK_ROWS) -> Values:
    """Apply a row-wise function to 1-D columns and floats, a cache-sized block at a time."""
    columns = np.broadcast_arrays(*columns)
    if 0 < len(columns[0]) <= rows:
        return np.asarray(function(*columns), float)
    result = np.empty(len(columns[0]))
    for start in range(0, len(result), rows):
        block = slice(start, start + rows)
        result[block] = function(*(column[block] for column in columns))
    return result
