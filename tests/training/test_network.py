import numpy as np
import pytest
from scipy.special import expit

from comfortd_training.network import Fitting, Network, fit_network

SMALL = {"population": 12, "generations": 5, "steps": 60}


@pytest.fixture(params=[(3, 5, 1), (3, 4, 6, 1), (3, 2, 1, 3, 1)])
def case(request):
    rng, network = np.random.default_rng(0), Network(request.param)
    return network, rng.normal(size=(9, network.weight_count)), rng.uniform(-1, 1, (2500, 3))


def test_predictions_are_logistic_layers_and_a_linear_output(case):
    network, population, x = case
    for weights, together in zip(
        population, network.predict_population(population, x), strict=True
    ):
        *hidden, (last, offset) = network.layers(weights)
        signal = x
        for matrix, bias in hidden:
            signal = expit(signal @ matrix + bias)
        expected = (signal @ last + offset)[:, 0]
        np.testing.assert_allclose(network.predict(weights, x), expected, atol=1e-13)
        np.testing.assert_allclose(together, expected, atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_saturated_units_stay_finite(case):
    network, population, x = case
    assert np.isfinite(network.predict_population(1e4 * population, x)).all()


def test_jacobian_and_gradient_match_central_differences(case):
    network, population, x = case
    weights, y, scale = population[4], x[:, 0], 2 + x[:, 1]
    slopes = np.column_stack(
        [
            (network.predict(weights + nudge, x) - network.predict(weights - nudge, x)) / 2e-6
            for nudge in 1e-6 * np.eye(network.weight_count)
        ]
    )
    np.testing.assert_allclose(network.jacobian(weights, x), slopes, atol=1e-8)
    expected = (scale**2 * (network.predict(weights, x) - y)) @ slopes
    np.testing.assert_allclose(network.gradient(population, x, y, scale)[4], expected, atol=1e-4)


def test_back_propagation_improves_every_individual(case):
    network, population, x = case
    fitting = Fitting(network, x, x[:, 0], np.ones(len(x)))
    assert (fitting.costs(fitting.backpropagate(population, 30)) < fitting.costs(population)).all()


@pytest.mark.parametrize("sizes", [(2, 8, 1), (2, 20, 20, 1)])
def test_fit_holds_on_unseen_points_in_either_precision(sizes):
    rng, network = np.random.default_rng(1), Network(sizes)
    x = rng.uniform(-1, 1, (3000, 2))
    y = np.sin(2 * x[:, 0]) * x[:, 1]
    weights = fit_network(network, x[:2200], y[:2200], rng=rng, **SMALL)
    assert np.std(network.predict(weights, x[2200:]) - y[2200:]) < 0.01 * y.std()


def test_sample_weight_multiplies_residuals():
    # (p - 0)² + (2·(p - 1))² is least at p = 0.8.
    network, x = Network((1, 2, 1)), np.zeros((2, 1))
    rng, scale = np.random.default_rng(0), np.array([1.0, 2.0])
    weights = fit_network(network, x, np.array([0.0, 1.0]), rng=rng, sample_weight=scale, **SMALL)
    assert network.predict(weights, x) == pytest.approx(0.8)


def test_a_seed_fixes_the_weights_and_every_stage_completes():
    x, stages = np.linspace(-1, 1, 50)[:, None], {}

    def note(stage, done, total):
        stages[stage] = done == total

    def fit(seed):
        rng = np.random.default_rng(seed)
        return fit_network(Network((1, 3, 1)), x, x[:, 0] ** 2, rng=rng, progress=note, **SMALL)

    assert fit(3).tolist() == fit(3).tolist() != fit(4).tolist()
    assert list(stages.values()) == [True] * 3


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (np.zeros((4, 3)), np.zeros(4), "2 inputs"),
        (np.zeros((4, 2)), np.zeros((4, 1)), "one target"),
        (np.zeros((4, 2)), np.full(4, np.nan), "NaN"),
    ],
)
def test_bad_rows_are_refused(x, y, cause):
    with pytest.raises(ValueError, match=cause):
        fit_network(Network((2, 3, 1)), x, y, rng=np.random.default_rng(0), **SMALL)


@pytest.mark.parametrize("sizes", [(6, 1), (6, 0, 1), (6, 16, 2)])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(ValueError, match="hidden units and one output"):
        Network(sizes)
