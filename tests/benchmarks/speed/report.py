"""Markdown tables, and the verdict on each target."""


def figure(value):
    """Three significant digits, and never an exponent."""
    return f"{float(f'{value:.3g}'):,.6f}".rstrip("0").rstrip(".")


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def table(title, *headings):
    print(f"\n### {title}\n")
    row(*headings)
    print("|---" * len(headings) + "|")


class Report:
    """Collects the targets of the sections that ran."""

    def __init__(self):
        self._targets = []

    def at_least(self, work, value, target, unit="×"):
        self._add(work, value, "≥", target, unit, value >= target)

    def under(self, work, value, target, unit):
        self._add(work, value, "under", target, unit, value < target)

    def _add(self, work, value, relation, target, unit, met):
        bound = f"{relation} {figure(target)}{unit}"
        self._targets.append((work, bound, figure(value) + unit, "met" if met else "**missed**"))

    def print_targets(self):
        if self._targets:
            table("Targets", "Work", "Target", "Measured", "Verdict")
        for cells in self._targets:
            row(*cells)
