"""Connections to SQLite or PostgreSQL. All that differs between the two is here."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import orjson
import sqlalchemy as sa
from alembic import command, util
from alembic.config import Config
from sqlalchemy import exc

from comfortd.zones.zone import StorageUnavailableError

T = TypeVar("T")

_MIGRATION_LOCK = 0x636F6D66  # any number that other users of the database will not pick
_SQLITE_WAIT = 10.0  # s, for another process's write
_POSTGRES_DEFAULTS = {
    "connect_timeout": 2,  # s
    # A server that vanishes without closing its sockets is noticed within seconds.
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "tcp_user_timeout": 3000,  # ms
}


class Database:
    """Opens the database and brings its tables up to date, or raises `StorageUnavailableError`."""

    def __init__(self, url: str, connections: int) -> None:
        address = sa.make_url(url)
        self.embedded = address.get_backend_name() == "sqlite"
        options: dict[str, Any]
        if self.embedded:
            # The driver's own transactions would begin too late to hold a lock over a read.
            options = {"isolation_level": None, "timeout": _SQLITE_WAIT}
        else:
            address = address.set(drivername="postgresql+psycopg")
            options = {k: x for k, x in _POSTGRES_DEFAULTS.items() if k not in address.query}
        self.engine = sa.create_engine(
            address,
            connect_args=options,
            pool_size=connections,
            pool_pre_ping=not self.embedded,
            hide_parameters=True,
            json_serializer=lambda value: orjson.dumps(value).decode(),
            json_deserializer=orjson.loads,
        )
        self._at_once: sa.Connection | None = None
        if self.embedded:
            sa.event.listen(self.engine, "connect", _configure_sqlite)
        try:
            self.run(self._migrate, write=True)
        except util.CommandError as error:
            raise StorageUnavailableError(f"a later release wrote it: {error}") from error
        if self.embedded:
            self._at_once = self.engine.connect()
            self._at_once.exec_driver_sql("PRAGMA busy_timeout = 0")
            # It writes only the last setpoints, which a power cut may roll back without harm.
            self._at_once.exec_driver_sql("PRAGMA synchronous = NORMAL")

    def run(self, work: Callable[..., T], *arguments: Any, write: bool = False) -> T:
        """Call work(connection, *arguments). What it writes is on disk when this returns."""
        try:
            with self.engine.begin() as connection:
                if write and self.embedded:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                return work(connection, *arguments)
        except (exc.DatabaseError, exc.InterfaceError, exc.TimeoutError) as error:
            if isinstance(error, exc.IntegrityError | exc.DataError):
                raise
            raise StorageUnavailableError(str(getattr(error, "orig", error))) from error

    def run_at_once(self, work: Callable[..., T], *arguments: Any) -> T | None:
        """As `run`, for an event loop: None if it would have to wait on a network or a lock."""
        try:
            return work(self._at_once, *arguments) if self._at_once else None
        except exc.DatabaseError:
            return None

    def close(self) -> None:
        if self._at_once:
            self._at_once.close()
        self.engine.dispose()

    def _migrate(self, connection: sa.Connection) -> None:
        if not self.embedded:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        config = Config(attributes={"connection": connection})
        scripts = str(Path(__file__).with_name("migrations"))
        config.set_main_option("script_location", scripts.replace("%", "%%"))
        command.upgrade(config, "head")


def _configure_sqlite(connection: Any, _record: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
