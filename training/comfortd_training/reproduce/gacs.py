"""The experiment of Zhu Chan (2020): a 6–16–1 network for PMV, trained by GA and by GACS."""

import json
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from comfortd_training.reproduce.gacs_report import draw, summarise
from comfortd_training.reproduce.gacs_trial import FULL, QUICK, Outcome, Trial


def run(out: Path, seed: int, seeds: int = 10, quick: bool = False) -> str:
    """Write gacs.json, gacs.md and two plots into `out`, and return the Markdown summary.

    `quick` shrinks the search to a check that everything runs.
    """
    size = QUICK if quick else FULL
    out.mkdir(parents=True, exist_ok=True)
    trials: list[dict[str, Outcome]] = []
    records = []
    # One thread is the fastest for matrices this small, and makes CPU time comparable.
    with threadpool_limits(1), Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("GACS", total=seeds)

        def announce(method: str) -> None:
            progress.update(task, description=f"Seed {seed + len(trials)}: {method}")

        for number in range(seed, seed + seeds):
            trial = Trial(number, size)
            outcomes = trial.run(announce)
            trials.append(outcomes)
            records.append(
                {
                    "seed": number,
                    "pmv_half_range": trial.half_range,
                    "methods": {name: asdict(outcome) for name, outcome in outcomes.items()},
                }
            )
            # After every seed, so that an interrupted run keeps what it has measured.
            (out / "gacs.json").write_text(json.dumps({"size": asdict(size), "trials": records}))
            progress.advance(task)

    draw(trials, out)
    summary = summarise(trials, size)
    (out / "gacs.md").write_text(summary, encoding="utf-8")
    return summary
