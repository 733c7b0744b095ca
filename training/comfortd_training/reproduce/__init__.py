"""The source papers' experiments, each run as published and against fair baselines."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

# Each module has `run(out, seed, seeds=..., quick=False) -> str`, and is imported only when run.
EXPERIMENTS: dict[str, str] = {
    "gacs": "comfortd_training.reproduce.gacs",
}


def run(names: Sequence[str] | None, out: Path, seed: int, seeds: int | None, quick: bool) -> str:
    """Run the named experiments, or all, into `out`; return their summaries in Markdown.

    `seeds` is the number of repeats, counted up from `seed`; None leaves it to each experiment.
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
    return "\n".join(
        import_module(EXPERIMENTS[name]).run(out, seed, quick=quick, **repeats) for name in chosen
    )
