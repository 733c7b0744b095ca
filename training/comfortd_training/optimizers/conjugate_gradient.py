"""Linear least squares by conjugate gradients (Fletcher and Reeves, 1964)."""

import numpy as np
from numpy.typing import NDArray


def fletcher_reeves(
    design: NDArray[np.float64],
    target: NDArray[np.float64],
    *,
    tolerance: float = 1e-13,
    max_steps: int = 200,
) -> tuple[NDArray[np.float64], int]:
    """Minimise the mean of (design @ x − target)² from x = 0; return x and the steps taken.

    The line search is exact, as the error is quadratic. The search ends when the gradient has
    shrunk by `tolerance`: after about as many steps as x has entries, if the columns are scaled.
    """
    solution = np.zeros(design.shape[1])
    residual = -target
    gradient = design.T @ residual
    direction = -gradient
    square = gradient @ gradient
    small_enough = tolerance**2 * square
    for step in range(max_steps):
        if square <= small_enough:
            return solution, step
        change = design @ direction
        length = -(gradient @ direction) / (change @ change)
        solution = solution + length * direction
        residual = residual + length * change
        gradient = design.T @ residual
        previous, square = square, gradient @ gradient
        direction = square / previous * direction - gradient
    return solution, max_steps
