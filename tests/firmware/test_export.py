import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import psychrolib
import pytest
import yaml

import comfortd
from comfortd.firmware.export import export_c
from comfortd.models.bundle import default_bundle
from comfortd.physics import fanger
from tests.firmware.emulator import CORES, STRICT, emulate
from tests.firmware.host import Compiled
from tests.physics.test_fanger import ANNEX_D
from tests.samples import ROOMS, WIDE, draw, each_row
from tests.shared_data import program

OK, LIMITED, OUT_OF_DOMAIN, BAD_OPTIONS = range(4)
OFFICE = (24, 24, 0.1, 50, 1.2, 0.5)


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c")
    subprocess.run([sys.executable, "-m", "comfortd", "export-c", "--out", folder], check=True)
    return Compiled(folder)


def as_sent(columns):
    return {name.replace("clo", "clo_dynamic"): column for name, column in columns.items()}


def test_one_table_in_numpy_onnx_and_c(c):
    columns = np.array([case for case, _, _ in ANNEX_D], float).T
    for solve in (fanger.pmv, default_bundle().pmv.on_columns, lambda *x: c("pmv", *x)):
        assert solve(*columns) == pytest.approx([pmv for _, pmv, _ in ANNEX_D], abs=0.01)
    assert c("ppd", c("pmv", *columns)) == pytest.approx([ppd for _, _, ppd in ANNEX_D], abs=1)


@pytest.mark.parametrize(("standard", "name"), [("iso", "pmv"), ("ashrae", "pmv_ashrae")])
def test_pmv_is_the_services_wherever_a_network_answers_and_else_nan(c, standard, name):
    columns = draw(WIDE | {"tdb": (3, 47)}, 20_000)
    served = comfortd.pmv(**as_sent(columns), standard=standard)
    expected = np.where(served.source == "network", served.pmv, np.nan)
    assert 0.1 < np.isfinite(expected).mean() < 0.95
    assert c(name, *columns.values()) == pytest.approx(expected, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize("position", range(6))
@pytest.mark.parametrize("bad", [np.nan, np.inf, -127, 106])
def test_bad_input_is_never_a_number(c, position, bad):
    conditions = (*OFFICE[:position], bad, *OFFICE[position + 1 :])
    assert np.isnan([c("pmv", *conditions), c("pmv_ashrae", *conditions)]).all()
    status, band = c.setpoints(conditions)
    assert status == OUT_OF_DOMAIN
    assert np.isnan(band).all()


def test_moist_air_and_the_occupant(c):
    psychrolib.SetUnitSystem(psychrolib.SI)
    t = np.linspace(-40, 99, 300)
    assert c("saturation_pressure", t) == pytest.approx(
        [*map(psychrolib.GetSatVapPres, t)], rel=2e-5
    )
    dew_points = [psychrolib.GetTDewPointFromRelHum(x, 0.3) for x in t]
    assert c("dew_point", t, 30) == pytest.approx(dew_points, abs=2e-3)
    assert np.isnan(c("dew_point", [25, 25, 25, 101, -59], [0, 0.6, 106, 50, 10])).all()
    assert c("relative_air_speed", 0.1, 2) == pytest.approx(0.4)
    assert c("moving_clothing", 1, 2) == pytest.approx(0.8)
    assert c("dew_point", 25, 101.7) == pytest.approx(25, abs=2e-3)


@pytest.mark.parametrize("met", [0.7, 1.2])
def test_clothing_is_the_services(c, met):
    t_out = np.linspace(-30, 40, 71)
    served = comfortd.pmv(tdb=22, rh=50, t_out=t_out, met=met).clo_dynamic
    mean = c("running_mean_from_morning", t_out)
    assert c("clothing_for_weather", mean, met) == pytest.approx(served, abs=1e-5)


def test_without_a_radiant_sensor_the_band_is_the_services(c):
    served = comfortd.setpoint(tdb=22, vr=0.1, rh=50, met=1.2, clo=1)
    expected = [served.heating_setpoint, served.setpoint, served.cooling_setpoint]
    assert c.setpoints((22, 22, 0.1, 50, 1.2, 1))[1][:3] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "fields"),
    [
        ({}, {}),
        ({"ashrae": 1}, {"standard": "ashrae"}),
        ({"hold_rh": 1, "radiant_fixed": 1}, {"humidity_hold": "rh", "radiant": "fixed"}),
        ({"band": 0.1, "target_pmv": 0.3}, {"band": 0.1, "target_pmv": 0.3}),
        ({"offset": 2}, {"offset": 2}),
        ({"offset": -1.5}, {"offset": -1.5}),
        ({"offset": 2, "max_heating_setpoint": 23}, {"offset": 2, "max_heating_setpoint": 23}),
    ],
)
def test_setpoints_are_the_services(c, options, fields):
    columns = draw(ROOMS | {"tdb": (22, 28), "tr": (22, 28), "clo": (0.3, 1.5)}, 1000)
    served = comfortd.setpoint(**as_sent(columns), **fields, step=0)
    statuses, bands = zip(
        *(c.setpoints(x.values(), step=0, tr_measured=1, **options) for x in each_row(columns)),
        strict=True,
    )
    expected = [served.heating_setpoint, served.setpoint, served.cooling_setpoint, served.pmv_now]
    assert np.transpose(bands) == pytest.approx(np.array(expected), abs=0.02)
    limited = [bool({"min_setpoint", "max_setpoint"} & set(codes)) for codes in served.limited_by]
    assert list(statuses) == limited


