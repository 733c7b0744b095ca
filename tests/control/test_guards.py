import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import comfortd
from comfortd.formats import encoding
from comfortd.formats.calculations import CALCULATIONS
from comfortd.models.bundle import default_bundle
from tests.samples import ROOMS, draw
from tests.shared_data import shared_file

NAMES = ("heating_setpoint", "setpoint", "cooling_setpoint")
# The roots are 23.03, 24.72 and 26.39.
ROOM = {"tdb": 25, "rh": 50, "vr": 0.1, "clo": 0.5, "humidity_hold": "rh", "band": 0.5}
ROOM |= {"max_heating_setpoint": 30}
(SETPOINT,) = (calculation for calculation in CALCULATIONS if calculation.path == "/setpoint")


def ask(**fields):
    return encoding.single(SETPOINT.one(fields, default_bundle()))


def band(reply):
    return tuple(reply[name] for name in NAMES)


def remembered(reply):
    return {f"previous_{name}": reply[name] for name in NAMES}


situations = st.fixed_dictionaries(
    {"tdb": st.floats(-5, 50), "rh": st.floats(2, 100), "clo": st.floats(0, 2)},
    optional={
        "met": st.floats(0.7, 4),
        "v": st.floats(0, 2),
        "t_out": st.floats(-30, 40),
        "t_surface": st.floats(0, 40),
        "target_pmv": st.floats(-3, 3),
        "band": st.floats(0, 3),
        "demand_level": st.integers(0, 3),
        "mode": st.sampled_from(["heat", "cool"]),
        "radiant": st.just("fixed"),
        "hysteresis": st.floats(0, 2),
    },
)
devices = st.fixed_dictionaries(
    {
        "units": st.sampled_from(["si", "ip"]),
        "step": st.sampled_from([0.1, 0.25, 0.5, 1, 2]),
        "min_setpoint": st.floats(10, 22),
        "max_setpoint": st.floats(22, 35),
        "min_gap": st.floats(0, 5),
    }
)


def in_units(fields):
    if fields["units"] == "si":
        return fields
    differences = {"min_gap", "hysteresis"}
    temperatures = {"tdb", "t_out", "t_surface", "min_setpoint", "max_setpoint"}
    return (
        fields
        | {name: fields[name] * 1.8 for name in differences & fields.keys()}
        | {name: fields[name] * 1.8 + 32 for name in temperatures & fields.keys()}
    )


def checked(fields):
    """The reply, which must hold the invariants; settings that allow no setpoints are skipped."""
    try:
        reply = ask(**fields)
    except comfortd.InputError as error:
        assert error.field in ("min_gap", "step")
        assume(False)
    heating, setpoint, cooling = band(reply)
    assert heating <= setpoint <= cooling
    assert cooling - heating >= fields["min_gap"] - 1e-5
    for value in band(reply) if fields.get("occupied", True) else []:
        assert fields["min_setpoint"] - 1e-5 <= value <= fields["max_setpoint"] + 1e-5
    for value in band(reply):
        assert value / fields["step"] == pytest.approx(round(value / fields["step"]), abs=1e-9)
    return reply


@settings(max_examples=400)
@given(
    situations,
    devices,
    st.dictionaries(st.sampled_from([f"previous_{name}" for name in NAMES]), st.floats(-10, 60)),
    st.floats(0, 7200),
    st.booleans(),
)
def test_order_gap_limits_and_step_hold_whatever_came_before(
    now, device, before, elapsed, occupied
):
    checked(
        in_units(now | device) | before | {"max_rate": 1, "elapsed": elapsed, "occupied": occupied}
    )


@settings(max_examples=400)
@given(
    situations,
    situations,
    devices,
    st.floats(0.01, 10),
    st.floats(0, 7200),
    st.booleans(),
    st.sets(st.sampled_from(NAMES), min_size=1),
)
def test_the_rate_holds(earlier, now, device, rate, seconds, strict, known):
    first = checked(in_units(earlier | device | {"mode": "auto"}))
    now = now | {"mode": "auto"}
    before = {f"previous_{name}": first[name] for name in known}
    clocks = {"elapsed": seconds} | ({"unchanged_for": seconds} if strict else {})
    second = checked(in_units(now | device) | before | {"max_rate": rate} | clocks)
    reach = max(rate * seconds / 3600, device["step"] * (not strict))
    assert all(abs(second[name] - first[name]) <= reach + 1e-5 for name in known)


