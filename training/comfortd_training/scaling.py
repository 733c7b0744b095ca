"""Scaling to ±1 for training, and its removal, so that the served graph spends nothing on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from comfortd_training.export import Array, Layers


@dataclass(frozen=True)
class Scaling:
    centre: Array
    half_width: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        """The scaling that takes each column of these values to ±1."""
        low, high = values.min(axis=0), values.max(axis=0)
        return cls((high + low) / 2, np.where(high > low, (high - low) / 2, 1.0))

    def apply(self, values: Array) -> Array:
        return np.asarray((values - self.centre) / self.half_width)


def fold_scaling(layers: Layers, inputs: Scaling, output: Scaling) -> Layers:
    """Layers that do to raw values what these do to scaled ones."""
    (first, first_bias), *middle, (last, last_bias) = layers
    first = first / inputs.half_width[:, None]
    return [
        (first, first_bias - inputs.centre @ first),
        *middle,
        (last * output.half_width, last_bias * output.half_width + output.centre),
    ]
