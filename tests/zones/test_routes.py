import csv
import uuid

import pytest

from tests.server import eventually

ROOM = {"tdb": 29, "rh": 60}


@pytest.fixture
def zone(client):
    path = f"/zones/{uuid.uuid4().hex}"
    assert client.put(path, json={"clo": 0.5, "vr": 0.1}).status_code == 201
    return path


def test_a_zone_answers_as_the_stateless_routes_do(client, zone):
    for name, value in ROOM.items():  # one at a time, as Loxone does
        assert client.post(f"{zone}/readings?{name}={value}").json() == {"stored": [name]}
    for route in ("/setpoint", "/pmv"):
        stateless = client.get(route, params=ROOM | {"clo": 0.5, "vr": 0.1}).json()
        added = {"status": "ok", "ok": True, "sensors": [], "reason": None, "vote_offset": 0}
        if route == "/setpoint":
            added |= {"warming_up": False, "next_start": None, "in_control": True}
            added |= {
                f"occupied_{x}_setpoint": stateless[f"{x}_setpoint"] for x in ("heating", "cooling")
            }
        assert client.get(zone + route).json() == stateless | added
    assert client.get(zone + "/setpoint/?field=setpoint").text == "24.0"


def test_a_new_zone_gives_the_fallback_and_names_what_it_lacks(client, zone):
    reply = client.get(zone + "/setpoint").json()
    assert (reply["heating_setpoint"], reply["setpoint"], reply["cooling_setpoint"]) == (
        21,
        22.5,
        24,
    )
    assert (reply["status"], reply["sensors"], reply["pmv_now"]) == ("stale", ["tdb"], None)
    assert client.get(zone + "/pmv").json()["pmv"] is None
    assert client.get(zone + "/setpoint?field=ok").text == "0"


@pytest.mark.parametrize("bad", [-127, "unavailable", None])
def test_a_bad_value_is_refused_and_its_sensor_is_faulty_until_it_recovers(client, zone, bad):
    client.post(zone + "/readings", json=ROOM)
    held = client.get(zone + "/setpoint").json()["setpoint"]
    refused = client.post(zone + "/readings", json={"tdb": bad, "rh": 59})
    assert (refused.status_code, refused.json()["field"]) == (422, "tdb")
    reply = client.get(zone + "/setpoint").json()
    assert (reply["status"], reply["sensors"], reply["setpoint"]) == ("degraded", ["tdb"], held)
    assert client.get(zone + "/readings").json()["sensors"]["rh"]["value"] == 59
    client.post(zone + "/readings", json={"tdb": 25})
    assert client.get(zone + "/setpoint").json()["status"] == "ok"


def test_a_removed_sensor_can_be_forgotten(client, zone):
    client.post(zone + "/readings", json=ROOM | {"tr": 85})
    assert client.delete(zone + "/readings?sensor=tr").status_code == 204
    assert client.get(zone + "/setpoint").json()["status"] == "ok"


def test_a_profile_in_fahrenheit(client, zone):
    profile = {"clo": 0.5, "units": "ip", "step": 1, "name": "Salle 2 – <étage>"}
    assert client.put(zone, json=profile).status_code == 200
    assert client.get(zone).json()["profile"] == profile
    assert client.get(zone + "/setpoint").json()["cooling_setpoint"] == 75
    client.post(zone + "/readings", json={"tdb": 30, "units": "si"})
    client.post(zone + "/readings", json={"dew_point": 60})
    sensors = client.get(zone + "/readings").json()["sensors"]
    assert (sensors["tdb"]["value"], sensors["dew_point"]["value"]) == (86, 60)
    assert client.get(zone + "/setpoint").json()["dew_point"] == pytest.approx(60, abs=1e-3)


