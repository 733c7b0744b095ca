"""One search of a 10-D test function, by GQPSOI or by a library's PSO, GA or DE."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution

from comfortd.extras import require_extra
from comfortd_training.optimizers.gqpsoi import Array, gqpsoi

DIMENSIONS = 10
SHIFT = 0.8  # of the half-width, as in the CEC benchmark suites
SWARM = 30  # the paper's
PYGMO_POPULATION = 50  # pygmo has no default
DE_POPULATION = 15 * DIMENSIONS  # SciPy's default


def sphere(x: Array) -> Array:
    return np.asarray(np.vecdot(x, x))


def rosenbrock(x: Array) -> Array:
    head, tail = x[:, :-1], x[:, 1:]
    return np.asarray((100.0 * (tail - head**2) ** 2 + (1.0 - head) ** 2).sum(axis=1))


def rastrigin(x: Array) -> Array:
    return np.asarray((x**2 + 10.0 - 10.0 * np.cos(2.0 * np.pi * x)).sum(axis=1))


def griewank(x: Array) -> Array:
    ripple = np.cos(x / np.sqrt(np.arange(1, x.shape[1] + 1))).prod(axis=1)
    return np.asarray(sphere(x) / 4000.0 - ripple + 1.0)


def ackley(x: Array) -> Array:
    bowl = np.exp(-0.2 * np.sqrt(sphere(x) / x.shape[1]))
    return np.asarray(20.0 - 20.0 * bowl + np.e - np.exp(np.cos(2.0 * np.pi * x).mean(axis=1)))


# Each has a minimum of 0. The number is the half-width of its customary box.
FUNCTIONS: dict[str, tuple[Callable[[Array], Array], float]] = {
    "Sphere": (sphere, 100.0),
    "Rosenbrock": (rosenbrock, 30.0),
    "Rastrigin": (rastrigin, 5.12),
    "Griewank": (griewank, 600.0),
    "Ackley": (ackley, 32.0),
}


def load_pygmo() -> Any:
    require_extra("reproduce", "the swarm experiment")
    return import_module("pygmo")


class Problem:
    """A test function whose optimum may be shifted while the box stays. pygmo can search it."""

    def __init__(self, name: str, shifted: bool, seed: int) -> None:
        self._function, half_width = FUNCTIONS[name]
        self.high = np.full(DIMENSIONS, half_width)
        # Its own stream: a search with the same seed must not start on the shift's draws.
        draws = np.random.default_rng([seed, 1]).uniform(-SHIFT, SHIFT, DIMENSIONS)
        self.shift = shifted * draws * half_width
        # pygmo's GA asks for one point at a time, where its compiled functions are far quicker.
        pygmo = load_pygmo()
        self._compiled = None
        if name != "Sphere":
            self._compiled = pygmo.problem(getattr(pygmo, name.lower())(DIMENSIONS))

    def __call__(self, positions: Array) -> Array:
        return self._function(positions - self.shift)

    def fitness(self, position: Array) -> Any:
        x = position - self.shift
        return (x @ x,) if self._compiled is None else self._compiled.fitness(x)

    def batch_fitness(self, positions: Array) -> Array:
        return self(positions.reshape(-1, DIMENSIONS))

    def get_bounds(self) -> tuple[Array, Array]:
        return -self.high, self.high


Outcome = tuple[Array, int]  # the best position, and the evaluations spent


def _gqpsoi(problem: Problem, budget: int, seed: int) -> Outcome:
    steps, rng = budget // SWARM, np.random.default_rng(seed)
    best, _ = gqpsoi(problem, *problem.get_bounds(), rng=rng, population=SWARM, steps=steps)
    return best, steps * SWARM


def _pso(problem: Problem, budget: int, seed: int) -> Outcome:
    pygmo = load_pygmo()
    swarm = pygmo.pso_gen(gen=budget // PYGMO_POPULATION - 1, seed=seed)
    swarm.set_bfe(pygmo.bfe(pygmo.member_bfe()))
    return _evolve(swarm, problem, seed)


def _ga(problem: Problem, budget: int, seed: int) -> Outcome:
    return _evolve(load_pygmo().sga(gen=budget // PYGMO_POPULATION - 1, seed=seed), problem, seed)


def _evolve(algorithm: Any, problem: Problem, seed: int) -> Outcome:
    pygmo = load_pygmo()
    last = pygmo.algorithm(algorithm).evolve(pygmo.population(problem, PYGMO_POPULATION, seed=seed))
    return last.champion_x, last.problem.get_fevals()


def _de(problem: Problem, budget: int, seed: int) -> Outcome:
    found = differential_evolution(
        lambda columns: problem(columns.T),
        np.transpose(problem.get_bounds()),
        maxiter=budget // DE_POPULATION - 1,
        tol=0.0,  # stops early only when every member has the very same cost
        polish=False,
        vectorized=True,
        updating="deferred",
        seed=seed,
    )
    return found.x, (found.nit + 1) * DE_POPULATION


METHODS = {"GQPSOI": _gqpsoi, "PSO": _pso, "GA": _ga, "DE": _de}


def trial(name: str, shifted: bool, method: str, budget: int, seed: int) -> tuple[float, int]:
    """The best value that `method` finds within `budget` evaluations, and the number it spent."""
    problem = Problem(name, shifted, seed)
    best, evaluations = METHODS[method](problem, budget, seed)
    return float(problem(best[None])[0]), evaluations
