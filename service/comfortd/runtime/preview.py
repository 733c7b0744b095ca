"""What the connectors would write now. Nothing here is stored."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress

from comfortd.connectors.check import Finding
from comfortd.connectors.contract import Point, Report
from comfortd.connectors.goals import goal_of
from comfortd.connectors.holds import Hold
from comfortd.connectors.places import Places
from comfortd.connectors.points import HEARTBEAT
from comfortd.connectors.settings import Config
from comfortd.formats.zones import reason
from comfortd.inputs.errors import InputError
from comfortd.inputs.quantities import Unit
from comfortd.models.bundle import Bundle
from comfortd.runtime.connecting import outputs_of
from comfortd.runtime.decisions import decide_all
from comfortd.runtime.settings import Settings, sqlite_file
from comfortd.sites.sensing import readings
from comfortd.sites.state import Building, Zone
from comfortd.storage import zones as stored
from comfortd.storage.errors import StorageUnavailableError
from comfortd.storage.visit import VisitedDatabase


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
    places: Mapping[str, Zone | Building],
    checked: Sequence[tuple[Config, Sequence[Finding]]],
    settings: Settings,
) -> dict[str, str]:
    """For each zone with written points, their values once it has taken in these readings."""
    now, units, steps = time.time(), dict[Point, Unit](), dict[Point, float]()
    written = defaultdict[str, list[Point]](list)
    for config, findings in checked:
        reports = defaultdict[str, dict[Point, Report | None]](dict)
        holds = defaultdict[str, list[Hold]](list)
        for point, report, problem in findings:
            if point.target in places and point.field != HEARTBEAT:
                if point.written:
                    written[point.target].append(point)
                    holds[point.target].append(Hold(point))
                if not (point.written and problem):
                    reports[point.target][point] = report
        meeting = Places(config, config.link(), holds)
        for name, own in reports.items():
            readings.observe(places[name], meeting.meet(places[name], own, now, {}, units), None)
        steps |= {x.point: meeting.step_of(x.point) for some in holds.values() for x in some}
    zones = [x for name in written if isinstance(x := places[name], Zone)]
    if zones:
        decide_all(zones, Bundle(settings.models), now)

    def shown(zone: Zone, point: Point) -> str:
        unit = units.get(point)
        value = unit and goal_of(point, steps[point], unit, zone, outputs_of(zone)).value
        if unit and type(value) is float:
            return f"{point.field}={value:g} {unit.symbol}".strip()
        return f"{point.field}={'nothing' if value is None else str(value).lower()}"

    sent = {}
    for zone in zones:
        why = reason(made.troubles) if (made := zone.memory.decision) else None
        sent[zone.id] = (
            f"{', '.join(shown(zone, x) for x in written[zone.id])}. {why or ''}".strip()
        )
    return sent
