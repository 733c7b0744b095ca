"""Reading what zones have recorded."""

from comfortd.sites import history
from comfortd.sites.state import Change, Sample, Zone
from comfortd.storage import records
from comfortd.storage.database import Database


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def changes(
        self, zone_id: str, span: tuple[float, float], after: int, limit: int
    ) -> tuple[int, list[Change]]:
        with self._database.reading() as connection:
            return records.read_changes(connection, zone_id, span, after, limit)

    def samples(self, zone: Zone, hourly: bool, span: tuple[float, float]) -> list[Sample]:
        """Oldest first, up to the period that is still open."""
        with self._database.reading() as connection:
            kept = records.read_samples(connection, zone.id, hourly, span)
        recent = [x for x in zone.records if isinstance(x, Sample) and x.hourly == hourly]
        if not hourly:
            recent = [history.latest(zone)]
        elif zone.memory.hour:
            recent.append(history.means(zone.memory.hour))
        return list({x.at: x for x in kept + recent if span[0] <= x.at <= span[1]}.values())
