"""From ``discover`` through ``import`` to ``check``, against rusty-bacnet."""

import csv
import json
import re
import sqlite3
from contextlib import closing

import pytest
import yaml
from typer.testing import CliRunner

from comfortd.cli import app
from tests.connectors.peers.bacnet import FAHRENHEIT, HUMIDITY, PORT, rusty_devices
from tests.namespace import isolated

HEATING, COOLING = "occupied_heating_setpoint", "occupied_cooling_setpoint"
# Made up, in five vendors' manner: the device's name, what precedes an object's, and the objects.
VENDORS = [
    ("NAE-2", "NAE-2/FC-1.VMA-{n}.", {"ZN-T": "tdb", "ZN-H": "rh", "OCCHTG-SP": HEATING,
     "OCCCLG-SP": COOLING, "UNOCCHTG-SP": "", "EFFCLG-SP": "", "ZN-SP": "", "DA-T": "",
     "WC-ADJ": "device_offset", "OCC-S": "motion"}),
    ("PXC1", "HQ.RM{n}:", {"ROOM TEMP": "tdb", "DAY HTG STPT": HEATING, "DAY CLG STPT": COOLING,
     "NGT HTG STPT": "", "CTL STPT": "", "RM STPT MAX": "", "AUX TEMP": ""}),
    ("VAV {n}", "", {"Space Temperature Local": "tdb", "Space Temperature Setpoint BAS":
     "base_setpoint", "Space Temperature Setpoint Active": "", "Discharge Air Temperature": "",
     "Occupied Standby Heat Setpoint": ""}),
    ("Stat_{n}", "Stat_{n}_", {"RoomTemp": "tdb", "RoomHumidity": "rh", "OccHeatSetpt": HEATING,
     "OccCoolSetpt": COOLING, "StandbyCoolSetpt": "", "HeatSetptLimit": "", "PIR": "motion"}),
    ("LGR", "office_{n}_", {"zone_temp": "tdb", "occ_htg_stpt": HEATING, "occ_clg_stpt": COOLING,
     "eff_htg_stpt": "", "hi_zone_temp_alarm_stpt": "", "stpt_adj": "device_offset"}),
]  # fmt: skip
PLANT = {"OA-T": "t_out", "SA-T": "", "SA-SP": "", "Occ Clg SP": ""}


def add(objects, name, field):
    facts = {"name": name, "units": HUMIDITY if field == "rh" else FAHRENHEIT}
    if field == "motion":
        kind, facts = "binary-input", {"name": name}
    elif field != "device_offset" and re.search("(?i)sp$|stpt|setp", name):
        kind, facts = "analog-value", facts | {"set": {"relinquish_default": 72}}
    else:
        value = {"rh": 40, "device_offset": 0}.get(field, 71)
        kind, facts = "analog-input", facts | {"present_value": value}
    objects[point := f"{kind}:{len(objects) + 1}"] = facts
    return point


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COMFORTD_DATABASE_URL", "sqlite:///site.db")
    with isolated(), rusty_devices() as call:
        yield call


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def write_connectors(folder, *others):
    first = {"name": "bms", "protocol": "bacnet", "address": "127.0.0.2", "points": "points.csv"}
    connectors = [first, *(first | x for x in others)]
    (folder / "connectors.yaml").write_text(json.dumps({"connectors": connectors}))


def dump():
    with closing(sqlite3.connect("site.db")) as database:
        return list(database.iterdump())


