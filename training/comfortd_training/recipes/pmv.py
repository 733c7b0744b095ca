"""PMV from six conditions: a network inside the heat balance, or the paper's plain network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import ndonnx
import numpy as np

from comfortd.models.manifest import CONDITIONS, StoredModel
from comfortd.physics import fanger
from comfortd.physics.fanger import WATTS_PER_MET, HeatBalance
from comfortd.physics.namespace import Values
from comfortd_training.export import (
    Array,
    Tracer,
    network_regressor,
    run_graph,
    trace,
    traced_prediction,
)
from comfortd_training.job import Architecture, Job, Progress, TrainingError
from comfortd_training.network import Network, fit_network
from comfortd_training.sampling import sample_conditions
from comfortd_training.scaling import Scaling, fold_scaling
from comfortd_training.survey import Survey

WIDE_DOMAIN = {
    "tdb": (5.0, 45.0),
    "tr": (5.0, 45.0),
    "vr": (0.0, 2.0),
    "rh": (0.0, 100.0),
    "met": (0.6, 4.0),
    "clo": (0.0, 2.0),
}
PAPER_DOMAIN = {
    "tdb": (20.0, 35.0),
    "tr": (10.0, 40.0),
    "vr": (0.0, 1.0),
    "rh": (30.0, 70.0),
    "met": (round(36 / WATTS_PER_MET, 2), round(200 / WATTS_PER_MET, 2)),
    "clo": (0.0, 1.0),
}
# How far a site may widen a range: as far as the exact solver, the teacher, is tested to converge.
RANGE_LIMITS = {
    "tdb": (-40.0, 60.0),
    "tr": (-40.0, 100.0),
    "vr": (0.0, 10.0),
    "rh": (0.0, 100.0),
    "met": (0.3, 10.0),
    "clo": (0.0, 5.0),
}
TRAINING_ROWS = 12_000
TEST_ROWS = 1_000_000
SEARCH = {"population": 200, "generations": 100, "steps": 300}
_TRAINING, _TEST = range(2)  # independent random streams of one seed

Predict = Callable[[Sequence[Values]], Values]


@dataclass(frozen=True)
class Design:
    """What a network sees, what it learns, and how its output becomes PMV."""

    domain: Mapping[str, tuple[float, float]]
    hidden: int
    inputs: Callable[[int], int]  # how many of the features, by the number of hidden units
    gate: dict[str, float]
    examples: Callable[[list[Array]], tuple[list[Array], Array, Array | None]]
    equation: Callable[[Predict, Sequence[Values]], Values]


def structured_features(balance: HeatBalance) -> list[Values]:
    """The network's inputs. The smallest networks take only the first four."""
    xp, forced, resistance = balance.xp, balance.forced_convection, balance.resistance
    # A hint, not physics: roughly the convection coefficient if the rise were half of the drive.
    # It hands the network the one corner that smooth units would need many weights to make.
    natural = 2.0 * xp.sqrt(xp.sqrt(xp.abs(balance.drive)))
    hint = resistance * xp.maximum(forced, natural)
    return [hint, resistance, balance.tdb, balance.drive, forced, natural]


def _structured_examples(conditions: list[Array]) -> tuple[list[Array], Array, Array]:
    balance = HeatBalance(np, *conditions)
    flux = balance.converged_flux()
    rise = balance.rise_at(flux)
    ratio = np.divide(rise, balance.drive, out=np.ones_like(rise), where=balance.drive != 0)
    # PMV's error is second order in the ratio's, so with the root of what a small slip costs as a
    # row's weight, least squares minimises the mean error in PMV.
    cost = abs(balance.pmv(balance.flux_near(rise + 0.02 * balance.drive)) - balance.pmv(flux))
    weight = np.sqrt(cost + 0.02 * cost.mean() + 1e-15)
    return structured_features(balance), ratio, weight / weight.mean()


def _structured_equation(predict: Predict, conditions: Sequence[Values]) -> Values:
    balance = HeatBalance(Tracer(), *conditions)
    return balance.pmv(balance.flux_near(balance.drive * predict(structured_features(balance))))


DESIGNS = {
    Architecture.structured: Design(
        domain=WIDE_DOMAIN,
        hidden=2,
        # With units to spare and both kinds of convection, a network corrects the hint's corner.
        inputs=lambda hidden: 4 if hidden < 4 else 6,
        gate={"rmse": 8.7e-5, "worst": 0.004},
        examples=_structured_examples,
        equation=_structured_equation,
    ),
    Architecture.plain: Design(
        domain=PAPER_DOMAIN,
        hidden=16,
        inputs=lambda hidden: len(CONDITIONS),
        # This only catches a failed fit: a sound one is still over 1 off at the corners.
        gate={"rmse": 0.1, "worst": 2.0},
        examples=lambda conditions: (conditions, fanger.pmv(*conditions), None),
        equation=lambda predict, conditions: predict(conditions),
    ),
}


def domain_of(job: Job) -> dict[str, list[float]]:
    """The design's own ranges, with the site's in their place."""
    for name, (low, high) in job.ranges.items():
        if name not in RANGE_LIMITS:
            raise TrainingError(f"--range {name}: the inputs are {', '.join(CONDITIONS)}")
        least, most = RANGE_LIMITS[name]
        if not least <= low < high <= most:
            raise TrainingError(
                f"--range {name}={low:g}:{high:g} must rise from low to high, "
                f"within {least:g} to {most:g} (SI units, temperatures in °C)"
            )
    ranges = {**DESIGNS[job.architecture].domain, **job.ranges}
    return {name: [float(end) for end in ranges[name]] for name in CONDITIONS}


def train(job: Job, progress: Progress) -> StoredModel:
    design, domain = DESIGNS[job.architecture], domain_of(job)
    rng = np.random.default_rng([job.seed, _TRAINING])
    conditions = sample_conditions(domain, TRAINING_ROWS, rng)
    features, target, weight = design.examples(list(conditions.values()))
    hidden = job.hidden or design.hidden
    count = design.inputs(hidden)
    x = np.column_stack(features[:count])
    inputs, output = Scaling.of(x), Scaling.of(target)
    network = Network((count, hidden, 1))
    weights = fit_network(
        network,
        inputs.apply(x),
        output.apply(target),
        rng=rng,
        sample_weight=weight,
        progress=progress,
        **SEARCH,
    )
    regressor = network_regressor(fold_scaling(network.layers(weights), inputs, output))

    def equation(*conditions: Values) -> Values:
        return design.equation(
            lambda columns: traced_prediction(regressor, columns[:count]), conditions
        )

    recipe = {
        "architecture": job.architecture.value,
        "layers": list(network.sizes),
        "weights": network.weight_count,
        "method": "GACS, then Levenberg-Marquardt",
        "seed": job.seed,
        "training_rows": TRAINING_ROWS,
        **SEARCH,
        "test_rows": TEST_ROWS,
    }
    graph = trace(equation, CONDITIONS, "pmv", ndonnx.float32)
    model = StoredModel(graph, domain, recipe, errors={}, gate=design.gate)
    return replace(model, errors=survey(model).summary())


def survey(model: StoredModel) -> Survey:
    rng = np.random.default_rng([model.recipe["seed"], _TEST])
    conditions = sample_conditions(model.domain, model.recipe["test_rows"], rng)
    return Survey(conditions, run_graph(model.graph, conditions) - fanger.pmv(**conditions), "PMV")
