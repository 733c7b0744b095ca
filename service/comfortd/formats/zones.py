"""Zones, their sensors, records and votes as they are sent, in the profile's units."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from comfortd.comfort.results import Result
from comfortd.control.setpoint import Setpoint
from comfortd.formats import encoding
from comfortd.inputs.conditions import Exposure
from comfortd.inputs.kinds import Number
from comfortd.inputs.lists import Numbers, Records
from comfortd.inputs.quantities import Quantity, Units
from comfortd.learning import radiant, start
from comfortd.physics.occupant import BY_ASHRAE_55
from comfortd.sites.deciding import start as planning
from comfortd.sites.deciding.conditions import health_of
from comfortd.sites.deciding.decision import Answer
from comfortd.sites.deciding.intent import vote_offset
from comfortd.sites.fields import DIAL, KEPT_BY_THE_ZONE, OUTDOORS, PROFILE
from comfortd.sites.sensing import walls as sensing
from comfortd.sites.state import Building, Change, Override, Plan, Sample, Surfaces, Trouble, Zone

_CIRCUMSTANCES = (*Exposure._fields, *DIAL, *OUTDOORS)
VOTE_COLUMNS = ("number", "at", "vote", "voter", *_CIRCUMSTANCES, "link", "counted", "withdrawn")
SETPOINTS = ("heating_setpoint", "setpoint", "cooling_setpoint")
OCCUPIED_EDGES = ("occupied_heating_setpoint", "occupied_cooling_setpoint")
CHANGE_COLUMNS = ("number", "time", *SETPOINTS, "causes", "by", "directions")
_MEASURED_AS = {"night_tdb": "tdb", "sun_rise": "offset", "sensor_error": "offset"}
_SHOWN_SHORTFALL = 3.0  # K
_FAULTS = {
    "fault": "sent a bad value",
    "suspect": "sent a suspect value, which has not been confirmed",
    "stale": "has not reported lately",
    "stuck": "is stuck at one value",
    "missing": "has never been given",
    "contradictory": "contradicts the other readings",
}


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


_start_time = lru_cache(maxsize=1024)(iso_time)  # zones share a few, on five-minute marks


def reason(troubles: Sequence[Trouble]) -> str | None:
    def sentence(x: Trouble) -> str:
        remedy = "its last good value is held"
        if x.lost and x.sensor == "tdb" and not x.shared:
            remedy = "the setpoints go to the fallback"
        elif x.lost and x.sensor == "window_open":
            remedy = "the window counts as closed"
        elif x.status in ("missing", "contradictory"):
            remedy = "an assumption stands in"
        elif x.lost:
            remedy = "the building's value, an assumption or its last good value stands in"
        return f"""{"The building's " * x.shared}{x.sensor} {_FAULTS[x.status]}; {remedy}."""

    return " ".join(map(sentence, troubles)) or None


def answer_reply(answer: Answer, kind: type[Result]) -> dict[str, Any]:
    """The calculation's own reply with the zone's status; null where it could not be made."""
    zone, result = answer.zone, answer.result
    status, troubles = answer.conditions.status, answer.conditions.troubles
    reply = encoding.single(result) if result else {}
    if not isinstance(result, kind):
        usual = {name: x for name, x in kind.outputs.items() if not x.when}
        reply = {name: () if x.kind == "codes" else None for name, x in usual.items()} | reply
    if kind is Setpoint and zone.memory.decision:
        reply["limited_by"] = zone.memory.decision.limited_by
    encode = encoding.number_encoder(Quantity.TEMPERATURE_DIFFERENCE, zone.profile.units)
    reply["status"], reply["ok"] = status, status in ("ok", "degraded")
    reply["sensors"] = tuple(dict.fromkeys(x.sensor for x in troubles)) if troubles else ()
    reply["reason"] = reason(troubles) if troubles else None
    reply["vote_offset"] = encode(vote_offset(zone))
    if kind is Setpoint:
        reply["warming_up"], reply["next_start"] = start_of(zone)
        if decision := zone.memory.decision:
            encode = encoding.number_encoder(Quantity.TEMPERATURE, zone.profile.units)
            reply |= zip(OCCUPIED_EDGES, map(encode, decision.occupied_edges), strict=True)
        reply["in_control"] = zone.in_control
    return reply


def start_of(zone: Zone) -> tuple[bool, str | None]:
    """Whether it has left its setback ahead of the schedule, and else when it expects to."""
    if (plan := zone.memory.plan) is None:
        return False, None
    return plan.phase == "start", _start_time(plan.next_start) if plan.next_start else None


def learned_reply(zone: Zone) -> dict[str, Any]:
    surfaces, units = zone.memory.surfaces or Surfaces(), zone.profile.units
    habits, estimate = planning.unpacked((zone.memory.plan or Plan()).habits), surfaces.estimate

    def side(index: int, load: float) -> dict[str, Any]:
        def minutes(hours_empty: float) -> int:
            morning = start.Morning(index, _SHOWN_SHORTFALL, load, 3600.0 * hours_empty)
            return round(start.lead(habits, morning) / 60.0)

        return {
            "mornings": habits.paces[index].mornings,
            "shortfall": shown("offset", _SHOWN_SHORTFALL, units),
            "minutes_after_a_night": minutes(14.0),
            "minutes_after_a_weekend": minutes(62.0),
            "coast_minutes": round(start.coast(habits, index, load) / 60.0),
        }

    walls = {
        name: shown(_MEASURED_AS.get(name, name), x, units)
        for name, x in radiant.describe(sensing.unpacked(surfaces.walls)).items()
    }
    estimated = None
    if estimate:
        estimated = {
            "tr": shown("tr", estimate.tr, units),
            "tr_minus_tdb": shown("offset", estimate.tr - estimate.tdb, units),
            "heating_margin": round(estimate.heating_margin, 3),
            "cooling_margin": round(estimate.cooling_margin, 3),
        }
    return {
        "units": units.name,
        "heating": side(start.HEATING, start.USUAL_LOADS[start.HEATING]),
        "cooling": side(start.COOLING, start.USUAL_LOADS[start.COOLING]),
        "followed": habits.followed,
        "radiant": estimated,
        "walls": walls,
    }


def override_reply(override: Override | None, units: Units) -> dict[str, Any] | None:
    if override is None:
        return None
    heating, cooling = (shown("tdb", t, units) for t in override.edges or (None, None))
    return {
        "heating_setpoint": heating,
        "cooling_setpoint": cooling,
        "occupied": override.occupied,
        "demand_level": override.demand_level,
        "start": iso_time(override.start),
        "until": iso_time(override.until),
        "by": override.by,
    }


def zone_reply(row: Any, answer: Answer) -> dict[str, Any]:
    zone, units, home = answer.zone, answer.zone.profile.units, answer.zone.building
    mean = answer.result.inputs.values["t_running_mean"] if answer.result else None
    return {
        "id": zone.id,
        "building": row.building,
        "profile": row.profile,
        "units": units.name,
        "t_running_mean": shown("t_running_mean", mean, units),
        "vote_count": row.vote_count,
        "vote_asked": shown("offset", row.vote_asked, units),
        "override": override_reply(zone.memory.override, units),
        "building_override": override_reply(home.memory.override, units) if home else None,
        "now": answer_reply(answer, Setpoint),
    }


def settings_reply(row: Any, zone: Zone) -> dict[str, Any]:
    """Each setting's value, and its source: the zone, its building, its device or a default."""
    profile, home = zone.profile, zone.building

    def source(name: str, inherited: bool) -> str:
        if profile.plain and profile.plain.values.get(name) != profile.values.get(name):
            return "device"
        if name == "shadow" and home and home.profile.values[name]:
            return "building"
        return "zone" if name in row.profile else "building" if inherited else "default"

    settings = {
        name: {
            "value": shown(name, value, profile.units),
            "source": source(name, name in profile.given),
        }
        for name, value in profile.values.items()
        if name not in (*KEPT_BY_THE_ZONE, "name", "building") and not name.startswith("previous_")
    }
    if profile.step_units is not profile.units:
        degree = profile.units.of(Quantity.TEMPERATURE).per_si
        settings["step"] = {"value": round(degree / profile.grid.per_kelvin, 4), "source": "device"}
    inherited = home is not None and home.profile.units is profile.units
    return settings | {"units": {"value": profile.units.name, "source": source("units", inherited)}}


