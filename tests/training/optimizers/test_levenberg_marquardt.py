import numpy as np
import pytest

from comfortd_training.optimizers.levenberg_marquardt import levenberg_marquardt


def test_rosenbrock_valley_ends_at_one_one_and_stops_there():
    steps = []
    found = levenberg_marquardt(
        lambda p: np.array([10 * (p[1] - p[0] ** 2), 1 - p[0]]),
        lambda p: [np.array([[-20 * p[0], 10], [-1, 0]])],
        np.array([-1.2, 1.0]),
        1000,
        steps.append,
    )
    assert found == pytest.approx([1, 1], abs=1e-10)
    assert 0 < len(steps) < 100


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_blocks_give_the_linear_least_squares_solution(precision):
    rng = np.random.default_rng(0)
    matrix, target = rng.normal(size=(100, 6)), rng.normal(size=100)
    blocks = np.array_split(matrix.astype(precision), 3)
    found = levenberg_marquardt(lambda p: matrix @ p - target, lambda p: blocks, np.zeros(6), 30)
    assert found == pytest.approx(np.linalg.lstsq(matrix, target)[0], abs=1e-6)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_step_into_nan_is_refused():
    found = levenberg_marquardt(np.log, lambda p: [np.diag(1 / p)], np.array([50.0]), 100)
    assert found == pytest.approx([1.0])
