import sys

import numpy as np
import polars as pl
import pytest

from comfortd.firmware.export import export_c
from comfortd.logs.trends import TrendOptions
from comfortd.models.bundle import Bundle
from comfortd.physics import fanger
from comfortd_training import cli
from comfortd_training.export import run_graph
from comfortd_training.grow import site
from comfortd_training.grow.site_ranges import ranges_of_log, site_domain
from comfortd_training.recipes import pmv
from comfortd_training.sampling import sample_conditions
from tests.firmware.host import Compiled


def grow(*arguments):
    """The exit status, or the message that takes its place."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(site, "TRIES", 1)
        patch.setattr(pmv, "TEST_ROWS", 20_000)
        patch.setattr(sys, "argv", ["comfortd-train", "grow", *map(str, arguments)])
        cli.main()
    return stop.value.code


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    out = tmp_path_factory.mktemp("office")
    assert grow("--out", out) == 0
    return Bundle(out).verified()


def test_the_office_meets_its_tolerance_with_half_the_plain_networks_weights(office):
    low, high = [18, -3, 0.1, 20, 1, 0.5], [30, 3, 0.4, 80, 1.4, 1.1]
    tdb, gap, *others = np.random.default_rng(7).uniform(low, high, (50_000, 6)).T
    served, by_network = office.pmv.answer((tdb, tdb + gap, *others))
    assert by_network is True
    assert np.abs(served - fanger.pmv(tdb, tdb + gap, *others)).max() <= 0.05
    assert office.pmv.stored.recipe["weights"] <= 64


def test_the_exact_solver_answers_beyond_the_radiant_gap(office):
    rooms = [(24.0, tr, 0.2, 50.0, 1.2, 0.7) for tr in (20.9, 21.0, 27.0, 27.1)]
    served, by_network = office.pmv.answer(tuple(np.transpose(rooms)))
    assert by_network.tolist() == [False, True, True, False]
    assert [office.pmv.answer(room)[1] for room in rooms] == [False, True, True, False]
    assert served[0] == pytest.approx(fanger.pmv(*rooms[0]), abs=1e-6)


def test_generated_c_is_the_grown_network_within_its_domain(office, tmp_path):
    export_c(office, tmp_path)
    c = Compiled(tmp_path)
    rooms = np.transpose([(24.0, tr, 0.2, 50.0, 1.2, 0.7) for tr in (20.9, 21.0, 27.0, 27.1)])
    served, by_network = office.pmv.answer(tuple(rooms))
    expected = np.where(by_network, served, np.nan)
    assert c("pmv", *rooms) == pytest.approx(expected, abs=1e-4, nan_ok=True)
    assert c.library.comfortd_self_test() == 0


def test_samples_fill_a_domain_whose_temperatures_are_tied():
    domain = site_domain({"tr": (20.0, 40.0), "tr_minus_tdb": (-1.0, 1.5)})
    points = sample_conditions(domain, 5000, np.random.default_rng(0))
    spans = [
        (x.min(), x.max()) for x in (points["tdb"], points["tr"], points["tr"] - points["tdb"])
    ]
    np.testing.assert_allclose(spans, [(18.5, 30), (20, 31.5), (-1, 1.5)])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--tolerance 0.001 --max-weights 20", "nothing was written. The closest was off by"),
        ("--range tr_minus_tdb=3:-3", "must rise"),
        ("--range tdb=64:86", "°C"),
        ("--range temp=18:30", "the inputs are"),
        ("--range tr=50:60 --range tr_minus_tdb=-1:1", "no point in common"),
    ],
)
def test_a_site_that_cannot_be_served_writes_nothing(tmp_path, arguments, words):
    assert words in grow(*arguments.split(), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_logs_ranges_have_margins_and_ignore_a_glitch(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("Zone,rh\n" + "21,40\n25,98\n,50\n" * 500 + "-999,50\n")
    ranges, _ = ranges_of_log(path, TrendOptions({"tdb": "Zone"}))
    assert ranges == {"tdb": (20, 26), "rh": (35, 100)}
    assert "--column tdb=" in grow("--log", path)


def test_a_logs_columns_and_units_are_found_by_name(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("Zone Temp (°F),Supply Temp (°F)\n68,55\n77,55\n", encoding="utf-8")
    assert ranges_of_log(path, TrendOptions())[0] == {"tdb": (19, 26)}


def test_the_option_that_a_message_names_is_taken(tmp_path):
    path = tmp_path / "plant.csv"
    path.write_text("a;b\n1.234;2\n")
    arguments = ("--table", path, "--target=a", "--inputs=b", "--out", tmp_path / "out")
    assert "--decimal" in grow(*arguments)
    assert "has 1 rows" in grow(*arguments, "--decimal", ".")


@pytest.fixture
def table(tmp_path):
    flow, rise = np.random.default_rng(0).uniform(-1, 1, (2, 405))
    columns = {"flow": flow, "rise": [None] * 5 + rise[5:].tolist(), "heat": flow * rise}
    pl.DataFrame({**columns, "mode": "auto", "stuck": 1}).write_csv(tmp_path / "plant.csv")
    return tmp_path / "plant.csv"


def test_a_soft_sensor_learns_a_product_and_counts_blanks(table, tmp_path):
    assert grow("--table", table, "--target=heat", "--inputs=flow,rise", "--out", tmp_path) == 0
    room = {"flow": np.array([0.8]), "rise": np.array([-0.5])}
    assert run_graph((tmp_path / "sensor.onnx").read_bytes(), room) == pytest.approx(-0.4, abs=0.02)
    report = (tmp_path / "SENSOR.md").read_text()
    for words in ("5 in rise", "240 fitted", "100 tested", "Linear model", "scikit-learn MLP"):
        assert words in report


def test_the_test_rows_do_not_shape_the_sensor(table, tmp_path):
    arguments = ("--table", table, "--target=heat", "--inputs=flow,rise", "--out", tmp_path)
    assert grow(*arguments) == 0
    first = (tmp_path / "sensor.onnx").read_bytes()
    rows = pl.read_csv(table)
    pl.concat([rows[:-100], rows[-100:].with_columns(heat=9.0, flow=5.0)]).write_csv(table)
    assert grow(*arguments) == 0
    assert (tmp_path / "sensor.onnx").read_bytes() == first


@pytest.mark.parametrize(
    ("inputs", "words"),
    [
        ("flw", "Did you mean 'flow'?"),
        ("mode", "holds 'auto'"),
        ("flow,heat", "given twice"),
        ("flow,stuck", "never changes"),
    ],
)
def test_unusable_columns_are_named(table, tmp_path, inputs, words):
    assert words in grow("--table", table, "--target=heat", "--inputs", inputs, "--out", tmp_path)
