"""ASHRAE 55's cooling effect from six conditions, judged by the PMV that it leads to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import ndonnx
import numpy as np

from comfortd.models.manifest import CONDITIONS, StoredModel
from comfortd.physics import ashrae, two_node
from comfortd.physics.fanger import INSULATION_PER_CLO
from comfortd.physics.namespace import Namespace, Values
from comfortd.physics.two_node import STILL_AIR, STILL_CONVECTION
from comfortd_training.export import (
    Array,
    Tracer,
    network_regressor,
    run_graph,
    trace,
    traced_prediction,
)
from comfortd_training.job import Job, Progress
from comfortd_training.network import Fitting, Network, fit_network
from comfortd_training.sampling import sample_conditions
from comfortd_training.scaling import Scaling, fold_scaling
from comfortd_training.survey import Survey, rounded

DOMAIN = {
    "tdb": [10.0, 40.0],
    "tr": [10.0, 40.0],
    "vr": [0.0, 2.0],
    "rh": [0.0, 100.0],
    "met": [0.7, 4.0],
    "clo": [1e-6, 2.0],  # the two-node model jumps at 0, where bare skin has a law of its own
}
GATE = {"p99": 0.02, "worst": 0.08, "worst_anywhere": 0.5}
HIDDEN = (20, 16, 12)
POOL_ROWS = 400_000
ROUND_ROWS = 16_000
ROUNDS = 16
TEST_ROWS = 300_000
SEARCH = {"population": 40, "generations": 20, "steps": 20}
_TRAINING, _TEST = range(2)  # independent random streams of one seed
# Training sees effects a little below zero. The graph cuts them off, which makes an exact corner.
_LEAST_EFFECT = -1.0  # K


def features(xp: Namespace, conditions: Sequence[Values]) -> tuple[list[Values], Values]:
    """The network's inputs, and the factor on its output, which is 0 in still air."""
    tdb, tr, vr, rh, met, clo = conditions
    speed = xp.log(xp.maximum(vr / STILL_AIR, 1.0))
    convection = two_node.air_convection(xp, xp.maximum(vr, STILL_AIR))
    gain = 1.0 - STILL_CONVECTION / convection
    # Below 0.137 m/s convection is constant, and speed only lowers the most that skin can be wet.
    factor = gain + 0.2 * speed
    vapour = 0.01 * rh * two_node.saturation_torr(xp, tdb)

    # Hints, not physics: the heat left for sweat to remove from skin at 35 °C, and how wet that
    # would make it. The model's corners lie near fixed values of these.
    insulation, area = INSULATION_PER_CLO * clo, 1.0 + 0.15 * clo
    surface = 4.5 + convection
    conductance = 1.0 / (insulation + 1.0 / (area * surface))
    operative = tr + (tdb - tr) * convection / surface
    surplus = 52.0 * met - conductance * (35.0 - operative)
    resistance = 1.0 / (area * convection) + insulation / two_node.CLOTHING_PERMEABILITY
    capacity = two_node.LEWIS_RATIO * xp.maximum(46.0 - vapour, 0.0) / resistance
    wetness = surplus / (capacity + xp.abs(surplus) + 10.0)
    share = gain / (factor + 1e-6)
    inputs = [tdb, tr, speed, share, vapour, xp.log(met), xp.log(clo + 0.3), surplus, wetness]
    return inputs, factor


def sample(domain: Mapping[str, Sequence[float]], rows: int, rng: np.random.Generator) -> Array:
    """Conditions in moving air, one input a row, with more of them at low activity."""
    conditions = sample_conditions({**domain, "vr": (STILL_AIR + 1e-4, domain["vr"][1])}, rows, rng)
    low, high = domain["met"]
    resting = rng.random(rows) < 0.5
    conditions["met"][resting] = low + (conditions["met"][resting] - low) ** 2 / (high - low)
    return np.array(list(conditions.values()))


def _examples(conditions: Array) -> tuple[Array, Array, Array]:
    """Inputs, targets, and what a unit of error in each target costs in PMV."""
    inputs, factor = features(np, list(conditions))
    tdb, tr, vr, rh, met, clo = conditions
    effect = ashrae.cooling_effect(tdb, tr, vr, rh, met, clo, least=_LEAST_EFFECT)
    vote = ashrae.pmv_with(tuple(conditions), np.maximum(effect, 0.0))
    per_kelvin = vote - ashrae.pmv_with(tuple(conditions), np.maximum(effect, 0.0) + 1.0)
    concern = np.interp(np.abs(vote), [ashrae.VALID_PMV + 0.1, 3.0], [1.0, 0.2])
    concern *= np.interp(effect, [_LEAST_EFFECT, 0.0], [0.1, 1.0])
    return np.column_stack(inputs), effect / factor, per_kelvin * factor * concern


