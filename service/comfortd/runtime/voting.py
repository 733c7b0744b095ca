"""Votes, voting links, and the refits that follow from them."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle
from comfortd.runtime.clock import Clock
from comfortd.sites import votes
from comfortd.sites.deciding.conditions import conditions_of, shared_by
from comfortd.sites.deciding.intent import dial_of
from comfortd.sites.fields import SENSORS
from comfortd.sites.sensing import readings
from comfortd.sites.state import follow_clock
from comfortd.storage import schema, zones
from comfortd.storage import votes as stored
from comfortd.storage.database import Database

_REFITS_PER_HALF_LIFE = 100  # old votes fade in steps of under 1 %


class Voting:
    def __init__(self, database: Database, bundle: Callable[[], Bundle], clock: Clock) -> None:
        self._database = database
        self._bundle = bundle
        self._clock = clock

    def zone_row(self, zone_id: str) -> Any:
        with self._database.reading() as connection:
            return _row(connection, zone_id, lock=False)

    def page(
        self, zone_id: str, after: int, limit: int, span: tuple[float, float] = (0.0, 1e12)
    ) -> Sequence[Any]:
        with self._database.reading() as connection:
            return stored.page_of_votes(connection, zone_id, after, limit, span)

    def vote(self, zone_id: str, vote: float, voter: str | None, sent: Mapping[str, Any]) -> int:
        """Store a vote with the zone's conditions, or those sent with it; return its number."""
        with self._database.writing() as connection:
            row = _row(connection, zone_id)
            who = votes.pseudonym(row.voter_salt, voter)
            return self._cast(connection, row, sent, vote=vote, voter=who)

    def vote_by_link(self, token: str, vote: float, voter: str | None) -> None:
        with self._database.writing() as connection:
            row = stored.zone_of_link(connection, token, lock=True)
            # Callers who give no label share one, so that leaving it out gains nothing.
            who = votes.pseudonym(row.voter_salt, voter or "link")
            recent = votes.admit_link_vote(row.link_votes, who, self._clock.now())
            zones.update(connection, schema.zones, row.id, link_votes=recent)
            self._cast(connection, row, {}, vote=vote, voter=who, link=votes.link_name(token))

    def zone_of_link(self, token: str) -> Any:
        with self._database.reading() as connection:
            return stored.zone_of_link(connection, token)

    def set_link(self, zone_id: str, active: bool, replace: bool = True) -> str | None:
        """Revoke the zone's voting link, and return a new one's token if it is to be active."""
        with self._database.writing() as connection:
            if _row(connection, zone_id).vote_token and not replace:
                raise InputError("in_use", "replace", "The zone has a voting link already.")
            token = secrets.token_urlsafe(16) if active else None
            zones.update(connection, schema.zones, zone_id, vote_token=token, link_votes=[])
        return token

    def withdraw(
        self, zone_id: str, span: tuple[float, float], link: str | None, by: str | None
    ) -> int:
        """Take votes out of the fit, and undo at once what they did."""
        with self._database.writing() as connection:
            _row(connection, zone_id)
            count = stored.withdraw(connection, zone_id, span, link)
            # A new date for the last fit discards any that is under way with those votes.
            now = self._clock.now()
            zones.update(connection, schema.zones, zone_id, refit_at=now, fitted_at=now - 1e-3)
        self._refit(self.zone_row(zone_id))
        with self._database.writing() as connection:
            zone = zones.zone(connection, zone_id, now, lock=True)
            readings.note_event(zone, "votes", by)
            zones.save(connection, [zone], zone.memory.seen)
        return count

    def refit_next(self) -> bool:
        """Refit the zone that has been due longest; False if none is."""
        with self._database.reading() as connection:
            row = stored.due_for_refit(connection, self._clock.now())
        if row is not None:
            with suppress(InputError):  # it has been deleted meanwhile
                self._refit(row)
        return row is not None

    def _refit(self, row: Any) -> None:
        """Holds no lock while it fits."""
        now = self._clock.now()
        with self._database.reading() as connection:
            zone, cast = (
                zones.zone(connection, row.id, now),
                stored.votes_to_fit(connection, row.id),
            )
        inputs = zone.profile.inputs(conditions_of(zone, shared_by(zone.building, now), now).values)
        if not votes.wears_given_clothing(zone):
            inputs.values["clo"] = None  # and not what is assumed for want of weather
        pause = max(inputs.values["vote_half_life"] / _REFITS_PER_HALF_LIFE, 1.0)
        asked = offset = row.vote_offset
        try:
            asked = offset = votes.fitted_offset(cast, inputs, now, self._bundle())
            if len(keyed := [vote for vote in cast if vote.link is None]) < len(cast):
                trusted = votes.fitted_offset(keyed, inputs, now, self._bundle())
                waited = now - row.fitted_at if row.vote_asked != row.vote_offset else 0.0
                offset = votes.paced(asked, trusted, row.vote_offset, waited)
                pause = pause if offset == asked else min(pause, votes.PACING_INTERVAL)
        finally:  # a zone that cannot be fitted must not hold up the others
            with self._database.writing() as connection:
                fit = {"vote_offset": offset, "vote_asked": asked, "fitted_at": now}
                stored.save_fit(connection, row, now + pause, **fit)

    def _cast(
        self, connection: Connection, row: Any, sent: Mapping[str, Any], **ballot: Any
    ) -> int:
        now = self._clock.now()
        zone = zones.zone(connection, row.id, now)
        follow_clock(zone.memory, now)
        taken = readings.read_sensors(sent, SENSORS, zone.profile.units, now)
        readings.refuse_bad(taken)
        for reading in taken:  # as a sensor's first reading, since it need not follow the last
            zone.memory.sensors.pop(reading.name, None)
        readings.observe(zone, taken, None)
        room, conditions = conditions_of(zone, shared_by(zone.building, now), now), {}
        # A vote in unknown conditions is kept, and teaches nothing.
        needed = {"tdb", *(reading.name for reading in taken)}
        own = (x for x in room.troubles if not x.shared)
        if not any(x.sensor in needed or x.status == "contradictory" for x in own):
            with suppress(InputError):
                inputs = zone.profile.inputs(room.values, {"offset": dial_of(zone, room)})
                conditions = votes.circumstances(inputs)
        return stored.add_vote(connection, row, now, **ballot, **conditions)


def _row(connection: Connection, zone_id: str, lock: bool = True) -> Any:
    if (row := zones.row(connection, schema.zones, zone_id, lock=lock)) is None:
        raise zones.unknown("zone")
    return row
