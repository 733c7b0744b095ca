"""Deciding many zones, and storing decisions that were made without a lock."""

import logging
from collections.abc import Sequence

from comfortd.formats.zones import iso_time, reason
from comfortd.models.bundle import Bundle
from comfortd.physics.work import TooMuchWorkError
from comfortd.runtime.metrics import STATUS_CHANGES
from comfortd.sites.deciding.decision import decide
from comfortd.sites.deciding.together import decide_together
from comfortd.sites.state import StatusChange, Zone
from comfortd.storage import zones as stored
from comfortd.storage.database import Database

_log = logging.getLogger("uvicorn.error")


def decide_all(zones: Sequence[Zone], bundle: Bundle, now: float) -> None:
    for zone in decide_together(zones, bundle, now):
        try:
            decide(zone, bundle, now)
        except TooMuchWorkError:
            raise
        except Exception:  # one zone must not stop the others
            _log.exception("Zone %s could not be decided", zone.id)


def save_if_current(
    database: Database, zones: Sequence[Zone], now: float, at_once: bool = False
) -> bool:
    """False if someone else has written any of them since it was loaded."""
    with database.writing(at_once=at_once) as connection:
        current = stored.still_current(connection, zones)
        stored.save(connection, current, now)
    announce(current)
    return len(current) == len(zones)


def announce(zones: Sequence[Zone]) -> None:
    """Log the changes of status that have been stored."""
    for zone in zones:
        for record in zone.records:
            if isinstance(record, StatusChange):
                new = record.decision
                STATUS_CHANGES.labels(new.status).inc()
                level = logging.INFO if new.status == "ok" else logging.WARNING
                facts = (iso_time(record.at), zone.id, new.status, record.before)
                _log.log(level, "%s zone %s is %s, was %s. %s", *facts, reason(new.troubles) or "")
