"""What a point's address means, and the numbers in its registers."""

import math
import re
import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from comfortd.connectors.contract import PointError, Raw, Report
from comfortd.inputs.errors import excerpt

BITS, WRITABLE = ("coil", "discrete"), ("coil", "holding")
# Each type's code for `struct`, and the values by which devices commonly say "no reading".
_TYPES: dict[str, tuple[str, tuple[int, ...]]] = {
    "int16": ("h", (-0x8000, 0x7FFF)),
    "uint16": ("H", (0x8000, 0xFFFF)),
    "int32": ("i", (-0x8000_0000, 0x7FFF_FFFF)),
    "uint32": ("I", (0xFFFF_FFFF,)),
    "float32": ("f", ()),
}
_ADDRESS = re.compile(
    r"(coil|discrete):(\d{1,5})|(holding|input):(\d{1,5})"
    rf"(?::({'|'.join(_TYPES)}))?(?::(big|little))?"
)


class Register(NamedTuple):
    table: str
    address: int  # from 0
    type: str  # blank for a bit
    word_order: str

    @property
    def end(self) -> int:
        return self.address + (2 if self.type.endswith("32") else 1)


@lru_cache(maxsize=65536)
def register_of(text: str, word_order: str) -> Register:
    if match := _ADDRESS.fullmatch(text.lower().replace(" ", "")):
        bit, bit_address, table, address, kind, order = match.groups()
        kind = "" if bit else kind or "int16"
        register = Register(bit or table, int(bit_address or address), kind, order or word_order)
        if register.end <= 0x10000:
            return register
    raise PointError(
        f"'{excerpt(text)}' is not a register such as holding:100:int16, input:0:float32:little or "
        "coil:3. Addresses count from 0, so a manual's 40101 is holding:100"
    )


def decoded(register: Register, cells: Sequence[int], sentinels: Sequence[float] | None) -> Report:
    """With None for `sentinels`, no number is taken for a fault."""
    writable = register.table in WRITABLE and None  # only a write would show a read-only one
    if not register.type:
        return Report(bool(cells[0]), writable=writable)
    code, usual = _TYPES[register.type]
    words = cells[::-1] if register.word_order == "little" else cells
    (value,) = struct.unpack(f">{code}", struct.pack(f">{len(words)}H", *words))
    if sentinels is None and math.isfinite(value):
        return Report(float(value), writable=writable)
    fault = None
    if value in (*usual, *(sentinels or ())) or not math.isfinite(value):
        fault = f"the device says {value:g}, which means that it has no reading"
    elif code == "f" and value and not 1e-9 < abs(value) < 1e9:
        fault = f"{value:g} is no real value; is the word order wrong?"
    elif code == "H" and value > 0xF000:
        fault = f"{value} looks like a negative number; is the type int16?"
    return Report(None if fault else float(value), fault, writable=writable)


def encoded(register: Register, value: Raw) -> list[int]:
    code = _TYPES[register.type][0]
    try:
        packed = struct.pack(f">{code}", float(value) if code == "f" else round(float(value)))
    except (struct.error, ValueError):
        raise PointError(f"{value} does not fit {register.type}; is the scale wrong?") from None
    words = list(struct.unpack(f">{len(packed) // 2}H", packed))
    return words[::-1] if register.word_order == "little" else words
