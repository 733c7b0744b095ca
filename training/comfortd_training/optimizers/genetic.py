"""A binary-coded genetic algorithm that works on a whole population at a time.

A chromosome is a row of 16-bit genes, read as one bit string with each gene's highest bit first.
Keeping the bits packed makes binary-decimal conversion a single multiplication.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Genes = NDArray[np.uint16]
Objective = Callable[[Array], Array]  # one candidate a row -> one cost each, lower is better

GENE_BITS = 16
GENERATION_GAP = 0.9
CROSSOVER_PROBABILITY = 0.7
MUTATIONS_PER_CHROMOSOME = 0.7
_ALL_BITS = 2**GENE_BITS - 1


@dataclass(frozen=True)
class Coding:
    """Evenly spaced codes for the values from -limit to limit."""

    limit: float

    def encode(self, values: Array) -> Genes:
        """The nearest codes. Values beyond the limit get the first or last code."""
        codes: Array = (values + self.limit) * (_ALL_BITS / (2.0 * self.limit))
        return np.rint(np.clip(codes, 0, _ALL_BITS)).astype(np.uint16)

    def decode(self, genes: Genes) -> Array:
        return genes * np.float32(2.0 * self.limit / _ALL_BITS) - np.float32(self.limit)


class Population:
    """Chromosomes and their costs, kept in order with the best first."""

    def __init__(self, objective: Objective, coding: Coding, values: Array) -> None:
        self.objective = objective
        self.coding = coding
        self.evaluations = 0
        self.genes = coding.encode(values)
        self.costs = self.evaluate(self.genes)
        self._sort()

    def __len__(self) -> int:
        return len(self.genes)

    def values(self, count: int | None = None) -> Array:
        """The best `count` individuals, or all of them, decoded."""
        return self.coding.decode(self.genes[:count])

    def evaluate(self, genes: Genes) -> Array:
        self.evaluations += len(genes)
        return self.objective(self.coding.decode(genes)) if len(genes) else np.empty(0)

    def replace(self, places: slice | NDArray[np.intp], genes: Genes, costs: Array) -> None:
        self.genes[places] = genes
        self.costs[places] = costs
        self._sort()

    def _sort(self) -> None:
        order = np.argsort(self.costs, kind="stable")
        self.genes, self.costs = self.genes[order], self.costs[order]


def select(size: int, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Stochastic universal sampling of ranks, shuffled for mating.

    Shares fall linearly from twice the average for the best to nothing for the worst.
    """
    edges = np.cumsum(np.linspace(2.0, 0.0, size))
    pointers = (rng.random() + np.arange(count)) * (edges[-1] / count)
    return rng.permutation(np.searchsorted(edges, pointers))


def cross(parents: Genes, rng: np.random.Generator) -> Genes:
    """One-point crossover of neighbouring rows. The cut may fall inside a gene."""
    pairs, length = len(parents) // 2, parents.shape[1]
    cut = rng.integers(1, length * GENE_BITS, pairs)
    gene, bit = np.divmod(cut, GENE_BITS)
    tail = (np.arange(length) > gene[:, None]) * np.uint16(_ALL_BITS)
    tail[np.arange(pairs), gene] = _ALL_BITS >> bit
    tail[rng.random(pairs) >= CROSSOVER_PROBABILITY] = 0

    children = parents.copy()
    first, second = children[0 : 2 * pairs : 2], children[1 : 2 * pairs : 2]
    swapped = (first ^ second) & tail
    first ^= swapped
    second ^= swapped
    return children


def mutate(genes: Genes, rng: np.random.Generator) -> Genes:
    """Flip each bit with probability 0.7 / chromosome length, drawing only the flips."""
    bits = genes.size * GENE_BITS
    flips = rng.binomial(bits, MUTATIONS_PER_CHROMOSOME / (genes.shape[1] * GENE_BITS))
    gene, bit = np.divmod(rng.choice(bits, flips, replace=False), GENE_BITS)
    mutated = genes.copy()
    np.bitwise_xor.at(mutated.reshape(-1), gene, (1 << bit).astype(np.uint16))
    return mutated


def genetic_step(population: Population, rng: np.random.Generator) -> None:
    """Select, cross and mutate; the offspring replace all but the best tenth."""
    size = len(population)
    count = min(round(GENERATION_GAP * size), size - 1)
    chosen = select(size, count, rng)
    parents, costs = population.genes[chosen], population.costs[chosen]
    children = mutate(cross(parents, rng), rng)
    changed = (children != parents).any(axis=1)
    costs[changed] = population.evaluate(children[changed])
    population.replace(slice(size - count, size), children, costs)
