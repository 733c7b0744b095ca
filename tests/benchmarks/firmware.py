"""Flash, stack and instructions of the generated C on a Cortex-M, beside the standard's method.

With a bundle's directory as its argument, it also measures that bundle, on that bundle's domain.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import comfortd
from comfortd.firmware.export import export_c
from comfortd.models.bundle import default_bundle
from comfortd.models.manifest import CONDITIONS
from comfortd.physics import fanger
from comfortd_training.sampling import sample_conditions
from tests.firmware.emulator import CORES, emulate

BASELINE = Path(__file__).with_name("iterative_pmv.c").resolve()


def main(folder, others):
    bundles = {"shipped": default_bundle()} | {name: comfortd.Bundle(name) for name in others}
    domain = [*bundles.values()][-1].pmv.stored.domain
    drawn = sample_conditions({x: domain[x] for x in CONDITIONS}, 20_000, np.random.default_rng(0))
    low, high = domain.get("tr_minus_tdb", (-np.inf, np.inf))
    offset = drawn["tr"] - drawn["tdb"]
    accepted = ((drawn["rh"] > 1) | (drawn["rh"] == 0)) & (offset >= low) & (offset <= high)
    cases = np.column_stack([drawn[x] for x in CONDITIONS])[accepted][:5000]
    exact = fanger.pmv(*cases.T)
    subjects = {}
    for index, (name, bundle) in enumerate(bundles.items()):
        subjects[name] = (export_c(bundle, folder / str(index))[1], "comfortd_pmv")
    subjects |= {"listing": (BASELINE, "listing_pmv"), "tuned listing": (BASELINE, "tuned_pmv")}
    if not others:
        subjects["shipped, ASHRAE"] = (subjects["shipped"][0], "comfortd_pmv_ashrae")
    print("| Core | Function | Own flash | Linked | Stack | Mean | Worst | Worst error |")
    for core in CORES:
        for name, (source, function) in subjects.items():
            run = emulate(source, function, core, cases, folder)
            answered = np.isfinite(run.values)
            assert answered.all() or "ASHRAE" in name
            counts = run.instructions[answered]
            error = "" if "ASHRAE" in name else f"{abs(run.values - exact).max():.4f}"
            print(
                f"| {core} | {name} | {run.own_flash:,} | {run.linked_flash:,} | {run.stack} "
                f"| {counts.mean():,.0f} | {counts.max():,.0f} | {error} |"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
