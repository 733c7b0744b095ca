"""What the name of a column or a point says: its role, its zone and its unit."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from comfortd.inputs.vocabulary import (
    AIR_TEMPERATURE,
    COOLING,
    HEATING,
    HUMIDITY,
    OCCUPIED,
    OTHER,
    OUTDOORS,
    PLACE,
    PLANT,
    SET_BACK,
    SETPOINT,
    TEMPERATURE,
    WORD,
    spaced,
)
from comfortd.inputs.vocabulary import has as has
from comfortd.logs.reader.header import plain_name

_BRACKETS = re.compile(r"\s*[\[(]([^\])]*)[\])]")
# A twin column's number, a logger's serial number, or a simulation's time step.
_ASIDE = re.compile(r"\s*\((?:column \d+|[^)]*S/N[^)]*|Hourly|TimeStep)\)")
_GLUED = re.compile(r"(?i)(?<![a-z])(room|rm|zone|zn|space|air|eff)(?=temp|hum|rh\b|clg|htg)")
_UNIT_AT_END = re.compile(
    r"(?i)(?:[°º\ufffd]\s*[CFK]|[ _]deg(?:rees)?[ _]?[CFK]|[ _](?:celsius|fahrenheit|kelvin|fpm|pct"
    r"|percent)|%(?<!^%)\s*(?:rh)?|[ _]m/s)$"
)
_UNITS = {
    **dict.fromkeys(["c", "celsius"], "°C"),
    **dict.fromkeys(["f", "fahrenheit"], "°F"),
    **dict.fromkeys(["k", "kelvin"], "K"),
    **dict.fromkeys(["%", "pct", "percent"], "%"),
    **dict.fromkeys(["%rh", "rh", "rh%", "%rf", "%rel", "percentrelativehumidity"], "%RH"),
    **dict.fromkeys(["m/s", "mps"], "m/s"),
    **dict.fromkeys(["fpm", "ft/min"], "ft/min"),
    **{unit: unit for unit in ("ft/s", "cm/s", "met", "clo", "g/kg", "g/m3", "ppm")},
}

# The first role with a phrase for each of its patterns is the name's.
_ROLES = {
    "heating_setpoint": [f"{SETPOINT}|hsp", f"{HEATING}|temp low"],
    "cooling_setpoint": [f"{SETPOINT}|csp", f"{COOLING}|temp high"],
    "setpoint": [SETPOINT],
    "dew_point": ["dew point|dewpoint|dewpt|dew|tdp|taupunkt"],
    "rh": [f"{HUMIDITY}|zn h"],
    "tr": ["tr|mrt|radiant"],
    "vr": ["vr"],
    "v": ["^v$|air speed|airspeed|velocity|vel"],
    "met": ["met|metabolic"],
    "clo": ["clo|clothing"],
    "tdb": [f"{AIR_TEMPERATURE}|oat|tout|außentemperatur"],
    "occupied": [f"{OCCUPIED}|occupants?|presence|people|belegung"],
}
_OTHER = f"{PLANT}|{OTHER}|{SET_BACK}"
_FILLER = (
    f"{TEMPERATURE}|air|indoors?|inside|in|relative|rel|sensor|binary|value|present|mean|avg"
    "|average|actual|current|effective|eff|active|count|status|state|rate|insulation|level|point"
    "|history|of|climate|celsius|fahrenheit"
)
_BEFORE_UNIT = rf"{TEMPERATURE}|{SETPOINT}|tdb|\bt|_out|point"


@dataclass
class Meaning:
    """`rank` is 2 if the name says that it is a room's, and 0 if only a unit gives the role."""

    role: str | None
    zone: str
    unit: str | None
    rank: int


def words(name: str) -> str:
    """A name's words in lower case, without whatever it has in brackets."""
    return " ".join(WORD.findall(_BRACKETS.sub("", name))).lower()


def unit_of(text: str) -> str | None:
    return _UNITS.get(re.sub(r"[°º˚\ufffdâ\s._-]|deg(?:rees?)?", "", plain_name(text).lower()))