def shown(name: str, value: Any, units: Units) -> Any:
    """A field's value in those units."""
    return _in_units(
        PROFILE.get("tdb" if name.removeprefix("device_") in SETPOINTS else name),
        name,
        value,
        units,
    )


def _in_units(field: Any, name: str, value: Any, units: Units) -> Any:
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(field, Numbers):
        return [_in_units(field.item, name, x, units) for x in value]
    if isinstance(field, Records):
        return [
            {k: _in_units(field.fields[k], k, x, units) for k, x in one.items()} for one in value
        ]
    if name == "clo" and value == BY_ASHRAE_55:
        return "ashrae55"
    quantity = field.quantity if isinstance(field, Number) else Quantity.PLAIN
    return value if isinstance(value, list) else encoding.number_encoder(quantity, units)(value)


def sensors_reply(place: Zone | Building, now: float) -> dict[str, Any]:
    """A sensor that sent a bad value has none, but `held` is its last good one."""
    units = place.profile.units
    return {
        name: {
            "value": shown(
                name,
                sensor.candidate
                if sensor.doubt == "suspect"
                else None
                if sensor.doubt
                else sensor.value,
                units,
            ),
            "held": shown(name, sensor.value, units),
            "age": round(max(now - sensor.heard, 0.0), 1),
            "status": health_of(place, name, now).status,
        }
        for name, sensor in place.memory.sensors.items()
    }


def sample_reply(sample: Sample, units: Units) -> dict[str, Any]:
    return {"at": iso_time(sample.at)} | {k: shown(k, x, units) for k, x in sample.values.items()}


def change_reply(change: Change, units: Units) -> dict[str, Any]:
    setpoints = (shown("tdb", t, units) for t in (change.heating, change.setpoint, change.cooling))
    causes = [cause.partition(":") for cause in change.causes]
    names = tuple(dict.fromkeys(name for name, _, _ in causes))
    directions = {name: direction for name, _, direction in causes if direction}
    row = (change.number, iso_time(change.at), *setpoints, names, change.by, directions)
    return dict(zip(CHANGE_COLUMNS, row, strict=True))


def vote_reply(row: Any, units: Units) -> dict[str, Any]:
    reply = {name: getattr(row, name) for name in VOTE_COLUMNS} | {"at": iso_time(row.at)}
    return reply | {name: shown(name, reply[name], units) for name in _CIRCUMSTANCES}
