"""Many zones at once. Those that are alike find their bands and goals on arrays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from comfortd.control.proposal import Refinements
from comfortd.inputs.errors import InputError
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import Bundle
from comfortd.sites.deciding.band import Band, band_of, refinements_of
from comfortd.sites.deciding.conditions import Conditions, conditions_of, shared_by
from comfortd.sites.deciding.decision import conclude
from comfortd.sites.deciding.intent import intent_of
from comfortd.sites.deciding.limits import Goal, goal_of
from comfortd.sites.state import Intent, Zone

_FEWEST = 16


class _Row(NamedTuple):
    zone: Zone
    conditions: Conditions
    intent: Intent
    values: dict[str, Any]  # over the profile's


def decide_together(zones: Sequence[Zone], bundle: Bundle, now: float) -> list[Zone]:
    """Decide the zones that have enough alike; return the others, for `decide`."""
    if len(zones) < _FEWEST:
        return list(zones)
    buildings = {id(zone.building): zone.building for zone in zones}
    shared = {key: shared_by(building, now) for key, building in buildings.items()}
    alike: dict[tuple[Any, ...], list[_Row]] = defaultdict(list)
    for zone in zones:
        conditions = conditions_of(zone, shared[id(zone.building)], now)
        intent = intent_of(zone, conditions, now)
        if not conditions.blind and not (intent.forced and intent.forced.edges):
            values = conditions.values | intent.fields()
            kinds = (conditions.estimate is None, intent.mode, *values, *map(type, values.values()))
            alike[zone.profile.shape, kinds].append(_Row(zone, conditions, intent, values))
    left = {id(zone): zone for zone in zones}
    for rows in (x for x in alike.values() if len(x) >= _FEWEST):
        for (zone, conditions, intent, _), band, goal, failed in _aimed(rows, bundle):
            if not failed:
                conclude(left.pop(id(zone)), conditions, intent, band, goal, bundle, now)
    return list(left.values())


def _aimed(rows: list[_Row], bundle: Bundle) -> Iterator[tuple[_Row, Band, Goal, bool]]:
    inputs = _columns(rows)
    *own, beyond = zip(*(refinements_of(x.conditions, x.intent) for x in rows), strict=True)
    refined = Refinements._make([*(None if x[0] is None else np.array(x) for x in own), beyond[0]])
    try:
        band, _ = band_of(inputs, refined, bundle)
        goal, _ = goal_of(inputs, band, bundle)
    except InputError:
        return iter(())

    def each(value: Any) -> Any:
        """A value of columns, as one value for each row."""
        if isinstance(value, tuple):
            parts = zip(*map(each, value), strict=False)
            return parts if type(value) is tuple else map(tuple.__new__, repeat(type(value)), parts)
        return value.tolist() if np.ndim(value) else repeat(np.asarray(value).item())

    return zip(rows, each(band), each(goal), each(inputs.failed), strict=False)


def _columns(rows: list[_Row]) -> Inputs:
    first, sensed, count = rows[0].zone.profile, rows[0].values, len(rows)
    values = {**first.values, **sensed}
    for name, value in values.items():
        if type(value) is float and name not in sensed:
            values[name] = np.broadcast_to(value, count)
    if len({row.zone.profile for row in rows}) > 1:
        for name, value in first.given.items():
            if type(value) is float and name not in sensed:
                values[name] = np.array([row.zone.profile.given[name] for row in rows])
    columns = zip(*(row.values.values() for row in rows), strict=True)
    for name, column in zip(sensed, columns, strict=True):
        if type(column[0]) in (float, bool):
            values[name] = np.fromiter(column, type(column[0]), count)
    return Inputs.checked(values, first.units, count)
