"""Cascade-correlation: add the unit that best follows what the network still gets wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from comfortd_training.cascade.network import Cascade, product_units
from comfortd_training.export import Array
from comfortd_training.optimizers.gqpsoi import gqpsoi
from comfortd_training.optimizers.levenberg_marquardt import levenberg_marquardt
from comfortd_training.scaling import Scaling

MOST_UNITS = 30  # as in the paper
_REACH = 4.0  # of a sigmoid's weights: enough to switch within a quarter of an input's range
_SEARCH_ROWS = 1500  # a candidate is scored on a sample, so its cost does not grow with the table
_GRADIENT_POOL = 8  # as in Fahlman and Lebiere (1990)
_RIDGE = 1e-8  # keeps near-duplicate units from cancelling with weights too large for float32


@dataclass(frozen=True)
class Method:
    """The defaults are the paper's hybrid."""

    products: bool = True
    swarm: bool = True  # else sigmoid candidates climb their gradient, as in plain cascades
    steps: int = 1000


def linear(rows: Array, target: Array) -> Cascade:
    """The network with no hidden unit."""
    return _with_output(Cascade(Scaling.of(rows), Scaling.of(target), np.empty(0)), rows, target)


def add_unit(
    network: Cascade, rows: Array, target: Array, rng: np.random.Generator, method: Method
) -> Cascade:
    """Train a candidate of each kind, install the better, and fit the output again."""
    sample = rng.permutation(len(rows))[:_SEARCH_ROWS]
    x = network.scaled(rows[sample])
    signals = network.signals(x)
    residual = network.target.apply(target[sample]) - network.output @ signals
    residual -= residual.mean()
    residual /= np.linalg.norm(residual) or 1.0
    seen = signals[: len(signals) - len(network.products)]
    seen32, x32, residual32 = (array.astype(np.float32) for array in (seen, x, residual))

    def search(outputs: Callable[[Array], Array], size: int, reach: float) -> tuple[Array, float]:
        def costs(swarm: Array) -> Array:
            values = outputs(swarm.astype(np.float32))
            values -= values.mean(axis=1, keepdims=True)
            # The floor keeps a unit that is all but constant from winning on rounding noise.
            spread = np.sqrt(np.einsum("ij,ij->i", values, values) + 1e-6 * len(sample))
            return np.asarray(-np.abs(values @ residual32) / spread, np.float64)

        high = np.full(size, reach)
        return gqpsoi(costs, -high, high, rng=rng, steps=method.steps)

    if method.swarm:
        # A sigmoid, but for a scale and an offset that correlation ignores, and faster.
        weights, cost = search(lambda swarm: np.tanh(swarm / 2 @ seen32), len(seen), _REACH)
    else:
        weights, cost = _climb(seen, residual, rng, method.steps)
    grown = replace(network, sigmoids=(*network.sigmoids, weights))
    if method.products:
        # Twice the range that is needed, so that no best angle lies only against a wall.
        angles, rival = search(lambda swarm: product_units(swarm, x32), len(x), np.pi)
        if rival < cost:
            grown = replace(network, products=(*network.products, angles))
    return _with_output(grown, rows, target)


def _climb(
    seen: Array, residual: Array, rng: np.random.Generator, steps: int
) -> tuple[Array, float]:
    """The pool's sigmoid of largest covariance with the residual, and minus its correlation."""

    def cost(weights: Array) -> tuple[float, Array]:
        values = expit(weights @ seen)
        covariance = values @ residual
        return -abs(covariance), -np.sign(covariance) * (seen @ (residual * values * (1 - values)))

    bounds = [(-_REACH, _REACH)] * len(seen)
    starts = rng.uniform(-1.0, 1.0, (_GRADIENT_POOL, len(seen)))
    pool = [minimize(cost, w, jac=True, bounds=bounds, options={"maxiter": steps}) for w in starts]
    best = min(pool, key=lambda result: result.fun)
    values = expit(best.x @ seen)
    return best.x, float(best.fun / (np.linalg.norm(values - values.mean()) or 1.0))


def _with_output(network: Cascade, rows: Array, target: Array) -> Cascade:
    signals = network.signals(network.scaled(rows))
    gram = signals @ signals.T + _RIDGE * len(rows) * np.eye(len(signals))
    return replace(network, output=np.linalg.solve(gram, signals @ network.target.apply(target)))


def refit(network: Cascade, rows: Array, target: Array, steps: int, power: int = 2) -> Cascade:
    """Thaw every weight and fit by Levenberg–Marquardt, which the paper does not do.

    It lowers the sum of |error| to the `power`: the higher, the more the worst rows count.
    """
    x, y = network.scaled(rows), network.target.apply(target)
    at, half = network.with_weights, power / 2

    def errors(weights: Array) -> Array:
        return np.asarray(weights[: len(network.output)] @ at(weights).signals(x) - y)

    unit = np.abs(errors(network.weights)).max() or 1.0

    def residuals(weights: Array) -> Array:
        error = errors(weights) / unit
        return np.asarray(error * np.abs(error) ** (half - 1))

    def jacobian(weights: Array) -> list[Array]:
        emphasis = half / unit * np.abs(errors(weights) / unit) ** (half - 1)
        return [(at(weights).slopes(x) * emphasis).T]

    return at(levenberg_marquardt(residuals, jacobian, network.weights, steps))
