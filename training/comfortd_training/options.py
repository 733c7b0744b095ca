"""What the commands of `comfortd-train` share. Importable without the `train` extra."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from comfortd_training.job import Progress

Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Decimal = Annotated[
    str | None, typer.Option(metavar=".|,", help="The table's decimal sign, if 1.234 is unclear.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The table's encoding, if not UTF-8.")
]


def parse_ranges(ranges: Sequence[str] | None) -> dict[str, tuple[float, float]]:
    parsed = {}
    for text in ranges or []:
        name, _, ends = text.partition("=")
        try:
            low, high = map(float, ends.split(":"))
        except ValueError:
            raise typer.BadParameter(
                f"{text!r} is not like tdb=18:30", param_hint="--range"
            ) from None
        if name in parsed:
            raise typer.BadParameter(f"{name} is given twice", param_hint="--range")
        parsed[name] = (low, high)
    return parsed


@contextmanager
def progress_bars() -> Iterator[Progress]:
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(console=console, disable=not console.is_terminal) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
                if not console.is_terminal:
                    typer.echo(f"{stage} ...", err=True)
            bars.update(tasks[stage], completed=done, total=total)

        yield show
