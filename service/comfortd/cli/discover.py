"""``comfortd discover``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from comfortd.extras import require_extra
from comfortd.formats.tables import csv_text
from comfortd.inputs.errors import InputError


def discover(
    address: Annotated[str, typer.Argument(help="This machine's own, such as 192.0.2.10/24.")],
    device: Annotated[
        list[str] | None, typer.Option(help="Ask this device, and do not broadcast. Repeatable.")
    ] = None,
    bbmd: Annotated[str | None, typer.Option(help="Broadcast through this BBMD.")] = None,
    wait: Annotated[float, typer.Option(min=0.1, max=600.0, help="Seconds for answers.")] = 4.0,
    out: Annotated[Path | None, typer.Option(help="A new file, in place of the screen.")] = None,
    building: Annotated[str, typer.Option(help="The building's id in the drafts.")] = "building",
) -> None:
    """Draft a point list from a network's BACnet devices, and with --out a site file beside it.

    It writes to no device.
    """
    require_extra("bacnet", "comfortd discover")
    import asyncio

    from comfortd.connectors.bacnet import Config, addresses, discovery, rooms
    from comfortd.connectors.contract import DeviceError, PointError
    from comfortd.formats.site_file import site_bytes
    from comfortd.sites.fields import checked_id

    checked_id(building, "building")
    site = out and out.parent / f"{out.stem}-site.yaml"
    for file in (out, site):
        if file and file.exists():
            message = f"{file} exists already, and may have your edits."
            raise InputError("bad_setting", "out", message)
    tell = partial(typer.echo, err=True)
    try:
        port, usual = addresses.own_address(address).port, addresses.STANDARD_PORT
        devices = [addresses.station(x) for x in device or ()]
        for x in device or ():
            if port != usual and ":" not in x.rpartition("@")[2]:
                tell(f"{x} is asked on port {usual}. If it has ours, add :{port} to its address.")
        if bbmd and addresses.station(bbmd).network:
            raise PointError("--bbmd must be an IP address")
        visitor = Config(name="discover", protocol="bacnet", address=address).for_checking()
        config = visitor.model_copy(update={"bbmd": bbmd})
        rows = asyncio.run(discovery.discover(config, devices, building, wait, tell))
    except (PointError, DeviceError) as error:
        raise InputError("bad_setting", "address", f"{error}.") from None
    if not rows:
        tell("No points were found. Check the subnet and port, or use --device or --bbmd.")
        raise typer.Exit(1)
    cells = [
        ("# " * (not usable) + x.target, x.field, x.device, x.point, x.unit, note)
        for x, note, usable in rows
    ]
    text = csv_text([("target", "field", "device", "point", "unit", "note"), *cells])
    buildings, zones = rooms.profiles(rows, building)
    if out and site:
        with out.open("x", encoding="utf-8-sig", newline="") as listed:  # Excel needs the mark
            listed.write(text)
        with site.open("xb") as drafted:
            drafted.write(site_bytes(buildings, zones))
        tell(f"Wrote {out} and {site}. Zones: {len(zones)}.")
    else:
        typer.echo(text, nl=False)
    used = [row.point.field for row in rows if row.usable]
    if "t_out" not in used:
        tell("No outdoor temperature was found. Add a t_out row, or give the building a clo.")
    tell(f"Roles were guessed for {len(used)} of {len(rows)} points. Review each before using it.")
