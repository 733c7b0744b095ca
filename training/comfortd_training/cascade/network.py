"""A cascade of sigmoid units beside one layer of product units, under a linear output."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul
from typing import Self

import ndonnx
import numpy as np
from scipy.special import expit
from spox.opset.ai.onnx import v17

from comfortd.physics.namespace import Values
from comfortd_training.export import Array
from comfortd_training.scaling import Scaling


def product_units(angles: Array, x: Array) -> Array:
    """Π (cos θ + x sin θ) over the rows of `x`, for one vector of angles or a stack of them.

    An angle stands for any term a + b·x, whose size the output weight supplies.
    """
    result = np.ones((*angles.shape[:-1], x.shape[1]), x.dtype)
    for angle, row in zip(angles.T[..., None].astype(x.dtype), x, strict=True):
        result *= np.cos(angle) + np.sin(angle) * row
    return result


@dataclass(frozen=True)
class Cascade:
    """Arrays named `x` hold one input a row, scaled to ±1.

    The signals are, in order: a constant 1, the inputs, the sigmoid units and the product units.
    A sigmoid unit weighs all the signals before it, and the output weighs them all.
    """

    inputs: Scaling
    target: Scaling
    output: Array
    sigmoids: tuple[Array, ...] = ()
    products: tuple[Array, ...] = ()

    @property
    def weights(self) -> Array:
        """Every fitted number."""
        return np.concatenate([self.output, *self.sigmoids, *self.products])

    @property
    def units(self) -> int:
        return len(self.sigmoids) + len(self.products)

    def __str__(self) -> str:
        return (
            f"{len(self.weights)} weights "
            f"({len(self.sigmoids)} sigmoid and {len(self.products)} product units)"
        )

    def with_weights(self, weights: Array) -> Self:
        ends = np.cumsum([len(part) for part in (self.output, *self.sigmoids, *self.products)])
        output, *units = np.split(weights, ends[:-1])
        count = len(self.sigmoids)
        return replace(
            self, output=output, sigmoids=tuple(units[:count]), products=tuple(units[count:])
        )

    def scaled(self, rows: Array) -> Array:
        """The `x` of a table with one input a column."""
        return np.ascontiguousarray(self.inputs.apply(rows).T)

    def signals(self, x: Array) -> Array:
        signals = np.ones((1 + len(x) + self.units, x.shape[1]))
        signals[1 : 1 + len(x)] = x
        for weights in self.sigmoids:
            signals[len(weights)] = expit(weights @ signals[: len(weights)])
        for index, angles in enumerate(self.products, -len(self.products)):
            signals[index] = product_units(angles, x)
        return signals

    def predict(self, rows: Array) -> Array:
        scaled = self.output @ self.signals(self.scaled(rows))
        return np.asarray(self.target.centre + self.target.half_width * scaled)

    def slopes(self, x: Array) -> Array:
        """The scaled output's derivative by each of `weights`, one a row."""
        signals = self.signals(x)
        influence = np.repeat(self.output[:, None], x.shape[1], axis=1)
        blocks: list[Array] = []
        for weights in reversed(self.sigmoids):
            own = len(weights)
            delta = influence[own] * signals[own] * (1.0 - signals[own])
            influence[:own] += weights[:, None] * delta
            blocks.insert(0, signals[:own] * delta)
        for index, angles in enumerate(self.products, -len(self.products)):
            # Differentiating a term turns its angle by a quarter.
            turned = angles + np.eye(len(angles)) * np.pi / 2
            blocks.append(self.output[index] * product_units(turned, x))
        return np.concatenate([signals, *blocks])

    def traced(self, columns: Sequence[ndonnx.Array]) -> Values:
        """`predict` on traced inputs, with the scaling folded into the weights."""
        gain, count = 1.0 / self.inputs.half_width, len(columns)
        shift = -self.inputs.centre * gain
        signals: list[Values] = list(columns)

        def weighted(weights: Array, offset: float = 0.0) -> Values:
            direct = weights[1 : 1 + count]
            factors = [*(direct * gain), *weights[1 + count :]]
            terms = (signal * float(w) for signal, w in zip(signals, factors, strict=True))
            return sum(terms, float(weights[0] + direct @ shift + offset))

        for weights in self.sigmoids:
            signals.append(ndonnx.asarray(v17.sigmoid(weighted(weights).unwrap_spox())))
        for angles in self.products:
            lines = zip(np.sin(angles) * gain, np.cos(angles) + np.sin(angles) * shift, strict=True)
            terms = (x * float(a) + float(b) for x, (a, b) in zip(columns, lines, strict=True))
            signals.append(reduce(mul, terms))
        return weighted(self.output * self.target.half_width, float(self.target.centre))
