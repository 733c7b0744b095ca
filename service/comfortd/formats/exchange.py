"""An exchange as it is sent: readings in columns, and setpoints in columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from comfortd.formats.encoding import number_encoder
from comfortd.formats.zones import OCCUPIED_EDGES, SETPOINTS, start_of
from comfortd.inputs.errors import InputError, excerpt
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.reader import unknown_field
from comfortd.inputs.units import split_units
from comfortd.sites.deciding.decision import action
from comfortd.sites.fields import RIVALS, SENSORS, SHARED_SENSORS, split_time
from comfortd.sites.sensing.readings import Reading, read_one, read_sensors
from comfortd.sites.state import Building, Zone

MOST_ZONES = 10_000
COLUMNS = (
    *SETPOINTS,
    "action",
    "status",
    "warming_up",
    "next_start",
    *OCCUPIED_EDGES,
    "in_control",
)


class SentExchange:
    """Refuses a wrong shape whole. A bad value troubles only its own zone."""

    def __init__(self, sent: Mapping[str, Any]) -> None:
        self.time, fields = split_time(sent)
        self.at = 0.0
        table = fields.get("zones")
        self._shared = {k: x for k, x in fields.items() if k != "zones" and x is not None}
        self._units = split_units(self._shared)[0] if "units" in self._shared else None
        self.ids: list[str] | None = None if table is None else _ids(table)
        self._rows = {name: row for row, name in enumerate(self.ids or ())}
        if len(self._rows) < len(self.ids or ()):
            twice = next(x for row, x in enumerate(self.ids or ()) if self._rows[x] != row)
            raise InputError("conflict", "id", f"zones.id has {excerpt(twice)} twice.")
        self._columns = [
            (name, SENSORS[name], _column(name, column, len(self._rows)))
            for name, column in _known(table or {}).items()
        ]
        names = {name for name, _, _ in self._columns}
        self._has_rivals = any(names.intersection(RIVALS[name]) for name in names)

    def readings_of(self, place: Zone | Building) -> Sequence[Reading]:
        units, at = self._units or place.profile.units, self.at
        if isinstance(place, Building):
            return read_sensors(self._shared, SHARED_SENSORS, units, at)
        row = self._rows.get(place.id, 0)
        taken = [
            read_one(name, field, raw, units, at)
            for name, field, column in self._columns
            if (raw := column[row]) is not None
        ]
        if self._has_rivals:
            for first in taken:
                for second in (x for x in taken if x.name in RIVALS[first.name]):
                    message = f"Give {first.name} or {second.name}, not both, for {place.id}."
                    raise InputError("conflict", second.name, message)
        return taken

    def reply(self, zones: Mapping[str, Zone], refused: list[tuple[str | None, Reading]]) -> bytes:
        ids = list(zones) if self.ids is None else self.ids
        errors = [
            {
                "row": self._rows.get(name or ""),
                "id": name,
                "field": x.name,
                "message": str(x.error),
            }
            for name, x in refused
        ]
        rows: list[tuple[Any, ...]] = []
        units = None
        for row, name in enumerate(ids):
            zone = zones.get(name)
            if zone and (made := zone.memory.decision):
                if zone.profile.units is not units:
                    units = zone.profile.units
                    encode = number_encoder(Quantity.TEMPERATURE, units)
                setpoints = encode(made.heating), encode(made.setpoint), encode(made.cooling)
                x = made.in_use
                occupied = (encode(x.heating), encode(x.cooling)) if x else setpoints[::2]
                state = (action(zone), made.status, *start_of(zone))
                rows.append((*setpoints, *state, *occupied, zone.in_control))
            else:
                rows.append((None,) * len(COLUMNS))
                message = "It is not decided yet." if zone else "The building has no such zone."
                errors.append({"row": row, "id": name, "field": "id", "message": message})
        columns = zip(*rows, strict=True) if rows else [()] * len(COLUMNS)
        return orjson.dumps(
            {"id": ids, **dict(zip(COLUMNS, columns, strict=True)), "errors": errors}
        )


def _ids(table: Any) -> list[str]:
    ids = table.get("id") if isinstance(table, dict) else None
    if not isinstance(ids, list) or not set(map(type, ids)) <= {str, int}:
        message = 'zones must be an object of columns, such as {"id": ["a"], "tdb": [21.5]}.'
        raise InputError("malformed", "zones", message)
    if len(ids) > MOST_ZONES:
        raise InputError("too_large", "zones", f"An exchange takes {MOST_ZONES:,} zones at most.")
    return [str(name).replace("\0", "?") for name in ids]


def _known(table: Mapping[str, Any]) -> dict[str, Any]:
    for name in table.keys() - SENSORS.keys() - {"id"}:
        raise unknown_field(name, SENSORS)
    return {name: column for name, column in table.items() if name != "id"}


def _column(name: str, column: Any, rows: int) -> list[Any]:
    """One value stands for all rows, as in a batch."""
    if not isinstance(column, list):
        return [column] * rows
    if len(column) != rows:
        message = f"zones.{name} has {len(column)} rows, but zones.id has {rows}."
        raise InputError("length_mismatch", name, message)
    return column
