"""A database that is only looked at."""

from pathlib import Path

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from comfortd.storage.database import Database
from comfortd.storage.errors import StorageUnavailableError
from comfortd.storage.upgrade import VERSION_TABLE


class VisitedDatabase(Database):
    """Refuses tables that are not this release's, since an older service may be using them."""

    def _migrate(self) -> None:
        head = ScriptDirectory(str(Path(__file__).with_name("migrations"))).get_current_head()
        with self.reading() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
            if context.get_current_revision() != head:
                raise StorageUnavailableError("the database is empty, or another release's")
