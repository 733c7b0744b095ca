"""The operators of GACS against their definitions, then the whole search."""

from itertools import islice

import numpy as np
import pytest

from comfortd_training.optimizers.cuckoo import abandon, fly, levy_steps
from comfortd_training.optimizers.gacs import evolve
from comfortd_training.optimizers.genetic import (
    Coding,
    Population,
    cross,
    genetic_step,
    mutate,
    select,
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def sphere(values):
    return ((values - 0.3) ** 2).sum(axis=1)


def bit_strings(genes):
    return np.unpackbits(genes.astype(">u2").view(np.uint8), axis=1).astype(int)


def as_set(genes):
    return {row.tobytes() for row in genes}


def test_coding_rounds_to_half_a_step_and_clips(rng):
    coding, values = Coding(4.0), rng.uniform(-4, 4, 1000)
    assert abs(coding.decode(coding.encode(values)) - values).max() < 4 / 65535 + 1e-6
    assert coding.encode(np.array([-1e30, 1e30])).tolist() == [0, 65535]


def test_universal_sampling_is_within_one_of_each_share(rng):
    counts = np.bincount(select(600, 540, rng), minlength=600)
    assert abs(counts - 0.9 * np.linspace(2, 0, 600)).max() < 1


def test_crossover_swaps_one_tail_at_any_bit_in_seven_pairs_of_ten(rng):
    parents = np.tile(np.array([[0] * 3, [65535] * 3], np.uint16), (5000, 1))
    children = bit_strings(cross(parents, rng))
    first, second = children[::2], children[1::2]
    assert (first + second == 1).all()
    assert (np.diff(first, axis=1) >= 0).all()
    assert set(first.sum(axis=1)) == set(range(48))
    assert first.any(axis=1).mean() == pytest.approx(0.7, abs=0.02)


def test_mutation_flips_every_bit_at_the_same_rate(rng):
    flipped = bit_strings(mutate(np.zeros((50_000, 2), np.uint16), rng))
    assert flipped.mean(axis=0) == pytest.approx(0.7 / 32, rel=0.12)
    assert flipped.sum(axis=1).mean() == pytest.approx(0.7, rel=0.02)


def test_the_best_tenth_outlives_a_genetic_step(rng):
    population = Population(sphere, Coding(2.0), rng.uniform(-1, 1, (100, 5)))
    best = as_set(population.genes[:10])
    genetic_step(population, rng)
    assert best <= as_set(population.genes)


def test_levy_steps_have_a_tail_of_exponent_one_and_a_half(rng):
    lengths = abs(levy_steps((1_000_000,), rng))
    assert (lengths > 10).sum() / (lengths > 40).sum() == pytest.approx(4**1.5, rel=0.1)
    # A standard stable law has P(|x| > t) -> 2 Γ(β) sin(πβ/2) / (π t^β), which is 0.399 / t^1.5.
    assert (lengths > 10).mean() == pytest.approx(0.399 / 10**1.5, rel=0.05)


def test_flights_replace_the_worst_tenth_of_the_nests(rng):
    population = Population(sphere, Coding(2.0), rng.uniform(-1, 1, (600, 5)))
    before = population.genes.copy()
    fly(population, 120, 1.0, rng)
    assert as_set(before) - as_set(population.genes) == as_set(before[108:120])


def test_a_quarter_of_the_poor_nests_is_abandoned(rng):
    population = Population(sphere, Coding(2.0), rng.uniform(-1, 1, (5000, 5)))
    before = population.genes.copy()
    abandon(population, 4000, rng)
    lost = as_set(before) - as_set(population.genes)
    assert lost <= as_set(before[2000:4000])
    assert len(lost) == pytest.approx(500, abs=60)


@pytest.mark.parametrize("flight_length", [None, 1.0])
def test_search_finds_the_minimum_and_keeps_true_accounts(rng, flight_length):
    evaluated, best = [], []

    def counted(values):
        evaluated.append(len(values))
        return sphere(values)

    search = evolve(counted, rng.uniform(-1, 1, (101, 5)), rng, flight_length=flight_length)
    for population in islice(search, 150):
        assert population.costs == pytest.approx(sphere(population.values()))
        best.append(population.costs[0])
    assert best == sorted(best, reverse=True)
    assert population.values(1)[0] == pytest.approx(0.3, abs=0.06)
    assert population.evaluations == sum(evaluated)


@pytest.mark.parametrize("size", [2, 3, 7])
def test_tiny_populations_keep_their_best(rng, size):
    search = evolve(sphere, rng.uniform(-1, 1, (size, 3)), rng)
    best = [population.costs[0] for population in islice(search, 100)]
    assert best == sorted(best, reverse=True)


def test_a_population_of_one_is_refused(rng):
    with pytest.raises(ValueError, match="at least 2"):
        next(evolve(sphere, np.ones((1, 3)), rng))
