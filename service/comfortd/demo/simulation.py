"""Runs the simulated building through the same decisions as a real one."""

import random
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

from comfortd.demo.building import BUILDING, PROFILE, outdoors, rooms
from comfortd.inputs.errors import InputError
from comfortd.inputs.quantities import SI
from comfortd.models.bundle import default_bundle
from comfortd.runtime.clock import Clock, ReadingsClock
from comfortd.runtime.decisions import decide_all
from comfortd.runtime.profiles import Plan
from comfortd.runtime.site import Site
from comfortd.sites import history
from comfortd.sites.fields import SENSORS
from comfortd.sites.sensing.readings import Reading, observe, read_sensors
from comfortd.sites.state import DAY, HOUR, PERIOD, Building, Decision, Zone
from comfortd.storage import zones as stored
from comfortd.storage.errors import StorageUnavailableError

_DAYS = 7
_LIVE_STEP = 30.0  # s
_BY = "simulation"
_VOTERS = {"open-north": -1.0, "reception": 0.3}  # each room's mean vote


class Simulation:
    def __init__(self, url: str) -> None:
        self._url = url
        self._rooms = {room.id: room for room in rooms()}
        self._decisions: dict[str, Decision | None] = dict.fromkeys(self._rooms)
        self._noise = random.Random(0)
        self._started = time.time()

    def fill_last_week(self) -> None:
        clock = ReadingsClock(self._started - _DAYS * DAY)
        site = Site(self._url, default_bundle, clock)
        profiles = {
            x.id: {"name": x.name, "building": BUILDING, **x.profile} for x in self._rooms.values()
        }
        with closing(site.database):
            site.profiles.apply(Plan({BUILDING: PROFILE}, profiles), _BY)
            for _ in range(2 * _DAYS):
                self._half_a_day(site, clock)
                self._vote(site)
            edges = {"heating_setpoint": 22, "cooling_setpoint": 24, "minutes": 180}
            site.zones.override("meeting-2", edges, _BY)

    def go_on(self) -> None:
        """For ever, on the machine's clock. Rooms that the user deletes drop out."""
        site = Site(self._url, default_bundle, Clock())
        while True:
            self._step(now := time.time(), _LIVE_STEP)
            with suppress(InputError, StorageUnavailableError):
                done = site.exchange.run(
                    [BUILDING],
                    list(self._rooms),
                    partial(self._readings, now=now),
                    _BY,
                )
                self._decisions |= {x.id: x.memory.decision for x in done.zones.values()}
            time.sleep(_LIVE_STEP)

    def _half_a_day(self, site: Site, clock: ReadingsClock) -> None:
        """In one transaction, since one for each step would take longer than the decisions."""
        with site.database.writing() as connection:
            home = stored.building(connection, BUILDING, clock.latest)
            zones = stored.locked(
                connection, None, {BUILDING: home}, len(self._rooms), clock.latest
            )
            for _ in range(DAY // 2 // PERIOD):
                now = clock.latest = clock.latest + PERIOD
                self._step(now, PERIOD)
                observe(home, self._readings(home, now), _BY)
                for zone in zones:
                    history.catch_up(zone, now)
                    observe(zone, self._readings(zone, now), _BY)
                    zone.memory.seen = now
                # To start sooner, the past is decided on the half hour only.
                if now % (HOUR / 2) < PERIOD or self._started - now < HOUR:
                    decide_all(zones, default_bundle(), now)
                    self._decisions = {zone.id: zone.memory.decision for zone in zones}
            stored.save_building(connection, home, clock.latest)
            stored.save(connection, zones, clock.latest)

    def _vote(self, site: Site) -> None:
        for name, mean in _VOTERS.items():
            if (decision := self._decisions[name]) and decision.intent.occupied:
                for voter in self._noise.sample("abcdefgh", 3):
                    vote = max(-3, min(3, round(self._noise.gauss(mean, 0.6))))
                    site.voting.vote(name, vote, voter, {})
        while site.voting.refit_next():
            pass

    def _step(self, now: float, seconds: float) -> None:
        for room in self._rooms.values():
            room.step(self._decisions[room.id], now, seconds, self._started - now)

    def _readings(self, place: Zone | Building, now: float) -> Sequence[Reading]:
        if isinstance(place, Building):
            return read_sensors({"t_out": round(outdoors(now), 1)}, SENSORS, SI, now)
        sent = self._rooms[place.id].readings(now, self._started - now, self._noise)
        return read_sensors(sent, SENSORS, SI, now)
