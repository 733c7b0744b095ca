"""A 40-zone office over HTTP, on the readings' clock."""

import csv
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from comfortd.sites.calendar import Calendar
from tests.server import running

CHICAGO = ZoneInfo("America/Chicago")
KEYS = "ann:admin:admin-secret,bms:push:push-secret,wall:read:read-secret"
PROFILE = {"schedule": "Mon-Fri 08:00-18:00", "timezone": "America/Chicago", "step": 0.5}


def key(role):
    return {"x-api-key": f"{role}-secret"}


@pytest.fixture(scope="module")
def server(database_url):
    env = {"COMFORTD_DATABASE_URL": database_url, "COMFORTD_NAMED_KEYS": KEYS}
    with running("--clock", "readings", env=env) as started:
        yield started


class Office:
    """Each opens on a Monday at 09:00, a week after the one before, since the clock is shared."""

    opened = 0

    def __init__(self, client, size=1, **profile):
        Office.opened += 1
        self.client, self.id = client, f"hq{Office.opened}"
        self.now = datetime(2027, 1, 4, 9, tzinfo=CHICAGO) + timedelta(weeks=Office.opened)
        self.path, self.ids = f"/buildings/{self.id}", [f"{self.id}-{n}" for n in range(size)]
        self.zone = f"/zones/{self.ids[0]}"
        self.ask("PUT", self.path, PROFILE | {"clo": 0.8, "max_age": 86400} | profile)
        self.ask("POST", f"{self.path}/exchange", {"time": self.now.isoformat()})
        for name in self.ids:
            self.ask("PUT", f"/zones/{name}", {"building": self.id})

    def ask(self, method, path, body=None, role="admin", status=None, **query):
        reply = self.client.request(method, path, json=body, params=query, headers=key(role))
        assert reply.status_code == status if status else reply.is_success, reply.text
        is_json = reply.content and "json" in reply.headers["content-type"]
        return reply.json() if is_json else reply.text

    def exchange(self, minutes=0, shared=None, **columns):
        self.now += timedelta(minutes=minutes)
        zones = {"id": self.ids, "tdb": 22, "rh": 40} | columns
        sent = {"time": self.now.isoformat(), "zones": zones} | (shared or {})
        return self.ask("POST", f"{self.path}/exchange", sent, "push")

    def band(self, minutes=0, **columns):
        reply = self.exchange(minutes, **columns)
        return reply["heating_setpoint"][0], reply["cooling_setpoint"][0]

    def changes(self, **query):
        return self.ask("GET", f"{self.zone}/changes", role="read", **query)["changes"]

    def why(self):
        last = self.changes()[-1]
        return last["causes"], last["by"]


def test_a_bad_value_troubles_only_its_zone(client):
    office = Office(client, 40)
    before = office.exchange()
    alone = office.ask("GET", "/setpoint", tdb=22, rh=40, clo=0.8, step=0.5)
    assert before["cooling_setpoint"] == [alone["cooling_setpoint"]] * 40
    after = office.exchange(1, id=[*office.ids, "nobody"], rh=["fault", None] + [40] * 39)
    assert after["status"] == ["degraded"] + ["ok"] * 39 + [None]
    assert after["cooling_setpoint"] == [*before["cooling_setpoint"], None]
    assert [(x["row"], x["field"]) for x in after["errors"]] == [(0, "rh"), (40, "id")]
    assert office.ask("GET", "/zones", building=office.id)["count"] == 40
    office.ask("DELETE", office.path, status=409)
    wrong = {"zones": {"id": office.ids, "tdb": [22]}}
    assert office.ask("POST", f"{office.path}/exchange", wrong, status=422)["field"] == "tdb"


def test_settings_show_their_source(client):
    office = Office(client)
    settings = office.ask("PATCH", office.zone, {"step": 1})["settings"]
    assert [settings[name] for name in ("step", "clo", "met")] == [
        {"value": 1, "source": "zone"},
        {"value": 0.8, "source": "building"},
        {"value": 1.2, "source": "default"},
    ]
    office.ask("PATCH", office.path, {"step": 0.1})
    settings = office.ask("PATCH", office.zone, {"step": None})["settings"]
    assert settings["step"] == {"value": 0.1, "source": "building"}
    assert settings["clo"]["value"] == 0.8


