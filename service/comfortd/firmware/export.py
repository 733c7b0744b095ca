"""Writes comfortd.h and comfortd.c."""

import math
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np

from comfortd.comfort.solver import Solver
from comfortd.control.setpoint import Setpoint
from comfortd.firmware import bodies
from comfortd.firmware.statements import literal
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.models.manifest import CONDITIONS
from comfortd.models.served import RADIANT_GAP, ServedModel
from comfortd.physics import fanger
from comfortd.physics.namespace import Floats
from comfortd.physics.two_node import STILL_AIR

_SELF_TEST_CASES = 4
_PMV_TOLERANCE = 1e-4


def export_c(bundle: Bundle, out: Path) -> list[Path]:
    """Write the two files into a directory, and return their paths."""
    usual = Setpoint.fields.defaults | {"band": bodies.USUAL_BAND}
    defaults = [literal(usual[name]) for name in bodies.OPTIONS]
    parts = {
        **bodies.model_bodies(bundle),
        **bodies.equation_bodies(),
        **bodies.setpoint_bodies(),
        "bundle_id": bundle.id,
        "pmv_error": f"{bundle.pmv.stored.errors['worst']:g}",
        "pmv_ranges": _ranges(bundle.pmv),
        "cooling_effect_ranges": _ranges(bundle.cooling_effect),
        "saturation_ranges": _ranges(bundle.saturation),
        "still_air": literal(STILL_AIR),
        "default_options": ", ".join(defaults),
        "heating_ceiling": literal(bodies.USUAL_CEILING),
        "self_test_cases": ",\n        ".join(_self_test_cases(bundle)),
        "pmv_tolerance": literal(_PMV_TOLERANCE),
    }
    templates = files("comfortd.firmware") / "templates"
    texts = {
        out / name: Template((templates / f"{name}.in").read_text("ascii")).substitute(parts)
        for name in ("comfortd.h", "comfortd.c")
    }
    out.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text, "ascii")
    return list(texts)


def _ranges(model: ServedModel) -> str:
    domain = model.stored.domain
    names = [name for name in (*model.inputs, RADIANT_GAP) if name in domain]
    return ", ".join(f"{name} {domain[name][0]:g}..{domain[name][1]:g}" for name in names)


def _self_test_cases(bundle: Bundle) -> list[str]:
    """Rooms near the middle of the domain with the service's answers; NaN where C may have none."""
    rng = np.random.default_rng(0)
    domain, (coldest, hottest) = bundle.pmv.stored.domain, bundle.saturation.stored.domain["t"]
    rows = []
    for _ in range(_SELF_TEST_CASES):
        point = {x: float(np.interp(rng.uniform(0.3, 0.6), (0, 1), domain[x])) for x in CONDITIONS}
        point["tr"] = point["tdb"] + float(np.mean(domain.get(RADIANT_GAP, 0.0)))
        conditions = tuple(point.values())
        iso, ashrae = (Solver(Floats, x, bundle).answer(conditions) for x in ("iso", "ashrae"))
        vote, vote_ashrae = (value if known else math.nan for value, known, _ in (iso, ashrae))
        t = rng.uniform(coldest, hottest)
        expected = (vote, vote_ashrae, fanger.ppd(Floats, vote), t, bundle.saturation(t))
        values = (*conditions, *expected, _setpoint(point, bundle))
        rows.append("{" + ", ".join(map(literal, values)) + "}")
    return rows


def _setpoint(point: dict[str, float], bundle: Bundle) -> float:
    try:
        return float(Setpoint(Inputs(Setpoint.fields, point | {"step": 0.0}), bundle).setpoint)
    except ValueError:  # a domain may reach beyond the rooms that the service accepts
        return math.nan
