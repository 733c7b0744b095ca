"""Lets one equation run on Python floats, on NumPy arrays and under a tracer.

An equation takes an array namespace ``xp`` and uses only arithmetic, comparisons, ``&``, ``|`` and
the array-API functions of `Floats`. One row of NumPy costs thirty times what plain floats do, which
is why single requests do not go through arrays.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Values: TypeAlias = Any
"""A float, a NumPy array or a traced tensor, which have no common static type."""

Namespace: TypeAlias = Any
"""`Floats`, ``numpy`` or a tracer such as ``ndonnx``."""

# Rows at a time: small enough that an equation's temporaries stay in the processor's cache.
BLOCK_ROWS = 32768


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

    @staticmethod
    def where(condition: bool, if_true: Any, if_false: Any) -> Any:
        return if_true if condition else if_false

    @staticmethod
    def maximum(a: float, b: float) -> float:
        return b if b > a else a

    @staticmethod
    def minimum(a: float, b: float) -> float:
        return b if b < a else a

    @staticmethod
    def clip(value: float, low: float, high: float) -> float:
        return low if value < low else high if value > high else value


def namespace_of(*values: Values) -> Namespace:
    """NumPy if any of the values is an array, else `Floats`."""
    return np if np.ndarray in map(type, values) else Floats


def in_blocks(function: Callable[..., Values], *columns: Values) -> Values:
    """Apply a row-wise function to 1-D columns and floats, a cache-sized block at a time."""
    columns = np.broadcast_arrays(*columns)
    result = np.empty(len(columns[0]))
    for start in range(0, len(result), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        result[block] = function(*(column[block] for column in columns))
    return result
