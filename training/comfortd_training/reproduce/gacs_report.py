"""Tables and plots of the GACS experiment."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from scipy.stats import wilcoxon

from comfortd_training.optimizers.genetic import Array
from comfortd_training.reproduce.gacs_trial import (
    EQUAL_GA,
    GA,
    GACS,
    SHORT_GACS,
    UNSEEN_ROWS,
    Outcome,
    Size,
)

Trials = Sequence[dict[str, Outcome]]

_COLOURS = {GA: "tab:blue", GACS: "tab:orange", SHORT_GACS: "tab:green"}
_COLUMNS = {
    "evaluations": ("Evaluations", ",.0f"),
    "cpu_seconds": ("CPU s", ".1f"),
    "fitness": ("Fitness", ".3f"),
    "training_mae": ("Training MAE", ".3f"),
    "unseen_rmse": ("Unseen RMSE", ".3f"),
    "unseen_worst": ("Unseen worst", ".2f"),
    "smallest_test_error": ("Smallest of 100", ".1e"),
}


def summarise(trials: Trials, size: Size) -> str:
    """Medians over the seeds, and GACS against each other method seed by seed."""
    lines = [
        "## GACS network for PMV",
        "",
        f"Population {size.population}, {size.generations} generations, then {size.steps} steps of "
        f"Levenberg–Marquardt. Medians over the seeds ({len(trials)}), errors in PMV. Fitness is "
        "the mean absolute error on the training rows before those steps, and the columns to its "
        f"right follow them. Unseen errors are on {UNSEEN_ROWS:,} other points.",
        "",
        _row("Method", *(title for title, _ in _COLUMNS.values())),
        _row("---", *["---:"] * len(_COLUMNS)),
    ]
    for method in trials[0]:
        medians = (
            format(np.median(_figures(trials, method, name)), style)
            for name, (_, style) in _COLUMNS.items()
        )
        lines.append(_row(method, *medians))
    lines += [
        "",
        "Seeds on which GACS is lower, with the p of a two-sided Wilcoxon signed-rank test:",
        "",
        _row("GACS against", "Fitness", "Unseen RMSE"),
        _row("---", "---:", "---:"),
    ]
    lines += [
        _row(method, _contest(trials, method, "fitness"), _contest(trials, method, "unseen_rmse"))
        for method in trials[0]
        if method != GACS
    ]
    lines += [
        "",
        "Diversity, averaged over the second half of the generations:",
        "",
        _row("Method", "Population's mean fitness", "Standard deviation of a weight"),
        _row("---", "---:", "---:"),
    ]
    for method in _COLOURS:
        late = (
            _curves(trials, method, name)[:, size.generations // 2 :] for name in ("mean", "spread")
        )
        lines.append(_row(method, *(f"{np.median(part.mean(axis=1)):.3f}" for part in late)))
    lines += ["", "![Convergence](gacs-convergence.png)", "![Diversity](gacs-diversity.png)", ""]
    return "\n".join(lines)


def draw(trials: Trials, out: Path) -> None:
    """Write gacs-convergence.png and gacs-diversity.png."""
    figure, (left, right) = _panels()
    _draw_curves(left, trials, "best", "Best fitness (PMV)")
    _draw_errors(right, trials)
    figure.savefig(out / "gacs-convergence.png")

    figure, (left, right) = _panels()
    _draw_curves(left, trials, "mean", "Population's mean fitness (PMV)")
    _draw_curves(right, trials, "spread", "Standard deviation of a weight")
    for axes in (left, right):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())
    figure.savefig(out / "gacs-diversity.png")


def _panels() -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(11, 3.8), dpi=85, layout="constrained")
    return figure, list(figure.subplots(1, 2))


def _draw_curves(axes: Axes, trials: Trials, name: str, label: str) -> None:
    for method, colour in _COLOURS.items():
        low, median, high = np.percentile(_curves(trials, method, name), [25, 50, 75], axis=0)
        axes.plot(median, color=colour, label=method, linewidth=1.2)
        axes.fill_between(range(len(median)), low, high, color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel="Generation", ylabel=label, title="Median and quartiles of the seeds")
    axes.legend()


def _draw_errors(axes: Axes, trials: Trials) -> None:
    for place, method in enumerate(trials[0]):
        errors = _figures(trials, method, "unseen_rmse")
        colour = _COLOURS.get(GA if method == EQUAL_GA else method, "tab:gray")
        axes.plot(errors, [place] * len(errors), "o", color=colour, alpha=0.5, markersize=5)
        axes.plot(np.median(errors), place, "k|", markersize=14)
    axes.set_yticks(range(len(trials[0])), list(trials[0]))
    axes.invert_yaxis()
    axes.set_xlim(left=0.0)
    axes.set(xlabel="Unseen RMSE after the finish (PMV)", title="Each seed, and the median")


def _figures(trials: Trials, method: str, name: str) -> Array:
    return np.array([getattr(trial[method], name) for trial in trials], dtype=float)


def _curves(trials: Trials, method: str, name: str) -> Array:
    return np.array([getattr(trial[method].history, name) for trial in trials], dtype=float)


def _contest(trials: Trials, method: str, name: str) -> str:
    lead = _figures(trials, method, name) - _figures(trials, GACS, name)
    chance = wilcoxon(lead).pvalue if lead.any() else 1.0
    return f"{np.count_nonzero(lead > 0)} of {len(lead)} (p = {chance:.3f})"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
