"""The objects that comfortd has as a device, and their properties."""

import math
import zlib
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from comfortd.connectors.bacnet import stack
from comfortd.connectors.bacnet.config import Config
from comfortd.connectors.bacnet.numbers import (
    ANALOG,
    BINARY,
    Kind,
    Property,
    RefusedError,
    unit_number,
)
from comfortd.connectors.bacnet.tags import Bits, Enumerated, Identifier
from comfortd.connectors.contract import Raw, Shown
from comfortd.connectors.values import SCHEDULED, WORDS, quantity_of
from comfortd.inputs.errors import InputError
from comfortd.inputs.units import SYSTEMS
from comfortd.sites.fields import SENSORS

VENDOR = 999  # bacpypes3's; comfortd has no vendor identifier of its own
SEGMENTS_BOTH_WAYS = Enumerated(0)
_LOST = {"status": "stale", "ok": False}
_VERSION = version("comfortd")
_PER_ZONE = 100  # instances
_NO_OUTPUT, _UNRELIABLE = Enumerated(6), Enumerated(7)
# Of protocol-services-supported: the confirmed ones, then I-Am, I-Have, Who-Has and Who-Is.
_SERVICES = Bits.of(41, 1, 5, 12, 14, 15, 16, 26, 27, 28, 33, 34)


class Slot(NamedTuple):
    kind: Kind
    field: str


# By an instance's last two digits, which users' BMSs rely on. Only values can be written.
SLOTS = {
    1: Slot(Kind.ANALOG_INPUT, "heating_setpoint"),
    2: Slot(Kind.ANALOG_INPUT, "setpoint"),
    3: Slot(Kind.ANALOG_INPUT, "cooling_setpoint"),
    4: Slot(Kind.ANALOG_INPUT, "pmv_now"),
    5: Slot(Kind.MULTI_STATE_INPUT, "action"),
    6: Slot(Kind.MULTI_STATE_INPUT, "status"),
    7: Slot(Kind.BINARY_INPUT, "ok"),
    11: Slot(Kind.ANALOG_VALUE, "tdb"),
    12: Slot(Kind.ANALOG_VALUE, "rh"),
    13: Slot(Kind.ANALOG_VALUE, "tr"),
    14: Slot(Kind.ANALOG_VALUE, "v"),
    15: Slot(Kind.ANALOG_VALUE, "t_out"),
    16: Slot(Kind.ANALOG_VALUE, "offset"),
    21: Slot(Kind.BINARY_VALUE, "occupied"),
    22: Slot(Kind.BINARY_VALUE, "window_open"),
    23: Slot(Kind.BINARY_VALUE, "motion"),
}
_LAST_ZONE = 0x3FFFFF // _PER_ZONE - 1


