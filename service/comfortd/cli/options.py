"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A bundle from comfortd-train, in place of the shipped one."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
