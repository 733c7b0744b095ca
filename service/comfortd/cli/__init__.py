"""The ``comfortd`` command."""

import sys

import typer

from comfortd.cli import assess, calculate, export_c, serve
from comfortd.inputs.errors import InputError
from comfortd.models.manifest import BundleError

app = typer.Typer(
    help="Thermal comfort and setpoints for building HVAC.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # importing Rich would add a third to the start-up time
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(serve.health)
calculate.add_commands(app)
app.command()(assess.assess)
app.command()(export_c.export_c)


def main() -> None:
    try:
        app()
    except (InputError, BundleError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