def test_thirty_boxes_of_five_vendors_need_no_edit(call, tmp_path):
    devices, rooms = {"AHU-1": {}}, {}
    for name, field in PLANT.items():
        add(devices["AHU-1"], name, field)
    for n, (device, prefix, names) in enumerate(VENDORS * 6, 101):
        objects = devices.setdefault(device.format(n=n), {})
        port = PORT + list(devices).index(device.format(n=n))
        points = {add(objects, prefix.format(n=n) + x, field): field for x, field in names.items()}
        rooms[n] = {(port, point, field) for point, field in points.items() if field}
    asked = []
    for port, (name, objects) in enumerate(devices.items(), PORT):
        call("start", port, objects, {"device_name": name})
        asked += ["--device", f"127.0.0.1:{port}"]

    assert run("discover", "127.0.0.2", *asked, "--out", "points.csv").exit_code == 0
    targets = {}
    for x in csv.DictReader((tmp_path / "points.csv").read_text("utf-8-sig").splitlines()):
        if not x["target"].startswith("#"):
            port = int(re.search(r":(\d+)", x["device"])[1])
            targets.setdefault(x["target"], set()).add((port, x["point"], x["field"]))
    assert targets.pop("building") == {(PORT, "analog-input:1", "t_out")}
    assert {int(name[-3:]): rows for name, rows in targets.items()} == rooms
    assert {"vma-101", "vav-103", "stat-104"} <= targets.keys()

    assert "31 created" in run("import", "points-site.yaml").output
    write_connectors(tmp_path)
    before, checked = dump(), run("check", "connectors.yaml")
    assert checked.exit_code == 0, checked.output
    sent = [float(x) for x in re.findall(r"setpoint=([\d.]+) °F", checked.output)]
    assert len(sent) == 54
    assert all(65 < x < 83 for x in sent)
    assert "assumption stands in" not in checked.output.split("vma-101 would")[1].split("\n")[0]
    assert dump() == before


@pytest.fixture
def check(call, tmp_path):
    objects = {}
    for name in ("ZN-T", "Occ Htg SP", "Clg SP", "Dial"):
        add(objects, name, "device_offset" if name == "Dial" else "")
    call("start", PORT, objects, {})
    points = {"tdb": "analog-input:1", "heating": "analog-value:2", "cooling": "analog-value:3"}

    def check(fields, site=None, others=()):
        rows = ["target,field,device,point"]
        for field in fields.split():
            point = next((x for word, x in points.items() if word in field), "analog-input:4")
            rows.append(f"den,{field},127.0.0.1:{PORT},{point}")
        (tmp_path / "points.csv").write_text("\n".join(rows))
        write_connectors(tmp_path, *others)
        if site:
            (tmp_path / "site.yaml").write_text(yaml.safe_dump(site))
            run("import", "site.yaml")
        return run("check", "connectors.yaml")

    return check


DEN = {"zones": {"den": {"clo": 1}}}
SCHEDULED = {"zones": {"den": {"clo": 1, "schedule": "Mon-Fri 08:00-18:00"}}}


@pytest.mark.parametrize(
    ("fields", "site", "code", "said"),
    [
        ("cooling_setpoint", DEN, 1, "den has a setpoint but no air temperature"),
        ("cooling_setpoint", DEN, 1, "den would be sent cooling_setpoint=nothing"),
        ("tdb heating_setpoint", SCHEDULED, 1, "its setback to 'Occ Htg SP'"),
        ("tdb heating_setpoint", DEN, 0, "°F"),
        ("tdb cooling_setpoint", SCHEDULED, 0, "den would be sent cooling_setpoint="),
        (f"tdb {HEATING} cooling_setpoint", DEN, 1, "use one kind"),
        ("tdb", {"zones": {"hall": {}}}, 1, "den is no zone or building"),
        ("tdb cooling_setpoint", {"buildings": {"den": {}}}, 1, "has no cooling_setpoint"),
        (f"tdb {HEATING} offset", DEN, 0, "use device_offset"),
    ],
)
def test_whole_zones_are_judged(check, fields, site, code, said):
    checked = check(fields, site)
    assert (checked.exit_code, said in checked.output) == (code, True), checked.output


def test_connectors_may_share_neither_a_port_nor_a_written_point(check):
    others = [{"name": "twin", "address": "127.0.0.2/8"}, {"name": "far", "address": "127.0.0.3"}]
    checked = check("tdb cooling_setpoint", others=others)
    assert checked.exit_code == 1
    assert re.findall(r"(\w+ and \w+) both use UDP", checked.output) == ["bms and twin"]
    assert "bms and far both write analog-value:3" in checked.output


def test_no_database_is_made_or_migrated(check, tmp_path):
    checked = check("tdb cooling_setpoint")
    assert (checked.exit_code, "there is no database" in checked.output) == (0, True)
    assert not (tmp_path / "site.db").exists()
    with closing(sqlite3.connect("site.db")) as database:
        database.execute("CREATE TABLE other (x)")
    before = dump()
    assert "another release's" in check("tdb cooling_setpoint").output
    assert dump() == before
