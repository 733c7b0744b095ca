"""``comfortd check``."""

from pathlib import Path
from typing import Annotated

import typer


def check(file: Annotated[Path, typer.Argument(help="The connectors' file.")]) -> None:
    """Read every point once, and say what is wrong and what each zone would be sent.

    It writes to no device, and stores nothing in COMFORTD_DATABASE_URL.
    """
    import asyncio

    from comfortd.connectors.check import check_connector
    from comfortd.connectors.review import review
    from comfortd.connectors.settings import read_connectors
    from comfortd.runtime.preview import places_of, would_send
    from comfortd.runtime.settings import read_settings
    from comfortd.storage.errors import StorageUnavailableError

    connectors, settings, checked = read_connectors(file), read_settings(), []
    for planned in connectors:
        config, found = planned.config, asyncio.run(check_connector(planned))
        typer.echo(f"{config.name}: {config.protocol} at {config.address}, in {config.mode} mode")
        rows: list[tuple[str, ...]] = [
            ("row", "target", "field", "device", "point", "value", "unit", "writable", "")
        ]
        rows += [finding.cells() for finding in found]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())
        checked.append((config, found))
    findings = [x for _, found in checked for x in found]
    try:
        places = places_of(settings, {x.point.target for x in findings})
    except StorageUnavailableError as error:
        places = None
        typer.echo(f"Targets are not looked up, and no zone is decided: {error}.")
    remarks = asyncio.run(review(connectors, places))
    for zone, sent in would_send(places or {}, checked, settings).items():
        typer.echo(f"{zone} would be sent {sent}")
    for remark in remarks:
        typer.echo(f"{'Problem' if remark.wrong else 'Note'}: {remark.text}")
    counts = {
        "Points with a problem": sum(x.problem is not None for x in findings),
        "Problems of zones and connectors": sum(x.wrong for x in remarks),
    }
    summary = " ".join(f"{what}: {count}." for what, count in counts.items() if count)
    typer.echo(summary or "No problem was found.")
    raise typer.Exit(bool(summary))
