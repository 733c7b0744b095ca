"""Random conditions, and the public validation tables."""

import json

import numpy as np

from tests.shared_data import shared_file

OFFICE = {"tdb": 25, "rh": 50, "clo": 0.5}
WIDE = {"tdb": (5, 45), "tr": (5, 45), "vr": (0, 2), "rh": (2, 100), "met": (0.6, 4), "clo": (0, 2)}
ROOMS = {
    "tdb": (17, 31),
    "tr": (17, 31),
    "vr": (0.05, 0.8),
    "rh": (20, 80),
    "met": (1, 1.8),
    "clo": (0.3, 1.2),
}


def draw(ranges, rows, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.uniform(low, high, rows) for name, (low, high) in ranges.items()}


def each_row(columns):
    return [
        dict(zip(columns, map(float, row), strict=True))
        for row in zip(*columns.values(), strict=True)
    ]


def validation_table(name):
    """The table's tolerances, and its cases as (inputs in SI, outputs, whether those are IP)."""
    table = json.loads(shared_file(f"data/validation/{name}.json").read_text())
    cases = []
    for case in table["data"]:
        inputs = dict(case["inputs"])
        ip = inputs.pop("units", "si").lower() == "ip"
        for field in inputs.keys() & {"tdb", "tr", "tout", "t_running_mean"} if ip else ():
            inputs[field] = (np.array(inputs[field]) - 32) / 1.8
        for field in inputs.keys() & {"v", "vr"} if ip else ():
            inputs[field] = np.array(inputs[field]) * 0.3048  # the tables use ft/s
        cases.append((inputs, case["outputs"], ip))
    return table["tolerance"], cases
