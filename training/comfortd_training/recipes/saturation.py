"""Saturation pressure: ln p as a polynomial in temperature, one over ice and one over water."""

from dataclasses import replace
from typing import Any

import ndonnx
import numpy as np
from numpy.polynomial import Polynomial

from comfortd.models.manifest import StoredModel
from comfortd.physics.moist_air import TRIPLE_POINT, saturation_pressure
from comfortd.physics.namespace import Values
from comfortd_training.export import (
    Array,
    Tracer,
    polynomial_regressor,
    run_graph,
    trace,
    traced_prediction,
)
from comfortd_training.job import Job, Progress, TrainingError
from comfortd_training.optimizers.conjugate_gradient import fletcher_reeves
from comfortd_training.saturation_table import SaturationTable, read_saturation_table
from comfortd_training.survey import Survey, rounded

DOMAIN = [-60.0, 100.0]  # °C
DEGREE = 6
GATE = 1e-5
# Handbook tables differ from Hyland–Wexler by 0.1 %, and by 0.4 % if they are for moist air.
# 0.5 % is under 0.1 K of dew point in a room.
TABLE_GATE = 5e-3
TEST_ROWS = 20_000
_ROWS_PER_PHASE = 200
_LEAST_ROWS_PER_PHASE = 5


def fit_logarithm(t: Array, pressure: Array, degree: int) -> tuple[Polynomial, int]:
    """ln p as a polynomial in t, and the steps of conjugate gradients that it took."""
    ends = [t.min(), t.max()]
    # On raw kelvin the normal equations' condition number is 1e25, and no solver can use them.
    powers = np.vander(np.interp(t, ends, [-1.0, 1.0]), degree + 1, increasing=True)
    coefficients, steps = fletcher_reeves(powers, np.log(pressure))
    return Polynomial(coefficients, domain=ends).convert(), steps


def train(job: Job, progress: Progress) -> StoredModel:
    if job.table is None:
        return _fit_equations()
    return _fit_table(
        read_saturation_table(job.table, job.temperature_unit, job.pressure_unit, job.reading)
    )


def survey(model: StoredModel) -> Survey:
    low, high = model.domain["t"]
    seam = np.clip([np.nextafter(TRIPLE_POINT, 0.0), TRIPLE_POINT], low, high)
    t = np.append(np.linspace(low, high, TEST_ROWS), seam)
    errors = run_graph(model.graph, {"t": t}) / saturation_pressure(t) - 1.0
    return Survey({"t": t}, errors, "fraction of the pressure")


def _fit_equations() -> StoredModel:
    # Chebyshev's points crowd at the ends, which brings least squares close to the least worst.
    spacing = np.polynomial.chebyshev.chebpts1(_ROWS_PER_PHASE)
    phases = {"ice": [DOMAIN[0], TRIPLE_POINT], "water": [TRIPLE_POINT, DOMAIN[1]]}
    points = {phase: np.interp(spacing, [-1.0, 1.0], ends) for phase, ends in phases.items()}
    fits = {phase: fit_logarithm(t, saturation_pressure(t), DEGREE) for phase, t in points.items()}
    return _stored(fits, DOMAIN, GATE, {"source": "Hyland-Wexler"})


def _fit_table(table: SaturationTable) -> StoredModel:
    sound = ~table.outliers()
    t, pressure = table.t[sound], table.pressure[sound]
    held_out = np.zeros(len(t), dtype=bool)
    fits = {}
    # At 0 °C ice and water differ by 0.01 %, so that row serves both.
    for phase, rows, needed in (("ice", t <= 0, t < 0), ("water", t >= 0, t > TRIPLE_POINT)):
        if not needed.any():
            continue
        if len(np.unique(t[rows])) < _LEAST_ROWS_PER_PHASE:
            raise TrainingError(
                f"{table.name} has too few sound rows over {phase}: a fit needs "
                f"{_LEAST_ROWS_PER_PHASE} different temperatures on that side of 0 °C"
            )
        held_out |= np.isin(t, _to_hold_out(np.unique(t[rows])))
        known = t[rows & ~held_out], pressure[rows & ~held_out]
        fits[phase] = fit_logarithm(*known, _best_degree(*known))
    if not fits:
        raise TrainingError(f"{table.name} has too few sound rows: none but at 0 °C")
    facts = {
        "source": table.name,
        "sha256": table.sha256,
        "units": list(table.units),
        "rows": len(table.t),
        "outliers": [table.describe_row(row) for row in np.flatnonzero(~sound).tolist()],
        "held_out_rows": int(held_out.sum()),
    }
    model = _stored(fits, [float(t.min()), float(t.max())], TABLE_GATE, facts)
    if not held_out.any():
        return model
    misses = run_graph(model.graph, {"t": t[held_out]}) / pressure[held_out] - 1.0
    return replace(model, errors={**model.errors, "held_out_worst": rounded(abs(misses).max())})


def _to_hold_out(t: Array) -> Array:
    """Every fifth degree, as in the article, or in a table of other steps every fifth row.

    The ends stay in training, since the polynomial is never asked to extrapolate.
    """
    inner = t[1:-1]
    fifths = inner[inner % 5 == 0]
    return np.asarray(fifths if 0.15 <= len(fifths) / len(t) <= 0.25 else inner[4::5])


def _best_degree(t: Array, pressure: Array) -> int:
    """The degree with the least leave-one-out error, which follows the curve but not the noise."""

    def left_out_error(degree: int) -> float:
        basis, _ = np.linalg.qr(np.vander(np.interp(t, [t.min(), t.max()], [-1, 1]), degree + 1))
        residual = np.log(pressure) - basis @ (basis.T @ np.log(pressure))
        return float(np.mean((residual / (1.0 - (basis**2).sum(axis=1))) ** 2))

    return min(range(2, min(DEGREE, len(np.unique(t)) - 2) + 1), key=left_out_error)


def _stored(
    fits: dict[str, tuple[Polynomial, int]], domain: list[float], gate: float, facts: dict[str, Any]
) -> StoredModel:
    degrees = {phase: polynomial.degree() for phase, (polynomial, _) in fits.items()}

    def equation(t: Values) -> Values:
        powers = [t]
        while len(powers) < max(degrees.values()):
            powers.append(powers[-1] * t)
        logs = [
            traced_prediction(polynomial_regressor(polynomial.coef), powers[: degrees[phase]])
            for phase, (polynomial, _) in fits.items()
        ]
        return ndonnx.exp(Tracer.where(t < TRIPLE_POINT, *logs) if len(logs) == 2 else logs[0])

    recipe = {
        "method": "Fletcher-Reeves conjugate gradients",
        "degree": degrees,
        "steps": {phase: steps for phase, (_, steps) in fits.items()},
        **facts,
    }
    graph = trace(equation, ["t"], "p_sat", ndonnx.float64)
    model = StoredModel(graph, {"t": domain}, recipe, errors={}, gate={"worst": gate})
    return replace(model, errors=survey(model).summary())
