"""What an object's name says: its role, and the place that it belongs to.

A name ends in a description, such as `Occ Htg SP`. The words around that are the place. A role
needs every word of the description to fit it.
"""

import re
from typing import NamedTuple

from comfortd.connectors.bacnet.numbers import ANALOG, BINARY, INPUTS, MULTI_STATE, Kind
from comfortd.inputs import vocabulary as v
from comfortd.inputs.vocabulary import has

_WORD = re.compile(rf"\d+[A-Za-z](?=[\W_]+\w|[A-Z][a-z])|{v.WORD.pattern}")
_SPELLINGS = {
    r"\b(?:un|non|not) occ\w*": "unocc",
    r"\bocc s$": "occ sensor",
    r"\bstand by\b": "standby",
    r"\bset (?:back|up)\b": "setback",
    r"\bset (?:point|pt)\b": "sp",
    r"\bdry bulb\b": "temp",
    r"\b(?:w c|wc|warm(?:er)? cool(?:er)?)(?: ?adj\w*)?\b": "sp adj",
    r"\b(?:zn|rm|za)([th])\b": r"zone \1",
    r"\brm([a-z]{1,2})(?= \d)": r"rm \1",  # a wing's letter
    r"\b(temperature|humidity)(?=[a-z]{2})": r"\1 ",
    r"\b(?:oat|osat|tout)\b": "oa t",
    # One letter for the state: occupied, unoccupied, standby, or actual.
    r"\b([ousae]) ?(htg|clg)(?= |sp|stpt)": r"\1_ \2 ",
    r"\b([ousae])?([hc])sp\b": r"\1_ \2sp",
    r"\bo_": "occ",
    r"\b[us]_": "unocc",
    r"\b[ae]_": "eff",
    r"\b_": "",
    r"\bhsp\b": "htg sp",
    r"\bcsp\b": "clg sp",
    r"\b(temp|set|sp|tempset)[fc]\b": r"\1",
    r"\b(?:deg(?:rees)? ?[fc]|nv[io]|nci)\b": "",
    r"(?<=temp )[fc]$": "",
    r"\b(?:[ab][iov]|ms[iov])(?: \d+)?\b": "",  # the object's own type and number
}
_TAGS = {
    "temperature": f"{v.AIR_TEMPERATURE}|temps",
    "humidity": f"{v.HUMIDITY}|h",
    "setpoint": v.SETPOINT,
    "heating": f"{v.HEATING}|ht",
    "cooling": f"{v.COOLING}|cl",
    "occupied": f"{v.OCCUPIED}|day|comfort",
    "set_back": f"{v.SET_BACK}|night|nite|eco|economy|away|vacant|holiday|sleep",
    "effective": "eff|effective|effect|act|actual|active|current|real|ctl|control|working|calc",
    "base": "base|common|com|nominal|center|centre",
    "dial": "adj|adjust|adjustment|dial|slider|thumbwheel|knob|offset|shift",
    "motion": "pir|motion|presence|movement",
    "sensor": "sensor|sens|sen|snsr|detector|detected",
    "window": "window|win|fenster",
    "room": f"{v.PLACE}|spc|indoors?|inside",
    "outdoors": v.OUTDOORS,
    "status": "status|sts|state|pv",
    "": "air|relative|rel|value|present|input|local|bas|contact|open|switch",
}
_ROOMS = (
    r"office|lobby|conf|conference|meeting|class\w*|lab|hall\w*|corridor|corr|kitchen|library|gym"
    "|reception|lounge|suite|studio|bedroom|cafe|cafeteria|auditorium|atrium|ward|area"
    "|vav|vma|cav|fcu|fpb|box|tstat|thermostat"
)
_A_ROOM = rf"(?:{v.PLACE}|{_ROOMS})(?: \d+[a-z]?| [a-z]\b)*"
_PLANT = (
    f"{v.PLANT}|sup|supl|sply|ret|rtn|disch|dsch|dis|exh|ea|mix|lat|eat|lwt|ewt|[a-z]{{1,3}}w[sr]t?"
    "|cw|dhw|hhw|hx|steam|glycol|loop|pump|tower|deck|plenum|preheat|ph|reheat|rht|econ\\w*|vfd"
)
_AIR_HANDLERS = "ahu?|rtu|mau|doas|erv|hrv|oau"
_OTHER = (
    f"{v.OTHER}|hi|high|lo|low|limit|lim|lmt|lockout|enable|reset|deadband|db|diff|band|bias|dew"
    r"|dewpoint|vlv|dmpr|flo|frost|freeze|protect\w*|override|ovr|default|warmup|cooldown|shed"
)


class Guess(NamedTuple):
    place: tuple[str, ...]
    field: str  # blank if there is no guess
    set_back: bool = False  # it is a setpoint for an empty room


def words(name: str) -> list[str]:
    """A letter stays with its number, as in "Room 101A Temp", unless it ends the name."""
    return [x.lower() for x in _WORD.findall(name)]


