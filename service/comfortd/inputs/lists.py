"""Fields whose value is a short list. In a batch, one list holds for every row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from comfortd.inputs.errors import InputError, excerpt, suggestion
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import Units


def _items(name: str, raw: Any, most: int) -> list[Any]:
    items = list(raw) if hasattr(raw, "__iter__") and not isinstance(raw, str | dict) else [raw]
    if not 1 <= len(items) <= most:
        raise InputError("out_of_range", name, f"{name} takes 1 to {most} items, not {len(items)}.")
    return items


@dataclass(frozen=True, slots=True)
class Numbers:
    """A list of numbers, or in a query the same joined by commas."""

    description: str
    item: Number
    most: int
    default: None = None

    def read(self, name: str, raw: Any, units: Units) -> tuple[float, ...]:
        if isinstance(raw, str):
            raw = re.split(r"[,;]", raw.strip("[] "), maxsplit=self.most)
        return tuple(self.item.read(name, item, units) for item in _items(name, raw, self.most))


@dataclass(frozen=True, slots=True)
class Records:
    """A list of objects with numeric fields, or in a query its JSON text."""

    description: str
    fields: Mapping[str, Number]
    most: int
    default: None = None

    def read(self, name: str, raw: Any, units: Units) -> tuple[dict[str, float], ...]:
        try:
            items = _items(name, orjson.loads(raw) if isinstance(raw, str) else raw, self.most)
        except orjson.JSONDecodeError:
            items = [raw]
        if not all(isinstance(item, dict) for item in items):
            message = f"{name} must be a JSON list of objects with {', '.join(self.fields)}."
            raise InputError("malformed", name, message)
        return tuple(self._record(name, index, item, units) for index, item in enumerate(items))

    def _record(self, name: str, index: int, raw: dict[str, Any], units: Units) -> dict[str, float]:
        for key in raw.keys() - self.fields.keys():
            message = f"{name}[{index}] has no field {excerpt(key)}{suggestion(key, self.fields)}"
            raise InputError("unknown_field", name, message)
        try:
            return {key: self.fields[key].read(key, value, units) for key, value in raw.items()}
        except InputError as error:
            raise InputError(error.code, name, f"{name}[{index}].{error.message}") from None
