"""A zone in a building, without a database, on a clock that the test moves."""

from datetime import UTC, datetime

from comfortd.control.setpoint import Setpoint
from comfortd.formats.zones import answer_reply
from comfortd.models.bundle import default_bundle
from comfortd.sites.deciding.decision import decide
from comfortd.sites.fields import SENSORS, SHARED_SENSORS
from comfortd.sites.overrides import set_override
from comfortd.sites.profile import checked, profile_of
from comfortd.sites.sensing import readings
from comfortd.sites.state import Building, Change, Memory, Zone

MINUTE, HOUR, DAY = 60, 3600, 86400
MONDAY = datetime(2027, 1, 4, tzinfo=UTC).timestamp()
OFFICE = {"schedule": "Mon-Fri 08:00-18:00"}


class Place:
    def __init__(self, shared=None, **profile):
        home = checked({"timezone": "UTC"} | (shared or {}))
        self.building = Building("b", home, profile_of(home), Memory())
        self.zone = Zone("z", self.building, profile_of(home), Memory())
        self.now, self.profile = MONDAY, {}
        self.edit(**profile)

    def edit(self, **patch):
        self.profile |= patch
        home = self.building.checked
        self.zone.profile = profile_of(checked(self.profile, home), home)
        readings.note_event(self.zone, "edit", "ann")

    def push(self, shared=False, **sent):
        place, known = (self.building, SHARED_SENSORS) if shared else (self.zone, SENSORS)
        taken = readings.read_sensors(sent, known, place.profile.units, self.now)
        readings.observe(place, taken, "bms")

    def override(self, shared=False, **sent):
        set_override(self.building if shared else self.zone, sent or None, self.now, "ann")

    def decide(self, **sent):
        self.push(**sent)
        self.answer = decide(self.zone, default_bundle(), self.now)
        return self.zone.memory.decision

    def poll(self, **sent):
        self.decide(**sent)
        return answer_reply(self.answer, Setpoint)

    def edges(self, **sent):
        reply = self.poll(**sent)
        return reply["heating_setpoint"], reply["cooling_setpoint"]

    def run(self, seconds, sensors=dict, every=5 * MINUTE):
        """The last decision. Numbers wobble a little, or their sensors would count as stuck."""
        for _ in range(round(seconds / every)):
            self.now += every
            wobble = 1e-3 * (self.now // every % 2)
            sent = {k: x + wobble if k in ("tdb", "tr", "rh") else x for k, x in sensors().items()}
            made = self.decide(**sent)
        return made

    @property
    def changes(self):
        return [x for x in self.zone.records if isinstance(x, Change)]

    @property
    def why(self):
        return self.changes[-1].causes
