"""The experiment of Li, Liu and Jin: GQPSOI against PSO, GA and DE on five test functions."""

import json
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import track
from scipy.stats import mannwhitneyu

from comfortd_training.optimizers.gqpsoi import Array
from comfortd_training.reproduce.swarm_trial import (
    DIMENSIONS,
    FUNCTIONS,
    METHODS,
    load_pygmo,
    trial,
)

BUDGET, QUICK_BUDGET = 100_000, 1_500
SOLVED = 1e-8  # lower values tie, as in the CEC benchmark suites
SIGNIFICANCE = 0.05
PLACES = {"origin": False, "shifted": True}
OURS, *RIVALS = METHODS
CASES = list(product(FUNCTIONS, PLACES))

Values = dict[tuple[str, str, str], Array]  # by function, place and method; a value for each seed


def run(out: Path, seed: int, seeds: int = 30, quick: bool = False) -> str:
    """Write swarm.json, swarm.md and swarm.png into `out`, and return the Markdown summary."""
    load_pygmo()
    out.mkdir(parents=True, exist_ok=True)
    budget = QUICK_BUDGET if quick else BUDGET
    numbers = list(range(seed, seed + seeds))
    values: Values = {}
    runs = []
    console = Console(stderr=True)
    for (name, place), method in track(
        list(product(CASES, METHODS)), "Searching", console=console, disable=not console.is_terminal
    ):
        found, spent = zip(
            *(trial(name, PLACES[place], method, budget, number) for number in numbers), strict=True
        )
        values[name, place, method] = np.array(found)
        case = {"function": name, "optimum": place, "method": method}
        runs.append(case | {"values": found, "evaluations": spent})

    summary = (
        f"## GQPSOI on five test functions\n\n{DIMENSIONS} dimensions, up to {budget:,} "
        f"evaluations, {seeds} runs. Each minimum is 0.\n\n{_tables(values)}"
    )
    (out / "swarm.json").write_text(json.dumps({"budget": budget, "seeds": numbers, "runs": runs}))
    (out / "swarm.md").write_text(summary, encoding="utf-8")
    _draw(values).savefig(out / "swarm.png", dpi=80)
    return summary


def verdict(ours: Array, theirs: Array, comparisons: int) -> str:
    """How `ours` compares, by a two-sided Mann–Whitney test with Bonferroni's correction."""
    ours, theirs = np.maximum(ours, SOLVED), np.maximum(theirs, SOLVED)
    if np.ptp([*ours, *theirs]) == 0.0:
        return "tie (p = 1)"
    test = mannwhitneyu(ours, theirs)
    p = min(1.0, test.pvalue * comparisons)
    word = "better" if test.statistic < ours.size * theirs.size / 2 else "worse"
    return f"{word if p < SIGNIFICANCE else 'tie'} (p = {p:.2g})"


def _tables(values: Values) -> str:
    comparisons = len(CASES) * len(RIVALS)
    figures, verdicts = _heading(list(METHODS)), _heading(RIVALS)
    for name, place in CASES:
        found = {method: values[name, place, method] for method in METHODS}
        cells = [f"{np.median(v):.2g} ({v.mean():.2g} ± {v.std():.2g})" for v in found.values()]
        figures += _row([name, place, *cells])
        cells = [verdict(found[OURS], found[rival], comparisons) for rival in RIVALS]
        verdicts += _row([name, place, *cells])
    return (
        f"Best value: median (mean ± standard deviation).\n\n{figures}\n"
        f"{OURS} against each rival, by a two-sided Mann–Whitney test with Bonferroni's correction "
        f"for {comparisons} comparisons.\nValues below {SOLVED:g} count as equal; a tie is "
        f"p ≥ {SIGNIFICANCE}.\n\n{verdicts}\n![The best value of each run](swarm.png)\n"
    )


def _heading(methods: list[str]) -> str:
    return _row(["Function", "Optimum", *methods]) + _row(["---"] * (len(methods) + 2))


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _draw(values: Values) -> Figure:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    panels = figure.subplots(1, len(FUNCTIONS), sharey=True)
    for panel, name in zip(panels, FUNCTIONS, strict=True):
        for side, place in zip((-0.2, 0.2), PLACES, strict=True):
            found = np.maximum([values[name, place, method] for method in METHODS], SOLVED)
            across = np.arange(len(METHODS))[:, None] + np.linspace(-0.13, 0.13, found.shape[1])
            panel.scatter(across + side, found, s=9, alpha=0.7, label=place)
        panel.set(title=name, yscale="log", xticks=range(len(METHODS)), xticklabels=list(METHODS))
    panels[0].set_ylabel(f"Best value of each run (floor {SOLVED:g})")
    panels[0].legend(title="Optimum", loc="upper left")
    return figure
