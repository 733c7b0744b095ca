"""What is wrong with a connectors' file as a whole, though each of its points may be right."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from comfortd.connectors.contract import Point
from comfortd.connectors.points import HEARTBEAT
from comfortd.connectors.settings import Config, Planned
from comfortd.connectors.values import OCCUPIED, SCHEDULED, SETPOINTS
from comfortd.sites.fields import SHARED_SENSORS
from comfortd.sites.state import Building, Zone

_SET_BACK_BY = {"occupied", "motion", "window_open"}


class Remark(NamedTuple):
    text: str
    wrong: bool = True  # else it is advice


async def review(
    connectors: Sequence[Planned], places: Mapping[str, Zone | Building] | None
) -> list[Remark]:
    """`places` are the targets that the database has, or None without a database."""
    targets = defaultdict(list)
    for point in (x for planned in connectors for x in planned.points):
        if point.field != HEARTBEAT:
            targets[point.target].append(point)
    remarks, set_back = list(_clashes(connectors)), set()
    for target, points in targets.items():
        place = (places or {}).get(target)
        if places is not None and place is None:
            remarks.append(Remark(f"{target} is no zone or building in the database; import it."))
        if isinstance(place, Building):
            foreign = (x.field for x in points if x.field not in SHARED_SENSORS)
            remarks += [Remark(f"{target} is a building, which has no {x}.") for x in foreign]
            continue
        known = _known(target, place, targets)
        remarks += _of_zone(target, points, known)
        if known & {*_SET_BACK_BY, "schedule", "holidays"}:
            set_back.add(target)
    for config, points in connectors:
        remarks += _dials(points)
        aimed = [x for x in points if x.field in SCHEDULED and x.target in set_back]
        if aimed and config.protocol == "bacnet":
            remarks += await _misaimed(config, aimed)
    return remarks


def _known(target: str, zone: Zone | None, targets: Mapping[str, list[Point]]) -> set[str]:
    """The fields that a zone is given, by rows, by its profile or over HTTP."""
    known = {x.field for x in targets[target]}
    if zone:
        known |= {*zone.memory.sensors, *zone.profile.given}
        if home := zone.building:
            shared = {*home.memory.sensors, *(x.field for x in targets.get(home.id, ()))}
            known |= shared & _SET_BACK_BY
    return known


def _of_zone(zone: str, points: Sequence[Point], known: set[str]) -> Iterator[Remark]:
    fields = {x.field for x in points}
    if fields & set(SETPOINTS) and "tdb" not in known:
        yield Remark(f"{zone} has a setpoint but no air temperature; add a tdb row.")
    if (scheduled := fields & set(SCHEDULED)) and (occupied := fields & set(OCCUPIED)):
        yield Remark(
            f"{zone} has both {min(scheduled)}, which is set back, and {min(occupied)}, "
            "which is for a controller that sets back by itself; use one kind."
        )


def _dials(points: Sequence[Point]) -> Iterator[Remark]:
    written = {(x.target, x.device) for x in points if x.field in SETPOINTS}
    for point in points:
        if point.field == "offset" and (point.target, point.device) in written:
            advice = "If that adds its dial itself, use device_offset, or the dial counts twice."
            where = f"{point.target} has its offset on the device that takes its setpoint."
            yield Remark(f"{where} {advice}", wrong=False)


async def _misaimed(config: Config, points: Sequence[Point]) -> list[Remark]:
    from comfortd.connectors import bacnet  # an optional extra
    from comfortd.connectors.bacnet.discovery import object_names
    from comfortd.connectors.bacnet.roles import says_occupied

    assert isinstance(config, bacnet.Config)
    names, instead = await object_names(config, points), dict(zip(SCHEDULED, OCCUPIED, strict=True))
    return [
        Remark(
            f"{x.target} would write its setback to '{names[x]}', an occupied setpoint; "
            f"in row {x.row} of {config.name}, use {instead[x.field]}."
        )
        for x in points
        if says_occupied(names.get(x, ""))
    ]


def _clashes(connectors: Sequence[Planned]) -> Iterator[Remark]:
    claims = [(x.config.name, _claims(x)) for x in connectors]
    for (first, ours), (second, theirs) in combinations(claims, 2):
        for claim in (x for x in ours if x in theirs):
            yield Remark(f"{first} and {second} both {ours[claim]}.")


def _claims(planned: Planned) -> dict[tuple[object, ...], str]:
    """What no two connectors may share, each with how to say so."""
    config, claims = planned.config, dict[tuple[object, ...], str]()
    written = [x for x in planned.points if x.written]
    if config.protocol == "bacnet":
        from comfortd.connectors.bacnet.addresses import own_address, station

        own = own_address(config.address)
        claims[own.host, own.port] = f"use UDP port {own.port} on {own.host}; make them one"
        devices = [str(station(x.device)) for x in written]
    else:  # its address is the server's or the broker's
        devices = [f"{config.address} {x.device}".strip() for x in written]
    for device, point in zip(devices, written, strict=True):
        claims[config.protocol, device, point.point] = f"write {point.point} of {device}"
    return claims
