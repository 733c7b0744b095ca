"""Readings: from a request's fields to typed values, and into a zone's or a building's memory."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import Field
from comfortd.inputs.quantities import Units
from comfortd.inputs.reader import unknown_field
from comfortd.inputs.units import split_units
from comfortd.sites.fields import RIVALS, STATES
from comfortd.sites.sensing import motion, sensors, weather
from comfortd.sites.state import Building, Event, Zone

_KEPT_EVENTS = 8


class Reading(Struct, gc=False):
    """What one sensor said, in SI. A bad value is None, and has its error."""

    name: str
    value: Any
    at: float
    error: InputError | None = None


def read_one(name: str, field: Field, raw: Any, units: Units, at: float) -> Reading:
    try:
        return Reading(name, field.read(name, raw, units), at)
    except InputError as error:
        return Reading(name, None, at, error)


def read_sensors(
    sent: Mapping[str, Any], known: Mapping[str, Field], usual: Units, at: float
) -> list[Reading]:
    """A request's fields as readings; they are in the `usual` units unless it names others."""
    units, fields = split_units(sent, usual)
    for name in fields:
        if name not in known:
            raise unknown_field(name, known)
        for rival in fields.keys() & RIVALS[name]:
            raise InputError("conflict", rival, f"Give {name} or {rival}, not both.")
    return [read_one(name, known[name], raw, units, at) for name, raw in fields.items()]


def refuse_bad(readings: Sequence[Reading]) -> None:
    for reading in readings:
        if reading.error:
            raise reading.error


def observe(place: Zone | Building, readings: Sequence[Reading], by: str | None) -> list[Reading]:
    """Take readings in. Returns them, with an error on any that a later one has overtaken."""
    memory, results, believed = place.memory, list(readings), []
    known = memory.sensors
    rules = sensors.RULES if type(place) is Zone else sensors.SHARED_RULES
    for index, reading in enumerate(readings):
        name, value, at = reading.name, reading.value, reading.at
        if (sensor := known.get(name)) is None:
            sensor = known[name] = sensors.Sensor(heard=at)
            for rival in RIVALS[name]:  # another way of saying the same
                known.pop(rival, None)
        elif at < sensor.heard - 1.0:
            error = InputError("too_old", name, f"{name} already has a reading with a later time.")
            results[index] = Reading(name, value, at, error)
            continue
        before, doubt = sensor.value, sensor.doubt
        if not sensors.take(sensor, rules.get(name), value, at):
            continue
        believed.append(sensor)
        # A first good value after bad ones is a recovery, and no event.
        if (value != before) if name in STATES else (before is None and not doubt):
            note_event(place, STATES.get(name, "sensor"), by)
        if name == "t_out":
            memory.weather = weather.with_reading(memory.weather, value, at, place.profile.timezone)
        elif name == "motion":
            memory.movement = motion.with_report(memory.movement, value, at)
    if air := known.get("tdb"):
        for sensor in believed:
            sensor.beside = air.value
    if readings:
        memory.pushed_by = by
    return results


def forget(place: Zone | Building, name: str | None, by: str | None) -> None:
    """Stop expecting one sensor, or all."""
    memory = place.memory
    memory.sensors = {key: x for key, x in memory.sensors.items() if name not in (None, key)}
    if "t_out" not in memory.sensors:
        memory.weather = None
    if "motion" not in memory.sensors:
        memory.movement = None
    note_event(place, "reset", by)


def note_event(place: Zone | Building, cause: str, by: str | None) -> None:
    memory = place.memory
    memory.events = [*memory.events[1 - _KEPT_EVENTS :], Event(cause, by)]
    memory.event_count += isinstance(place, Building)