def test_step_limits_and_bad_options(c):
    # The roots are 23.03, 24.72 and 26.39.
    assert c.setpoints(OFFICE, hold_rh=1, band=0.5, step=0.5)[1][:3] == [23, 24.5, 26]
    assert c.setpoints(OFFICE, hold_rh=1, band=0.5, step=0.5, max_heating_setpoint=30)[1][0] == 23.5
    status, band = c.setpoints((24, 24, 0.9, 50, 3.7, 1))
    assert (status, band[:3]) == (LIMITED, pytest.approx([16, 16, 17]))
    for bad in ({"min_setpoint": 31}, {"min_gap": 15}, {"step": -1}, {"band": np.nan}):
        assert c.setpoints(OFFICE, **bad)[0] == BAD_OPTIONS


def test_the_self_test_notices_a_wrong_build(c, tmp_path):
    assert c.library.comfortd_self_test() == 0
    _, source = export_c(default_bundle(), tmp_path)
    assert default_bundle().id in (tmp_path / "comfortd.h").read_text()
    source.write_text(source.read_text().replace("58.15f", "58.2f"))
    assert Compiled(tmp_path).library.comfortd_self_test() > 0


def test_the_guides_lambda_runs_as_cpp(c):
    guide = (Path(__file__).parents[2] / "docs/how-to/firmware.md").read_text(encoding="utf-8")
    body = yaml.safe_load(re.search(r"```yaml\n(.*?)```", guide, re.S)[1])["sensor"][0]["lambda"]
    (c.folder / "main.cpp").write_text(
        '#include <cstdio>\n#include "comfortd.h"\n#define id(x) x\n'
        "struct { float state; } room_temperature{29}, room_humidity{60};\n"
        f"static float run() {{\n{body}\n}}\n"
        'int main() { std::printf("%g", double(run())); }\n'
    )
    command = [program("g++"), "-std=c++11", *STRICT, "main.cpp", "comfortd.c", "-o", "main"]
    subprocess.run(command, cwd=c.folder, check=True)
    expected = comfortd.setpoint(tdb=29, rh=60, clo=0.5, step=0.5).cooling_setpoint
    assert float(subprocess.check_output([c.folder / "main"])) == expected


@pytest.mark.parametrize("core", CORES)
def test_on_a_cortex_m(c, core, tmp_path):
    columns = draw(WIDE, 200)
    run = emulate(
        c.folder / "comfortd.c", "comfortd_pmv", core, np.transpose([*columns.values()]), tmp_path
    )
    assert run.values == pytest.approx(comfortd.pmv(**columns).pmv, abs=1e-4)
    assert run.self_test_failures == 0
    assert run.own_flash <= 4096
    assert run.stack <= 256
