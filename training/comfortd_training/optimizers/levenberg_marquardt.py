"""Levenberg–Marquardt least squares, for many more rows than parameters."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve, get_blas_funcs

from comfortd_training.optimizers.genetic import Array

_FIRST_DAMPING = 1e-3  # as a share of the largest curvature
_MAX_REFUSALS = 12  # by then the damping has grown 2**78 times


def levenberg_marquardt(
    residuals: Callable[[Array], Array],
    jacobian_blocks: Callable[[Array], Iterable[Array]],
    start: Array,
    steps: int,
    on_step: Callable[[int], None] | None = None,
) -> Array:
    """Lower the sum of squared residuals by `steps` steps, or until no step lowers it.

    `jacobian_blocks` yields the Jacobian as consecutive blocks of rows, so that it is never held
    whole. Blocks may be float32, which halves the cost. Damping follows Nielsen's rule.
    """
    point = start.astype(np.float64)
    errors = residuals(point)
    damping = 0.0
    for done in range(1, steps + 1):
        curvature, gradient = _normal_equations(jacobian_blocks(point), errors, len(point))
        if not gradient.any():
            break
        damping = damping or _FIRST_DAMPING * float(curvature.diagonal().max())
        for refusals in range(1, _MAX_REFUSALS + 1):
            step = _damped_step(curvature, gradient, damping)
            if step is not None:
                trial = residuals(point + step)
                fall = float(errors @ errors - trial @ trial)
                if fall > 0.0:
                    break
            damping *= 2.0**refusals
        else:
            break
        gain = fall / float(step @ (damping * step - gradient))
        damping *= max(1 / 3, 1.0 - (2.0 * gain - 1.0) ** 3)
        point, errors = point + step, trial
        if on_step:
            on_step(done)
    return point


def _normal_equations(blocks: Iterable[Array], errors: Array, size: int) -> tuple[Array, Array]:
    """The upper triangle of JᵀJ, and Jᵀr, both summed in float64."""
    curvature, gradient = np.zeros((size, size), order="F"), np.zeros(size)
    row = 0
    for block in blocks:
        curvature += get_blas_funcs("syrk", (block,))(1.0, block, trans=1)
        gradient += errors[row : row + len(block)].astype(block.dtype) @ block
        row += len(block)
    return curvature, gradient


def _damped_step(curvature: Array, gradient: Array, damping: float) -> Array | None:
    """None where rounding has left the damped matrix indefinite."""
    damped = curvature.copy(order="F")
    damped[np.diag_indices_from(damped)] += damping
    try:
        factor = cho_factor(damped, overwrite_a=True, check_finite=False)
    except LinAlgError:
        return None
    step: Array = cho_solve(factor, -gradient, check_finite=False)
    return step
