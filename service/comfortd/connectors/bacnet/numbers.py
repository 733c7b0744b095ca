"""The standard's numbers for services, objects, properties, units and errors."""

from enum import IntEnum

from bacpypes3.basetypes import EngineeringUnits, ErrorClass, ErrorCode

from comfortd.connectors.bacnet.tags import Identifier


class Service(IntEnum):
    COV_NOTIFICATION = 1
    SUBSCRIBE_COV = 5
    READ = 12
    READ_MULTIPLE = 14
    WRITE = 15
    WRITE_MULTIPLE = 16


class Unconfirmed(IntEnum):
    I_AM = 0
    I_HAVE = 1
    COV_NOTIFICATION = 2
    WHO_HAS = 7
    WHO_IS = 8


class Kind(IntEnum):
    ANALOG_INPUT = 0
    ANALOG_OUTPUT = 1
    ANALOG_VALUE = 2
    BINARY_INPUT = 3
    BINARY_OUTPUT = 4
    BINARY_VALUE = 5
    DEVICE = 8
    MULTI_STATE_INPUT = 13
    MULTI_STATE_OUTPUT = 14
    MULTI_STATE_VALUE = 19
    CHARACTERSTRING_VALUE = 40
    INTEGER_VALUE = 45
    LARGE_ANALOG_VALUE = 46
    POSITIVE_INTEGER_VALUE = 48


class Property(IntEnum):
    ACTIVE_TEXT = 4
    ALL = 8
    APDU_SEGMENT_TIMEOUT = 10
    APDU_TIMEOUT = 11
    APPLICATION_SOFTWARE_VERSION = 12
    COV_INCREMENT = 22
    DESCRIPTION = 28
    DEVICE_ADDRESS_BINDING = 30
    EVENT_STATE = 36
    FIRMWARE_REVISION = 44
    INACTIVE_TEXT = 46
    MAX_APDU_LENGTH_ACCEPTED = 62
    MODEL_NAME = 70
    NUMBER_OF_APDU_RETRIES = 73
    NUMBER_OF_STATES = 74
    OBJECT_IDENTIFIER = 75
    OBJECT_LIST = 76
    OBJECT_NAME = 77
    OBJECT_TYPE = 79
    OPTIONAL = 80
    OUT_OF_SERVICE = 81
    POLARITY = 84
    PRESENT_VALUE = 85
    PRIORITY_ARRAY = 87
    PROTOCOL_OBJECT_TYPES_SUPPORTED = 96
    PROTOCOL_SERVICES_SUPPORTED = 97
    PROTOCOL_VERSION = 98
    RELIABILITY = 103
    RELINQUISH_DEFAULT = 104
    REQUIRED = 105
    SEGMENTATION_SUPPORTED = 107
    STATE_TEXT = 110
    STATUS_FLAGS = 111
    SYSTEM_STATUS = 112
    UNITS = 117
    VENDOR_IDENTIFIER = 120
    VENDOR_NAME = 121
    PROTOCOL_REVISION = 139
    ACTIVE_COV_SUBSCRIPTIONS = 152
    DATABASE_REVISION = 155
    MAX_SEGMENTS_ACCEPTED = 167
    TIME_OF_DEVICE_RESTART = 203
    PROPERTY_LIST = 371


WHICHEVER_DEVICE = Identifier.of(Kind.DEVICE, 0x3FFFFF)
BINARY = {Kind.BINARY_INPUT, Kind.BINARY_OUTPUT, Kind.BINARY_VALUE}
MULTI_STATE = {Kind.MULTI_STATE_INPUT, Kind.MULTI_STATE_OUTPUT, Kind.MULTI_STATE_VALUE}
INPUTS = {Kind.ANALOG_INPUT, Kind.BINARY_INPUT, Kind.MULTI_STATE_INPUT}
WHOLE = {Kind.INTEGER_VALUE, Kind.POSITIVE_INTEGER_VALUE}
ANALOG = {Kind.ANALOG_INPUT, Kind.ANALOG_OUTPUT, Kind.ANALOG_VALUE, Kind.LARGE_ANALOG_VALUE, *WHOLE}

_SYMBOLS = {
    "degrees-celsius": "°C",
    "degrees-fahrenheit": "°F",
    "degrees-kelvin": "K",
    "delta-degrees-fahrenheit": "°F",
    "delta-degrees-kelvin": "K",
    "percent-relative-humidity": "%",
    "percent": "%",
    "meters-per-second": "m/s",
    "feet-per-minute": "ft/min",
    "feet-per-second": "ft/s",
    "pascals": "Pa",
    "hectopascals": "hPa",
    "kilopascals": "kPa",
    "millibars": "mbar",
    "bars": "bar",
    "millimeters-of-mercury": "mmHg",
    "inches-of-mercury": "inHg",
    "pounds-force-per-square-inch": "psi",
    "no-units": "",
}


def unit_symbol(number: object) -> str | None:
    if not isinstance(number, int) or not 0 <= number <= 0xFFFF:
        return None
    name = str(EngineeringUnits(int(number)))
    return _SYMBOLS.get(name, name) or None


def unit_number(symbol: str) -> int:
    return int(EngineeringUnits(next(name for name, x in _SYMBOLS.items() if x == symbol)))


class RefusedError(Exception):
    """An Error, Reject or Abort, by the standard's names. The last two have no class."""

    def __init__(self, error_class: str | None, code: str, detail: bytes = b"") -> None:
        super().__init__(code)
        self.error_class, self.code, self.detail = error_class, code, detail

    @classmethod
    def from_numbers(cls, error_class: int, code: int) -> "RefusedError":
        return cls(str(ErrorClass(int(error_class))), str(ErrorCode(int(code))))

    def numbers(self) -> tuple[int, int]:
        return int(ErrorClass(self.error_class)), int(ErrorCode(self.code))
