import json

import numpy as np
import pytest

from comfortd_training import reproduce
from comfortd_training.job import TrainingError
from comfortd_training.reproduce.grnn import SCALAR, TABLE, TUNED, UNTUNED, Forecast
from tests.shared_data import shared_file


def test_the_flies_reach_nine_and_the_spread_of_a_scalar_search(tmp_path):
    data = shared_file(f"data/{TABLE}").parent
    summary = reproduce.run(["grnn"], tmp_path, 0, 2, quick=False, data=data)
    record = json.loads((tmp_path / "grnn.json").read_text())
    assert record["peaks"] == pytest.approx([9, 9], abs=1e-3)
    methods = record["methods"]
    assert methods[TUNED]["spread"] == pytest.approx(methods[SCALAR]["spread"], rel=0.02)
    assert methods[TUNED]["leave_one_out_rmse"] < methods[UNTUNED]["leave_one_out_rmse"]
    assert (tmp_path / "grnn.md").read_text(encoding="utf-8") == summary
    assert (tmp_path / "grnn.png").stat().st_size


def test_tuning_never_sees_the_test_years():
    flow = np.random.default_rng(0).uniform(500, 1400, 60)
    changed = np.concatenate([flow[:-15], 3 * flow[-15:]])
    assert Forecast(flow).error(0.2) == Forecast(changed).error(0.2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "absent.*--data.*statsmodels"),
        ("year,flow\n1871,1120\n", "year and volume"),
        ("year,volume\n1871,1120\n", "30 years"),
    ],
)
def test_a_missing_or_wrong_table_is_explained(tmp_path, content, cause):
    if content:
        (tmp_path / TABLE).write_text(content)
    with pytest.raises(TrainingError, match=cause):
        reproduce.run(["grnn"], tmp_path / "out", 0, 1, quick=True, data=tmp_path)
    assert not (tmp_path / "out").exists()


def test_absent_data_is_found_before_other_experiments_run(tmp_path):
    with pytest.raises(TrainingError, match="absent"):
        reproduce.run(["gacs", "grnn"], tmp_path, 0, 1, quick=True, data=tmp_path)
    assert not list(tmp_path.iterdir())