def test_units_never_change_silently(client):
    office = Office(client, units="ip", step=1, setback_heating=60)
    heating, cooling = office.band(tdb=71.6)
    assert 66 < heating < cooling < 80 and heating % 1 == 0
    for method, path, body in [
        ("PUT", office.zone, {"clo": 1}),
        ("PATCH", office.zone, {"building": None}),
        ("PUT", office.path, PROFILE),
        ("PATCH", office.path, {"units": None, "setback_heating": None}),
        ("PATCH", office.path, {"units": "si", "setback_heating": 16}),  # step is still in °F
    ]:
        assert office.ask(method, path, body, status=422)["field"] == "units"
    assert office.band(10 * 60, tdb=71.6)[0] == 60
    assert office.ask("PUT", office.zone, {"clo": 1, "units": "si"})["units"] == "si"


def test_schedule_standby_and_holiday(client):
    office = Office(client)
    heating, cooling = office.band(occupied=True)
    assert office.band(1, occupied=False) == (heating - 0.5, cooling + 0.5)
    assert office.why() == (["occupancy"], "bms")
    assert office.band(9 * 60 - 1) == (16, 32)
    assert office.why() == (["schedule"], None)
    assert office.band(60, occupied=True) == (heating, cooling)
    office.band(1, occupied=False)
    office.ask("PATCH", office.path, {"holidays": [str(office.now.date() + timedelta(1))]})
    assert office.band(15 * 60) == (16, 32)
    assert office.band(24 * 60, tdb=22.1, rh=41) == (heating - 0.5, cooling + 0.5)


@pytest.mark.parametrize(
    ("schedule", "day", "occupied_hours"),
    [
        ("Sat 22:00-06:00", "2027-03-13", 7),  # clocks go from 02:00 to 03:00
        ("Sat 22:00-06:00", "2027-11-06", 9),  # and from 02:00 to 01:00
        ("Sun 02:30-04:00", "2027-03-13", 1),
        ("Sun 00:00-01:30", "2027-11-06", 2),
    ],
)
def test_hours_follow_the_wall_clock(schedule, day, occupied_hours):
    calendar = Calendar(schedule, (), CHICAGO)
    noon = datetime.fromisoformat(f"{day}T12:00").replace(tzinfo=CHICAGO).timestamp()
    assert sum(calendar.spell(noon + 60 * n).occupied for n in range(1440)) == 60 * occupied_hours


def test_an_override_ends_with_nobody_asking(client):
    office = Office(client)
    usual, start = office.band(), office.now
    sent = {"heating_setpoint": 18, "cooling_setpoint": 20, "minutes": 30}
    assert office.ask("PUT", f"{office.zone}/override", sent)["override"]["by"] == "ann"
    assert office.band(1) == (18, 20)
    assert office.why() == (["override"], "ann")
    office.ask("POST", f"{office.path}/readings", {"t_out": 5, "time": start.timestamp() + 7200})
    last = office.changes()[-1]
    assert (last["heating_setpoint"], last["cooling_setpoint"]) == usual
    assert (last["causes"], last["by"]) == (["override"], None)
    assert 30 <= (datetime.fromisoformat(last["time"]) - start).seconds / 60 <= 45
    office.ask("PUT", f"{office.zone}/override", {"occupied": True}, status=422)


