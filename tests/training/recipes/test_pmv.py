from dataclasses import replace

import numpy as np
import pytest

from comfortd.models.manifest import default_directory, read_bundle
from comfortd_training.job import Job, TrainingError
from comfortd_training.recipes import pmv
from comfortd_training.sampling import sample_conditions


def test_the_shipped_network_meets_its_targets_on_a_million_other_points():
    model = read_bundle(default_directory())["pmv"]
    assert model.domain == pmv.domain_of(Job())
    assert model.recipe["weights"] <= 200
    errors = pmv.survey(replace(model, recipe={"seed": 99, "test_rows": 10**6})).summary()
    assert errors["rmse"] <= 8.7e-5
    assert errors["worst"] <= 0.004


def test_samples_cover_corners_faces_and_still_air():
    points = sample_conditions(pmv.WIDE_DOMAIN, 5000, np.random.default_rng(0))
    x = np.column_stack(list(points.values()))
    low, high = np.array(list(pmv.WIDE_DOMAIN.values())).T
    assert ((low <= x) & (x <= high)).all()
    on_face = (x == low) | (x == high)
    assert len(np.unique(x[on_face.all(axis=1)], axis=0)) == 64
    assert on_face.any(axis=1).mean() > 0.2
    assert (points["vr"] < 0.1).mean() > 0.2


def test_the_teacher_converges_wherever_a_site_may_ask():
    points = sample_conditions(pmv.RANGE_LIMITS, 50_000, np.random.default_rng(0))
    _, ratio, weight = pmv.DESIGNS["structured"].examples(list(points.values()))
    assert ((ratio > 0) & (ratio < 1 + 1e-9)).all()
    assert np.isfinite(weight).all()


@pytest.mark.parametrize("ends", [(30, 18), (20, 20), (64, 86), (np.nan, 30), (0, np.inf)])
def test_an_impossible_range_is_refused(ends):
    with pytest.raises(TrainingError, match="--range tdb="):
        pmv.domain_of(Job(ranges={"tdb": ends}))