@given(situations, devices)
def test_feeding_a_reply_back_changes_nothing(now, device):
    first = checked(in_units(now | device))
    assert band(checked(in_units(now | device) | remembered(first))) == band(first)


def test_arrays_guard_as_single_rows_do():
    rows = 300
    more = {"t_out": (0, 30), "t_surface": (10, 25), "elapsed": (0, 3000)}
    columns = draw(ROOMS | more | {f"previous_{name}": (14, 34) for name in NAMES}, rows)
    rng = np.random.default_rng(1)
    columns["previous_setpoint"][::3] = np.nan
    columns["demand_level"] = rng.integers(0, 4, rows)
    columns["occupied"], columns["window_open"] = rng.random(rows) < 0.8, rng.random(rows) < 0.1
    columns["standard"] = rng.choice(["iso", "ashrae"], rows)
    together = comfortd.setpoint(**columns, step=0.5, max_rate=3)
    for row in range(rows):
        alone = comfortd.setpoint(
            **{k: x[row].item() for k, x in columns.items()}, step=0.5, max_rate=3
        )
        for name in (*NAMES, "limited_by", "action", "warnings"):
            assert getattr(together, name)[row] == getattr(alone, name)


def test_whole_degrees_fahrenheit_and_differences_as_differences():
    # 73.45, 76.50 and 79.50 °F
    room = ROOM | {"units": "ip", "tdb": 77, "vr": 19.685, "step": 1, "max_heating_setpoint": 86}
    assert band(ask(**room))[::2] == (74, 79)
    assert band(ask(**room, min_gap=9))[::2] == (72, 81)
    assert ask(**room, previous_setpoint=70, max_rate=2, elapsed=3600)["setpoint"] == 72


def test_noise_at_a_rounding_edge_sends_no_command():
    rng = np.random.default_rng(0)
    # The setpoint's root is 24.72, and 24.75 would round up.
    noisy = [ROOM | {"step": 0.5, "rh": rng.normal(49, 1)} for _ in range(100)]
    assert len({band(ask(**room)) for room in noisy}) > 1
    first = ask(**noisy[0])
    assert {band(ask(**room, **remembered(first))) for room in noisy} == {band(first)}


def test_a_rate_below_one_step_still_arrives():
    slow = ROOM | {"step": 1, "max_rate": 0.5, "previous_setpoint": 21}
    polled = ask(**slow, elapsed=60)
    assert (polled["setpoint"], polled["warnings"]) == (22, ("rate_below_step",))
    assert "max_rate" in polled["limited_by"]
    assert polled["pmv_at_setpoint"] == pytest.approx(
        comfortd.pmv_exact(tdb=22, rh=50, vr=0.1, clo=0.5).pmv, abs=1e-3
    )
    waits = (7199, 7200, 10**6)  # a long rest saves up no more than one step
    assert [ask(**slow, elapsed=60, unchanged_for=s)["setpoint"] for s in waits] == [21, 22, 22]
    with pytest.raises(comfortd.InputError, match="elapsed"):
        ask(**slow)


@pytest.mark.parametrize(
    ("change", "edges", "code"),
    [
        ({"demand_level": 1}, (22.6, 26.8), "demand_level"),
        ({"demand_level": 2}, (22.1, 27.3), "demand_level"),
        ({"demand_level": 3}, (21.1, 28.3), "demand_level"),
        ({"occupied": "off"}, (16, 32), "unoccupied"),
        ({"window_open": "1.000"}, (4, 49), "window_open"),
        ({"t_out": 24}, (21, 26.3), "warm_weather"),
        ({"t_out": 14.5}, (22.5, 26.3), "warm_weather"),
        ({"t_out": 24, "offset": 1}, (22, 27.3), "warm_weather"),
        ({"t_out": 24, "warm_weather": 25}, (22, 26.3), "warm_weather"),
    ],
)
def test_each_guard_is_named(change, edges, code):
    reply = ask(**ROOM | change)
    assert (band(reply)[::2], reply["limited_by"]) == (edges, (code,))


