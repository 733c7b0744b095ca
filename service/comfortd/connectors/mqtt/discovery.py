"""Each zone as a device in Home Assistant.

Everything is retained, so Home Assistant finds it again after a restart of its own. What the broker
has retained is the record of what we have announced, so a zone that was deleted while the service
was stopped goes too.
"""

import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import orjson

from comfortd.connectors.contract import Raw, Shown
from comfortd.connectors.mqtt import payloads
from comfortd.connectors.mqtt.session import Session
from comfortd.connectors.values import SCHEDULED, WORDS
from comfortd.inputs.errors import excerpt
from comfortd.sites.fields import ID, SENSORS

_ORIGIN = {"name": "comfortd", "sw_version": version("comfortd")}
_FIELDS = (*SCHEDULED, "pmv_now", "action", "status", "ok", "in_control")
# The blueprints take these from one entity, so that they never see half of a change.
_ATTRIBUTES = (*SCHEDULED, "in_control", "unit", "readings_topic")


class Discovery:
    def __init__(
        self, session: Session, root: str, prefix: str, interval: float, accept_readings: bool
    ) -> None:
        self._session, self._root, self._prefix = session, root, prefix
        self._accept_readings = accept_readings
        self._expiry = round(3 * interval) + 60  # s; in case the broker lost our will
        self._stem = "__".join(map(_escaped, root.split("/"))) + "__"
        self._config_topic = re.compile(re.escape(f"{prefix}/device/{self._stem}") + "(.+)/config")
        self._readings_topic = re.compile(re.escape(root) + "/zones/(.+)/readings")
        self._announced: dict[str, int] = {}  # the hash of each zone's retained configuration
        self._removed: set[str] = set()
        self._readings: dict[tuple[str, str], Raw] = {}

    @property
    def topics(self) -> list[str]:
        readings = [f"{self._root}/zones/+/readings"] * self._accept_readings
        return [f"{self._prefix}/device/+/config", *readings]

    def hear(self, topic: str, payload: bytes, retained: bool) -> None:
        if found := self._config_topic.fullmatch(topic):
            zone = re.sub("_([0-9a-f]{2})", lambda code: chr(int(code[1], 16)), found[1])
            if not payload:
                self._announced.pop(zone, None)
            elif ID.fullmatch(zone) and _escaped(zone) == found[1]:
                self._announced[zone] = hash(payload)
        elif (found := self._readings_topic.fullmatch(topic)) and self._accept_readings:
            content = payloads.parsed(payload)
            if not retained and found[1] in self._announced and isinstance(content, dict):
                for field in content.keys() & SENSORS.keys():
                    if (value := content[field]) is not None:
                        self._readings[found[1], field] = excerpt(str(value))

    def dropped(self) -> None:
        self._announced.clear()

    def received(self) -> list[tuple[str, str, Raw]]:
        readings, self._readings = self._readings, {}
        return [(zone, field, value) for (zone, field), value in readings.items()]

    async def show(self, zones: Sequence[Shown]) -> None:
        publish = self._session.publish
        # A beat after its device, or Home Assistant logs an error for each of its entities.
        for gone in self._removed:
            await publish(self._state_topic(gone), b"", retain=True)
        self._removed = self._announced.keys() - {zone.id for zone in zones}
        for gone in self._removed:
            await publish(self._topic(gone), b"", retain=True)
            self._announced.pop(gone, None)
        for zone in zones:
            await publish(self._state_topic(zone.id), self._state(zone), retain=True, qos=0)
            config = orjson.dumps(self._config(zone))
            if self._announced.get(zone.id) != hash(config):
                await publish(self._topic(zone.id), config, retain=True)
                self._announced[zone.id] = hash(config)
        await self._session.say_online()  # only now, or the last run's setpoints would count

    def _topic(self, zone: str) -> str:
        return f"{self._prefix}/device/{self._stem}{_escaped(zone)}/config"

    def _state_topic(self, zone: str) -> str:
        return f"{self._root}/zones/{zone}"

    def _state(self, zone: Shown) -> bytes:
        values = {field: zone.values.get(field) for field in _FIELDS}
        state = {k: round(float(x), 2) if isinstance(x, float) else x for k, x in values.items()}
        readings = f"{self._state_topic(zone.id)}/readings" if self._accept_readings else None
        return orjson.dumps(state | {"unit": _unit(zone), "readings_topic": readings})

    def _config(self, zone: Shown) -> dict[str, Any]:
        device_id = self._stem + _escaped(zone.id)
        temperature = {
            "device_class": "temperature",
            "state_class": "measurement",
            "unit_of_measurement": _unit(zone),
            "suggested_display_precision": 1,
        }
        attributes = ", ".join(f"'{name}': value_json.{name}" for name in _ATTRIBUTES)
        sensors: dict[str, dict[str, Any]] = {
            **{x: {"name": x.replace("_", " ").capitalize(), **temperature} for x in SCHEDULED},
            "pmv_now": {"name": "PMV", "state_class": "measurement"},
            **{
                field: {"name": field.capitalize(), "device_class": "enum", "options": words}
                for field, words in WORDS.items()
            },
        }
        sensors["action"] |= {
            "json_attributes_topic": self._state_topic(zone.id),
            "json_attributes_template": "{{ {" + attributes + "} | tojson }}",
        }
        return {
            "device": {
                "identifiers": [device_id],
                "name": zone.name,
                "manufacturer": "comfortd",
                "model": "Zone",
            },
            "origin": _ORIGIN,
            "availability_topic": self._session.status_topic,
            "state_topic": self._state_topic(zone.id),
            "components": {
                field: {
                    "platform": "sensor",
                    "unique_id": f"{device_id}__{field}",
                    "value_template": "{{ value_json." + field + " }}",
                    "expire_after": self._expiry,
                    **options,
                }
                for field, options in sensors.items()
            },
        }


def _escaped(name: str) -> str:
    """In the signs that a discovery topic allows, so that a.b and a_b stay two zones."""
    return re.sub("[^A-Za-z0-9-]", lambda sign: f"_{ord(sign[0]):02x}", name)


def _unit(zone: Shown) -> str:
    return "°F" if zone.units == "ip" else "°C"
