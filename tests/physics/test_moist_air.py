import numpy as np
import psychrolib
import pytest
from CoolProp.HumidAirProp import HAPropsSI

import comfortd
from comfortd.physics import moist_air
from tests.samples import draw, each_row

psychrolib.SetUnitSystem(psychrolib.SI)


def test_saturation_pressure_exact_and_as_served():
    t = np.append(np.linspace(-60, 100, 3001), [0.0, 0.0099, 0.01, 0.0101])
    peer = np.array([psychrolib.GetSatVapPres(x) for x in t.tolist()])
    assert moist_air.saturation_pressure(t) == pytest.approx(peer, rel=1e-7)
    assert comfortd.psychrometrics(tdb=t, rh=50).p_sat == pytest.approx(peer, rel=1e-5)


def test_agrees_with_psychrolib_in_arrays_and_singly():
    columns = draw({"tdb": (-50, 85), "rh": (2, 100), "pressure": (70e3, 105e3)}, 1500)
    together = comfortd.psychrometrics(**columns).to_dict()
    for index, row in enumerate(each_row(columns)):
        ratio, bulb, dew, p_vap, enthalpy, volume, _ = psychrolib.CalcPsychrometricsFromRelHum(
            row["tdb"], row["rh"] / 100, row["pressure"]
        )
        ours = comfortd.psychrometrics(**row).to_dict()
        assert ours == pytest.approx({name: x[index] for name, x in together.items()}, abs=1e-4)
        assert ours["humidity_ratio"] == pytest.approx(ratio, rel=1e-4)
        assert ours["p_vap"] == pytest.approx(p_vap, rel=1e-5)
        assert ours["dew_point"] == pytest.approx(dew, abs=2e-3)
        assert ours["enthalpy"] == pytest.approx(enthalpy / 1000, rel=1e-4, abs=1e-3)
        assert ours["specific_volume"] == pytest.approx(volume, rel=1e-4)
        if abs(bulb) > 1:  # nearer freezing there are two roots, and the peer takes either
            assert ours["wet_bulb"] == pytest.approx(bulb, abs=2e-3)


def test_agrees_with_coolprop_as_far_as_an_ideal_gas_can():
    for row in each_row(draw({"tdb": (10, 50), "rh": (20, 100)}, 100)):
        state = ("T", row["tdb"] + 273.15, "P", 101325, "R", row["rh"] / 100)
        ours = comfortd.psychrometrics(**row)
        assert ours.humidity_ratio == pytest.approx(HAPropsSI("W", *state), rel=0.007)
        assert ours.dew_point + 273.15 == pytest.approx(HAPropsSI("D", *state), abs=0.03)
        assert ours.wet_bulb + 273.15 == pytest.approx(HAPropsSI("B", *state), abs=0.05)


@pytest.mark.parametrize("measure", ["dew_point", "wet_bulb"])
def test_each_humidity_leads_back_to_the_same_air(measure):
    columns = draw({"tdb": (-20, 99), "rh": (2, 100)}, 5000)
    value = getattr(comfortd.psychrometrics(**columns), measure)
    back = comfortd.psychrometrics(tdb=columns["tdb"], **{measure: value})
    assert back.rh == pytest.approx(columns["rh"], abs=0.01)


def test_where_other_implementations_have_failed():
    assert comfortd.psychrometrics(tdb=0, rh=50).dew_point == pytest.approx(-8.16, abs=0.01)
    saturated = comfortd.psychrometrics(tdb=0, rh=100)
    assert (saturated.dew_point, saturated.wet_bulb) == pytest.approx((0, 0), abs=1e-3)
    dry = comfortd.psychrometrics(tdb=25, rh=0)
    assert np.isnan(dry.dew_point)
    assert dry.wet_bulb == pytest.approx(
        psychrolib.GetTWetBulbFromHumRatio(25, 0, 101325), abs=0.01
    )
    # Water boils at 90 °C under 70 kPa.
    hot = comfortd.psychrometrics(tdb=100, rh=50, pressure=70e3)
    assert hot.dew_point < hot.wet_bulb < 90
    with pytest.raises(comfortd.InputError, match="boil"):
        comfortd.psychrometrics(tdb=100, rh=90, pressure=70e3)
