import json
import sys
from importlib.util import find_spec
from statistics import median

import numpy as np
import pytest
from matplotlib.image import imread

from comfortd.extras import MissingExtraError
from comfortd_training import reproduce
from comfortd_training.reproduce.swarm import verdict
from comfortd_training.reproduce.swarm_trial import FUNCTIONS, METHODS, Problem, trial
from tests.shared_data import unavailable


@pytest.fixture(autouse=True)
def _pygmo():
    if not find_spec("pygmo"):
        unavailable("pygmo is not installed")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_functions_agree_with_pygmo_and_are_zero_at_the_shifted_optimum(name):
    problem = Problem(name, shifted=True, seed=3)
    points = np.random.default_rng(0).uniform(*problem.get_bounds(), (20, 10))
    np.testing.assert_allclose(problem(points), [problem.fitness(x)[0] for x in points])
    optimum = problem.shift + (name == "Rosenbrock")
    assert np.all((abs(optimum) < problem.high) & (problem.shift != 0))
    assert problem(optimum[None])[0] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_spends_the_same_budget_and_repeats_itself(method, monkeypatch):
    counts = []
    batch, single = Problem.__call__, Problem.fitness
    monkeypatch.setattr(Problem, "__call__", lambda p, x: counts.append(len(x)) or batch(p, x))
    monkeypatch.setattr(Problem, "fitness", lambda p, x: counts.append(1) or single(p, x))
    value, spent = trial("Ackley", True, method, 1500, seed=2)
    assert spent == sum(counts[:-1]) == 1500  # the last call scores the result
    assert trial("Ackley", True, method, 1500, seed=2)[0] == value


def test_verdicts_follow_the_exact_test_and_its_correction():
    low, high = np.arange(1.0, 6.0), np.arange(6.0, 11.0)
    # Two of the 252 ways to split ten ranks in half are this extreme.
    assert verdict(low, high, 1) == f"better (p = {2 / 252:.2g})"
    assert verdict(high, low, 1).startswith("worse")
    assert verdict(low, high, 30) == f"tie (p = {60 / 252:.2g})"
    assert verdict(low * 1e-20, high * 1e-12, 1) == "tie (p = 1)"


def test_the_summary_reports_the_recorded_figures(tmp_path):
    summary = reproduce.run(["swarm"], tmp_path, seed=4, seeds=3, quick=True)
    record = json.loads((tmp_path / "swarm.json").read_text())
    assert (record["seeds"], len(record["runs"])) == ([4, 5, 6], 5 * 2 * 4)
    for run in record["runs"]:
        start = f"| {run['function']} | {run['optimum']} | "
        row = next(line for line in summary.splitlines() if line.startswith(start))
        cell = row.split(" | ")[2 + list(METHODS).index(run["method"])]
        assert cell.startswith(f"{median(run['values']):.2g} (")
    assert imread(tmp_path / "swarm.png").std() > 0


def test_a_missing_pygmo_is_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygmo", None)
    with pytest.raises(MissingExtraError, match=r"pygmo: run pip install '\.\[reproduce\]'"):
        reproduce.run(["swarm"], tmp_path, seed=0, seeds=1, quick=True)
