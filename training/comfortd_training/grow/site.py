"""The smallest PMV network that meets a tolerance over one site's conditions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import ndonnx
import numpy as np

from comfortd.models.manifest import CONDITIONS, StoredModel
from comfortd.physics import fanger
from comfortd.physics.namespace import Namespace, Values
from comfortd_training.cascade.growth import MOST_UNITS, Method, add_unit, linear, refit
from comfortd_training.cascade.network import Cascade
from comfortd_training.export import Array, Tracer, trace
from comfortd_training.job import Progress, TrainingError
from comfortd_training.recipes import pmv
from comfortd_training.sampling import sample_conditions

TRAINING_ROWS = 2500
CHECK_ROWS = 100_000
TRIES = 3
_SEARCH = Method(steps=200)  # enough for a unit that the refit moves anyway
_POWERS = (2, 4, 8, 16, 32)  # from least squares towards the least worst error
_STEPS = 80
_HARD_ROWS = 15  # the worst of a pool, which join the training rows after each refit
_MARGIN = 0.96  # the verdict's larger sample finds slightly worse points than the check's
_HOPELESS = 2.0  # tolerances; another try does not halve the error
_GROWTH = 2  # a random stream apart from that of the verdict


@dataclass(frozen=True)
class Site:
    domain: dict[str, list[float]]
    tolerance: float  # the worst error allowed, in PMV
    most_weights: int
    seed: int = 0
    frozen: bool = False  # the paper's method: a unit never changes once it is installed


def _features(xp: Namespace, conditions: Sequence[Values]) -> list[Values]:
    tdb, tr, vr, rh, met, clo = conditions
    # Forced convection follows √vr, PMV's sensitivity falls with met, and heat leaves through
    # the clothing and about 0.7 clo of air in series.
    return [tdb, tr - tdb, xp.sqrt(vr), rh, 1.0 / met, 1.0 / (clo + 0.7)]


def _examples(site: Site, rows: int, rng: np.random.Generator) -> tuple[Array, Array]:
    conditions: Mapping[str, Array] = sample_conditions(site.domain, rows, rng)
    return np.column_stack(_features(np, list(conditions.values()))), fanger.pmv(**conditions)


def _stages(site: Site, most_weights: int, rng: np.random.Generator) -> Iterator[Cascade]:
    """One network after each unit, for as long as it fits within the weights."""
    rows, target = _examples(site, TRAINING_ROWS, rng)
    network = linear(rows, target)
    while len(network.weights) <= most_weights:
        fitted: list[Cascade] = []
        for power in () if site.frozen else _POWERS:
            fitted.append(refit(fitted[-1] if fitted else network, rows, target, _STEPS, power))
            pool, exact = _examples(site, CHECK_ROWS // 5, rng)
            hard = np.argsort(np.abs(fitted[-1].predict(pool) - exact))[-_HARD_ROWS:]
            rows, target = np.vstack([rows, pool[hard]]), np.append(target, exact[hard])
        yield fitted[-1] if fitted else network
        network = fitted[0] if fitted else network  # correlation suits a least-squares residual
        if network.units == MOST_UNITS:
            return
        network = add_unit(network, rows, target, rng, Method() if site.frozen else _SEARCH)


def smallest(site: Site, progress: Progress) -> Cascade:
    """Grow a few times, each try within fewer weights than the best so far."""
    rng = np.random.default_rng([site.seed, _GROWTH])
    check, exact = _examples(site, CHECK_ROWS, rng)
    best, most, closest = None, site.most_weights, (np.inf, "")
    for attempt in range(1, TRIES + 1):
        stage, limit = f"Growing, try {attempt}", most
        for network in _stages(site, limit, rng):
            progress(stage, len(network.weights), limit)
            worst = float(np.abs(network.predict(check) - exact).max())
            closest = min(closest, (worst, str(network)))
            if worst <= _MARGIN * site.tolerance:
                best, most = network, len(network.weights) - 1
                break
        progress(stage, limit, limit)
        if closest[0] > _HOPELESS * site.tolerance:
            break
    if best is None:
        raise TrainingError(
            f"no network within {site.most_weights} weights and {MOST_UNITS} units stayed safely "
            f"under {site.tolerance:g} PMV, so nothing was written. The closest was off by "
            f"{closest[0]:.3g}, with {closest[1]}. Narrow the ranges, raise --tolerance or "
            "--max-weights, or use `comfortd-train pmv`, whose network is far more accurate"
        )
    return best


def train(site: Site, progress: Progress) -> StoredModel:
    network = smallest(site, progress)

    def equation(*conditions: Values) -> Values:
        return network.traced(_features(Tracer(), conditions))

    recipe = {
        "architecture": "grown",
        "sigmoid_units": len(network.sigmoids),
        "product_units": len(network.products),
        "weights": len(network.weights),
        "method": "GQPSOI" if site.frozen else "GQPSOI, then Levenberg-Marquardt",
        "seed": site.seed,
        "max_weights": site.most_weights,
        "test_rows": pmv.TEST_ROWS,
    }
    graph = trace(equation, CONDITIONS, "pmv", ndonnx.float32)
    model = StoredModel(graph, site.domain, recipe, errors={}, gate={"worst": site.tolerance})
    return replace(model, errors=pmv.survey(model).summary())
