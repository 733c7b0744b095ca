"""Many zones at once. Those that are alike find their bands and goals on arrays."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from comfortd.control.proposal import Refinements
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.sites.deciding.band import band_of, refinements_of
from comfortd.sites.deciding.conditions import Conditions, conditions_of, shared_by
from comfortd.sites.deciding.decision import conclude
from comfortd.sites.deciding.intent import intent_of
from comfortd.sites.deciding.limits import goal_of
from comfortd.sites.state import Intent, Zone

_FEWEST = 16


class _Row(Struct, gc=False):
    zone: Zone
    conditions: Conditions
    intent: Intent


def decide_together(zones: Sequence[Zone], bundle: Bundle, now: float) -> list[Zone]:
    """Decide the zones that have enough alike; return the others, for `decide`."""
    if len(zones) < _FEWEST:
        return list(zones)
    buildings = {id(zone.building): zone.building for zone in zones}
    shared = {key: shared_by(building, now) for key, building in buildings.items()}
    alike: dict[tuple[Any, ...], list[_Row]] = defaultdict(list)
    left = []
    for zone in zones:
        conditions = conditions_of(zone, shared[id(zone.building)], now)
        intent = intent_of(zone, conditions, now)
        if conditions.blind or (intent.forced and intent.forced.edges):
            left.append(zone)
            continue
        values, estimated = conditions.values, conditions.estimate is not None
        kind = (zone.profile.shape, estimated, intent.mode, *values, *map(type, values.values()))
        alike[kind].append(_Row(zone, conditions, intent))
    for rows in alike.values():
        try:
            aimed = _aimed(rows, bundle) if len(rows) >= _FEWEST else None
        except InputError:
            aimed = None
        for x, (band, goal, failed) in zip(rows, aimed or repeat((None, None, True)), strict=False):
            if failed:
                left.append(x.zone)
            else:
                conclude(x.zone, x.conditions, x.intent, band, goal, bundle, now)
    return left


def _aimed(rows: list[_Row], bundle: Bundle) -> Iterator[tuple[Any, Any, bool]]:
    """Each row's band and goal, and whether its inputs were refused."""
    inputs = _columns(rows)
    known = (astuple(refinements_of(x.conditions, x.intent)) for x in rows)
    refined = Refinements(
        *(None if x[0] is None else np.array(x) for x in zip(*known, strict=True))
    )
    band, _ = band_of(inputs, refined, bundle)
    goal, _ = goal_of(inputs, band, bundle)
    return zip(_each(band), _each(goal), _each(inputs.failed), strict=False)


def _each(value: Any) -> Any:
    """A value that is made of columns, as one such value for each row."""
    if isinstance(value, Struct):
        return map(type(value), *map(_each, astuple(value)))
    if isinstance(value, tuple):
        parts = zip(*map(_each, value), strict=False)
        return parts if type(value) is tuple else map(tuple.__new__, repeat(type(value)), parts)
    return value.tolist() if np.ndim(value) else repeat(np.asarray(value).item())


def _columns(rows: list[_Row]) -> Inputs:
    first, count = rows[0].zone.profile, len(rows)
    values = {
        name: np.broadcast_to(x, count) if type(x) is float else x
        for name, x in first.values.items()
    }
    layers: list[list[Mapping[str, Any]]] = [
        [row.conditions.values for row in rows],
        [row.intent.fields() for row in rows],
    ]
    if len({row.zone.profile for row in rows}) > 1:
        for name, x in first.given.items():
            if type(x) is float:
                values[name] = np.array([row.zone.profile.given[name] for row in rows])
    for layer in layers:
        columns = zip(*(own.values() for own in layer), strict=True)
        for (name, x), column in zip(layer[0].items(), columns, strict=True):
            values[name] = np.fromiter(column, type(x), count) if type(x) in (float, bool) else x
    inputs = Inputs.checked(values, first.units, count)
    inputs.step_units = first.step_units
    return inputs
