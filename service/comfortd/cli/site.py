"""``comfortd export``, ``import`` and ``backup``. They load SQLAlchemy only when they run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from comfortd.inputs.errors import InputError

if TYPE_CHECKING:
    from comfortd.runtime.profiles import Profiles


def export(
    file: Annotated[Path | None, typer.Argument(help="Else standard output.")] = None,
) -> None:
    """Write the buildings and zones in COMFORTD_DATABASE_URL as YAML."""
    from comfortd.formats.site_file import site_bytes

    if file and file.is_file() and file.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("conflict", None, f"{file} exists; export replaces only .yaml files.")
    with _profiles(_existing_url()) as profiles:
        plan = profiles.plan()
    if file is None:
        typer.echo(site_bytes(*plan), nl=False)
    else:
        file.write_bytes(site_bytes(*plan))
        typer.echo(f"Wrote {file}. Buildings: {len(plan.buildings)}. Zones: {len(plan.zones)}.")


def import_(
    file: Annotated[Path, typer.Argument(help="A site file, as export writes it.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check it; store nothing.")] = False,
) -> None:
    """Put a YAML file's buildings and zones into COMFORTD_DATABASE_URL: all of them, or none."""
    from comfortd.formats.site_file import MOST_BYTES, SiteFile
    from comfortd.runtime.profiles import Plan

    with file.open("rb") as opened:
        site = SiteFile(str(file), opened.read(MOST_BYTES + 1))
    url, absent = database()
    with ExitStack() as stack:
        if absent and dry_run:
            url = f"sqlite:///{stack.enter_context(TemporaryDirectory())}/empty.db"
        profiles = stack.enter_context(_profiles(url))
        try:
            done = profiles.apply(Plan(site.buildings, site.zones), "import", dry_run=dry_run)
        except InputError as error:
            message = f"{site.located(error)} Nothing was imported."
            raise InputError(error.code, error.field, message) from None
    for kind, name, result in done:
        if result != "same":
            typer.echo(f"{result} {kind} {name}")
    counts = Counter(result for _, _, result in done)
    summary = f"{counts['created']} created, {counts['changed']} changed, {counts['same']} the same"
    if dry_run:
        typer.echo(f"Dry run: {summary}. Nothing was stored.")
    else:
        typer.echo(f"Imported{f' into a new database, {absent}' if absent else ''}: {summary}.")


def backup(file: Annotated[Path, typer.Argument(help="A file that does not exist yet.")]) -> None:
    """Copy the database in COMFORTD_DATABASE_URL, also while it is being served."""
    from comfortd.storage.backup import back_up

    try:
        back_up(_existing_url(), file)
    except FileExistsError:
        raise InputError("conflict", None, f"{file} exists; a backup never overwrites.") from None
    typer.echo(f"Wrote {file}: {file.stat().st_size:,} bytes.")


def database() -> tuple[str, Path | None]:
    """Its URL, and its file if that does not exist."""
    from comfortd.runtime.settings import read_settings, sqlite_file

    url = read_settings().database_url.get_secret_value()
    file = sqlite_file(url)
    return url, file.resolve() if file and not file.exists() else None


def _existing_url() -> str:
    url, absent = database()
    if absent:
        raise OSError(f"There is no database at {absent}; set COMFORTD_DATABASE_URL.")
    return url


@contextmanager
def _profiles(url: str) -> Iterator["Profiles"]:
    from comfortd.models.bundle import default_bundle
    from comfortd.runtime.clock import Clock, ReadingsClock
    from comfortd.runtime.settings import read_settings
    from comfortd.runtime.site import Site

    clock = ReadingsClock() if read_settings().clock == "readings" else Clock()
    site = Site(url, default_bundle, clock)
    with closing(site.database):
        yield site.profiles
