"""What the connectors would write now. Nothing here is stored."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from typing import Any

from comfortd.connectors import values
from comfortd.connectors.check import Finding
from comfortd.connectors.contract import PointError
from comfortd.formats.zones import reason
from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle
from comfortd.runtime.connecting import _reply
from comfortd.runtime.decisions import decide_all
from comfortd.runtime.settings import Settings, sqlite_file
from comfortd.sites.fields import SHARED_SENSORS
from comfortd.sites.sensing import readings
from comfortd.sites.state import Building, Zone
from comfortd.storage import zones as stored
from comfortd.storage.errors import StorageUnavailableError
from comfortd.storage.visit import VisitedDatabase

_DEGREES = (*values.SETPOINTS, *values.OFFSETS)


def places_of(settings: Settings, names: Collection[str]) -> dict[str, Zone | Building]:
    """Those that the database has. Raises `StorageUnavailableError`."""
    url, now = settings.database_url.get_secret_value(), time.time()
    if (file := sqlite_file(url)) and not (file.is_file() and file.stat().st_size):
        raise StorageUnavailableError(f"there is no database at {file.resolve()}")
    with closing(VisitedDatabase(url)) as database, database.reading() as connection:
        homes = {}
        for name in names:
            with suppress(InputError):
                homes[name] = stored.building(connection, name, now)
        places: dict[str, Zone | Building] = dict(homes)
        for name in names:  # where a zone and a building have one id, it names the zone
            with suppress(InputError):
                places[name] = zone = stored.zone(connection, name, now)
                if zone.building:  # the same one, so that the zone sees its new readings
                    zone.building = homes.get(zone.building.id, zone.building)
    return places


def would_send(
    places: Mapping[str, Zone | Building], findings: Sequence[Finding], settings: Settings
) -> dict[str, str]:
    """For each zone with written points, their values once it has taken in these readings."""
    now, written = time.time(), defaultdict(list)
    sensed = defaultdict(list)
    for finding in findings:
        point, report = finding.point, finding.report
        if (place := places.get(point.target)) is None or point.field == "heartbeat":
            continue
        if point.written:
            written[place.id].append(finding)
        elif report and (isinstance(place, Zone) or point.field in SHARED_SENSORS):
            sensed[place.id].append(values.reading_of(point, report, place.profile.units, now))
    for name, taken in sensed.items():
        readings.observe(places[name], taken, None)
    zones = [x for name in written if isinstance(x := places[name], Zone)]
    if zones:
        decide_all(zones, Bundle(settings.models), now)
    return {zone.id: _sent(zone, written[zone.id]) for zone in zones}


def _sent(zone: Zone, written: Sequence[Finding]) -> str:
    outputs, decision = _outputs(zone), zone.memory.decision
    why = reason(decision.troubles) if decision else None
    shown = [f"{x.point.field}={_shown(zone, x, outputs)}" for x in written]
    return f"{', '.join(shown)}. {why or ''}".strip()


def _shown(zone: Zone, finding: Finding, outputs: Mapping[str, Any]) -> str:
    point, value = finding.point, outputs.get(finding.point.field)
    if value is None or finding.problem or (point.field in _DEGREES and not outputs["ok"]):
        return "nothing"
    if point.field not in _DEGREES:
        return f"{value:.2f}" if isinstance(value, float) else str(value).lower()
    try:
        units = values.device_units(point, finding.report, zone.profile.units)
    except PointError:
        return "nothing"
    unit = units.of(values.quantity_of(point.field))
    return f"{round(unit.from_si(value), 2):g} {unit.symbol}"


def _outputs(zone: Zone) -> dict[str, Any]:
    """By field, in SI."""
    if (decision := zone.memory.decision) is None:
        return _reply(zone)
    heating, cooling = decision.comfortable
    edges = (heating, (heating + cooling) / 2.0, cooling)
    return dict(zip(values.OCCUPIED, edges, strict=True)) | _reply(zone)
