"""The soft sensor of Li, Liu and Jin, on public fuel-cell curves that are held out one by one."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from comfortd.logs.read_options import TrendOptions
from comfortd.logs.table import read_table
from comfortd_training.cascade.growth import MOST_UNITS, Method, add_unit, linear
from comfortd_training.export import Array
from comfortd_training.grow.columns import read_columns
from comfortd_training.grow.sensor import rmse
from comfortd_training.job import TrainingError
from comfortd_training.reproduce import DATA

TABLE = "fuel-cell-polarisation.csv"
COLUMNS = ("current_a_cm2", "temperature_c", "anode_bar", "cathode_bar", "voltage_v")
SOURCE = (
    f"the ZSW GenStack polarisation curves, with the columns curve, {', '.join(COLUMNS)}: "
    "https://zenodo.org/records/14223364"
)
GOAL = 0.1 / 56  # V a cell: the paper stops at an RMSE of 0.1 V on a stack of 56
PAPER_UNITS = 6
PAPER_ERROR = 1.25  # %
METHODS: dict[str, dict[str, Any]] = {
    "Cascade-correlation": {"products": False, "swarm": False},
    "Cascade with GQPSOI": {"products": False},
    "Hybrid": {},
}


def run(out: Path, seed: int, seeds: int = 1, quick: bool = False, data: Path = DATA) -> str:
    """Write fuel-cell.json, .md and .png into `out`, and return the Markdown summary."""
    curves, cells = _read(data / TABLE)
    units, steps = (PAPER_UNITS, 30) if quick else (MOST_UNITS, 1000)
    with threadpool_limits(limits=1):
        results = {
            name: [
                _hold_out(cells, curves == curve, Method(**options, steps=steps), units, number)
                for number in range(seed, seed + seeds)
                for curve in dict.fromkeys(curves)
            ]
            for name, options in METHODS.items()
        }
    lines = [
        "## Self-growing networks on a fuel cell\n",
        f"Each of {len(set(curves))} curves is held out in turn, for {seeds} seed(s). Growth stops "
        f"at a training RMSE of {1000 * GOAL:.1f} mV or {units} units. Figures are medians over "
        "those runs; errors are on the held-out curve unless marked.\n",
        f"| Method | Reached the goal | Units | Training RMSE at {PAPER_UNITS} units [mV] "
        f"| RMSE at {PAPER_UNITS} units [mV] | Final RMSE [mV] | Final worst error [%] "
        f"| Curves within {PAPER_ERROR} % |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for name, runs in results.items():
        final = np.array([stages[-1] for stages in runs])
        early = np.median([stages[: PAPER_UNITS + 1][-1] for stages in runs], axis=0)
        _, error, worst = np.median(final, axis=0)
        lines.append(
            f"| {name} | {np.sum(final[:, 0] <= 1000 * GOAL)} of {len(runs)} "
            f"| {np.median([len(stages) - 1 for stages in runs]):g} | {early[0]:.1f} "
            f"| {early[1]:.1f} | {error:.1f} | {worst:.1f} "
            f"| {np.sum(final[:, 2] <= PAPER_ERROR)} of {len(runs)} |"
        )
    _, error, worst = np.median([stages[0] for stages in runs], axis=0)
    lines.append(
        f"\nA linear model has an RMSE of {error:.1f} mV and is {worst:.1f} % off at worst."
    )
    summary = "\n".join(lines) + "\n"
    out.mkdir(parents=True, exist_ok=True)
    record = {"stage": ["training_rmse_mv", "rmse_mv", "worst_percent"], "methods": results}
    (out / "fuel-cell.json").write_text(json.dumps(record))
    (out / "fuel-cell.md").write_text(summary, encoding="utf-8")
    _draw(results, units).savefig(out / "fuel-cell.png", dpi=80)
    return summary


def _hold_out(
    cells: Array, held: Array, method: Method, units: int, seed: int
) -> list[list[float]]:
    """After each unit: RMSE in training and on the held rows [mV], and their worst error [%]."""
    rows, volts, rng = cells[~held, :-1], cells[~held, -1], np.random.default_rng(seed)
    network, stages = linear(rows, volts), []
    while True:
        errors = network.predict(cells[:, :-1]) - cells[:, -1]
        worst = float(np.abs(errors / cells[:, -1])[held].max())
        stages.append([1000 * rmse(errors[~held]), 1000 * rmse(errors[held]), 100 * worst])
        if rmse(errors[~held]) <= GOAL or network.units == units:
            return stages
        network = add_unit(network, rows, volts, rng, method)


def _read(path: Path) -> tuple[Array, Array]:
    if not path.is_file():
        raise TrainingError(f"{path} is absent. Give --data a directory where it holds {SOURCE}")
    table = read_table(path)
    cells = read_columns(path, COLUMNS, TrendOptions())
    if "curve" not in table.columns or table["curve"].has_nulls() or np.isnan(cells).any():
        raise TrainingError(f"{path} needs a column named curve, and no blank cell")
    if table["curve"].n_unique() < 2:
        raise TrainingError(f"{path} needs at least two curves, so that one can be held out")
    return table["curve"].to_numpy(), cells


def _draw(results: dict[str, list[list[list[float]]]], units: int) -> Figure:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for name, runs in results.items():
        # A run that stopped early keeps its last error.
        padded = [stages + stages[-1:] * (units + 1 - len(stages)) for stages in runs]
        for panel, errors in zip(panels, np.median(padded, axis=0).T, strict=False):
            panel.semilogy(errors, label=name)
    panels[0].axhline(1000 * GOAL, color="black", linestyle="--", label="The paper's goal")
    panels[0].set(title="Training curves", xlabel="Hidden units", ylabel="Median RMSE [mV]")
    panels[1].set(title="Held-out curve", xlabel="Hidden units")
    panels[0].legend()
    return figure
