"""The body of each C function: a graph of the bundle, or a trace of the service's own equation."""

from collections.abc import Mapping
from functools import reduce
from operator import and_
from typing import Any

from comfortd.control.grid import Grid, usual_ceiling
from comfortd.control.margins import default_margins
from comfortd.control.search import TOLERANCE, Setpoints, comfort_band, response
from comfortd.control.setpoint import Setpoint
from comfortd.firmware.statements import function, statements, variables
from comfortd.inputs.conditions import Exposure
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import SI, Quantity
from comfortd.models.bundle import Bundle
from comfortd.models.lowering import lower
from comfortd.models.manifest import CONDITIONS, MODEL_INPUTS
from comfortd.models.served import RADIANT_GAP
from comfortd.physics import ashrae, fanger, moist_air, occupant, roots
from comfortd.physics.tracing import Step, Symbol, Symbols, operand_of

OPTIONS = ("target_pmv", "band", "min_setpoint", "max_setpoint", "min_gap", "step")
USUAL_BAND, USUAL_CEILING = -1.0, -100.0  # these stand for an absent field, in C
_SLACK = 1e-3  # of a step, and [K] in tr − tdb: what rounding to single precision may add
_SATURATION = function("comfortd_saturation_pressure")
_NOW = Exposure(*variables(*(f"room->{name}" for name in CONDITIONS)))


def number_field(name: str) -> Number:
    field = Setpoint.fields[name]
    assert isinstance(field, Number)
    return field


def _c(results: Mapping[str, Any], depth: int = 1) -> str:
    return statements({start: operand_of(value) for start, value in results.items()}, depth=depth)


def _within(ranges: Mapping[str, Any], prefix: str = "") -> str:
    """A C condition that NaN fails."""
    tests = []
    for name, (low, high) in ranges.items():
        (value,) = variables(prefix + name)
        if name == RADIANT_GAP:
            tr, tdb = variables("tr", "tdb")
            value, low, high = tr - tdb, low - _SLACK, high + _SLACK
        tests.append((value >= low) & (value <= high))
        if name == "rh" and low <= 1.0:  # refused as a fraction, as by the service
            tests.append((value > 1.0) | (value <= 0.0))
    return _c({"return": reduce(and_, tests)})


def _ranges(*names: str) -> dict[str, tuple[float, float]]:
    return {name: (number_field(name).low, number_field(name).high) for name in names}


def _accepted(*names: str) -> str:
    return _within(_ranges(*names))


def model_bodies(bundle: Bundle) -> dict[str, str]:
    bodies = {}
    for name, inputs in MODEL_INPUTS.items():
        stored = getattr(bundle, name).stored
        known = [x for x in (*inputs, RADIANT_GAP) if x in stored.domain]
        bodies[f"{name}_domain"] = _within({x: stored.domain[x] for x in known})
        # A small grown network may leave an input unused, which C compilers warn of.
        used = "".join(f"(void){x}; " for x in inputs).rstrip() + "\n    "
        bodies[f"{name}_graph"] = used + statements({"return": lower(stored.graph)}, inputs)
    return bodies


def equation_bodies() -> dict[str, str]:
    conditions = tuple(variables(*CONDITIONS))
    tdb, _, _, rh, met, clo = conditions
    effect, vote, v = variables("effect", "pmv", "v")
    t_out, mean = variables("t_out", "t_running_mean")
    dressed = occupant.clothing_for_weather(Symbols, mean) + occupant.bedding(Symbols, met)
    humidity = number_field("rh")
    overshot = (rh > humidity.high) & (rh <= humidity.high + humidity.overshoot)
    still = ashrae.in_still_air(Symbols, conditions, effect)
    dew_point = moist_air.dew_point(Symbols, _SATURATION, 0.01 * rh * _SATURATION(tdb))
    return {
        "in_still_air": _c({"return": function("comfortd_pmv")(*still)}),
        "ppd": _c({"return": fanger.ppd(Symbols, vote)}),
        "humidity_accepted": _accepted("rh"),
        "dew_point": _c({"return": dew_point}),
        "movement_accepted": _accepted("v", "met"),
        "relative_air_speed": _c({"return": occupant.relative_air_speed(Symbols, v, met)}),
        "saturated": _c({"return": Symbols.where(overshot, humidity.high, rh)}),
        "weather_accepted": _accepted("t_running_mean", "met"),
        "clothing_for_weather": _c({"return": dressed}),
        "running_mean_from_morning": _c({"return": occupant.running_mean_from_morning(t_out)}),
        "clothing_accepted": _accepted("clo", "met"),
        "moving_clothing": _c({"return": occupant.moving_clothing(Symbols, clo, met)}),
    }


