import numpy as np
import pytest
from pythermalcomfort import models as peer

from comfortd.models.bundle import default_bundle
from comfortd.physics import ashrae
from comfortd.physics.two_node import (
    STILL_CONVECTION,
    effective_temperature,
    standard_effective_temperature,
)
from tests.samples import validation_table

ASHRAE = [(10, 40), (10, 40), (0, 2), (0, 100), (1, 4), (0, 1.5)]
ACCEPTED = [(-40, 60), (-40, 60), (0, 10), (0, 100), (0.5, 10), (0, 4)]
pytestmark = pytest.mark.filterwarnings("ignore:Cooling effect could not be calculated")


def with_faces(ranges, rows):
    shares = np.random.default_rng(7).uniform(-0.05, 1.05, (6, rows)).clip(0, 1)
    return tuple(low + (high - low) * x for (low, high), x in zip(ranges, shares, strict=True))


def exact_pmv(conditions):
    return ashrae.pmv_with(conditions, ashrae.cooling_effect(*conditions))


def table_row(inputs, speed):
    names = ("tdb", "tr", speed, "rh", "met", "clo")
    return np.broadcast_arrays(*(np.atleast_1d(inputs[name]) * 1.0 for name in names))


def test_the_set_table():
    tolerance, cases = validation_table("ts_set")
    assert cases
    for inputs, outputs, ip in cases:
        row = table_row(inputs, "v")
        if inputs.get("calculate_ce"):
            result = effective_temperature(np, row, STILL_CONVECTION)
        else:
            result = standard_effective_temperature(*row)
        printed = np.round(1.8 * result + 32 if ip else result, 1)
        assert printed == pytest.approx(np.ravel(outputs["set"]), abs=tolerance["set"]), inputs


def test_the_cooling_effect_table():
    tolerance, cases = validation_table("ts_cooling_effect")
    assert cases
    for inputs, outputs, ip in cases:
        result = ashrae.cooling_effect(*table_row(inputs, "vr")) * (1.8 if ip else 1)
        # The table's 0 between walls at 80 °C records a failed search: the effect is over 40 K.
        expected = 40 if np.all(inputs["tr"] == 80) else outputs["ce"]
        assert result == pytest.approx(np.ravel(expected), abs=tolerance["ce"]), inputs


def test_set_agrees_with_pythermalcomfort():
    conditions = with_faces(ASHRAE, 500)
    expected = peer.set_tmp(*conditions, round_output=False).set
    assert standard_effective_temperature(*conditions) == pytest.approx(expected, abs=0.001)


def test_effect_and_pmv_agree_with_pythermalcomfort():
    conditions = with_faces(ASHRAE, 3000)
    effect = peer.cooling_effect(*conditions).ce
    assert ashrae.cooling_effect(*conditions) == pytest.approx(effect, abs=0.006)
    found = (effect > 0) | (conditions[2] <= 0.1)
    vote = peer.pmv_ppd_ashrae(*conditions, limit_inputs=False, round_output=False).pmv
    assert exact_pmv(conditions)[found] == pytest.approx(vote[found], abs=0.02)


@pytest.mark.filterwarnings("error")
def test_every_accepted_input_has_one_finite_answer_as_floats_and_as_arrays():
    conditions = with_faces(ACCEPTED, 5000)
    rows = np.transpose(conditions)[:200].tolist()
    for function in (standard_effective_temperature, ashrae.cooling_effect):
        results = function(*conditions)
        assert np.isfinite(results).all()
        assert [function(*row) for row in rows] == pytest.approx(results[:200], abs=0.002)
    assert np.isfinite(exact_pmv(conditions)).all()


@pytest.mark.parametrize(
    ("conditions", "effect"),
    [
        ((25.0, 25.0, 0.1, 50.0, 1.2, 0.5), 0),  # still air
        ((24.0, 24.0, 0.13, 50.0, 1.1, 0.5), 0),  # convection has not begun to rise
        ((40.0, 10.0, 1.0, 20.0, 1.0, 0.5), 0),  # a hot draught between cold walls warms
        ((-20.0, -20.0, 10.0, 50.0, 1.0, 0.1), 40),  # beyond the search
    ],
)
def test_where_there_is_no_root_the_nearest_end_answers(conditions, effect):
    assert peer.cooling_effect(*conditions).ce == 0
    assert ashrae.cooling_effect(*conditions) == effect


def test_pmv_has_no_step_as_the_air_starts_to_move():
    vr = np.linspace(0.09, 0.2, 1101)
    vote = exact_pmv(tuple(np.broadcast_arrays(24.0, 24.0, vr, 50.0, 1.1, 0.5)))
    assert np.abs(np.diff(vote)).max() < 0.002
    assert vote[0] - vote[-1] > 0.1


def test_the_network_meets_its_targets():
    conditions = with_faces(ASHRAE, 40_000)
    served, exact = default_bundle().cooling_effect(*conditions), exact_pmv(conditions)
    error = np.abs(ashrae.pmv_with(conditions, served) - exact)[np.abs(exact) <= 2]
    assert np.quantile(error, 0.99) < 0.02
    assert error.max() < 0.08
    assert served.min() == 0
    assert not served[conditions[2] <= 0.1].any()


def test_the_exact_solver_takes_the_models_jumps():
    rows = [
        (28.0, 28.0, 0.8, 50.0, 1.2, 0.5),
        (28.0, 28.0, 0.8, 50.0, 1.2, 0.0),  # bare skin
        (37.0, 11.8, 1.1, 79.0, 1.06, 0.1),  # condensation on dry skin
    ]
    model = default_bundle().cooling_effect
    effects, by_network = model.answer(tuple(np.transpose(rows)))
    assert list(by_network) == [model.answer(row)[1] for row in rows] == [True, False, False]
    assert effects == pytest.approx([model(*row) for row in rows], abs=1e-3)
    assert effects[1:] == pytest.approx(peer.cooling_effect(*np.transpose(rows)).ce[1:], abs=0.006)
