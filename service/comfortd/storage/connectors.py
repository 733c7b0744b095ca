"""What connectors remember, as named parts of bytes."""

import sqlalchemy as sa

from comfortd.storage.database import Database, for_each_row
from comfortd.storage.schema import connectors, leases

_SAVE = (
    "INSERT INTO connectors VALUES (?, ?, ?) "
    "ON CONFLICT (name, part) DO UPDATE SET content = excluded.content"
)


class ConnectorParts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, prefix: str, name: str | None = None) -> dict[tuple[str, str], bytes]:
        """The parts whose names start so, by connector and the rest of the name."""
        query = connectors.select().where(connectors.c.part.startswith(prefix))
        query = query.where(sa.true() if name is None else connectors.c.name == name)
        with self._database.reading() as connection:
            rows = connection.execute(query).all()
        return {(x.name, x.part.removeprefix(prefix)): x.content for x in rows}

    def save(
        self, name: str, part: str, content: bytes, claim: tuple[str, str] | None = None
    ) -> bool:
        """With the name and holder of a lease, only if that still has it."""
        with self._database.writing() as connection:
            if claim:
                holder = sa.select(leases.c.holder).where(leases.c.name == claim[0])
                if connection.scalar(holder.with_for_update()) != claim[1]:
                    return False
            for_each_row(connection, _SAVE, [(name, part, content)])
        return True

    def take(self, name: str, prefix: str) -> list[str]:
        """Delete the parts whose names start so, and give the rest of their names."""
        if found := [rest for _, rest in self.load(prefix, name)]:
            taken = connectors.c.part.in_([prefix + rest for rest in found])
            with self._database.writing() as connection:
                connection.execute(connectors.delete().where(connectors.c.name == name, taken))
        return found