@pytest.mark.parametrize("vacant", [{"occupied": False}, {"window_open": True}])
def test_setbacks_begin_and_end_at_once(vacant):
    slow = ROOM | {"max_rate": 0.5, "elapsed": 10}
    normal = ask(**ROOM)
    away = ask(**slow, **vacant, **remembered(normal))
    assert band(away) == band(ask(**ROOM, **vacant))
    assert band(ask(**slow, **remembered(away))) == band(normal)


def test_cooling_stops_before_a_surface_sweats():
    # The dew point is 23.94 °C, so a surface 2 K below the air needs the air at 26.94 °C.
    humid = {"tdb": 30, "rh": 70, "clo": 0.5, "step": 0.5, "band": 0.45, "max_heating_setpoint": 30}
    reply = ask(**humid, t_surface=28)
    assert (reply["setpoint"], reply["cooling_setpoint"]) == (27, 27)
    assert reply["heating_setpoint"] == ask(**humid)["heating_setpoint"]
    assert reply["limited_by"] == ("condensation",)
    assert "condensation_risk" in ask(**humid, t_surface=24)["warnings"]


def test_a_cold_window_does_not_turn_the_heating_up():
    winter = {"tdb": 21, "rh": 50, "clo": 1}
    assert band(ask(**winter, t_surface=5))[:2] == band(ask(**winter))[:2]


@pytest.mark.parametrize("clothing", [0.5, 1.0])
@pytest.mark.parametrize(
    ("log", "time", "tdb", "rh"),
    [
        ("office-belgium", "date", "Temperature", "Humidity"),
        ("lecture-room-singapore", "timestamp", "air_temperature", "indoor_relative_humidity"),
    ],
)
def test_real_logs_cause_no_change_that_is_soon_reversed(log, time, tdb, rh, clothing):
    frame = pd.read_csv(shared_file(f"data/trends/{log}.csv"))[[time, tdb, rh]].dropna()
    before, last_change = {}, {}
    for at, t, humidity in zip(pd.to_datetime(frame[time]), frame[tdb], frame[rh], strict=True):
        reply = ask(tdb=t, rh=humidity, clo=clothing, step=0.5, **before)
        assert abs(reply["pmv_at_setpoint"]) < 0.2  # steady, but not by standing still
        now = remembered(reply)
        for name in before:
            if direction := np.sign(now[name] - before[name]):
                then, earlier = last_change.get(name, (at, 0))
                assert direction != -earlier or at - then > pd.Timedelta("15min")
                last_change[name] = (at, direction)
        before = now


WINTER = {"tdb": 21, "rh": 40, "clo": 1}
SETBACKS = {"setback_heating": 18, "setback_cooling": 27}


@pytest.mark.parametrize(
    ("fields", "heating"),
    [
        ({}, 23),
        ({"max_heating_setpoint": 25}, 25),
        ({"min_setpoint": 24}, 24),
        ({"step": 2}, 22),
        ({"units": "ip", "tdb": 68, "step": 1}, 73),
        ({"offset": 2}, 25),
        ({"offset": -2}, 21),
        ({"offset": -2, "min_setpoint": 22}, 22),
        ({"offset": 2, "max_heating_setpoint": 23}, 23),
    ],
)
def test_heating_has_a_ceiling(fields, heating):
    reply = ask(**{"tdb": 20, "rh": 45, "met": "sleeping", "clo": 0.5} | fields)
    assert reply["heating_setpoint"] == heating
    assert "max_heating_setpoint" in reply["limited_by"]


def test_cooling_may_have_a_floor():
    reply = ask(**WINTER, min_cooling_setpoint=26, fan_speeds=[0.1])
    assert (reply["cooling_setpoint"], reply["fan_cooling_setpoints"]) == (26, [26])
    assert reply["limited_by"] == ("min_cooling_setpoint",)


