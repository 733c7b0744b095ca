"""``comfortd release``."""

from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from comfortd.cli.site import database

_GIVEN_BACK = ("released", "shadow", "overridden", "unsafe")


def release(file: Annotated[Path, typer.Argument(help="The connectors' file.")]) -> None:
    """Give back every written point of the connectors, while the service is down."""
    import asyncio

    from comfortd.connectors.settings import read_connectors
    from comfortd.connectors.values import OUTPUTS
    from comfortd.models.bundle import default_bundle
    from comfortd.runtime import connecting
    from comfortd.runtime.store import Store

    connectors, (url, absent), left = read_connectors(file), database(), 0
    with ExitStack() as stack:
        if absent:
            typer.echo(f"There is no {absent}, so only BACnet priorities can be given back.")
            url = f"sqlite:///{stack.enter_context(TemporaryDirectory())}/empty.db"
        store = stack.enter_context(closing(Store(url, default_bundle)))
        runner = stack.enter_context(asyncio.Runner())
        for planned in connectors:
            name = planned.config.name
            if (status := runner.run(connecting.release(planned, store))) is None:
                typer.echo(
                    f"{name}: a service is running it. Stop that, or set shadow on its zones."
                )
                left += 1
                continue
            for x in (x for x in status.points if x.field in OUTPUTS):
                done = x.state in _GIVEN_BACK and x.value is not None
                doubt = f"may still be ours: {x.problem or 'it was not read back'}"
                value = f"{x.value:g}" if type(x.value) is float else x.value
                where = f"{name}, row {x.row}, {x.target} {x.field}"
                typer.echo(
                    f"{where}: is given back, and shows {value}" if done else f"{where}: {doubt}"
                )
                left += not done
    typer.echo(f"Not given back: {left}." if left else "Every point has been given back.")
    raise typer.Exit(bool(left))