def setpoint_bodies() -> dict[str, str]:
    hold_rh, follows, t = variables("room->hold_rh", "room->radiant_follows", "t")
    vote_at = response(Symbols, function("vote room"), _SATURATION, _NOW, hold_rh, follows)
    target, half_width, low, high, gap, step = variables(*(f"options->{x}" for x in OPTIONS))
    grid = Grid(Symbols, SI.of(Quantity.TEMPERATURE), step, low, high, gap, _SLACK)
    given, offset = variables("options->max_heating_setpoint", "options->offset")
    (radiant_known,) = variables("options->tr_measured")
    ceiling = Symbols.where(given <= USUAL_CEILING, usual_ceiling(Symbols, low, offset), given)
    grid.limit_edges(ceiling, None)
    usual = default_margins(Symbols, radiant_known, None, False)
    below, above = (Symbols.where(half_width < 0.0, margin, half_width) for margin in usual)
    vote_now = function("vote room")(*_NOW)
    bounds = low - offset, high - offset
    comfort = comfort_band(
        Symbols, function("vote_at room"), _NOW, vote_now, target, (below, above), bounds, _search
    )
    ideal = Setpoints(*(t + offset for t in comfort))
    capped = ideal._replace(heating=Symbols.minimum(ideal.heating, ceiling))
    band = map(grid.temperature, grid.quantise(capped)[0])
    results = dict(zip(("heating_setpoint", "setpoint", "cooling_setpoint"), band, strict=True))
    results |= {"pmv_now": vote_now}
    accepted = _ranges(*OPTIONS, "max_heating_setpoint", "offset")
    for name, absent in (("band", USUAL_BAND), ("max_heating_setpoint", USUAL_CEILING)):
        accepted[name] = (absent, accepted[name][1])
    limited = (comfort.heating <= bounds[0]) | (comfort.cooling >= bounds[1])
    return {
        "options_accepted": _within(accepted, "options->"),
        "too_narrow": _c({"return": grid.too_narrow | (low > high)}),
        "vote_at": _c({"return": vote_at(t)}),
        "band": _c(
            {f"band->{x} =": value for x, value in results.items()} | {"limited =": limited}, 2
        ),
        **_search_bodies(),
    }


def _search(
    _xp: Any, _function: Any, target: Any, start: Any, limits: Any, _tolerance: float
) -> Any:
    """Stands in for `roots.solve_rising`, whose loop is in the template."""
    end = Step("Search", tuple(map(operand_of, (target, *start, *limits))))
    return Symbol(Step("Member root", (end,))), Symbol(Step("Member slope", (end,)))


def _search_bodies() -> dict[str, str]:
    target, x, value, slope, below, above, low, high, root, previous = variables(
        "target", "x", "value", "slope", "below", "above", "low", "high", "root", "previous"
    )
    proposed, *bracket = roots.next_guess(
        Symbols, target, x, value, slope, below, above, (low, high)
    )
    moving = Symbols.abs(proposed - x) > TOLERANCE
    guess = {"root =": proposed, "moving =": moving, "below =": bracket[0], "above =": bracket[1]}
    return {
        "most_steps": str(roots.MAX_STEPS),
        "next_guess": _c(guess, 3),
        "next_slope": _c(
            {"slope =": roots.next_slope(Symbols, slope, root - x, value - previous)}, 3
        ),
    }