@pytest.mark.parametrize(
    ("fields", "edges"),
    [
        (SETBACKS, (18, 27)),
        (SETBACKS | {"min_setpoint": 5, "max_setpoint": 25}, (18, 27)),
        ({"min_setpoint": 5, "max_setpoint": 35}, (16, 32)),
        ({"min_setpoint": 5, "max_setpoint": 12}, (11, 32)),  # never warmer than when occupied
        ({"setback_heating": 22}, (22, 32)),
        ({"device_min": 17, "device_max": 30}, (17, 30)),
        ({"window_open": 1, "device_min": 5, "device_max": 25}, (5, 25)),
        (
            SETBACKS | {"window_open": 1, "device_min": 5, "device_max": 25, "min_setpoint": 5},
            (5, 25),
        ),
    ],
)
@pytest.mark.parametrize("mode", ["auto", "heat", "cool"])
def test_setbacks_are_as_given_and_end_at_once(fields, edges, mode):
    room = WINTER | fields | {"mode": mode}
    away = ask(**room, occupied=0)
    assert band(away)[::2] == edges
    assert away["setpoint"] == {"heat": edges[0], "cool": edges[1]}.get(mode, away["setpoint"])
    room |= {"window_open": 0}
    sent = remembered(away) if mode == "auto" else {"previous_setpoint": away["setpoint"]}
    assert band(ask(**room, **sent, max_rate=0.5, elapsed=10))[::2] == band(ask(**room))[::2]


def test_one_setpoint_keeps_to_the_rate():
    slow = WINTER | {"mode": "heat", "max_rate": 1, "elapsed": 1800}
    assert ask(**slow, previous_setpoint=18)["setpoint"] == 18.5


@given(
    situations,
    st.floats(0, 24),
    st.floats(3, 20),
    st.sampled_from([0.1, 0.5, 1]),
    st.integers(0, 2),
)
def test_every_setpoint_is_one_that_the_device_accepts(now, least, span, step, state):
    states = {"occupied": state != 1, "window_open": state == 2}
    reply = ask(**now, **states, device_min=least, device_max=least + span, step=step)
    heating, setpoint, cooling = band(reply)
    assert least - 1e-5 <= heating <= setpoint <= cooling <= least + span + 1e-5
    assert cooling - heating >= 1 - 1e-5


@pytest.mark.parametrize(
    "fields",
    [
        {"device_min": 20, "device_max": 20.5},
        {"setback_heating": 27, "setback_cooling": 18},
        {"max_heating_setpoint": 12},
        {"min_cooling_setpoint": 33},
    ],
)
def test_limits_that_contradict_each_other_are_refused(fields):
    with pytest.raises(comfortd.InputError, match=next(iter(fields))):
        ask(**WINTER, **fields)


@pytest.mark.parametrize("step", [0.1, 0.5, 1, 2])
@pytest.mark.parametrize(("level", "kelvin"), [(1, 0.5), (2, 1), (3, 2)])
def test_a_demand_level_always_sheds(step, level, kelvin):
    rooms = draw({"tdb": (20, 26), "rh": (30, 60), "clo": (0.4, 1)}, 300) | {"step": step}
    usual = comfortd.setpoint(**rooms)
    before = {f"previous_{name}": getattr(usual, name) for name in NAMES}
    shed = comfortd.setpoint(**rooms, **before, demand_level=level)
    least = kelvin - 1e-9
    assert (usual.heating_setpoint - shed.heating_setpoint).min() >= least
    assert (shed.cooling_setpoint - usual.cooling_setpoint).min() >= least


@pytest.mark.parametrize("occupied", ["Occupied", "inactive"])
@pytest.mark.parametrize("standard", ["iso", "ashrae"])
def test_a_damp_room_asks_to_be_dried(occupied, standard):
    # At 25 °C, 0.012 kg/kg is 60.5 %.
    room = {"tdb": 25, "clo": 0.5, "occupied": occupied, "standard": standard}
    assert [ask(**room, rh=rh)["dehumidify"] for rh in (59, 62, 85, 101.7)] == [0, 1, 1, 1]
    assert not ask(**room, rh=85, max_dew_point=23)["dehumidify"]
    assert ("unoccupied" in ask(**room, rh=50)["limited_by"]) == (occupied == "inactive")
