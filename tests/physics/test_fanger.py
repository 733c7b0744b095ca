import numpy as np
import pytest
from pythermalcomfort.models import pmv_ppd_iso

import comfortd
from comfortd.physics import fanger
from tests.samples import WIDE, draw, validation_table

NAMES = ("tdb", "tr", "vr", "rh", "met", "clo")
# ISO 7730:2005 table D.1. Its seventh row is misprinted there as 0.50.
ANNEX_D = [
    ((22, 22, 0.1, 60, 1.2, 0.5), -0.75, 17),
    ((27, 27, 0.1, 60, 1.2, 0.5), 0.77, 17),
    ((27, 27, 0.3, 60, 1.2, 0.5), 0.44, 9),
    ((23.5, 25.5, 0.1, 60, 1.2, 0.5), -0.01, 5),
    ((23.5, 25.5, 0.3, 60, 1.2, 0.5), -0.55, 11),
    ((19, 19, 0.1, 40, 1.2, 1.0), -0.60, 13),
    ((23.5, 23.5, 0.1, 40, 1.2, 1.0), 0.36, 8),
    ((23.5, 23.5, 0.3, 40, 1.2, 1.0), 0.12, 5),
    ((23, 21, 0.1, 40, 1.2, 1.0), 0.05, 5),
    ((23, 21, 0.3, 40, 1.2, 1.0), -0.16, 6),
    ((22, 22, 0.1, 60, 1.6, 0.5), 0.05, 5),
    ((27, 27, 0.1, 60, 1.6, 0.5), 1.17, 34),
    ((27, 27, 0.3, 60, 1.6, 0.5), 0.95, 24),
]
either_solver = pytest.mark.parametrize("solve", [comfortd.pmv, comfortd.pmv_exact])


@either_solver
@pytest.mark.parametrize(("conditions", "pmv", "ppd"), ANNEX_D)
def test_annex_d(solve, conditions, pmv, ppd):
    result = solve(**dict(zip(NAMES, conditions, strict=True)))
    assert result.pmv == pytest.approx(pmv, abs=0.01)
    assert result.ppd == pytest.approx(ppd, abs=1)


@either_solver
@pytest.mark.parametrize(
    ("conditions", "pmv"),
    [
        ({"tdb": 19.6, "vr": 0.1, "rh": 86, "met": 1.1, "clo": 1}, -0.4771),
        ({"tdb": 19.6, "v": 0.1, "rh": 86, "met": "typing", "clo": "winter"}, -0.5616),
        ({"tdb": 20, "vr": 0.1, "rh": 50, "met": 1, "clo": 0.6}, -1.9105),
        ({"tdb": 26, "vr": 0.1, "rh": 50, "met": 0.8, "clo": 1}, -0.0629),
    ],
)
def test_cases_that_other_implementations_got_wrong(solve, conditions, pmv):
    assert solve(**conditions).pmv == pytest.approx(pmv, abs=2e-4)


def test_the_heat_balance_closes_for_any_accepted_input():
    ranges = {"tdb": (-40, 60), "tr": (-40, 60), "vr": (-2, 10), "rh": (0, 100)}
    columns = draw(ranges | {"met": (0.5, 10), "clo": (-0.5, 4)}, 200_000)
    tdb, tr, vr, rh, met, clo = columns.values()
    vr, clo = vr.clip(0), clo.clip(0)
    tcl = fanger.HeatBalance(np, tdb, tr, vr, rh, met, clo).converged_terms()["t_clothing"]
    # Equation 2 of the standard, as it is printed.
    icl = 0.155 * clo
    fcl = np.where(icl <= 0.078, 1 + 1.29 * icl, 1.05 + 0.645 * icl)
    hc = np.maximum(2.38 * abs(tcl - tdb) ** 0.25, 12.1 * np.sqrt(vr))
    dry = 3.96e-8 * fcl * ((tcl + 273) ** 4 - (tr + 273) ** 4) + fcl * hc * (tcl - tdb)
    assert abs(35.7 - 0.028 * 58.15 * met - icl * dry - tcl).max() < 1e-9


def test_agrees_with_pythermalcomfort():
    columns = draw(WIDE, 20_000)
    peer = pmv_ppd_iso(**columns, limit_inputs=False, round_output=False)
    ours = comfortd.pmv_exact(**columns)
    on_scale = abs(peer.pmv) <= 3
    assert abs(ours.pmv - peer.pmv)[on_scale].max() < 0.01
    assert abs(ours.ppd - peer.ppd).max() < 0.5


def test_losses_add_up_to_the_vote():
    columns = draw(WIDE, 100)
    result = comfortd.pmv_exact(**columns).to_dict()
    load = result["heat_production"] - sum(v for k, v in result.items() if k.startswith("loss_"))
    sensitivity = 0.303 * np.exp(-0.036 * 58.15 * columns["met"]) + 0.028
    assert sensitivity * load == pytest.approx(result["pmv"], abs=1e-8)


def test_validation_table():
    tolerance, cases = validation_table("ts_pmv_ppd")
    for inputs, outputs, _ in cases:
        standard = inputs.pop("standard", "iso").lower()
        inputs.pop("limit_inputs", None)
        # The peer's limits for occupants who cannot control the air speed are not applied here.
        uncontrolled = inputs.pop("airspeed_control", True) is False
        result = comfortd.pmv_exact(clo_dynamic=inputs.pop("clo"), standard=standard, **inputs)
        listed = ~np.isnan(np.array(outputs["pmv"], float, ndmin=1))
        assert uncontrolled or not np.atleast_1d(result.applicable)[~listed].any()
        for name in ("pmv", "ppd"):
            expected = np.array(outputs[name], float, ndmin=1)[listed]
            ours = np.atleast_1d(getattr(result, name))[listed]
            assert ours == pytest.approx(expected, abs=tolerance[name])


@either_solver
@pytest.mark.parametrize(
    ("conditions", "iso", "ashrae"),
    [
        ({"tdb": 28, "v": 0.8, "clo": 0.5}, 0.37, -0.13),
        ({"tdb": 22, "met": 2, "clo": 1}, 0.79, 0.27),
    ],
)
def test_the_standards_differ_in_moving_air_and_clothing(solve, conditions, iso, ashrae):
    both = solve(**conditions, rh=50, standard=["iso", "ASHRAE"])
    assert both.pmv == pytest.approx([iso, ashrae], abs=0.02)
    assert solve(**conditions, rh=50, standard="ashrae").pmv == pytest.approx(ashrae, abs=0.02)


def test_categories_change_at_their_limits():
    votes = [0.0, -0.199, 0.2, 0.499, -0.5, 0.699, 0.7]
    expected = ["A", "A", "B", "B", "C", "C", "none"]
    assert list(fanger.category(np.array(votes))) == expected
    assert [fanger.category(vote) for vote in votes] == expected


def test_a_tropical_room_is_answered_with_the_limits_that_it_passes():
    result = comfortd.pmv(tdb=30.5, rh=70, clo=0.4)
    assert (result.applicable, result.warnings) == (False, ("tdb_high", "humidity_high"))
    peer = pmv_ppd_iso(30.5, 30.5, 0.16, 70, 1.2, 0.4, limit_inputs=False, round_output=False)
    assert result.pmv == pytest.approx(peer.pmv, abs=0.01)