@pytest.mark.parametrize(
    ("method", "tail", "fields", "field"),
    [
        ("PUT", "", {"clo": 9}, "clo"),
        ("PUT", "", {"min_setpoint": 31}, "min_setpoint"),
        ("PUT", "", {"timezone": "../etc"}, "timezone"),
        ("PUT", "", {"timezone": "Mars/Olympus"}, "timezone"),
        ("PUT", "", {"elapsed": 5}, "elapsed"),
        ("PUT", "", {"name": "a\0b"}, "name"),
        (
            "PUT",
            "",
            {"fallback_setpoint": 20, "fallback_heating_setpoint": 21},
            "fallback_setpoint",
        ),
        ("PUT", "%00", {}, "id"),
        ("POST", "/readings", {"temperature": 22, "rh": 50}, "temperature"),
        ("POST", "/readings", {"rh": 50, "dew_point": 10}, "dew_point"),
        ("POST", "/readings", {}, None),
        ("POST", "/votes", {"vote": 4}, "vote"),
        ("POST", "/votes", {"vote": True}, "vote"),
        ("POST", "/votes", {"vote": 1, "tdb": 85}, "tdb"),
        ("POST", "/votes", {}, "vote"),
        ("GET", "/setpoint", {"tdb": 20}, "tdb"),
    ],
)
def test_bad_input_changes_nothing(client, zone, method, tail, fields, field):
    before = [client.get(zone + part).json() for part in ("", "/readings", "/votes")]
    refused = client.request(method, zone + tail, json=fields)
    assert (refused.status_code, refused.json()["field"]) == (422, field)
    assert [client.get(zone + part).json() for part in ("", "/readings", "/votes")] == before


def test_zones_are_listed_in_pages(client, zone):
    names = {f"page-{n}" for n in range(5)}
    for name in names:
        client.put(f"/zones/{name}", json={})
    listed, after = [], ""
    while after is not None:
        page = client.get("/zones", params={"limit": 2, "after": after}).json()
        listed += [found["id"] for found in page["zones"]]
        after = page["next"]
    assert names <= set(listed)
    assert len(listed) == len(set(listed)) == page["count"]


def test_votes_are_exported_and_go_with_their_zone(client, zone):
    client.post(zone + "/votes", json={"vote": -1, "voter": "=ada@example.org"})
    client.post(zone + "/readings", json=ROOM)
    client.post(zone + "/votes", json={"vote": 2})
    assert client.post(zone + "/votes?vote=0.5&clo=1").json() == {"count": 3}
    page = client.get(zone + "/votes?limit=2").json()
    assert (page["count"], [v["tdb"] for v in page["votes"]]) == (3, [None, 29])
    (last,) = client.get(zone + "/votes", params={"after": page["next"]}).json()["votes"]
    assert (last["vote"], last["clo"]) == (0.5, 1)
    exported = client.get(zone + "/votes?format=csv").text
    assert [row["vote"] for row in csv.DictReader(exported.splitlines())] == ["-1.0", "2.0", "0.5"]
    assert "example.org" not in exported

    assert client.delete(zone).status_code == 204
    assert client.get(zone + "/votes").status_code == client.delete(zone).status_code == 404
    client.put(zone, json={})
    assert client.get(zone + "/votes").json() == {"count": 0, "votes": [], "next": None}
    assert client.get(zone + "/readings").json() == {"sensors": {}, "history": []}


def test_cold_votes_raise_the_band_within_its_bound(client, zone):
    client.put(zone, json={"clo": 0.5, "vr": 0.1, "max_heating_setpoint": 28})
    client.post(zone + "/readings", json={"tdb": 24.7, "rh": 50})
    before = client.get(zone + "/setpoint").json()
    for _ in range(30):
        client.post(zone + "/votes", json={"vote": -2})
    eventually(lambda: client.get(zone + "/setpoint").json()["vote_offset"] == 2)
    after = client.get(zone + "/setpoint").json()
    for name in ("heating_setpoint", "setpoint", "cooling_setpoint"):
        assert after[name] - before[name] == pytest.approx(2, abs=0.31)
    client.put(zone, json={"clo": 0.5, "max_vote_offset": 0})
    assert client.get(zone + "/setpoint").json()["vote_offset"] == 0


def test_words_and_weather_come_back_as_they_were_sent(client, zone):
    client.put(zone, json={"units": "ip", "offset": 1.8})
    sent = {
        "tdb": 72,
        "rh": 50,
        "t_out": 50,
        "t_running_mean": 59,
        "clo": "ashrae55",
        "mode": "heat",
    }
    client.post(zone + "/readings", json=sent).raise_for_status()
    sensors = client.get(zone + "/readings").json()["sensors"]
    assert {name: sensor["value"] for name, sensor in sensors.items()} == sent
    assert client.get(zone).json()["t_running_mean"] == 59
    client.post(zone + "/votes?vote=0")
    (vote,) = client.get(zone + "/votes").json()["votes"]
    assert (vote["offset"], vote["t_out"], vote["t_running_mean"]) == (1.8, 50, 59)
