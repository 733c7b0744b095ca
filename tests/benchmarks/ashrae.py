"""Accuracy of ASHRAE 55's PMV: python -m tests.benchmarks.ashrae"""

import warnings
from itertools import count

import numpy as np
from pythermalcomfort.models import cooling_effect, pmv_ppd_ashrae

from comfortd.models.bundle import default_bundle
from comfortd.physics import ashrae
from comfortd.solver import Solver
from tests.samples import ROOMS, draw

ASHRAE = {
    "tdb": (10, 40),
    "tr": (10, 40),
    "vr": (0, 2),
    "rh": (0, 100),
    "met": (1, 4),
    "clo": (0, 1.5),
}
SEEDS = count(1000)


def with_faces(ranges, rows):
    """Each input is at one end of its range for a sixth of the rows."""
    wider = {name: (a - (b - a) / 10, b + (b - a) / 10) for name, (a, b) in ranges.items()}
    return {name: x.clip(*ranges[name]) for name, x in draw(wider, rows, next(SEEDS)).items()}


def accuracy():
    bundle = default_bundle()
    samples = {
        "ASHRAE's ranges": draw(ASHRAE, 1_000_000, next(SEEDS)),
        "with faces": with_faces(bundle.cooling_effect.stored.domain, 500_000),
        "0.1 to 0.2 m/s": with_faces(ASHRAE | {"vr": (0.1001, 0.2)}, 300_000),
        "rooms": draw(ROOMS, 200_000, next(SEEDS)),
    }
    for name, columns in samples.items():
        conditions = tuple(columns.values())
        exact = Solver(np, "ashrae", None)(*conditions)
        error = np.abs(Solver(np, "ashrae", bundle)(*conditions) - exact)
        declined = 1 - np.mean(bundle.cooling_effect.answer(conditions)[1])
        valid = np.abs(exact) <= ashrae.VALID_PMV
        print(
            f"{name}: p99 {np.quantile(error[valid], 0.99):.4f}, worst {error[valid].max():.3f}, "
            f"worst beyond ±2 {error[~valid].max():.3f}, "
            f"left to the exact solver {declined:.3%}"
        )


def agreement():
    columns = with_faces(ASHRAE, 50_000)
    effect = cooling_effect(**columns).ce
    vote = pmv_ppd_ashrae(**columns, limit_inputs=False, round_output=False).pmv
    gap = np.abs(Solver(np, "ashrae", None)(*columns.values()) - vote)
    failed = (effect == 0) & (columns["vr"] > 0.1)
    print(
        f"against the peer: {np.abs(ashrae.cooling_effect(**columns) - effect).max():.4f} K, "
        f"{gap[~failed].max():.4f} PMV; where it finds no effect ({failed.mean():.1%}), "
        f"{gap[failed].max():.2f} PMV"
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Cooling effect could not be calculated")
    agreement()
    accuracy()
