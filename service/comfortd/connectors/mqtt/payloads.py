"""Where a value is in a message, and how devices spell it."""

import math
import re
from typing import Any, NamedTuple

import orjson

from comfortd.connectors.contract import Point, PointError, Raw, Report
from comfortd.connectors.values import FLAGS, as_listed, quantity_of
from comfortd.inputs.errors import InputError, excerpt
from comfortd.inputs.kinds import Flag, flag_of
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.times import read_moment
from comfortd.sites.fields import SENSORS

MOST_BYTES = 64 << 10
_FLAGS = (*FLAGS, *(name for name, kind in SENSORS.items() if isinstance(kind, Flag)))
_WORDS = ("action", "status", "mode", "clo", "clo_dynamic", "met")  # these may be given by name
_NO_VALUE = ("nan", "none", "null", "unknown", "unavailable")
_SHELLY = re.compile(r".*/relay/\d+(?=/command$)")  # a first-generation relay's state topic
# A broker disconnects a client that names a topic with a control character or a noncharacter.
_TOPIC = re.compile(r"[^+#\x00-\x1f\x7f-\x9f\ufdd0-\ufdef\ufffe\uffff]{1,1000}")


class Address(NamedTuple):
    topic: str
    path: tuple[str, ...] = ()
    inverted: bool = False


class Unreadable(NamedTuple):
    cause: str


def checked_topic(topic: str) -> str:
    if not _TOPIC.fullmatch(topic):
        raise PointError(f"'{excerpt(topic)}' is not one topic; wildcards cannot be used")
    return topic


def address_of(text: str, field: str) -> Address:
    """From TOPIC, or TOPIC#KEY.KEY, with ! after the # for the opposite of a flag."""
    topic, mark, path = text.partition("#")
    inverted, keys = path.startswith("!"), path.removeprefix("!")
    if mark and path != "!" and not all(keys.split(".")):
        raise PointError(f"'{excerpt(text)}' needs a JSON path after #, such as BME280.Temperature")
    if inverted and field not in _FLAGS:
        raise PointError(f"{field} is not true or false, so ! cannot turn it round")
    return Address(checked_topic(topic), tuple(keys.split(".")) if keys else (), inverted)


def shown_at(point: Point) -> Address | None:
    """Where a point's value is published, if anywhere."""
    own = address_of(point.point, point.field)
    if point.values and any("#!" in x for x in (point.point, point.readback)):
        raise PointError("values says which state is true, so leave out the !")
    if not point.written:
        return own
    if point.readback:
        return address_of(point.readback, point.field)
    if shelly := _SHELLY.match(own.topic):
        return own._replace(topic=shelly[0])
    for command, state in (("/set", ""), ("/command", "/state")):  # Zigbee2MQTT, ESPHome
        if own.topic.endswith(command):
            return own._replace(topic=checked_topic(own.topic.removesuffix(command) + state))
    return None


def command(address: Address, value: Raw) -> bytes:
    content: Any = value
    if isinstance(value, bool):
        content = "ON" if value != address.inverted else "OFF"
        content = content.lower() if _SHELLY.match(address.topic) else content
    elif isinstance(value, float):
        content = int(rounded) if (rounded := round(value, 6)).is_integer() else rounded
    if not address.path:
        return str(content).encode()
    for key in reversed(address.path):
        content = {key: content}
    return orjson.dumps(content)


def parsed(payload: bytes) -> Any:
    """JSON's value, else the text, else `Unreadable`."""
    if len(payload) > MOST_BYTES:
        return Unreadable(f"the message is over {MOST_BYTES >> 10} kB")
    try:
        return orjson.loads(payload)
    except orjson.JSONDecodeError:
        text = payload.decode(errors="replace").strip()
    if text.startswith(("{", "[")) or not text.isprintable() or "\ufffd" in text:
        return Unreadable("the message is neither valid JSON nor a line of text")
    return text


def report_of(content: Any, address: Address, point: Point) -> Report:
    """Raises `KeyError`, with the cause, if the message is about other things."""
    if isinstance(content, Unreadable):
        return Report(None, content.cause)
    value = content
    for key in address.path:
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        if not isinstance(value, dict):
            return Report(None, f"the message has no JSON object with {excerpt(key)}")
        if key not in value:
            raise KeyError(f"the message has no {excerpt(key)}, only {_keys(value)}")
        value = value[key]
    if isinstance(value, dict):
        return Report(None, f"the point needs a JSON path after #, to one of {_keys(value)}")
    if isinstance(value, list):
        return Report(None, "the point needs a JSON path after #, to a place in the list")
    text, field = "null" if value is None else str(value), point.field
    if point.values and (listed := as_listed(point, text)) is not None:
        return Report(listed)
    if point.values and text.lower() not in _NO_VALUE:
        return Report(text)
    if field in _FLAGS and (state := flag_of(text)) is not None:
        return Report(state != address.inverted)
    if field not in _FLAGS and (number := _number(text)) is not None:
        return Report(number, unit=_unit(content, field))
    if field in _WORDS and text.lower() not in _NO_VALUE:
        return Report(excerpt(text))
    return Report(None, f"the device sent '{excerpt(text)}'")


def last_seen(content: Any) -> float | None:
    """When Zigbee2MQTT last heard from the device [Unix seconds], if it is set to say."""
    if not isinstance(content, dict) or not isinstance(seen := content.get("last_seen"), str | int):
        return None
    try:
        in_ms = isinstance(seen, int) and seen > 1e11
        return read_moment("last_seen", int(seen) / 1000 if in_ms else seen)
    except InputError:
        return None


def says_offline(content: Any) -> bool:
    """As the status topics of Zigbee2MQTT, Z-Wave JS UI, Tasmota, ESPHome and Shelly do."""
    keys = ("state", "value", "status")
    words = map(content.get, keys) if isinstance(content, dict) else [content]
    return any(str(word).lower() in ("false", "offline", "dead") for word in words)


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _unit(content: Any, field: str) -> str | None:
    named = content.get("TempUnit") if isinstance(content, dict) else None  # Tasmota's
    return named if named in ("C", "F") and quantity_of(field) is Quantity.TEMPERATURE else None


def _keys(content: dict[str, Any]) -> str:
    return ", ".join(excerpt(key) for key in list(content)[:12]) or "nothing"
