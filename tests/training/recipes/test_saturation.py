import numpy as np
import psychrolib
import pytest
from numpy.testing import assert_allclose

from comfortd.logs.table import TableError
from comfortd.models.manifest import default_directory, read_bundle
from comfortd_training.export import run_graph
from comfortd_training.job import Job, TrainingError
from comfortd_training.recipes import saturation
from tests.shared_data import shared_file


def peer(t):
    psychrolib.SetUnitSystem(psychrolib.SI)
    return np.array([psychrolib.GetSatVapPres(float(value)) for value in t])


def fit(path=None, **units):
    return saturation.train(Job(table=path, **units), lambda *_: None)


def table(folder, header, first, second):
    path = folder / "table.csv"
    rows = [f"{a:.6g},{b:.6g}" for a, b in zip(first, second, strict=True)]
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path


def test_shipped_and_refitted_polynomials_are_within_a_thousandth_of_a_percent():
    t = np.append(np.linspace(-60, 100, 1601), [0.0, 0.009, 0.011])
    for model in (read_bundle(default_directory())["saturation"], fit()):
        assert_allclose(run_graph(model.graph, {"t": t}), peer(t), rtol=1e-5)


def test_the_articles_table_has_one_typing_error():
    path = shared_file("data/saturation-table-as-typed.csv")
    model = fit(path)
    (outlier,) = model.recipe["outliers"]
    assert outlier.startswith("11 °C: 11.3129 kPa")
    assert model.domain == {"t": [0, 91]}
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    t, kpa = rows[(rows[:, 0] % 5 == 0) & (rows[:, 0] > 0)].T
    assert model.recipe["held_out_rows"] == len(t)
    assert_allclose(run_graph(model.graph, {"t": t}), 1000 * kpa, rtol=5e-4)
    assert model.errors["worst"] <= model.gate["worst"]


@pytest.mark.parametrize("bad", [[], [0, 60], [20, 30, 31]])
def test_outliers_are_found_anywhere_and_nothing_else(tmp_path, bad):
    t = np.arange(-20.0, 41.0)
    pressure = peer(t)
    pressure[bad] *= 1.02
    model = fit(table(tmp_path, "t (°C),p (Pa)", t[::-1], pressure[::-1]))
    assert [float(text.split()[0]) for text in model.recipe["outliers"]] == t[bad].tolist()
    assert model.errors["worst"] < 1e-4


@pytest.mark.parametrize(
    ("header", "units"),
    [
        ("Temperature [°F],Pressure [psia]", {}),
        ("temp_degF,p_psi", {}),
        ("t,p", {"temperature_unit": "F", "pressure_unit": "psi"}),
    ],
)
def test_units_come_from_the_header_or_an_option(tmp_path, header, units):
    t = np.arange(0.0, 51.0, 5)
    model = fit(table(tmp_path, header, t * 1.8 + 32, peer(t) / 6894.757), **units)
    assert model.domain == {"t": [0, 50]}
    assert model.errors["worst"] < 2e-4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,p\n1,2\n3,4", "--temperature-unit"),
        ("t_c,p\n1,2\n3,4", "--pressure-unit"),
        ("t_c,p_pa\n1,657\n2,n/a", "data row 2, not 'n/a'"),
        ("t_c,p_pa\n1,657\n2,", "data row 2, not a blank cell"),
        ("t_c,p_pa\n1,657\n2,0", "at 2 °C is not above 0"),
        ("t_c,p_pa\n274,657\n275,706", "runs from 274 to 275 °C"),
        ("t_c,p_pa\n1,657\n2,706", "too few sound rows over water"),
        ("t_c,p_pa\n0,611\n0,611", "too few"),
        ("0,611\n1,657\n2,706", "header"),
        ("t_c\n1\n2", "between the columns"),
        ("", "is empty"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, message):
    path = tmp_path / "table.csv"
    path.write_text(text)
    with pytest.raises((TrainingError, TableError), match=message):
        fit(path)
