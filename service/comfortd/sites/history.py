"""A zone's past: a sample every five minutes, and their means for each hour."""

from typing import Any

from comfortd.comfort.pmv import COMFORT_LIMIT
from comfortd.sites.deciding.conditions import health_of
from comfortd.sites.state import DAY, HOUR, PERIOD, Hour, Sample, Zone, follow_clock

KEPT_IN_DETAIL, KEPT = 14 * DAY, 397 * DAY  # the latter is 13 months at their longest
DECIDED = ("heating_setpoint", "setpoint", "cooling_setpoint", "pmv", "in_use")
_WEEK = 7  # days


def catch_up(zone: Zone, now: float) -> None:
    """Call before a zone is changed: closes the period in which it was last stored."""
    memory = zone.memory
    if memory.seen // PERIOD == now // PERIOD and now >= memory.seen and not memory.override:
        return
    if follow_clock(memory, now):
        zone.changed = True
    elif memory.seen and now // PERIOD > memory.seen // PERIOD:
        sample = latest(zone)
        zone.records.append(sample)
        _add_to_hour(zone, sample, now)


def latest(zone: Zone) -> Sample:
    """The zone as it was last stored: its sound readings, and its decision."""
    memory = zone.memory
    fresh_from = memory.seen - zone.profile.shortest_age
    values: dict[str, Any] = {
        name: sensor.value
        for name, sensor in memory.sensors.items()
        if not sensor.doubt
        and (sensor.at >= fresh_from or health_of(zone, name, memory.seen).status == "ok")
    }
    if x := memory.decision:
        values |= zip(DECIDED, (*x.setpoints, x.pmv, x.intent.occupied), strict=True)
    for name, (t, at) in memory.device_setpoints.items():
        if memory.seen - at < HOUR:
            values[f"device_{name}"] = t
    return Sample(False, memory.seen, values)


def means(hour: Hour) -> Sample:
    return Sample(True, hour.start, {name: x / hour.counts[name] for name, x in hour.sums.items()})


def week_in_comfort(zone: Zone, now: float) -> tuple[int, int]:
    """Five-minute samples of the last seven days: those occupied, and those of them in comfort."""
    days = [x for day, x in zone.memory.comfort_days.items() if now // DAY - day < _WEEK]
    return sum(x[0] for x in days), sum(x[1] for x in days)


def _add_to_hour(zone: Zone, sample: Sample, now: float) -> None:
    memory, values = zone.memory, sample.values
    hour = memory.hour = memory.hour or Hour(sample.at // HOUR * HOUR)
    sums, counts = hour.sums, hour.counts
    for name, value in values.items():
        if type(value) is not str and value is not None:
            sums[name], counts[name] = sums.get(name, 0.0) + value, counts.get(name, 0) + 1
    if values.get("in_use") and values["pmv"] is not None:
        today, days = int(sample.at // DAY), memory.comfort_days
        if today not in days:
            days = memory.comfort_days = {x: days[x] for x in days if 0 < today - x < _WEEK}
        occupied, content = days.get(today, (0, 0))
        days[today] = (occupied + 1, content + (abs(values["pmv"]) < COMFORT_LIMIT))
    if now >= hour.start + HOUR:
        zone.records.append(means(hour))
        memory.hour = None