@lru_cache(maxsize=1 << 16)
def zone_key(zone: str) -> str:
    """The same for "Room 214", "RM214" and "room_214"."""
    return " ".join(w for w in WORD.findall(zone) if not has(PLACE, w.lower())).lower()


@lru_cache(maxsize=1 << 16)
def meaning(name: str, unit_beside: str = "") -> Meaning:
    bare, unit = _without_unit(name)
    unit = unit_of(unit_beside) or unit
    text = " ".join(WORD.findall(bare)).lower()
    role = named = next((r for r, x in _ROLES.items() if all(has(n, text) for n in x)), None)
    # Of a device that is named for both, the unit or else the last word says which this is.
    if role == "rh" and has(f"(?:{TEMPERATURE})$", text):
        role = named = "tdb"
    if role in (None, "tdb", "rh"):
        role = {"°C": "tdb", "°F": "tdb", "%RH": "rh"}.get(unit or "", role)
    said = "|".join([_FILLER, *_ROLES.get(role or "", []), *_ROLES["rh"]])
    if role and "setpoint" in role:
        said += f"|occ|occupied|{_ROLES['tdb'][0]}"
        role = None if has(f"{_ROLES['rh'][0]}|{OUTDOORS}", text) else role
    if has(OUTDOORS, text):
        role = "t_out" if role == "tdb" else None
    percent = (unit or "").startswith("%")
    if has(_OTHER, text) or (unit and percent != (role == "rh") and role != "occupied"):
        role = None
    rank = 1 + has(f"indoors?|inside|{PLACE}", text) if named or unit == "%RH" else 0
    return Meaning(role, zone_in(bare, said), unit, rank - 2 * has("count|people", text))


def zone_in(name: str, said: str = _FILLER) -> str:
    """The stretch of a name that is left when the words for the quantity are taken off its ends."""
    found = list(WORD.finditer(name))
    text = [word[0].lower() for word in found]
    spent = {i for i, word in enumerate(text) if re.fullmatch(f"{said}|{PLACE}", word)}
    pairs = [i for i, two in enumerate(pairwise(text)) if re.fullmatch(said, " ".join(two))]
    spent |= {*pairs, *(i + 1 for i in pairs)}
    left = [i for i in range(len(text)) if i not in spent]
    if not left:
        return ""
    start = left[0] - (left[0] > 0 and has(PLACE, text[left[0] - 1]))
    # "Room" belongs to "living room", and not to "RM214 ROOM".
    last = left[-1] + (text[left[-1]].isalpha() and text[left[-1] + 1 :][:1] == ["room"])
    begin, end = found[start].start(), found[last].end()
    for opening, closing in ('""', "''", "()", "[]", "“”", "‘’", "«»"):
        inner = name[begin:end]
        end += name[end:].startswith(closing) and opening in inner
        begin -= name[:begin].endswith(opening) and closing in inner
    for i in sorted(spent, reverse=True):
        if left[0] < i < left[-1] and not has(PLACE, text[i]):
            cut, resume = found[i].start(), found[i + 1].start()
            name, end = name[:cut] + name[resume:], end - (resume - cut)
    return name[begin:end]


def _without_unit(name: str) -> tuple[str, str | None]:
    name = spaced(_GLUED.sub(r"\1 ", _ASIDE.sub("", name)))
    for bracket in _BRACKETS.finditer(name):
        if (unit := unit_of(bracket[1])) or bracket[1] in ("", "-"):
            return name.replace(bracket[0], ""), unit
    if (end := _UNIT_AT_END.search(name)) and end.start():
        return name[: end.start()], unit_of(end[0])
    # A last letter is a unit only straight after the quantity: "Temp Zone C" is a zone's.
    letter = re.fullmatch(rf"(?i)(.*(?:{_BEFORE_UNIT}))[ _]([CFK])", name)
    return (letter[1], unit_of(letter[2])) if letter else (name, None)