def test_a_building_sheds_load_tomorrow_by_one_request(client):
    office = Office(client, 20)
    heating, cooling = office.band()
    start = (office.now + timedelta(days=1, hours=7)).isoformat()  # 16:00
    sent = {"demand_level": 2, "start": start, "minutes": 90}
    planned = office.ask("PUT", f"{office.path}/override", sent)["override"]
    assert datetime.fromisoformat(planned["until"]) == office.now + timedelta(days=1, hours=8.5)
    zone = office.ask("GET", office.zone)
    assert (zone["override"], zone["building_override"]) == (None, planned)
    office.ask("PUT", f"/zones/{office.ids[1]}/override", sent | {"demand_level": 0})
    assert office.band(31 * 60 - 1) == (heating, cooling)
    assert office.exchange(1)["cooling_setpoint"] == [cooling + 1, cooling] + [cooling + 1] * 18
    assert office.why() == (["override"], "ann")
    assert office.band(90) == (heating, cooling)
    assert (office.why(), office.ask("GET", office.path)["override"]) == (
        (["override"], None),
        None,
    )
    office.ask("PUT", f"{office.path}/override", {"occupied": False, "minutes": 60})
    assert office.band(1) == (16, 32)
    office.ask("DELETE", f"{office.path}/override")
    assert office.band(1) == (heating, cooling)


@pytest.mark.parametrize(
    ("sent", "field"),
    [
        ({"demand_level": 1, "start": "2027-01-04T16:00"}, "start"),  # no offset
        ({"demand_level": 1, "start": "2026-01-04T16:00Z"}, "start"),
        ({"demand_level": 1, "start": "2037-01-04T16:00Z"}, "start"),
        ({"demand_level": 4}, "demand_level"),
        ({"demand_level": 1, "heating_setpoint": 20, "cooling_setpoint": 24}, "demand_level"),
        ({}, "heating_setpoint"),
    ],
)
def test_an_override_that_cannot_be_is_refused(client, sent, field):
    office = Office(client)
    for path in (office.zone, office.path):
        refusal = office.ask("PUT", f"{path}/override", sent | {"minutes": 60}, status=422)
        assert (refusal["field"], office.ask("GET", path)["override"]) == (field, None)


def test_a_dial_on_the_building_moves_its_zones_at_once(client):
    office = Office(client, 20, clo=1)
    heating, cooling = office.band()
    office.ask("PATCH", office.path, {"offset": 0.5})
    assert office.exchange()["heating_setpoint"] == [heating + 0.5] * 20
    assert (office.band(), office.why()) == (
        (heating + 0.5, cooling + 0.5),
        (["dial", "edit"], "ann"),
    )


def test_changes_name_their_causes(client):
    office = Office(client, step=0.1)
    office.band()
    office.band(30, rh=58)
    office.band(10, rh=58)
    assert office.why() == (["humidity"], "bms")
    assert office.changes()[-1]["directions"] == {"humidity": "rose"}
    office.ask("PATCH", office.path, {"clo": 1.0})
    office.band(1, rh=58)
    assert office.why() == (["edit"], "ann")
    office.band(1, rh=58, t_surface=20)
    office.band(30, rh=75, t_surface=16)
    assert {"guard", "condensation"} <= set(office.why()[0])


def test_the_weather_and_a_lost_sensor_are_causes(client):
    office = Office(client, step=0.1, schedule="00:00-24:00", clo="ashrae55", grace=0)
    office.band(shared={"t_out": -5})
    office.band(21 * 60, shared={"t_out": 12})
    office.band(60, shared={"t_out": 12})
    causes, by = office.why()
    assert "weather" in causes and by == "bms"
    office.band(1, tdb="fault")
    assert office.exchange(60, tdb="fault")["status"] == ["fault"]
    assert "sensor" in office.why()[0]


def test_a_zone_that_joins_owes_nothing_to_the_buildings_past(client):
    office = Office(client)
    office.ask("POST", f"{office.path}/readings", {"demand_level": 1}, "push")
    office.zone += "-new"
    office.ask("PUT", office.zone, {"building": office.id})
    assert office.why() == (["edit"], "ann")


