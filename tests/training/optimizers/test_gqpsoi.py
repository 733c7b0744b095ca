import numpy as np
import pytest

from comfortd_training.optimizers.gqpsoi import elimination_degree, gqpsoi

LOW, HIGH = np.array([-5.0, 0.0, 100.0]), np.array([5.0, 1.0, 900.0])
TARGET = np.array([3.0, 0.2, 750.0])


def bowl(x):
    return (((x - TARGET) / (HIGH - LOW)) ** 2).sum(axis=1)


def search(costs=bowl, low=LOW, high=HIGH, seed=0, **options):
    return gqpsoi(costs, low, high, rng=np.random.default_rng(seed), **options)


def test_it_finds_an_off_centre_minimum_in_an_uneven_box():
    best, cost = search(steps=300)
    np.testing.assert_allclose(best, TARGET, rtol=1e-8)
    assert cost == bowl(best[None])[0]


def test_it_escapes_the_local_minima_of_a_shifted_rastrigin():
    def rastrigin(x):
        return ((x - 3.3) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 3.3))).sum(axis=1)

    best, _ = search(rastrigin, np.full(5, -5.12), np.full(5, 5.12))
    np.testing.assert_allclose(best, 3.3, atol=1e-4)


def test_each_step_is_one_call_inside_the_box_and_the_best_is_kept():
    seen = []

    def slope(x):
        seen.append(x.copy())
        return x.sum(axis=1)

    _, cost = search(slope, population=7, steps=50)
    points = np.array(seen)
    assert points.shape == (50, 7, 3)
    assert np.all((points >= LOW) & (points <= HIGH))
    assert cost == points.sum(axis=2).min()


def test_the_seed_decides_the_result():
    assert search(steps=20)[1] == search(steps=20)[1] != search(steps=20, seed=1)[1]


def test_moving_the_box_with_the_function_moves_the_result():
    moved, _ = search(lambda x: bowl(x - 40), LOW + 40, HIGH + 40, steps=15)
    np.testing.assert_allclose(moved - 40, search(steps=15)[0], atol=1e-8)


def test_a_start_is_never_lost():
    best, cost = search(start=TARGET, steps=5)
    assert (best.tolist(), cost) == (TARGET.tolist(), 0.0)


def test_nan_counts_as_worst():
    best, _ = search(lambda x: np.where(x[:, 0] > 1, np.nan, bowl(x)), steps=300)
    assert 0.99 < best[0] <= 1
    assert search(lambda x: np.full(len(x), np.nan), steps=3)[1] == np.inf


def test_a_box_without_width_gives_its_only_point():
    assert search(low=TARGET, high=TARGET, steps=3)[0].tolist() == TARGET.tolist()


def test_only_the_worse_of_two_close_particles_has_a_high_elimination_degree():
    # The pair distances are 1, 29 and 30, so their mean is 20.
    degree = elimination_degree(np.array([[0.0], [1.0], [30.0]]), np.array([1.0, 2.0, 3.0]))
    np.testing.assert_allclose(degree, [0, 1 - 1 / 20, 0])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"low": HIGH, "high": LOW}, "no greater"),
        ({"high": HIGH * np.inf}, "finite"),
        ({"low": LOW[:2]}, "same length"),
        ({"population": 1}, "population"),
        ({"steps": 0}, "steps"),
        ({"start": TARGET[:1]}, "start"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        search(**options)
