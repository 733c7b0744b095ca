import numpy as np
from numpy.testing import assert_allclose

from comfortd_training.optimizers.conjugate_gradient import fletcher_reeves


def test_reaches_the_least_squares_solution_in_about_as_many_steps_as_unknowns():
    rng = np.random.default_rng(0)
    design, target = rng.normal(size=(60, 5)) * [1, 2, 3, 5, 8], rng.normal(size=60)
    solution, steps = fletcher_reeves(design, target)
    assert_allclose(solution, np.linalg.lstsq(design, target)[0], atol=1e-12)
    assert steps <= 7


def test_a_zero_target_needs_no_step():
    solution, steps = fletcher_reeves(np.eye(3), np.zeros(3))
    assert (solution.tolist(), steps) == ([0, 0, 0], 0)