def test_records_by_time_by_page_and_as_csv(client):
    office = Office(client)
    start = office.now
    for n in range(13):
        office.band(10 * bool(n), tdb=22 + n / 10, window_open=n % 2)
    every, path = office.changes(), f"{office.zone}/changes"
    span = {"from": (start + timedelta(minutes=10)).isoformat(), "to": start.timestamp() + 1800}
    assert [x["heating_setpoint"] == 4 for x in office.changes(**span)] == [True, False, True]
    page = office.ask("GET", path, limit=5)
    assert page["changes"] + office.changes(after=page["next"]) == every
    rows = list(csv.DictReader(office.ask("GET", path, format="csv").splitlines()))
    assert [x["time"] for x in rows] == [x["time"] for x in every]
    assert [rows[-1][x] for x in ("causes", "by", "directions")] == [
        "window",
        "bms",
        "window:ended",
    ]
    history = office.ask("GET", f"{office.zone}/history")["history"]
    assert history[-1]["tdb"] == 23.2
    hours = office.ask("GET", f"{office.zone}/history", every="hour")["history"]
    assert hours[0]["tdb"] == pytest.approx(22.25, abs=0.06)
    for route in ("readings", "history"):
        assert office.ask("GET", f"{office.zone}/{route}", format="csv").startswith("at,")


def test_a_status_is_logged_once_and_counted(client, server):
    def count(name):
        text = client.get("/metrics", headers=key("read")).text
        return float((re.findall(rf'{name}{{status="degraded"}} (.*)', text) or [0])[0])

    office = Office(client)
    office.band()
    before = count("comfortd_zone_status_changes_total")
    for _ in range(3):
        office.band(1, rh="fault")
    assert count("comfortd_zone_status_changes_total") == before + 1
    assert count("comfortd_zones") >= 1
    [line] = re.findall(rf"(\S+) zone {office.ids[0]} is degraded", server.log.read_text())
    assert datetime.fromisoformat(line) == office.now - timedelta(minutes=2)


def test_a_link_moves_a_zone_slowly_and_can_be_undone(client):
    office = Office(client)
    usual = office.band()
    link = office.ask("POST", f"{office.zone}/vote-link")
    for n in range(16):
        client.post(link["url"], json={"vote": 3, "voter": f"v{n}"}).raise_for_status()
    offset = lambda: office.ask("GET", f"{office.zone}/setpoint")["vote_offset"]  # noqa: E731
    assert offset() == -0.5
    office.band(6 * 60)
    assert -0.76 <= offset() < -0.6  # 1 K a day
    assert any("votes" in x["causes"] for x in office.changes())
    office.ask("POST", f"{office.zone}/votes", {"vote": 0}, "push")
    assert office.ask("DELETE", f"{office.zone}/votes", link=link["link"]) == {"withdrawn": 16}
    assert abs(offset()) <= 0.25
    since = {"from": office.now.isoformat()}
    assert office.ask("DELETE", f"{office.zone}/votes", **since) == {"withdrawn": 1}
    assert (offset(), office.band()) == (0, usual)
    office.ask("DELETE", f"{office.zone}/votes", status=422)


def stored_routes(client):
    for path, methods in client.get("/openapi.json", headers=key("read")).json()["paths"].items():
        if path.startswith(("/zones", "/buildings")):
            yield from ((method.upper(), path.replace("{id}", "absent")) for method in methods)


def test_each_role_reaches_its_own_routes(client):
    for method, path in stored_routes(client):
        reads = method == "GET" and "vote-link" not in path
        pushes = method == "POST" and path.endswith(("readings", "exchange", "votes"))
        for role, allowed in {"read": reads, "push": reads or pushes, "admin": True}.items():
            reply = client.request(method, path, headers=key(role))
            assert (reply.status_code != 403) == allowed, (role, method, path)


def test_an_unknown_parameter_is_an_error_everywhere(client):
    for method, path in stored_routes(client):
        reply = client.request(method, f"{path}?colour=red", headers=key("admin"))
        if reply.status_code == 404:  # readings are checked once their zone is known
            client.put("/".join(path.split("/")[:3]), headers=key("admin"))
            reply = client.request(method, f"{path}?colour=red", headers=key("admin"))
        assert (reply.status_code, reply.json()["field"]) == (422, "colour"), (method, path)
    reply = client.get("/zones/absent/readings?rh=50", headers=key("read"))
    assert reply.status_code == 422