class Catalogue:
    """A property that is a list is an array."""

    def __init__(self, config: Config) -> None:
        self.device = Identifier.of(Kind.DEVICE, config.device_id or 0)
        self.unsent: dict[tuple[str, str], Raw] = {}  # readings, by zone and field
        self._config = config
        self._name = config.device_name or f"comfortd {config.device_id}"
        self._zones: dict[int, Shown] = {}
        self._objects = [self.device]
        self._revision = 0
        self._written: dict[int, Any] = {}

    def show(self, zones: Sequence[Shown]) -> None:
        before, self._zones = self._zones, {x.number: x for x in zones if x.number <= _LAST_ZONE}
        if before.keys() != self._zones.keys():
            numbers = sorted(self._zones)
            self._objects = [self.device, *(_identifier(n, x) for n in numbers for x in SLOTS)]
            self._revision = zlib.crc32(repr((numbers, *SLOTS)).encode())  # outlasts a restart
            self._written = {k: x for k, x in self._written.items() if self._find(Identifier(k))}

    def named(self, name: str) -> Identifier | None:
        zone_id, _, field = name.rpartition(".")
        zone = next((n for n, x in self._zones.items() if x.id == zone_id), None)
        slot = next((n for n, x in SLOTS.items() if x.field == field), None)
        if zone and slot:
            return _identifier(zone, slot)
        return self.device if name == self._name else None

    def properties(self, identifier: Identifier) -> Mapping[int, Any]:
        if identifier == self.device:
            name, own = self._name, self._of_device()
        elif found := self._find(identifier):
            name, own = f"{found[0].id}.{found[1].field}", self._of_point(identifier, *found)
        else:
            raise RefusedError("object", "unknown-object")
        return {
            Property.OBJECT_IDENTIFIER: identifier,
            Property.OBJECT_NAME: name,
            Property.OBJECT_TYPE: Enumerated(identifier.kind),
            **own,
            Property.PROPERTY_LIST: list(own),
        }

    def of_deleted(self, identifier: Identifier) -> Mapping[int, Any]:
        slot = SLOTS[identifier.instance % _PER_ZONE]
        return self._of_point(identifier, Shown("", 0, "", "si", _LOST), slot)

    def lose_touch(self) -> None:
        """The zones have not been seen for too long."""
        self.show([x._replace(values={**x.values, **_LOST}) for x in self._zones.values()])

    def write(self, identifier: Identifier, name: int, index: int | None, value: Any) -> None:
        if name not in self.properties(identifier):
            raise RefusedError("property", "unknown-property")
        found = self._find(identifier)
        if not found or found[1].field not in SENSORS or name != Property.PRESENT_VALUE:
            raise RefusedError("property", "write-access-denied")
        if index is not None:
            raise RefusedError("property", "property-is-not-an-array")
        if value is None:  # a BMS relinquishes, and there is no priority array
            return
        zone, (kind, field) = found
        if type(value) is not (Enumerated if kind in BINARY else float):
            raise RefusedError("property", "invalid-data-type")
        raw = float(f"{value:.7g}")  # without single precision's noise
        try:
            SENSORS[field].read(field, raw, SYSTEMS[zone.units])
        except InputError:
            raise RefusedError("property", "value-out-of-range") from None
        self._written[identifier] = value
        self.unsent[zone.id, field] = raw

    def _find(self, identifier: Identifier) -> tuple[Shown, Slot] | None:
        number, digits = divmod(identifier.instance, _PER_ZONE)
        zone, slot = self._zones.get(number), SLOTS.get(digits)
        return (zone, slot) if zone and slot and slot.kind == identifier.kind else None

    def _of_point(self, identifier: Identifier, zone: Shown, slot: Slot) -> dict[int, Any]:
        kind, field = slot
        value = self._written.get(identifier) if field in SENSORS else zone.values.get(field)
        reliability = Enumerated(0)
        if value is None:
            reliability = _NO_OUTPUT
        elif field in (*SCHEDULED, "pmv_now", "action") and not zone.values.get("ok"):
            reliability = _UNRELIABLE
        own: dict[int, Any] = {
            Property.DESCRIPTION: f"{field} of {zone.name or zone.id}",
            Property.STATUS_FLAGS: Bits.of(4, 1) if reliability else Bits.of(4),
            Property.EVENT_STATE: Enumerated(0),
            Property.RELIABILITY: reliability,
            Property.OUT_OF_SERVICE: False,
        }
        if kind in ANALOG:
            symbol = SYSTEMS[zone.units].of(quantity_of(field)).symbol
            return own | {
                # Any number, 0 above all, could be taken for a setpoint.
                Property.PRESENT_VALUE: math.nan if value is None else float(value),
                Property.UNITS: Enumerated(unit_number(symbol)),
                Property.COV_INCREMENT: 0.0,
            }
        if kind in BINARY:
            if kind == Kind.BINARY_INPUT:
                own[Property.POLARITY] = Enumerated(0)
            return own | {Property.PRESENT_VALUE: Enumerated(bool(value))}
        words = WORDS[field]
        return own | {
            Property.PRESENT_VALUE: words.index(value) + 1 if value else 1,
            Property.NUMBER_OF_STATES: len(words),
            Property.STATE_TEXT: list(words),
        }

    def _of_device(self) -> dict[int, Any]:
        kinds = {Kind.DEVICE, *(slot.kind for slot in SLOTS.values())}
        return {
            Property.SYSTEM_STATUS: Enumerated(0),
            Property.VENDOR_NAME: "comfortd",
            Property.VENDOR_IDENTIFIER: VENDOR,
            Property.MODEL_NAME: "comfortd",
            Property.FIRMWARE_REVISION: _VERSION,
            Property.APPLICATION_SOFTWARE_VERSION: _VERSION,
            Property.PROTOCOL_VERSION: 1,
            Property.PROTOCOL_REVISION: 14,
            Property.PROTOCOL_SERVICES_SUPPORTED: _SERVICES,
            Property.PROTOCOL_OBJECT_TYPES_SUPPORTED: Bits.of(55, *kinds),
            Property.OBJECT_LIST: self._objects,
            Property.MAX_APDU_LENGTH_ACCEPTED: stack.LONGEST_APDU,
            Property.SEGMENTATION_SUPPORTED: SEGMENTS_BOTH_WAYS,
            Property.MAX_SEGMENTS_ACCEPTED: stack.MOST_SEGMENTS,
            Property.APDU_SEGMENT_TIMEOUT: stack.SEGMENT_TIMEOUT,
            Property.APDU_TIMEOUT: round(self._config.timeout * 1000),
            Property.NUMBER_OF_APDU_RETRIES: 1,
            Property.DEVICE_ADDRESS_BINDING: (),
            Property.ACTIVE_COV_SUBSCRIPTIONS: (),  # the server fills it in
            Property.DATABASE_REVISION: self._revision,
        }


def _identifier(zone: int, slot: int) -> Identifier:
    return Identifier.of(SLOTS[slot].kind, zone * _PER_ZONE + slot)
