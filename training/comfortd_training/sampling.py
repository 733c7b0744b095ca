"""Random conditions that include the places where a fit is likeliest to be wrong."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from comfortd.models.served import RADIANT_GAP, within_radiant_gap
from comfortd_training.export import Array


def sample_conditions(
    domain: Mapping[str, Sequence[float]], rows: int, rng: np.random.Generator
) -> dict[str, Array]:
    """Points of the domain in random order, one column an input.

    Every corner is there. A quarter of the points lie on faces or edges. A third have their air
    speed drawn towards the lowest, where natural convection takes over from forced.
    """
    box = {name: ends for name, ends in domain.items() if name != RADIANT_GAP}
    unit = rng.random((rows, len(box)))
    unit[rng.random(rows) < 1 / 3, list(box).index("vr")] **= 6
    on_face = (rng.random((rows, 1)) < 0.3) & (rng.random(unit.shape) < 0.3)
    unit[on_face] = rng.integers(2, size=on_face.sum())
    corners = list(itertools.product((0.0, 1.0), repeat=len(box)))
    unit[rng.choice(rows, len(corners), replace=False)] = corners
    points = {
        name: np.clip(low + (high - low) * share, low, high)
        for (name, (low, high)), share in zip(box.items(), unit.T, strict=True)
    }
    return within_radiant_gap(domain, points)
