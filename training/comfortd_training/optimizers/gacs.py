"""GACS: a genetic algorithm with a cuckoo search in every generation (Zhu Chan, 2020)."""

from collections.abc import Iterator

import numpy as np

from comfortd_training.optimizers.cuckoo import FLIGHT_LENGTH, cuckoo_step
from comfortd_training.optimizers.genetic import Array, Coding, Objective, Population, genetic_step

_ROOM = 2.0  # the genes' range, as a multiple of the first population's largest value


def evolve(
    objective: Objective,
    first: Array,
    rng: np.random.Generator,
    *,
    flight_length: float | None = FLIGHT_LENGTH,
) -> Iterator[Population]:
    """Yield the first population, then the same object after each generation, without end.

    `first` has one individual a row. With `flight_length=None` there is no cuckoo step, which
    leaves the plain genetic algorithm.
    """
    if len(first) < 2:
        raise ValueError(f"a population needs at least 2 individuals, not {len(first)}")
    population = Population(objective, Coding(_ROOM * float(abs(first).max())), first)
    while True:
        yield population
        genetic_step(population, rng)
        if flight_length is not None:
            cuckoo_step(population, flight_length, rng)
