"""``comfortd serve`` and ``comfortd health``."""

from typing import Annotated

import typer

from comfortd.cli.options import Models
from comfortd.inputs.errors import InputError


def serve(
    host: Annotated[str | None, typer.Option(help="Address to bind.  [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="Port to bind.  [default: 8000]")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes to run.  [default: 1]")] = None,
    models: Models = None,
    access_log: Annotated[
        bool | None, typer.Option("--access-log", help="Log each request.")
    ] = None,
) -> None:
    """Run the HTTP service. Each option is also a variable, such as COMFORTD_PORT."""
    options = {name: value for name, value in locals().items() if value is not None}
    # Imported here so that other commands start without the web stack.
    from pydantic import ValidationError

    from comfortd.api import server

    try:
        server.serve(options)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise InputError("bad_setting", name, f"setting {name}: {fault['msg']}.") from None


def health() -> None:
    """Exit with 0 if the service on this machine is ready, for container health checks."""
    from http.client import HTTPConnection, HTTPException

    from comfortd.api.settings import Settings

    settings = Settings()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    connection = HTTPConnection(host, settings.port, timeout=3)
    try:
        connection.request("GET", "/health")
        reply = connection.getresponse()
        typer.echo(reply.read())
    except (OSError, HTTPException) as error:
        typer.echo(f"Error: no service answers at {host}:{settings.port}: {error}", err=True)
        raise typer.Exit(1) from None
    raise typer.Exit(reply.status != 200)
