"""From devices' objects to a draft: one zone for each room, and the rows that it can use."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from comfortd.connectors.bacnet.numbers import INPUTS
from comfortd.connectors.bacnet.objects import NAMES
from comfortd.connectors.bacnet.roles import Guess, guess, in_degrees, words
from comfortd.connectors.contract import Point
from comfortd.inputs.vocabulary import PLACE, has
from comfortd.sites.fields import SENSORS

# The way to a controller, which supervisors put in front of its names.
_PATH = re.compile(
    r"^.*\b(?:nae|nce|nie|sne|snc|jace|n 2|fcb?|mstp|ms tp|trunk|bus|net|network|bacnet|drivers"
    r"|application)\b(?: \d+\b)?"
)
_FOLDERS = re.compile(r"\b(?:points|programming)\b")
_EDGES = ("heating_setpoint", "cooling_setpoint")
_LONGEST = 56  # of an id's 64 characters, which leaves room for a number

Place: TypeAlias = tuple[str, ...]


class Object(NamedTuple):
    kind: int
    instance: int
    name: str
    unit: str | None


class Device(NamedTuple):
    address: str
    instance: int
    name: str
    objects: list[Object]


class Row(NamedTuple):
    point: Point
    note: str
    usable: bool

    def refused(self, why: str) -> "Row":
        return Row(self.point, f"{self.note} ({why})", False)


def drafted(devices: Sequence[Device], building: str) -> list[Row]:
    """A row for each object. Rooms of different devices stay apart, even with one name."""
    rooms = [(x, *room) for x in devices for room in _rooms(x).items()]
    labels = [_label(device, place) for device, place, _ in rooms]
    ids, taken, rows = {}, {building}, []
    # Rooms with a temperature have the first choice of id.
    for n in sorted(range(len(rooms)), key=lambda n: all(x.field != "tdb" for _, x in rooms[n][2])):
        name, count = labels[n], 1
        while name in taken:
            name = f"{labels[n]}-{(count := count + 1)}"
        ids[n] = name
        taken.add(name)
    for n, (device, _, members) in enumerate(rooms):
        guesses = [x for _, x in members]
        # Inputs come first, as the first row for a field is the one that is used.
        for found, guessed in sorted(members, key=lambda x: x[0].kind not in INPUTS):
            field, why = _in_room(guessed.field, found.unit, guesses)
            target = building if field == "t_out" else ids[n]
            where, written = f"{NAMES[found.kind]}:{found.instance}", field not in SENSORS
            point = Point(target, field, device.address, where, found.unit or "", written=written)
            row = Row(point, found.name, bool(field))
            rows.append(row.refused(why) if why else row)
    return rows


def settled(rows: Sequence[Row]) -> list[Row]:
    """Keep the first row for each field, in the rooms that have an air temperature."""
    measured = {x.point.target for x in rows if x.usable and x.point.field == "tdb"}
    taken, kept = set(), []
    for row in rows:
        target, field = row.point.target, row.point.field
        why = ""
        if field != "t_out" and target not in measured:
            why = "its room has no air temperature"
        elif (target, field) in taken:
            why = "an earlier row has that target and field"
        elif row.usable:
            taken.add((target, field))
        kept.append(row.refused(why) if why and row.usable else row)
    return kept


def profiles(rows: Sequence[Row], building: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A site file's buildings and zones. The building has the units of most of its rooms."""
    air = [x.point for x in rows if x.usable and x.point.field == "tdb"]
    units = {x.target: "ip" if x.unit == "°F" else "si" for x in air if x.unit}
    counts = Counter(units.values())
    usual = "ip" if counts["ip"] > counts["si"] else "si"
    zones = {x.target: {"building": building} for x in air}
    for zone, own in units.items():
        if own != usual:
            zones[zone]["units"] = own
    return {building: {"units": usual}}, zones


def _rooms(device: Device) -> dict[Place, list[tuple[Object, Guess]]]:
    guesses = [(x, guess(x.name, x.kind, x.unit)) for x in device.objects]
    own = " ".join(x for x in words(device.name) if not has(PLACE, x))
    places = [
        tuple(f" {' '.join(x.place)} ".replace(f" {own} ", " ", 1).split()) for _, x in guesses
    ]
    measured = {place for place, (_, x) in zip(places, guesses, strict=True) if x.field == "tdb"}
    rooms = defaultdict(list)
    for place, member in zip(places, guesses, strict=True):
        # On a device with one room, a name need not repeat which room that is.
        holding = [x for x in measured if len(measured) == 1 and set(place) <= set(x)]
        rooms[holding[0] if holding else place].append(member)
    return rooms


def _in_room(field: str, unit: str | None, room: Sequence[Guess]) -> tuple[str, str]:
    """What a guess comes to beside the room's others, or why it comes to nothing."""
    fields = {x.field for x in room}
    if field.endswith(("setpoint", "offset")) and not in_degrees(unit):
        return "", "its unit is not a temperature's"
    if field == "base_setpoint" and any(x.endswith(_EDGES) for x in fields):
        return "", "its room has heating or cooling setpoints"
    if field in _EDGES and any(x.startswith("occupied_") for x in fields):
        return "", "its room has occupied setpoints"
    if field in _EDGES and any(x.set_back for x in room):
        return f"occupied_{field}", ""  # the controller has others for an empty room
    return field, ""


def _label(device: Device, place: Place) -> str:
    text = unicodedata.normalize("NFKD", " ".join([*words(device.name), *place]))
    text = text.encode("ascii", "ignore").decode()
    own = " ".join(words(device.name))
    for name in (_PATH.sub("", text), _PATH.sub("", own), text):
        if label := "-".join(re.findall("[a-z0-9]+", _FOLDERS.sub("", name))):
            return label[-_LONGEST:].lstrip("-")
    return f"device-{device.instance}"
