"""Compares thermostats over a simulated year. Needs the `simulation` extra."""

import argparse
import itertools
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.benchmarks.building import report
from tests.benchmarks.building.simulation import Simulation
from tests.benchmarks.building.thermostats import Comfortd, Fanger, Fixed
from tests.server import running

USUAL_PAIRS = [(22.0, 24.0), (21.0, 24.0)]
# Each heating and each cooling setpoint of the search is in one of these.
PROBES = [(22.5, 24.5), (23.0, 25.0), (23.5, 25.5), (24.0, 26.0)]
_LEAST_GAP = 0.5  # K, Guideline 36
_MOST_CHECKS = 2


def simulate(city, name, store):
    """The score of one run, which is kept in the store so that an interrupted study goes on."""
    path = store / f"{Path(city).stem} {name}.json"
    if not path.exists():
        if name.startswith("comfortd"):
            with running() as server:
                score = Simulation(Comfortd(server.port, fans="fans" in name)).run(city).score()
        else:
            pair = name.removeprefix("Fixed ").split("–")
            thermostat = Fanger(0.45) if "Fanger" in name else Fixed(*map(float, pair))
            score = Simulation(thermostat).run(city).score()
        path.write_text(json.dumps(score))
    return json.loads(path.read_text())


def fixed(pair):
    return "Fixed {:g}–{:g}".format(*pair)


def promising_pairs(scores):
    """Untried pairs that should match comfortd, cheapest first; else the most comfortable.

    The heating setpoint decides heating energy and cool hours, and the cooling setpoint the rest,
    closely enough to predict any pair from the probes.
    """
    probes = USUAL_PAIRS[:1] + PROBES
    predicted = {}
    for low, high in itertools.product(probes, probes):
        if high[1] - low[0] >= _LEAST_GAP and fixed((low[0], high[1])) not in scores:
            cool, warm = scores[fixed(low)], scores[fixed(high)]
            outside = cool["too_cool"] + warm["too_warm"]
            shortfall = max(outside - report.outside(scores["comfortd"]), 0.0)
            predicted[low[0], high[1]] = (shortfall, cool["heating"] + warm["cooling"])
    return sorted(predicted, key=predicted.get)[:_MOST_CHECKS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cities", nargs="*", default=["Tampa", "Chicago"], help="or EPW files")
    parser.add_argument("--out", type=Path, required=True, help="for the scores and the plot")
    parser.add_argument("--brief", action="store_true", help="only comfortd and fixed 22–24 °C")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    scores = {city: {} for city in options.cities}

    def run_all(runs):
        # EnergyPlus keeps some state for the life of a process.
        with ProcessPoolExecutor(options.jobs, max_tasks_per_child=1) as pool:
            futures = {run: pool.submit(simulate, *run, options.out) for run in runs}
        for (city, name), future in futures.items():
            scores[city][name] = future.result()

    names = [fixed(USUAL_PAIRS[0]), "comfortd"]
    if not options.brief:
        names += [
            "comfortd, ceiling fans",
            "Fanger thermostat",
            *map(fixed, USUAL_PAIRS[1:] + PROBES),
        ]
    run_all([(city, name) for name in names for city in scores])
    if not options.brief:
        run_all([(city, fixed(pair)) for city in scores for pair in promising_pairs(scores[city])])
    print(report.tables(scores))
    report.plot(scores, options.out / "building.png")
