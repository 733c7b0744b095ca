"""Root search for nearly straight, rising functions, on floats or on all rows at once."""

import math
from collections.abc import Callable

from comfortd.physics.namespace import Namespace, Values

_MAX_STEPS = 24


def solve_rising(
    xp: Namespace,
    function: Callable[[Values], Values],
    target: Values,
    start: tuple[Values, Values, Values],
    limits: tuple[Values, Values],
    tolerance: float,
) -> tuple[Values, Values]:
    """Find where a function reaches the target, or else the nearest limit; return x and the slope.

    ``start`` is a known x, the function's value there and an estimate of its slope. Secant steps
    fall back on bisection when they leave the bracket. The search ends with the first step shorter
    than the tolerance, and that step's own error is a small part of its length. Finished rows stay
    put, so no row's answer depends on its neighbours.
    """
    x, value, slope = start
    low, high = limits
    below, above = -math.inf, math.inf
    for _ in range(_MAX_STEPS):
        short = value < target
        below = xp.where(short, x, below)
        above = xp.where(short, above, x)
        root = x + (target - value) / slope
        root = xp.where((root < below) | (root > above), 0.5 * (below + above), root)
        root = xp.clip(root, low, high)
        step = root - x
        moving = xp.abs(step) > tolerance
        if not xp.any(moving):
            break
        x = xp.where(moving, root, x)
        previous, value = value, function(x)
        secant = (value - previous) / xp.where(moving, step, 1.0)
        slope = xp.where(moving & (secant > 0.0), secant, slope)
    return root, slope
