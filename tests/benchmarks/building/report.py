"""The study's tables and plot."""

from matplotlib.figure import Figure

BASELINE = "Fixed 22–24"
_NAMED = {
    BASELINE: ("s", "#222222"),
    "Fixed 21–24": ("D", "#222222"),
    "Fanger thermostat": ("^", "#cc79a7"),
    "comfortd": ("o", "#009e73"),
    "comfortd, ceiling fans": ("*", "#0072b2"),
}


def outside(score):
    return score["too_cool"] + score["too_warm"]


def conditioning(score):
    """Ceiling fans stand in for the compressor, so their energy counts against the saving."""
    return score["heating"] + score["cooling"] + score["ceiling_fans"]


def tables(scores):
    lines = []
    for city, runs in scores.items():
        lines += [
            f"\n| {city} | Heating | Cooling | Ceiling fans | Their sum | Supply fans | Total "
            "| Outside ±0.5 | Changes a day |",
            "|---|" + "---:|" * 8,
        ]
        base = runs[BASELINE]
        for name in sorted(runs, key=lambda x: (not x.startswith("Fixed"), x)):
            score = runs[name]
            total, usual = (conditioning(x) + x["supply_fans"] for x in (score, base))
            change = conditioning(score) / conditioning(base) - 1
            lines.append(
                f"| {name} | {score['heating']:.2f} | {score['cooling']:.2f} "
                f"| {score['ceiling_fans']:.2f} | {conditioning(score):.2f} ({change:+.1%}) "
                f"| {score['supply_fans']:.2f} | {total:.2f} ({total / usual - 1:+.0%}) "
                f"| {outside(score):.1f}% | {score['changes']:.1f} |"
            )
    return "\n".join(lines).replace("%", " %").replace("(-", "(−")


def plot(scores, path):
    figure = Figure(figsize=(4.6 * len(scores), 4), layout="constrained")
    for (city, runs), axes in zip(
        scores.items(), figure.subplots(1, len(scores), squeeze=False)[0], strict=True
    ):
        others = [score for name, score in runs.items() if name not in _NAMED]
        axes.scatter(
            [*map(outside, others)],
            [*map(conditioning, others)],
            s=16,
            c="#999999",
            label="Other fixed pairs",
        )
        for name, (marker, colour) in _NAMED.items():
            if score := runs.get(name):
                axes.scatter(
                    outside(score), conditioning(score), 70, colour, marker=marker, label=name
                )
        axes.set(title=city, xlabel="Occupied hours outside |PMV| ≤ 0.5 [%]")
        axes.set(ylabel="Heating, cooling, ceiling fans [MWh]")
        axes.set_ylim(0, 1.1 * max(map(conditioning, runs.values())))
        axes.grid(alpha=0.3)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False
    )
    figure.savefig(path, dpi=100)
