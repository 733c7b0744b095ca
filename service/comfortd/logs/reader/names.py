"""What the name of a column or a point says: its role, its zone and its unit."""

import re
from dataclasses import dataclass

_WORD = re.compile(r"CO2|co2|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_BRACKETS = re.compile(r"\s*[\[(]([^\])]*)[\])]")
# A twin column's number, a logger's serial number, or a simulation's time step.
_ASIDE = re.compile(r"\s*\((?:column \d+|[^)]*S/N[^)]*|Hourly|TimeStep)\)")
_GLUED = re.compile(r"(?i)(?<![a-z])(room|rm|zone|zn|space|air|eff)(?=temp|hum|rh\b|clg|htg)")
_UNIT_AT_END = re.compile(
    r"(?i)(?:[°º\ufffd]\s*[CFK]|[ _]deg(?:rees)?[ _]?[CFK]|[ _](?:celsius|fahrenheit|kelvin|fpm|pct"
    r"|percent)|%(?<!^%)\s*(?:rh)?|[ _]m/s)$"
)
UNITS = {
    **dict.fromkeys(["c", "celsius"], "°C"),
    **dict.fromkeys(["f", "fahrenheit"], "°F"),
    **dict.fromkeys(["k", "kelvin"], "K"),
    **dict.fromkeys(["%", "%rh", "rh", "rh%", "%rf", "%rel", "pct", "percent"], "%"),
    **dict.fromkeys(["m/s", "mps"], "m/s"),
    **dict.fromkeys(["fpm", "ft/min"], "ft/min"),
    **{unit: unit for unit in ("ft/s", "cm/s", "met", "clo", "g/kg", "g/m3", "ppm")},
}
UNIT_NOISE = r"[°º˚\ufffdâ\s._]|deg(?:rees?)?"

_TEMPERATURE = "temp|temperature|temperatur|température|temperatura|tmp|raumtemperatur"
_SETPOINT = "setpoint|set point|setpt|stpt|sp|spt|set|target|sollwert|consigne"
# The first role with a phrase for each of its patterns is the name's.
_ROLES = {
    "heating_setpoint": [f"{_SETPOINT}|hsp|htgsp", "heating|heat|htg|hsp|htgsp"],
    "cooling_setpoint": [f"{_SETPOINT}|csp|clgsp", "cooling|cool|clg|csp|clgsp"],
    "setpoint": [_SETPOINT],
    "dew_point": ["dew point|dewpoint|dewpt|dew|tdp|taupunkt"],
    "rh": ["rh|humidity|humid|hum|relhum|humidité|humedad|(?:luft|raum)?feuchte|luftfeuchtigkeit"],
    "tr": ["tr|mrt|radiant"],
    "vr": ["vr"],
    "v": ["^v$|air speed|airspeed|velocity|vel"],
    "met": ["met|metabolic"],
    "clo": ["clo|clothing"],
    "tdb": [f"{_TEMPERATURE}|tdb|ta|t|dry bulb|drybulb|znt|zat|rmt|tair|oat|tout|außentemperatur"],
    "occupied": ["occupied|occupancy|occupants?|occ|presence|people|belegung"],
}
_OUTDOORS = (
    "outdoors?|outside|out|oa|oat|osa|tout|external|exterior|ext|weather|außen\\w*|aussen\\w*"
)
# Other air, other quantities, and figures about a reading.
_OTHER = (
    "supply|return|discharge|exhaust|mixed|sat|dat|rat|mat|sa|da|ra|ma|duct|coil|water|chw|hw|chws"
    "|chwr|hws|hwr|chilled|boiler|vorlauf|zuluft|abluft|wet|globe|operative|surface|ratio|absolute"
    "|co2|flow|airflow|cfm|pressure|fan|valve|damper|battery|cpu|wind|energy|power|min|max|minimum"
    "|maximum|std|delta|offset|error|alarm|unocc|unoccupied|units?|colou?r"
    "|heat index|feels|apparent|humidex|fridge|freezer"
)
_FILLER = (
    f"{_TEMPERATURE}|air|indoors?|inside|in|relative|rel|sensor|binary|value|present|mean|avg"
    "|average|actual|current|effective|eff|active|count|status|state|rate|insulation|level|point"
    "|history|of"
)
_PLACE = "zone|zn|room|rm|space|raum"