def guess(name: str, kind: int, unit: str | None) -> Guess:
    """A setpoint is known by its name alone, so its unit is for the caller to check."""
    parts = _spelt_out(name)
    tags = [next((tag for tag, x in _TAGS.items() if re.fullmatch(x, w)), None) for w in parts]
    start, end = _description(parts, tags)
    said = {tag for tag in tags[start:end] if tag}
    around = [x for n, x in enumerate(parts) if not (start <= n < end and tags[n] is not None)]
    place = tuple(x for x in around if not has(v.PLACE, x))
    before, after = " ".join(parts[:start]), " ".join(parts[end:])
    # Earlier words may qualify it. For a room's sensor a number ends that, as in "HW 2 ZN-T".
    near = re.split(r"\d+", before)[-1] if "room" in said and "setpoint" not in said else before
    if has(f"{_PLANT}|{_OTHER}|{v.SETPOINT}|{_TAGS['set_back']}", f"{near} {after}"):
        return Guess(place, "")
    if has(v.OUTDOORS, near):
        said.add("outdoors")
    elif has(f"{_A_ROOM}$", before) or has(f"^{_A_ROOM}", after):
        said.add("room")
    # In "Drive Temp" the unknown word is what is measured; in "Smith Room Temp" it is a name.
    vague = has(r"[^\W\d]{2,}$", before) or has(_AIR_HANDLERS, before)
    if vague and not said & {"room", "outdoors", "occupied", "motion", "window"}:
        return Guess(place, "")
    # Only a room's own sensor may end in any words. In "Temp Tolerance" they change its meaning.
    numbered = re.fullmatch(rf"(?:(?:(?:[a-z] )?\d+[a-z]?|\d+ [a-z]|{_A_ROOM})\b ?)*", after)
    if not numbered and not (kind == Kind.ANALOG_INPUT and "room" in said):
        return Guess(place, "")
    if kind not in ANALOG:
        return Guess(place, _state(said - {"room", "status"}, kind))
    if "setpoint" not in said:
        return Guess(place, _measurement(said, kind, unit))
    if has("|".join(_TAGS[x] for x in ("heating", "cooling", "effective", "dial")), before):
        return Guess(place, "")
    return Guess(place, _setpoint(said, kind), "set_back" in said)


def says_occupied(name: str) -> bool:
    """Whether a setpoint's name says that it is for a room in use."""
    return has(_TAGS["occupied"], " ".join(_spelt_out(name)))


def _spelt_out(name: str) -> list[str]:
    text = v.spaced(" ".join(words(name)))
    for pattern, plain in _SPELLINGS.items():
        text = re.sub(pattern, plain, text)
    return v.spaced(text).split()


def _description(parts: list[str], tags: list[str | None]) -> tuple[int, int]:
    """The last stretch of known words that says more than "room"."""
    telling = [n for n, tag in enumerate(tags) if tag not in (None, "", "room")]
    start = end = telling[-1] + 1 if telling else len(parts)
    while start and (
        tags[start - 1] is not None
        # The number in "Temp 2 SP" is a sensor's.
        or (start > 1 and parts[start - 1].isdigit() and has(v.TEMPERATURE, parts[start - 2]))
    ):
        start -= 1
    while end < len(parts) and tags[end] is not None:
        end += 1
    return start, end


def in_degrees(unit: str | None) -> bool:
    return unit in ("°C", "°F", "K", None)


def _state(said: set[str], kind: int) -> str:
    if kind not in BINARY | MULTI_STATE:
        return ""
    if said - {"sensor"} == {"window"}:
        return "window_open"
    if said <= {"motion", "occupied", "sensor"} and ("motion" in said or len(said) == 2):
        return "motion"
    return "occupied" if said - {"effective"} == {"occupied"} else ""


def _measurement(said: set[str], kind: int, unit: str | None) -> str:
    what = said - {"room", "sensor", "effective", "status"}
    # Gateways show some sensors as outputs, but a bare "RH" there is a reheat valve.
    if kind == Kind.ANALOG_OUTPUT and "temperature" not in said:
        return ""
    if what == {"humidity"}:
        return "rh" if unit in ("%", "%RH") or (unit is None and "room" in said) else ""
    if not in_degrees(unit) or not (unit or "temperature" in what):
        return ""
    if what - {"temperature"} == {"outdoors"}:
        return "t_out"
    return "tdb" if what == {"temperature"} or said - {"sensor"} == {"room"} else ""


def _setpoint(said: set[str], kind: int) -> str:
    what = said - {"setpoint", "room", "temperature"}
    if what == {"dial"}:
        return "device_offset"
    if kind in INPUTS:
        return ""
    for edge in ("heating", "cooling"):
        if what - {"occupied"} == {edge}:
            return f"{'occupied_' * ('occupied' in what)}{edge}_setpoint"
    return "base_setpoint" if what <= {"base", "occupied"} and (what or "room" in said) else ""
