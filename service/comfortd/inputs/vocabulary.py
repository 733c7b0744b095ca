"""The words in the names of a building's points, for trend logs and for live devices.

Each constant is a regular expression for whole words in lower case.
"""

import re
from functools import lru_cache

WORD = re.compile(r"CO2|co2|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")

TEMPERATURE = "temp|temperature|temperatur|température|temperatura|tmp|raumtemperatur"
AIR_TEMPERATURE = f"{TEMPERATURE}|tdb|ta|t|dry bulb|drybulb|znt|zat|rmt|tair"
HUMIDITY = (
    "rh|humidity|humid|humd|hum|relhum|humidité|humedad|(?:luft|raum)?feuchte|luftfeuchtigkeit"
)
SETPOINT = "setpoint|set point|setpnt|setpt|setp|stpt|stp|sp|spt|set|target|sollwert|consigne"
HEATING = "heating|heat|htg|hsp"
COOLING = "cooling|cool|clg|csp"
OCCUPIED = "occupied|occupancy|occ"
SET_BACK = "unocc|unoccupied|unoc|uocc|standby|stby|stdby|setback|ngt"
PLACE = "zone|zn|room|rm|space|raum"
OUTDOORS = (
    "outdoors?|outside|out|oa|oat|osa|tout|external|exterior|ext|weather|außen\\w*|aussen\\w*"
)
# Air and water that are not a room's, and the machines that they pass.
PLANT = (
    "supply|return|discharge|exhaust|mixed|sat|dat|rat|mat|sa|da|ra|ma|duct|water|chw|hw|chws"
    "|chwr|hws|hwr|chilled|boiler|vorlauf|zuluft|abluft|fridge|freezer|leaving|entering|pipe|tank"
    r"|slab|\w*(?:coil|chill|condens|evaporat|refrigera|compressor)\w*"
)
# Other quantities, and figures about a reading.
OTHER = (
    r"wet|globe|operative|surface|ratio|absolute|co2|\w*flow|cfm|pressure|fan|valve|damper|battery"
    "|cpu|wind|energy|power|min|max|minimum|maximum|std|delta|offset|error|alarm|alm|units?|colou?r"
    r"|index|feels\w*|apparent|humidex|wbgt|\w*(?:wetbulb|heatindex)\w*"
)

# What controllers with short names run together. Two letters could be part of any word, so few
# of those are here.
_PIECE = re.compile(
    f"{TEMPERATURE}|{HUMIDITY}|{SETPOINT}|{HEATING}|{COOLING}|{OCCUPIED}|{SET_BACK}|{PLACE}"
    "|air|eff|act|common|base|day|night|adj|adjust|offset|sensor|sens|sen|min|max|alm|alarm"
    "|dat|sat|rat|supply|outdoor|outside|oa"
)
_LONGEST = 32  # letters; it bounds the search


def has(pattern: str, text: str) -> bool:
    return re.search(rf"\b(?:{pattern})\b", text) is not None


def spaced(name: str) -> str:
    """With spaces in each word that is made wholly of known ones, such as HTGOCC."""
    return WORD.sub(lambda word: " ".join(_pieces(word[0])) or word[0], name)


@lru_cache(maxsize=1 << 14)
def _pieces(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST or word.lower().endswith(("room", "space")):  # as in Dayroom
        return ()
    if _PIECE.fullmatch(word.lower()):
        return (word,)
    for cut in range(len(word) - 2, 1, -1):
        if _PIECE.fullmatch(word[:cut].lower()) and (rest := _pieces(word[cut:])):
            return (word[:cut], *rest)
    return ()
