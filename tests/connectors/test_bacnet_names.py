"""From objects' names to roles and rooms."""

import csv
from collections import defaultdict

import pytest

from comfortd.connectors.bacnet.objects import KINDS
from comfortd.connectors.bacnet.roles import guess
from comfortd.connectors.bacnet.rooms import Device, Object, drafted, profiles, settled
from comfortd.logs.reader.names import meaning
from tests.shared_data import shared_file

AI, AO, AV, BI = 0, 1, 2, 3
HEATING, COOLING = "occupied_heating_setpoint", "occupied_cooling_setpoint"


def device(name, *names, unit="°F"):
    objects = [Object(AV if "SP" in x else AI, n, x, unit) for n, x in enumerate(names)]
    return Device("192.0.2.7", 7, name, objects)


def live(*devices):
    rows = settled(drafted(devices, "building"))
    return {x.note: (x.point.target, x.point.field) for x in rows if x.usable}


@pytest.mark.parametrize(
    ("name", "kind", "field"),
    [
        ("SpaceTemp", AI, "tdb"),
        ("Room Temp North Wing", AI, "tdb"),
        ("HW-2 ZNT", AI, "tdb"),
        ("OAT", AI, "t_out"),
        ("Room 104 Occ Clg Stpt", AV, COOLING),
        ("HEATOCCSETPT", AV, HEATING),
        ("OHTGSP", AO, HEATING),
        ("DAY CLG STPT", AV, COOLING),
        ("Occ Heat Set Point Rm 12", AV, HEATING),
        ("HTG-SP", AV, "heating_setpoint"),
        ("ZNT-SP", AV, "base_setpoint"),
        ("Setpoint Adjust", AI, "device_offset"),
        ("OCC-SENSOR", BI, "motion"),
        ("PIR", BI, "motion"),
        ("Window Contact", BI, "window_open"),
        ("Occ Clg Stpt", AI, ""),
        *[
            (name, AV, "")
            for name in (
                *("Zone Discharge Air Temp", "Motor Temp", "Zone Temp Calibration", "Temp SP"),
                *("Unocc Htg SP", "Un-Occupied Heat SP", "UHTG STPT", "NGT CLG STPT", "UCSP"),
                *("Occupied Standby Cool Setpoint", "Night 2 Htg SP", "Active Heat Setpoint"),
                *("Zone High Temp SP", "ZN-T Alarm SP", "Occ Clg SP Max", "Occ Clg Flow SP"),
                *("Boiler 1 Heating Setpoint", "Supply Air Occ Htg SP", "Room Humidity SP"),
                "Occ Htg SP Status",
                *("OA Htg SP", "Zone Temp Offset", "AHU-1 Clg SP", "Occ Htg SP Ramp"),
            )
        ],
    ],
)
def test_roles_are_guessed_from_names(name, kind, field):
    assert guess(name, kind, "°F" if kind != BI else None).field == field


def test_logs_read_joined_names_too():
    assert meaning("VAV-1 CLGSETPT").role == "cooling_setpoint"
    assert meaning("VAV-1 HTGSTBY-SP").role is None
    assert meaning("Dayroom Temp").zone == "Dayroom"


def test_rooms_with_one_name_stay_apart():
    twins = live(
        device("NAE-1", "FC-1.VAV-3.ZN-T", "FC-2.VAV-3.ZN-T", "FC-2.VAV-3.ZN-SP"),
        device("building", "ZN-T"),
    )
    assert [target for target, _ in twins.values()] == ["vav-3", "vav-3-2", "vav-3-2", "building-2"]


def test_a_rooms_letter_is_no_part_of_the_description():
    names = ("RM101 Temp", "RM101S Temp", "RM101S Htg SP", "RM101A Temp", "RM101A Htg SP")
    targets = {name: target for name, (target, _) in live(device("F", *names)).items()}
    assert targets == {name: f"f-{name.split()[0][2:].lower()}" for name in names}


def test_a_devices_only_room_need_not_be_named_each_time():
    assert live(device("FCU", "Room 12 Temp", "Occ Htg SP", "Room 13 Occ Clg SP")) == {
        "Room 12 Temp": ("fcu-12", "tdb"),
        "Occ Htg SP": ("fcu-12", HEATING),
    }


@pytest.mark.parametrize(
    ("names", "fields"),
    [
        (("ZN-SP",), ["base_setpoint"]),
        (("ZN-SP", "Occ Htg SP", "Htg SP"), [HEATING]),
        (("Htg SP", "Unocc Htg SP"), [HEATING]),
    ],
)
def test_a_room_gets_one_kind_of_setpoint(names, fields):
    assert [x for _, x in live(device("VAV", "ZN-T", *names)).values()] == ["tdb", *fields]


def test_a_zone_keeps_units_that_are_not_its_buildings():
    devices = [device("A", "ZN-T"), device("B", "ZN-T"), device("会议室", "ZN-T", unit="°C")]
    buildings, zones = profiles(drafted(devices, "hq"), "hq")
    assert buildings == {"hq": {"units": "ip"}}
    assert (zones["a"], zones["device-7"]) == (
        {"building": "hq"},
        {"building": "hq", "units": "si"},
    )


def test_real_names_give_their_roles_and_no_wrong_write():
    def plain(field):
        same = {"base_setpoint": "setpoint", "motion": "occupied"}
        return same.get(field, field.removeprefix("occupied_"))

    sources, roles = defaultdict(list), []
    with shared_file("data/point-names.csv").open(encoding="utf-8") as file:
        for n, x in enumerate(csv.DictReader(file)):
            sources[x["source"]].append(Object(KINDS[x["type"]], n, x["name"], x["unit"] or None))
            roles.append(plain(x["role"]))
    # Before `settled`: the file has one name for each pattern, so few of its rooms are whole.
    rows = drafted([Device("192.0.2.7", 7, "", x) for x in sources.values()], "building")
    pairs = [(x, roles[int(x.point.point.split(":")[1])]) for x in rows if x.usable]
    wrong = [x for x, role in pairs if plain(x.point.field) != role]
    assert [x.note for x in wrong if x.point.written] == []
    assert len(pairs) - len(wrong) >= 0.9 * sum(map(bool, roles))