@dataclass(frozen=True)
class Meaning:
    role: str | None
    zone: str
    unit: str | None


def words(name: str) -> str:
    """A name's words in lower case, without whatever it has in brackets."""
    return " ".join(_WORD.findall(_BRACKETS.sub("", name))).lower()


def has(pattern: str, text: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", text) is not None


def unit_of(text: str) -> str | None:
    return UNITS.get(re.sub(UNIT_NOISE, "", text.lower().replace("℃", "c").replace("℉", "f")))


def zone_key(zone: str) -> str:
    """The same for "Room 214", "RM214" and "room_214"."""
    return " ".join(w for w in _WORD.findall(zone) if not has(_PLACE, w.lower())).lower()


def meaning(name: str) -> Meaning:
    bare, unit = _without_unit(name)
    text = " ".join(_WORD.findall(bare)).lower()
    role = next((r for r, needs in _ROLES.items() if all(has(n, text) for n in needs)), None)
    if role is None and unit in ("°C", "°F"):
        role = "tdb"
    said = "|".join([_FILLER, *_ROLES.get(role or "", [])])
    if role and "setpoint" in role:
        said += f"|occ|occupied|{_ROLES['tdb'][0]}"
        role = None if has(f"{_ROLES['rh'][0]}|{_OUTDOORS}", text) else role
    if has(_OUTDOORS, text):
        role = "t_out" if role == "tdb" else None
    if has(_OTHER, text) or (role == "rh" and unit not in (None, "%")):
        role = None
    return Meaning(role, zone_in(bare, said), unit)


def zone_in(name: str, said: str = _FILLER) -> str:
    """The stretch of a name that is left when the words for the quantity are taken off its ends."""
    found = list(_WORD.finditer(name))
    text = [word[0].lower() for word in found]
    spent = {i for i, word in enumerate(text) if re.fullmatch(f"{said}|{_PLACE}", word)}
    for i in range(len(text) - 1):
        if re.fullmatch(said, f"{text[i]} {text[i + 1]}"):
            spent |= {i, i + 1}
    left = [i for i in range(len(text)) if i not in spent]
    if not left:
        return ""
    start = left[0] - (left[0] > 0 and has(_PLACE, text[left[0] - 1]))
    # "Room" belongs to "living room", and not to "RM214 ROOM".
    last = left[-1] + (text[left[-1]].isalpha() and text[left[-1] + 1 :][:1] == ["room"])
    zone = name[found[start].start() : found[last].end()]
    for i in sorted(spent, reverse=True):
        if left[0] < i < left[-1] and not has(_PLACE, text[i]):
            cut, end = (found[j].start() - found[start].start() for j in (i, i + 1))
            zone = zone[:cut] + zone[end:]
    return zone


def _without_unit(name: str) -> tuple[str, str | None]:
    name = _GLUED.sub(r"\1 ", _ASIDE.sub("", name))
    for bracket in _BRACKETS.finditer(name):
        if (unit := unit_of(bracket[1])) or bracket[1] in ("", "-"):
            return name.replace(bracket[0], ""), unit
    if (end := _UNIT_AT_END.search(name)) and end.start():
        return name[: end.start()] + " rh" * end[0].lower().endswith("rh"), unit_of(end[0])
    # A last letter is a unit only straight after the quantity: "Temp Zone C" is a zone's.
    letter = re.fullmatch(
        rf"(?i)(.*(?:{_TEMPERATURE}|{_SETPOINT}|tdb|\bt|_out|point))[ _]([CFK])", name
    )
    return (letter[1], unit_of(letter[2])) if letter else (name, None)
