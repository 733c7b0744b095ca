import numpy as np
import pandas as pd
import pytest

import comfortd
from tests.samples import OFFICE

CALCULATIONS = [comfortd.pmv, comfortd.pmv_exact, comfortd.setpoint]


def test_public_names():
    assert {"pmv", "pmv_exact", "setpoint", "psychrometrics"} <= set(comfortd.__all__)
    assert all(hasattr(comfortd, name) for name in comfortd.__all__)


@pytest.mark.parametrize("calculate", CALCULATIONS)
@pytest.mark.parametrize("bad", [float("nan"), float("inf"), True, "unavailable", None, 72, -127])
def test_a_bad_row_is_blank_and_explained_and_the_others_are_answered(calculate, bad):
    result = calculate(**OFFICE | {"tdb": [25, bad, 25]})
    assert [(error.row, error.field) for error in result.errors] == [(1, "tdb")]
    for name, alone in calculate(**OFFICE).to_dict().items():
        first, blank, last = getattr(result, name).tolist()
        assert first == pytest.approx(alone, abs=1e-4)
        assert last == pytest.approx(alone, abs=1e-4)
        assert blank is None or blank is False or np.isnan(blank)


def test_a_bad_scalar_raises_even_beside_arrays():
    with pytest.raises(comfortd.InputError, match="fraction") as raised:
        comfortd.pmv(tdb=[20, 25], rh=0.6, clo=1)
    assert raised.value.field == "rh"


def test_each_bad_row_is_listed_once_in_order():
    result = comfortd.pmv(tdb=[20, 99, 20, 20], dew_point=[25, 200, 10, np.nan], clo=1)
    assert [error[:2] for error in result.errors] == [
        (0, "dew_point"),
        (1, "tdb"),
        (3, "dew_point"),
    ]


@pytest.mark.parametrize(
    "tdb",
    [
        pd.Series([25.0, None], index=[7, 3]),
        pd.Series([25, pd.NA], dtype="Int64"),
        np.ma.masked_array([25.0, 22.0], [False, True]),
        np.array([25, np.nan], np.float32),
        np.array(["25", ""]),
    ],
)
def test_containers_and_their_missing_values(tdb):
    result = comfortd.pmv(**OFFICE | {"tdb": tdb})
    assert result.pmv == pytest.approx([comfortd.pmv(**OFFICE).pmv, np.nan], abs=1e-5, nan_ok=True)


@pytest.mark.parametrize("tdb", [np.float32(25), np.int64(25), np.array(25.0), "25"])
def test_other_scalars_give_a_float(tdb):
    assert comfortd.pmv(**OFFICE | {"tdb": tdb}).pmv == comfortd.pmv(**OFFICE).pmv


@pytest.mark.parametrize("calculate", CALCULATIONS)
@pytest.mark.parametrize("shape", [(0,), (2, 3)])
def test_results_have_the_inputs_shape(calculate, shape):
    result = calculate(tdb=np.full(shape, 24.0), rh=np.full(shape[-1], 50), clo=1)
    assert {value.shape for value in result.to_dict().values()} == {shape}


def test_unequal_lengths_are_refused():
    with pytest.raises(comfortd.InputError, match="rh has shape"):
        comfortd.pmv(tdb=[20, 21, 22], rh=[50, 60], clo=1)


def test_a_result_outlives_changes_to_its_inputs():
    tdb = np.array([25.0])
    result = comfortd.pmv(**OFFICE | {"tdb": tdb})
    tdb[0] = 50
    assert result.applicable[0]


def test_python_is_si_only():
    with pytest.raises(comfortd.InputError, match="SI only"):
        comfortd.pmv(**OFFICE, units="ip")
