"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from comfortd.models.bundle import Bundle, default_bundle

Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A bundle from comfortd-train, in place of the shipped one."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def bundle_in(models: Path | None) -> Bundle:
    return Bundle(models) if models else default_bundle()
