"""Scheduled zones in a simulated room, whose true recovery time is known."""

import math
import random
from collections import Counter
from copy import deepcopy
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from comfortd.control.setpoint import Setpoint
from comfortd.formats.zones import answer_reply, learned_reply
from comfortd.models.bundle import default_bundle
from comfortd.sites.deciding import decision
from comfortd.sites.deciding.together import decide_together
from comfortd.sites.overrides import set_override
from comfortd.sites.profile import checked, profile_of
from comfortd.sites.sensing import readings
from comfortd.sites.sensing.readings import Reading
from comfortd.sites.state import Change, Memory, Zone

STEP, HOUR, DAY = 600, 3600, 86400
MONDAY = datetime(2027, 1, 4, tzinfo=UTC).timestamp()
OFFICE = {"schedule": "Mon-Fri 08:00-18:00", "timezone": "UTC"}


class Office:
    """One mass that loses its heat in `tau` hours, and a plant of `power` K/h either way."""

    def __init__(self, power=3.0, tau=40.0, t_out=0.0, air=16.0, **profile):
        self.power, self.tau, self.t_out, self.air, self.now = power, tau, t_out, air, MONDAY
        self.zone = Zone("office", None, profile_of(checked(OFFICE | profile)), Memory())
        self.shortfalls, self.waits, self.leads = {}, Counter(), Counter()  # by day

    def sense(self, **fields):
        taken = [Reading(name, value, self.now) for name, value in fields.items()]
        readings.observe(self.zone, taken, None)

    def poll(self):
        return answer_reply(decision.decide(self.zone, default_bundle(), self.now), Setpoint)

    def run(self, day, hour=0.0, obeys=None, sensors=dict, silent=False):
        """Up to that time. `obeys(hour)` gives the edges of some other controller."""
        while self.now < MONDAY + day * DAY + hour * HOUR:
            today, clock = divmod((self.now - MONDAY) / HOUR, 24)
            if not silent:
                wobble = 0.01 * (self.now // STEP % 2)  # or they would count as stuck
                usual = {"tdb": self.air + wobble, "rh": 40 + wobble, "t_out": self.t_out + wobble}
                self.sense(**usual | sensors())
                decision.decide(self.zone, default_bundle(), self.now)
            made = self.zone.memory.decision
            shortfall = max(made.heating - self.air, self.air - made.cooling)
            if clock == 8:
                self.shortfalls[today] = shortfall
            if made.intent.phase == "start":
                self.leads[today] += STEP
                self.waits[today] += STEP * (shortfall < 0.3)
            low, high = obeys(clock) if obeys else (made.heating, made.cooling)
            self.air += (self.t_out - self.air) * STEP / HOUR / self.tau
            most = self.power * STEP / HOUR
            self.air += min(max(low - self.air, 0), most) - min(max(self.air - high, 0), most)
            self.now += STEP
        return self

    @property
    def changes(self):
        return [x for x in self.zone.records if isinstance(x, Change)]

    @property
    def learned(self):
        return learned_reply(self.zone)


@pytest.fixture(scope="module")
def trained():
    return Office(holidays=["2027-01-25"]).run(14)


@pytest.fixture
def office(trained):
    """At the start of its third week."""
    return deepcopy(trained, {id(trained.zone.profile): trained.zone.profile})


@pytest.mark.parametrize(
    "room", [{"power": 1.5}, {"power": 12.0}, {"t_out": 36.0, "air": 31.0, "tau": 15.0}], ids=str
)
def test_no_morning_is_late_and_the_third_week_is_hardly_early(room):
    office = Office(**room).run(19)
    assert max(office.shortfalls[day] for day in range(19) if day % 7 < 5) < 0.5
    for day in range(14, 19):
        assert office.leads[day] > 0
        assert office.waits[day] <= STEP + office.leads[day] / 3


def test_a_holiday_has_no_start_and_the_day_after_it_a_longer_one(office):
    office.run(24)
    assert office.leads[21] == 0
    assert office.shortfalls[22] < 0.5


def test_the_reply_announces_a_start():
    office = Office().run(1, 2)
    before = office.poll()
    assert (before["warming_up"], before["heating_setpoint"]) == (False, 16)
    assert "2027-01-05T02:00:00Z" < before["next_start"] < "2027-01-05T08:00:00Z"
    during = office.run(1, 7.7).zone.memory.decision
    assert (during.intent.phase, during.intent.occupied) == ("start", False)
    start = [x for x in office.changes if x.causes == ("start:began",)][-1]
    assert start.heating > 20
    after = office.run(1, 12).poll()
    assert (after["warming_up"], after["next_start"][:10]) == (False, "2027-01-06")


@pytest.mark.parametrize("step", [0.1, 0.5])
@pytest.mark.parametrize("rate", [1, 2, 6])
@pytest.mark.parametrize("room", [{}, {"power": 1.5}, {"t_out": 36.0, "air": 31.0}], ids=str)
def test_with_a_rate_the_start_ramps_and_begins_early_enough(room, rate, step):
    office = Office(**room, max_rate=rate, step=step).run(10)
    assert max(office.shortfalls[day] for day in (1, 2, 3, 4, 7, 8, 9)) <= 0.5
    for before, change in pairwise(office.changes):
        inward = max(change.heating - before.heating, before.cooling - change.cooling)
        assert inward <= rate * (change.at - before.at + STEP) / HOUR + 1e-6
        assert inward <= min(rate, 1.5) + rate * STEP / HOUR or change.causes != ("start:began",)
    assert max(Counter(x.at // DAY for x in office.changes).values()) <= 12
    assert sum(x.heating == 16 for x in office.changes) >= 7  # each night is still set back
    assert office.learned["followed"] is not False


def test_a_break_too_short_to_ramp_back_from_gets_no_setback():
    office = Office(schedule="Mon-Fri 8-12, 13-17", max_rate=1).run(1, 16)
    assert min(x.heating for x in office.changes if x.at > MONDAY + DAY + 8 * HOUR) > 20


def test_a_planned_override_moves_the_start(office):
    def plan(day, hour, minutes, occupied):
        sent = {"occupied": occupied, "start": MONDAY + day * DAY + hour * HOUR, "minutes": minutes}
        set_override(office.zone, sent, office.now, None)

    plan(15, 7, 720, False)
    assert office.run(16).leads[15] == 0
    plan(19, 8, 240, True)  # a Saturday
    assert office.run(19, 9).leads[19] > 0
    assert office.shortfalls[19] < 0.5 < office.air - 19


def test_early_start_can_be_turned_off():
    office = Office(early_start=False).run(2, 7)
    assert (office.poll()["next_start"], office.poll()["heating_setpoint"]) == (None, 16)
    assert not office.leads


def test_a_unit_that_only_cools_does_not_start_for_a_cold_room():
    assert not Office(mode="cool").run(2).leads


def plant_failure(office):
    office.run(14, 12, obeys=lambda hour: (-50, 50))


def open_window(office):
    office.run(14, 7).sense(window_open=True)
    assert not office.poll()["warming_up"]
    office.run(14, 7.5).sense(window_open=False)
    office.air = office.zone.memory.decision.comfortable[0] - 0.4


def gap(office):
    office.run(14, 6.5).run(14, 11, silent=True)


def override(office):
    zone, sent = office.run(14, 6.5).zone, {"heating_setpoint": 17, "cooling_setpoint": 30}
    set_override(zone, sent | {"minutes": 180}, office.now, None)


@pytest.mark.parametrize("mishap", [plant_failure, open_window, gap, override])
def test_a_mishap_teaches_nothing(office, mishap):
    before = office.learned["heating"]
    mishap(office)
    assert office.run(14, 16).leads[14] > 0
    assert office.learned["heating"] == before


@pytest.mark.parametrize("edge", [16.0, 20.0])
@pytest.mark.parametrize("starts", [3, 7])
def test_shadow_mode_teaches_nothing(starts, edge):
    office = Office().run(10, obeys=lambda hour: (edge if starts <= hour < 20 else 16, 30))
    assert sum(office.leads.values()) > 0
    assert office.learned["heating"] == Office().learned["heating"]
    assert office.learned["followed"] is False


def test_a_zone_that_has_lost_its_air_sensor_still_starts(office):
    office.run(14, 7, sensors=lambda: {"tdb": None})
    reply = office.poll()
    assert (reply["status"], reply["warming_up"]) == ("fault", True)
    assert reply["heating_setpoint"] == 21


def test_a_heavy_room_coasts_and_stays_comfortable_and_a_light_one_does_not():
    def sensors():
        return {"tr": heavy.air}

    heavy = Office(tau=80.0)
    heavy.run(3, 18, sensors=sensors)
    coast = heavy.changes[-1]
    assert coast.causes[0] == "coast:began"
    assert heavy.air < heavy.changes[-2].heating
    assert heavy.zone.memory.decision.pmv > -0.5
    light = Office(power=12.0, tau=5.0).run(4)
    assert not any("coast:began" in x.causes for x in light.changes)


def test_noisy_sensors_and_sun_take_twelve_changes_a_day_and_cost_no_comfort():
    office, noise, votes = Office(), random.Random(1), []

    def sensors():
        hour = (office.now - MONDAY) / HOUR % 24
        if 8 < hour < 18 and (made := office.zone.memory.decision):
            votes.append(made.pmv)
        sun = 3.0 * max(math.sin((hour - 8) / 10 * math.pi), 0.0)
        return {"tr": office.air + sun + noise.gauss(0, 0.15), "rh": noise.gauss(40, 3)}

    office.run(5, sensors=sensors)
    assert max(Counter(x.at // DAY for x in office.changes).values()) <= 12
    # These votes are the sensors' own, whose noise alone is about 0.025.
    assert sum(abs(x) > 0.5 + 2 * 0.025 for x in votes) < 0.02 * len(votes)


def test_a_measured_radiant_temperature_wins_and_a_lost_one_gives_way_to_the_estimate(office):
    assert "radiant_estimated" in office.run(14, 9).poll()["warnings"]
    office.run(14, 11, sensors=lambda: {"tr": office.air + 4})
    measured = office.poll()
    assert "radiant_estimated" not in measured["warnings"]
    count = len(office.changes)
    lost = office.run(14, 17).poll()
    assert "radiant_estimated" in lost["warnings"]
    edges = [measured["heating_setpoint"], *(x.heating for x in office.changes[count:])]
    assert edges[-1] > edges[0] + 0.5
    assert office.changes[count].causes[0] == "sensor:lost"
    assert "max_rate" not in lost["limited_by"]


@pytest.mark.parametrize(("profile", "capped"), [({}, False), ({"warm_weather": 16}, True)])
def test_a_room_that_is_too_cool_for_summer_clothes_is_heated(profile, capped):
    reply = Office(t_out=21.0, air=21.0, **profile).run(2, 12).poll()
    assert (reply["heating_setpoint"] == 21) == capped == ("warm_weather" in reply["limited_by"])


def test_a_given_band_is_honoured_and_pmv_agrees_with_the_setpoints():
    office = Office(
        band=0.2, step=0, min_gap=0, hysteresis=0, max_changes=999, max_heating_setpoint=28
    ).run(2, 12)
    reply = office.poll()
    assert reply["pmv_now"] == pytest.approx(-0.2, abs=0.02)
    comfort = decision.comfort(office.zone, default_bundle(), office.now).result
    assert comfort.pmv == pytest.approx(reply["pmv_now"], abs=1e-3)
    assert "radiant_estimated" in comfort.warnings


@pytest.mark.parametrize("hour", [2, 7, 12])
def test_zones_on_arrays_decide_as_they_do_alone(office, hour):
    profile = office.run(15, hour).zone.profile
    zones = [deepcopy(office.zone, {id(profile): profile}) for _ in range(16)]
    assert decide_together(zones, default_bundle(), office.now) == []
    office.poll()
    alone, together = office.zone.memory.decision, zones[-1].memory.decision
    assert (together.heating, together.cooling) == pytest.approx((alone.heating, alone.cooling))
    assert together.comfortable == pytest.approx(alone.comfortable)
    assert (together.intent, together.pmv) == (alone.intent, pytest.approx(alone.pmv, abs=1e-4))


def test_what_is_learned_is_stored_shown_in_the_zones_units_and_reset(room):
    room.put(units="ip", schedule="daily 08:00-18:00", timezone="America/Chicago")
    air = 60.0
    for _ in range(9 * 6):
        room.push(tdb=air, rh=40, t_out=30)
        air = max(air, min(air + 2.0, room.poll()["heating_setpoint"]))
        room.now += STEP
    learned = learned_reply(room.site.zones.find(room.id))
    assert (learned["heating"]["mornings"], learned["heating"]["shortfall"]) == (1, 5.4)
    assert learned["radiant"]["tr"] == pytest.approx(air + learned["radiant"]["tr_minus_tdb"], 1e-3)
    room.site.zones.unlearn(room.id, None)
    assert learned_reply(room.site.zones.find(room.id))["heating"]["mornings"] == 0


def test_the_routes_show_and_reset_it(client):
    client.put("/zones/early", json=OFFICE | {"glazed": True})
    assert client.get("/zones/early/learned").json()["heating"]["mornings"] == 0
    assert client.get("/zones/early").json()["now"].keys() >= {"warming_up", "next_start"}
    assert client.delete("/zones/early/learned").status_code == 204
    assert client.delete("/zones/nowhere/learned").status_code == 404