def _fit(pool: Fitting, rng: np.random.Generator, progress: Progress) -> Array:
    """GACS and Levenberg–Marquardt, then more of the latter on rows drawn by their error.

    The worst errors lie along thin creases that a plain sample of affordable size barely touches.
    """
    first = slice(ROUND_ROWS)
    weights = fit_network(
        pool.network,
        pool.x[first],
        pool.y[first],
        rng=rng,
        sample_weight=pool.scale[first],
        progress=lambda stage, done, total: progress(f"Cooling effect: {stage}", done, total),
        **SEARCH,
    )
    need = np.zeros(len(pool.y))
    for done in range(1, ROUNDS + 1):
        error = np.abs(pool.network.predict(weights, pool.x) - pool.y) * pool.scale
        # Earlier rounds' hard rows stay likely, or mending one crease would reopen another.
        need = 0.7 * need + error**2 / np.mean(error**2)
        chance = np.minimum((1.0 + need / need.mean()) * ROUND_ROWS / (2 * len(need)), 1.0)
        rows = rng.random(len(need)) < chance
        fitting = Fitting(pool.network, pool.x[rows], pool.y[rows], pool.scale[rows])
        weights = fitting.finish(weights, SEARCH["steps"])
        progress("Cooling effect: hard cases", done, ROUNDS)
    return weights


def train(job: Job, progress: Progress) -> StoredModel:
    rng = np.random.default_rng([job.seed, _TRAINING])
    progress("Cooling effect: examples", 0, 1)
    x, target, cost = _examples(sample(DOMAIN, POOL_ROWS, rng))
    progress("Cooling effect: examples", 1, 1)
    inputs, output = Scaling.of(x), Scaling.of(np.quantile(target, [0.05, 0.95]))
    network = Network((x.shape[1], *HIDDEN, 1))
    pool = Fitting(network, inputs.apply(x), output.apply(target), cost / cost.mean())
    layers = network.layers(_fit(pool, rng, progress))
    regressor = network_regressor(fold_scaling(layers, inputs, output))

    def equation(*conditions: Values) -> Values:
        columns, factor = features(Tracer(), conditions)
        return ndonnx.maximum(factor * traced_prediction(regressor, columns), 0.0)

    recipe = {
        "layers": list(network.sizes),
        "weights": network.weight_count,
        "method": "GACS, then Levenberg-Marquardt in rounds, on rows drawn by their error",
        "seed": job.seed,
        "training_rows": POOL_ROWS,
        **SEARCH,
        "rounds": ROUNDS,
        "rows_a_round": ROUND_ROWS,
        "test_rows": TEST_ROWS,
    }
    graph = trace(equation, CONDITIONS, "cooling_effect", ndonnx.float32)
    model = StoredModel(graph, DOMAIN, recipe, errors={}, gate=GATE)
    everywhere, valid = _survey_everywhere(model)
    judged = everywhere.only(valid)
    errors = {
        **judged.summary(),
        "p99": rounded(np.quantile(np.abs(judged.errors), 0.99)),
        "worst_anywhere": everywhere.summary()["worst"],
    }
    return replace(model, errors=errors)


def survey(model: StoredModel) -> Survey:
    """Errors in PMV where the exact PMV is within ±2."""
    everywhere, valid = _survey_everywhere(model)
    return everywhere.only(valid)


def _survey_everywhere(model: StoredModel) -> tuple[Survey, Array]:
    rng = np.random.default_rng([model.recipe["seed"], _TEST])
    conditions = tuple(sample(model.domain, model.recipe["test_rows"], rng))
    named = dict(zip(CONDITIONS, conditions, strict=True))
    exact = ashrae.pmv_with(conditions, ashrae.cooling_effect(*conditions))
    served = ashrae.pmv_with(conditions, run_graph(model.graph, named))
    return Survey(named, served - exact, "PMV"), np.abs(exact) <= ashrae.VALID_PMV
