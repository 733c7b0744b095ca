"""The tagged values that BACnet's services are made of.

bacpypes3 builds an object for each tag, which is most of the cost of a poll; this uses tuples.
"""

import struct
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

APPLICATION = -1
# A context number with its octets or the tags that it encloses; or APPLICATION with a value.
Tags: TypeAlias = list[tuple[int, Any]]

_REAL, _DOUBLE = struct.Struct(">f"), struct.Struct(">d")
_CHARACTER_SETS = {0: "utf-8", 3: "utf-32-be", 4: "utf-16-be"}


class MalformedError(Exception):
    """Octets that are not what the service's definition says."""


class Enumerated(int):
    pass


class Identifier(int):
    """An object's type and instance."""

    @classmethod
    def of(cls, kind: int, instance: int) -> "Identifier":
        return cls(kind << 22 | instance)

    @property
    def kind(self) -> int:
        return self >> 22

    @property
    def instance(self) -> int:
        return self & 0x3FFFFF


class Bits(NamedTuple):
    octets: bytes  # bit 0 is the first one's highest
    unused: int

    @classmethod
    def of(cls, length: int, *ones: int) -> "Bits":
        size = -(-length // 8)
        return cls(sum(1 << (8 * size - 1 - x) for x in ones).to_bytes(size), -length % 8)


def parse(data: bytes) -> Tags:
    tags: Tags = []
    outer: list[Tags] = []
    at, end = 0, len(data)
    try:
        while at < end:
            first = data[at]
            number, length = first >> 4, first & 7
            at += 1
            if number == 15:
                number, at = data[at], at + 1
            if first & 15 == 14:
                outer.append(tags)
                tags = []
                outer[-1].append((number, tags))
            elif first & 15 == 15:
                tags = outer.pop()
                if tags[-1][0] != number:
                    raise MalformedError
            elif first & 0xF8 == 0x10:
                tags.append((APPLICATION, bool(length)))
            else:
                if length == 5:
                    length, at = data[at], at + 1
                    if length >= 254:
                        width = 2 if length == 254 else 4
                        length, at = int.from_bytes(data[at : at + width]), at + width
                octets, at = data[at : at + length], at + length
                tags.append(
                    (number, octets) if first & 8 else (APPLICATION, _value(number, octets))
                )
    except (IndexError, struct.error):
        raise MalformedError from None
    if outer or at != end:
        raise MalformedError
    return tags


def _value(number: int, octets: bytes) -> Any:
    match number:
        case 4:
            return _REAL.unpack(octets)[0]
        case 8:
            return Bits(octets[1:], octets[0])
        case 0:
            return None
        case 2 | 3:
            return int.from_bytes(octets, signed=number == 3)
        case 9:
            return Enumerated.from_bytes(octets)
        case 5:
            return _DOUBLE.unpack(octets)[0]
        case 7:
            return text_of(octets)
        case 12:
            return Identifier.from_bytes(octets)
    return octets


def text_of(octets: bytes) -> str:
    return octets[1:].decode(_CHARACTER_SETS.get(octets[0], "latin-1"), "replace")


def number_of(octets: Any) -> int:
    """Of a context tag that must be there."""
    if type(octets) is not bytes or not 0 < len(octets) <= 4:
        raise MalformedError
    return int.from_bytes(octets)


def enclosed_by(tags: Any) -> Tags:
    """Of an opening tag that must be there."""
    if type(tags) is not list:
        raise MalformedError
    return tags


def context(number: int, value: int | None) -> bytes:
    """An optional value that is absent has no octets."""
    return b"" if value is None else _tag(number << 4 | 8, _integer(value))


def enclose(number: int, content: bytes) -> bytes:
    return bytes([number << 4 | 14]) + content + bytes([number << 4 | 15])


def application(value: Any) -> bytes:
    match value:
        case None:
            return b"\x00"
        case bool():
            return bytes([0x10 | value])
        case float():
            return _tag(0x40, _REAL.pack(value))
        case Identifier():
            return _tag(0xC0, _integer(value))
        case Enumerated() | IntEnum():
            return _tag(0x90, _integer(value))
        case int():
            return _tag(0x20, _integer(value))
        case str():
            return _tag(0x70, b"\x00" + value.encode(errors="replace"))
        case bytes():
            return _tag(0x60, value)
        case Bits():
            return _tag(0x80, bytes([value.unused]) + value.octets)
    return b"".join(map(application, value))


def double(value: float) -> bytes:
    return _tag(0x50, _DOUBLE.pack(value))


def signed(value: int) -> bytes:
    return _tag(0x30, value.to_bytes(max(value, ~value).bit_length() // 8 + 1, signed=True))


def _integer(value: int) -> bytes:
    return value.to_bytes(4 if type(value) is Identifier else (value.bit_length() + 7) // 8 or 1)


def _tag(first: int, octets: bytes) -> bytes:
    if (length := len(octets)) < 5:
        return bytes([first | length]) + octets
    size = bytes([length]) if length < 254 else b"\xfe" + length.to_bytes(2)
    return bytes([first | 5]) + size + octets
