"""A soft sensor's files: its graph, and a report with a plot."""

import io
import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from comfortd_training.bundle import refuse_foreign_files
from comfortd_training.grow.sensor import GROWN, LINEAR, MEAN, MLP, Sensor, rmse
from comfortd_training.portable_graph import PRODUCER
from comfortd_training.report import SIGNATURE

GRAPH, REPORT, PLOT = "sensor.onnx", "SENSOR.md", "sensor.png"


def check_destination(out: Path) -> None:
    refuse_foreign_files(out, {GRAPH: PRODUCER, REPORT: SIGNATURE, PLOT: SIGNATURE})


def write_sensor(sensor: Sensor, out: Path) -> str:
    """Write the files, and return a summary."""
    summary = _summary(sensor)
    low = sensor.network.inputs.centre - sensor.network.inputs.half_width
    high = low + 2 * sensor.network.inputs.half_width
    lines = [
        f"<!-- {SIGNATURE}; the next training run replaces this file. -->",
        f"# Soft sensor for {_text(sensor.target)}\n",
        summary,
        f"\n![The test rows]({PLOT})\n",
        f"`{GRAPH}` takes these float32 1-D inputs, and holds each within its range.\n",
        "| Input | Fitted from | To |\n|---|---|---|",
        *(
            f"| {_text(name)} | {least:g} | {most:g} |"
            for name, least, most in zip(sensor.inputs, low, high, strict=True)
        ),
    ]
    files = {GRAPH: sensor.graph, PLOT: _plot(sensor), REPORT: "\n".join([*lines, ""]).encode()}
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    return f"{summary}\nWrote {out / GRAPH}; its report is {out / REPORT}"


def _text(name: str) -> str:
    """A column's name as Markdown that shows it as it is."""
    return re.sub(r"([\\`*|<>\[\]&$~]|\b_+|_+\b)", r"\\\1", " ".join(name.split()))


def _summary(sensor: Sensor) -> str:
    errors = {name: estimate - sensor.measured for name, (_, estimate) in sensor.estimates.items()}
    blanks = ", ".join(f"{count} in {_text(name)}" for name, count in sensor.blanks.items())
    lines = [
        f"Grew {sensor.network}.",
        "Rows: " + ", ".join(f"{count:,} {use}" for use, count in sensor.rows.items()) + ".",
        f"Blank cells: {blanks or 'none'}.\n",
        "| On the last rows | Weights | RMSE | Worst |\n|---|---|---|---|",
        *(
            f"| {name} | {sensor.estimates[name][0]} | {rmse(e):.3g} | {np.abs(e).max():.3g} |"
            for name, e in errors.items()
        ),
        "",
    ]
    best = min(errors, key=lambda name: rmse(errors[name]))
    if rmse(errors[GROWN]) >= rmse(errors[MEAN]):
        lines.append("Do not use this sensor: on the last rows it is no better than a constant.")
    elif rmse(errors[best]) < 0.99 * rmse(errors[GROWN]):
        lines.append(f"The grown network is not the best here. Lowest RMSE: {best}.")
    if sensor.unfamiliar:
        lines.append(f"Test rows with an input beyond its fitted range: {sensor.unfamiliar:,}.")
    return "\n".join(lines)


def _plot(sensor: Sensor) -> bytes:
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    values, errors = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    values.plot(sensor.measured, color="black", linewidth=1.2, label="Measured")
    values.plot(sensor.estimates[GROWN][1], color="#d55e00", linewidth=1)
    for name, colour in ((LINEAR, "#999999"), (MLP, "#0072b2"), (GROWN, "#d55e00")):
        errors.plot(sensor.estimates[name][1] - sensor.measured, colour, linewidth=0.7, label=name)
    values.set_ylabel(sensor.target, parse_math=False)
    errors.set(xlabel="Test row", ylabel="Error")
    errors.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=4)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=80, metadata={"Software": SIGNATURE})
    return image.getvalue()
