"""The source papers' experiments, each run as published and against fair baselines."""

from collections.abc import Sequence
from importlib import import_module
from inspect import signature
from pathlib import Path

DATA = Path("data")

# Each module has `run(out, seed, seeds=..., quick=False) -> str`, and is imported only when run.
# One that reads a public table also takes `data=DATA`.
EXPERIMENTS: dict[str, str] = {
    "gacs": "comfortd_training.reproduce.gacs",
    "grnn": "comfortd_training.reproduce.grnn",
    "swarm": "comfortd_training.reproduce.swarm",
    "fuel-cell": "comfortd_training.reproduce.fuel_cell",
}


def run(
    names: Sequence[str] | None,
    out: Path,
    seed: int,
    seeds: int | None,
    quick: bool,
    data: Path = DATA,
) -> str:
    """Run the named experiments, or all, into `out`; return their summaries in Markdown.

    `seeds` is the number of repeats, counted up from `seed`; None leaves it to each experiment.
    `data` is the directory of the public tables that some experiments read.
    """
    chosen = list(dict.fromkeys(names or EXPERIMENTS))
    for name in chosen:
        if name not in EXPERIMENTS:
            raise ValueError(f"no experiment named {name!r}: choose from {', '.join(EXPERIMENTS)}")
    if seed < 0:
        raise ValueError(f"seed must be 0 or more, not {seed}")
    if seeds is not None and seeds < 1:
        raise ValueError(f"seeds must be 1 or more, not {seeds}")
    repeats = {} if seeds is None else {"seeds": seeds}
    experiments = {name: import_module(EXPERIMENTS[name]).run for name in chosen}
    reading = {name for name in chosen if "data" in signature(experiments[name]).parameters}
    summaries = {}
    # Those that read a table go first, so that a missing one is not found after the long runs.
    for name in sorted(chosen, key=lambda name: name not in reading):
        tables = {"data": data} if name in reading else {}
        summaries[name] = experiments[name](out, seed, quick=quick, **repeats, **tables)
    return "\n".join(summaries[name] for name in chosen)
