"""The ``comfortd`` command."""

import sys
from typing import Annotated

import typer

from comfortd import __version__
from comfortd.cli import assess, calculate, check, demo, discover, export_c, release, serve, site
from comfortd.extras import MissingExtraError
from comfortd.inputs.errors import InputError
from comfortd.models.manifest import BundleError
from comfortd.storage.errors import StorageUnavailableError

app = typer.Typer(
    help="Thermal comfort and setpoints for building HVAC.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # importing Rich would add a third to the start-up time
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command()(serve.serve)
app.command()(serve.health)
app.command()(discover.discover)
app.command()(check.check)
app.command()(release.release)
calculate.add_commands(app)
app.command()(assess.assess)
app.command()(site.export)
app.command("import")(site.import_)
app.command()(site.backup)
app.command()(export_c.export_c)


@app.callback(invoke_without_command=True)
def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        typer.echo(f"comfortd {__version__}")
        raise typer.Exit


def main() -> None:
    try:
        app()
    except StorageUnavailableError as error:
        typer.echo(f"Error: the database is unavailable: {error}", err=True)
        sys.exit(1)
    except (InputError, BundleError, MissingExtraError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
