"""The `comfortd-train` command. Heavy imports wait until a command needs them."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from comfortd.extras import MissingExtraError, require_extra
from comfortd.logs.read_options import TableError, TrendOptions
from comfortd_training.grow.command import grow
from comfortd_training.job import Architecture, Job, TrainingError
from comfortd_training.options import Decimal, Encoding, Seed, Sheet, parse_ranges, progress_bars
from comfortd_training.reproduce import DATA, EXPERIMENTS, run

MOST_HIDDEN = 64

app = typer.Typer(
    help="Train comfortd's models and write them as a bundle that `comfortd serve --models` loads.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")]
Ranges = Annotated[
    list[str] | None,
    typer.Option(
        "--range",
        metavar="NAME=LOW:HIGH",
        help="A site's own range of tdb, tr, vr, rh, met or clo, such as tdb=18:30. Repeatable.",
    ),
]
Hidden = Annotated[
    int | None,
    typer.Option(
        min=1, max=MOST_HIDDEN, help="Hidden units, if not the architecture's own number."
    ),
]
Shape = Annotated[
    Architecture,
    typer.Option(help="A network inside the heat balance, or the paper's far rougher 6-16-1."),
]
Table = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Fit saturation to this CSV of temperature and pressure."),
]
TemperatureUnit = Annotated[
    str | None, typer.Option(help="C, K or F, if the table's header does not say.")
]
PressureUnit = Annotated[
    str | None, typer.Option(help="Such as Pa, kPa or psi, if the table's header does not say.")
]
_BUNDLE = Path("bundle")


@app.command("all")
def train_all(
    out: Out = _BUNDLE,
    seed: Seed = 0,
    ranges: Ranges = None,
    hidden: Hidden = None,
    architecture: Shape = Architecture.structured,
    table: Table = None,
    temperature_unit: TemperatureUnit = None,
    pressure_unit: PressureUnit = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Train every model from nothing."""
    reading = TrendOptions(decimal=decimal, sheet=sheet, encoding=encoding)
    job = Job(
        seed,
        architecture,
        hidden,
        parse_ranges(ranges),
        table,
        temperature_unit,
        pressure_unit,
        reading,
    )
    _train(None, job, out)


@app.command()
def pmv(
    out: Out = _BUNDLE,
    seed: Seed = 0,
    ranges: Ranges = None,
    hidden: Hidden = None,
    architecture: Shape = Architecture.structured,
) -> None:
    """Train the PMV network, and keep the other models."""
    _train(["pmv"], Job(seed, architecture, hidden, parse_ranges(ranges)), out)


@app.command()
def cooling_effect(out: Out = _BUNDLE, seed: Seed = 0) -> None:
    """Train the network for ASHRAE 55's cooling effect, and keep the other models."""
    _train(["cooling_effect"], Job(seed), out)


@app.command()
def saturation(
    out: Out = _BUNDLE,
    seed: Annotated[int, typer.Option(min=0, help="Unused: nothing in this fit is random.")] = 0,
    table: Table = None,
    temperature_unit: TemperatureUnit = None,
    pressure_unit: PressureUnit = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Fit the saturation polynomial, and keep the other models."""
    reading = TrendOptions(decimal=decimal, sheet=sheet, encoding=encoding)
    job = Job(
        seed,
        table=table,
        temperature_unit=temperature_unit,
        pressure_unit=pressure_unit,
        reading=reading,
    )
    _train(["saturation"], job, out)


app.command()(grow)


@app.command()
def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help=f"Of {', '.join(EXPERIMENTS)}; all if none."),
    ] = None,
    out: Out = Path("reproduction"),
    seed: Seed = 0,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Runs of each method, if not the usual.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="A small trial, not the full size.")
    ] = False,
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The public tables for grnn and fuel-cell.")
    ] = DATA,
) -> None:
    """Repeat the papers' experiments, and write their tables and plots."""
    if unknown := [name for name in names or [] if name not in EXPERIMENTS]:
        raise typer.BadParameter(
            f"no experiment {unknown[0]!r}; there are: {', '.join(EXPERIMENTS)}"
        )
    require_extra("train", "reproduce")
    if "swarm" in (names or EXPERIMENTS):
        require_extra("reproduce", "the swarm experiment")
    typer.echo(run(names, out, seed, seeds, quick, data))


def _train(names: Sequence[str] | None, job: Job, out: Path) -> None:
    """Train the named models, or all."""
    require_extra("train", "training")
    from comfortd_training.bundle import train_bundle
    from comfortd_training.recipes import RECIPES
    from comfortd_training.report import CARD

    if job.table is None and (job.temperature_unit or job.pressure_unit):
        raise typer.BadParameter("units describe a table, and no --table is given")
    if job.table is None and job.reading != TrendOptions():
        raise typer.BadParameter("--decimal, --sheet and --encoding need --table")
    names = names or list(RECIPES)
    with progress_bars() as progress:
        trainers = {name: partial(RECIPES[name].train, job) for name in names}
        identity, models = train_bundle(trainers, out, progress)
    for name, model in sorted(models.items()):
        # The saturation polynomial's errors are fractions of the pressure.
        form = (lambda e: f"{100 * e:.2g} %") if name == "saturation" else "{:.2g}".format
        errors = ", ".join(f"{key.replace('_', ' ')} {form(e)}" for key, e in model.errors.items())
        typer.echo(f"{name} ({'trained' if name in names else 'kept'}): {errors}")
        for outlier in model.recipe.get("outliers", []):
            typer.echo(f"  outlier left out at {outlier}")
    typer.echo(f"Wrote bundle {identity}; its report is {out / CARD}")
    typer.echo(f"Serve it with: comfortd serve --models {out}")


def main() -> None:
    try:
        app()
    except (TrainingError, TableError, MissingExtraError) as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename or 'the output'}: {error.strerror}")
