"""The cuckoo step of GACS: Lévy flights and abandoned nests, among a population's best."""

import math

import numpy as np

from comfortd_training.optimizers.genetic import Array, Population

NEST_SHARE = 0.2
SETTLING_SHARE = 0.1
ABANDON_PROBABILITY = 0.25
LEVY_EXPONENT = 1.5
FLIGHT_LENGTH = 1.0  # α, in the units of the values searched


def levy_steps(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Mantegna's algorithm: steps whose tail falls off as length ** -LEVY_EXPONENT."""
    beta = LEVY_EXPONENT
    spread = (
        math.gamma(1 + beta)
        * math.sin(math.pi * beta / 2)
        / (math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2))
    ) ** (1 / beta)
    steps: Array = rng.normal(0.0, spread, shape) / abs(rng.standard_normal(shape)) ** (1 / beta)
    return steps


def fly(population: Population, nests: int, length: float, rng: np.random.Generator) -> None:
    """A flight from every nest; the best tenth of the landings replace the worst nests."""
    values = population.values(nests)
    genes = population.coding.encode(values + length * levy_steps(values.shape, rng))
    costs = population.evaluate(genes)
    best = np.argsort(costs, kind="stable")[: math.ceil(SETTLING_SHARE * nests)]
    population.replace(slice(nests - len(best), nests), genes[best], costs[best])


def abandon(population: Population, nests: int, rng: np.random.Generator) -> None:
    """Move the worse half of the nests by r·H(pa − ε)·(xi − xj), with r and ε uniform."""
    values = population.values(nests)
    poor = np.arange(nests // 2, nests)
    found = poor[rng.random(len(poor)) < ABANDON_PROBABILITY]
    one, other = values[rng.integers(nests, size=(2, len(found)))]
    genes = population.coding.encode(values[found] + rng.random((len(found), 1)) * (one - other))
    population.replace(found, genes, population.evaluate(genes))


def cuckoo_step(population: Population, flight_length: float, rng: np.random.Generator) -> None:
    """Search from the fifth of the population with the lowest cost. The best is never lost."""
    nests = max(2, round(NEST_SHARE * len(population)))
    fly(population, nests, flight_length, rng)
    abandon(population, nests, rng)
