import json

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression

from comfortd_training.job import TrainingError
from comfortd_training.reproduce import fuel_cell, run
from tests.shared_data import shared_file


def test_each_method_starts_from_a_line_that_never_saw_the_curve_and_improves(tmp_path):
    path = shared_file(f"data/{fuel_cell.TABLE}")
    run(["fuel-cell"], tmp_path, 0, None, True, path.parent)
    held = pl.col("curve") == "nominal"
    seen, unseen = (
        pl.read_csv(path).filter(rows).select(fuel_cell.COLUMNS).to_numpy()
        for rows in (~held, held)
    )
    line = LinearRegression().fit(seen[:, :-1], seen[:, -1])
    expected = 1000 * np.sqrt(np.mean((line.predict(unseen[:, :-1]) - unseen[:, -1]) ** 2))
    methods = json.loads((tmp_path / "fuel-cell.json").read_text())["methods"]
    assert [len(runs) for runs in methods.values()] == [8, 8, 8]
    for (first, *_, last), *_ in methods.values():
        assert first[1] == pytest.approx(expected, rel=1e-3)
        assert last[0] < first[0]


def test_absent_data_names_its_source(tmp_path):
    with pytest.raises(TrainingError, match="zenodo"):
        run(["fuel-cell"], tmp_path, 0, None, True, tmp_path)
