"""A feed-forward network, and its training: back-propagation, GACS, then Levenberg–Marquardt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

from comfortd_training.optimizers.gacs import evolve
from comfortd_training.optimizers.genetic import Array
from comfortd_training.optimizers.levenberg_marquardt import levenberg_marquardt

Progress = Callable[[str, int, int], None]  # stage, done, total

FIRST_EPOCHS = 30  # of back-propagation, for each network of the first population
_STEP_FACTORS = np.array([1.0, 1.2, 0.5], np.float32)  # when a sign is new, kept or turned
_BLOCK_ROWS = 2048
_BLOCK_ACTIVATIONS = 100_000  # in float32, these stay in a core's L2 cache
# Small networks are fitted so closely that a float32 Jacobian would limit them.
_MOST_WEIGHTS_IN_FLOAT64 = 400


@dataclass(frozen=True)
class Network:
    """Layer sizes, such as (6, 16, 1): logistic hidden layers and one linear output.

    Weights are a flat vector: each layer's matrix row by row, then its biases. A population is a
    matrix with one such vector a row. `x` has one sample a row.
    """

    sizes: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.sizes) < 3 or self.sizes[-1] != 1 or min(self.sizes) < 1:
            raise ValueError(
                f"a network needs inputs, hidden units and one output, not sizes {self.sizes}"
            )

    @property
    def weight_count(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.sizes))

    def layers(self, weights: Array) -> list[tuple[Array, Array]]:
        """Views (W, b) of each layer, which computes `x @ W + b`."""
        return [(matrix[..., :-1, :], matrix[..., -1, :]) for matrix in self._matrices(weights)]

    def predict(self, weights: Array, x: Array) -> Array:
        """One output for each row of `x`."""
        output = np.empty(len(x))
        for rows in _slices(len(x), _BLOCK_ROWS):
            output[rows] = self._forward(weights, x[rows].T)[-1][0]
        return output

    def predict_population(self, population: Array, x: Array) -> Array:
        """Outputs in float32, with a row for each individual and a column for each row of `x`."""
        # The first biases ride in the product, on a row of ones, and the hidden layers' signs are
        # turned once here rather than in every logistic.
        columns = np.ones((x.shape[1] + 1, len(x)), np.float32)
        columns[:-1] = x.T
        first, *later = self._matrices(population.astype(np.float32))
        for matrix in (first, *later[:-1]):
            matrix *= -1.0

        output = np.empty((len(population), len(x)), np.float32)
        for block in self.cached_blocks(len(population), len(x)):
            signal = first[block].mT @ columns
            for matrix in later:
                signal = matrix[block, :-1].mT @ _falling_logistic(signal)
                signal += matrix[block, -1:].mT
            output[block] = signal[:, 0]
        return output

    def jacobian(self, weights: Array, x: Array) -> Array:
        """The output's derivatives, with a row for each row of `x` and a column for each weight."""
        *signals, output = self._forward(weights, x.T)
        transposed = np.empty((self.weight_count, len(x)), output.dtype)
        end = self.weight_count
        for signal, delta in self._backward(weights, signals, np.ones_like(output)):
            start = end - (len(signal) + 1) * len(delta)
            layer = transposed[start:end].reshape(len(signal) + 1, len(delta), len(x))
            np.multiply(signal[:, None], delta, out=layer[:-1])
            layer[-1] = delta
            end = start
        return transposed.T

    def gradient(self, weights: Array, x: Array, y: Array, scale: Array) -> Array:
        """The gradient of ½ Σ (scale · error)², for one network or each of a population."""
        *signals, output = self._forward(weights, x.T)
        gradient = np.empty_like(weights)
        deltas = self._backward(weights, signals, (output - y) * scale**2)
        for (matrix, bias), (signal, delta) in zip(
            reversed(self.layers(gradient)), deltas, strict=True
        ):
            matrix[...] = signal @ delta.mT
            bias[...] = delta.sum(axis=-1)
        return gradient

    def random_population(self, count: int, rng: np.random.Generator) -> Array:
        """Random weights that keep each unit on its slope for inputs of about ±1."""
        population = rng.uniform(-1.0, 1.0, (count, self.weight_count)).astype(np.float32)
        *hidden, output = self._matrices(population)
        for matrix in hidden:
            matrix *= 3.0 / np.sqrt(matrix.shape[1])
        output /= np.sqrt(output.shape[1])
        return population

    def cached_blocks(self, individuals: int, rows: int) -> Iterator[slice]:
        """Groups of individuals whose activations fit in the cache."""
        return _slices(individuals, max(1, _BLOCK_ACTIVATIONS // (rows * max(self.sizes))))

    def _matrices(self, weights: Array) -> list[Array]:
        """Views of each layer's matrix, with the biases as its last row."""
        matrices, start = [], 0
        for inputs, outputs in pairwise(self.sizes):
            end = start + (inputs + 1) * outputs
            shape = (*weights.shape[:-1], inputs + 1, outputs)
            matrices.append(weights[..., start:end].reshape(shape))
            start = end
        return matrices

    def _forward(self, weights: Array, columns: Array) -> list[Array]:
        """Every layer's signal from input to output, with one sample a column."""
        signals: list[Array] = [columns]
        for depth, (matrix, bias) in enumerate(self.layers(weights), start=2):
            signal: Array = matrix.mT @ signals[-1]
            signal += bias[..., None]
            if depth < len(self.sizes):
                signal = _falling_logistic(np.negative(signal, out=signal))
            signals.append(signal)
        return signals

    def _backward(
        self, weights: Array, signals: list[Array], delta: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Each layer's input and the derivative at its weighted sums, last layer first."""
        for (matrix, _), signal in zip(self.layers(weights)[:0:-1], signals[:0:-1], strict=True):
            yield signal, delta
            delta = matrix * delta if matrix.shape[-1] == 1 else matrix @ delta
            delta *= signal
            delta *= 1.0 - signal
        yield signals[0], delta


@dataclass(frozen=True)
class Fitting:
    """A network and the rows that it is fitted to. `scale` multiplies each row's error."""

    network: Network
    x: Array
    y: Array
    scale: Array

    def costs(self, population: Array) -> Array:
        """Each individual's mean absolute error: the fitness of GACS."""
        errors = self.network.predict_population(population, self.x)
        errors -= self.y.astype(np.float32)
        costs: Array = np.abs(errors, out=errors) @ (self.scale / len(self.y)).astype(np.float32)
        return costs

    def first_population(self, count: int, rng: np.random.Generator) -> Array:
        """Random networks, each briefly trained."""
        return self.backpropagate(self.network.random_population(count, rng), FIRST_EPOCHS)

    def backpropagate(self, population: Array, epochs: int) -> Array:
        """Train each individual by resilient back-propagation (iRprop−), which has no rate."""
        x, y, scale = (part.astype(np.float32) for part in (self.x, self.y, self.scale))
        trained = population.astype(np.float32)
        step, previous = np.full_like(trained, 0.02), np.zeros_like(trained)
        gradient = np.empty_like(trained)
        for _ in range(epochs):
            for block in self.network.cached_blocks(len(trained), len(x)):
                gradient[block] = self.network.gradient(trained[block], x, y, scale)
            direction = np.sign(gradient)
            agreement = direction * previous
            step *= _STEP_FACTORS[agreement.astype(np.intp)]
            np.clip(step, 1e-6, 0.5, out=step)
            previous = direction * (agreement >= 0)
            trained -= step * previous
        return trained

    def finish(
        self, weights: Array, steps: int, on_step: Callable[[int], None] | None = None
    ) -> Array:
        """Train one network by Levenberg–Marquardt."""
        small = self.network.weight_count <= _MOST_WEIGHTS_IN_FLOAT64
        precision: type[np.floating[Any]] = np.float64 if small else np.float32
        x, scale = self.x.astype(precision), self.scale.astype(precision)

        def residuals(point: Array) -> Array:
            return (self.network.predict(point, self.x) - self.y) * self.scale

        def jacobian_blocks(point: Array) -> Iterator[Array]:
            for rows in _slices(len(x), _BLOCK_ROWS):
                block = self.network.jacobian(point.astype(precision), x[rows])
                block *= scale[rows, None]
                yield block

        return levenberg_marquardt(residuals, jacobian_blocks, weights, steps, on_step)


def fit_network(
    network: Network,
    x: Array,
    y: Array,
    *,
    rng: np.random.Generator,
    sample_weight: Array | None = None,
    population: int,
    generations: int,
    steps: int,
    search_rows: int = 600,
    progress: Progress | None = None,
) -> Array:
    """Weights that fit `y`, by GACS on the first `search_rows` rows and then `steps` on all.

    Scale `x` and `y` to about ±1 first. `sample_weight` multiplies the residuals.
    """
    scale = np.ones(len(y)) if sample_weight is None else sample_weight
    if (
        not len(y)
        or x.shape != (len(y), network.sizes[0])
        or not y.shape == scale.shape == (len(y),)
    ):
        raise ValueError(
            f"expected rows of {network.sizes[0]} inputs with one target and one weight each, "
            f"not shapes {x.shape}, {y.shape} and {scale.shape}"
        )
    if not all(np.isfinite(part).all() for part in (x, y, scale)):
        raise ValueError("the training rows hold NaN or infinity")
    report = progress or (lambda stage, done, total: None)

    search = Fitting(network, x[:search_rows], y[:search_rows], scale[:search_rows])
    report("Back-propagation", 0, 1)
    first = search.first_population(population, rng)
    report("Back-propagation", 1, 1)
    for done, current in enumerate(islice(evolve(search.costs, first, rng), generations + 1)):
        best = current.values(1)[0]
        report("GACS", done, generations)
    weights = Fitting(network, x, y, scale).finish(
        best, steps, lambda done: report("Levenberg–Marquardt", done, steps)
    )
    report("Levenberg–Marquardt", steps, steps)
    return weights


def _falling_logistic(z: Array) -> Array:
    """logistic(-z), in place. With AVX2, numpy's exp takes half the time of its tanh."""
    with np.errstate(over="ignore"):  # infinity gives the right limit, 0
        np.exp(z, out=z)
    z += 1.0
    return np.divide(1.0, z, out=z)


def _slices(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))
