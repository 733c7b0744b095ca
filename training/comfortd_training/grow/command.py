"""The `grow` command. Heavy imports wait until it runs."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from comfortd.extras import require_extra
from comfortd.logs.read_options import TrendOptions
from comfortd_training.options import Decimal, Encoding, Seed, Sheet, parse_ranges, progress_bars

_TOLERANCE = 0.05
_MOST_WEIGHTS = 129  # those of the plain 6-16-1 network


def grow(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write: ./bundle, or ./sensor with --table."),
    ] = None,
    seed: Seed = 0,
    ranges: Annotated[
        list[str] | None,
        typer.Option(
            "--range",
            metavar="NAME=LOW:HIGH",
            help="The site's range of tdb, tr, tr_minus_tdb, vr, rh, met or clo. Repeatable. "
            "Those not given come from --log, or else are an office's.",
        ),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take ranges from this trend log.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="NAME=HEADER",
            help="The log's column for an input, if not found by name. Repeatable.",
        ),
    ] = None,
    tolerance: Annotated[
        float | None, typer.Option(help=f"The worst error allowed, in PMV; else {_TOLERANCE}.")
    ] = None,
    max_weights: Annotated[
        int | None,
        typer.Option(min=7, max=1000, help=f"Give up beyond this size; else {_MOST_WEIGHTS}."),
    ] = None,
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Never refit a unit, as in the paper: for study.")
    ] = False,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Grow a soft sensor from this table, oldest row first."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="What the soft sensor estimates.")
    ] = None,
    inputs: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The columns that it estimates from.")
    ] = None,
    temperature_unit: Annotated[
        str | None, typer.Option(metavar="C|F|K", help="The log's unit, if it is unclear.")
    ] = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
) -> None:
    """Grow the smallest PMV network for a site, or a soft sensor from a table."""
    require_extra("train", "grow")
    reading = TrendOptions(
        _parse_columns(columns), temperature_unit, decimal=decimal, sheet=sheet, encoding=encoding
    )
    if table is not None or target is not None or inputs is not None:
        if table is None or not target or not inputs:
            raise typer.BadParameter("a soft sensor needs all of --table, --target and --inputs")
        if any(
            [ranges, log, columns, temperature_unit, tolerance is not None, max_weights, frozen]
        ):
            raise typer.BadParameter(
                "besides its columns, --table takes only --out and --seed, with --decimal, "
                "--sheet and --encoding"
            )
        _grow_sensor(table, target, inputs, out or Path("sensor"), seed, reading)
        return
    if columns and log is None:
        raise typer.BadParameter("--column describes a log, and no --log is given")
    if reading != TrendOptions() and log is None:
        raise typer.BadParameter("options for reading a file need --log or --table")
    tolerance = _TOLERANCE if tolerance is None else tolerance
    if not 0.0 < tolerance < math.inf:
        raise typer.BadParameter("it must be a number above 0", param_hint="--tolerance")

    from comfortd_training.bundle import train_bundle
    from comfortd_training.grow import site
    from comfortd_training.grow.site_ranges import ranges_of_log, site_domain
    from comfortd_training.report import CARD

    stated = parse_ranges(ranges)
    logged, taken = ranges_of_log(log, reading) if log else ({}, [])
    for sentence in taken:
        typer.echo(sentence)
    known = {**logged, **stated}
    domain, out = site_domain(known), out or Path("bundle")
    for name, (low, high) in domain.items():
        source = "given" if name in stated else "from the log" if name in known else "assumed"
        typer.echo(f"{name}: {low:g} to {high:g} ({source})")
    job = site.Site(domain, tolerance, max_weights or _MOST_WEIGHTS, seed, frozen)
    with progress_bars() as progress:
        trainers = {"pmv": partial(site.train, job)}
        identity, models = train_bundle(trainers, out, progress, "Try another --seed.")
    recipe, errors = models["pmv"].recipe, models["pmv"].errors
    typer.echo(
        f"Grew {recipe['weights']} weights: worst error {errors['worst']:.3g} PMV, "
        f"RMSE {errors['rmse']:.2g}, on {recipe['test_rows']:,} fresh points"
    )
    typer.echo(f"Wrote bundle {identity}; its report is {out / CARD}")
    typer.echo(f"Serve it with: comfortd serve --models {out}")


def _grow_sensor(
    table: Path, target: str, inputs: str, out: Path, seed: int, reading: TrendOptions
) -> None:
    from comfortd_training.grow.sensor import grow_sensor
    from comfortd_training.grow.sensor_report import check_destination, write_sensor

    check_destination(out)
    names = [name.strip() for name in inputs.split(",")]
    with progress_bars() as progress:
        sensor = grow_sensor(table, target, names, seed, progress, reading)
    typer.echo(write_sensor(sensor, out))


def _parse_columns(columns: list[str] | None) -> dict[str, str]:
    parsed = {}
    for text in columns or []:
        name, _, header = text.partition("=")
        if not header:
            raise typer.BadParameter(f"{text!r} is not like tdb=ZoneTemp", param_hint="--column")
        if name in parsed:
            raise typer.BadParameter(f"{name} is given twice", param_hint="--column")
        parsed[name] = header
    return parsed
