"""A connector's state, as operators see it. Values are in the device's unit."""

import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from comfortd.connectors.contract import Point, Raw
from comfortd.connectors.values import scaled

if TYPE_CHECKING:
    from comfortd.connectors.device import Device
    from comfortd.connectors.settings import Config

TROUBLED = ("fault", "disconnected", "no_effect", "unsafe", "over_budget")


class PointStatus(Struct):
    row: int
    target: str
    field: str
    device: str
    point: str
    state: str
    value: Raw | None
    wanted: Raw | None = None  # what is written, or in shadow mode would be
    writes: int = 0  # in the last 24 hours
    problem: str | None = None


class ConnectorStatus(Struct):
    name: str
    protocol: str
    mode: str
    interval: float
    state: str  # connected, degraded or disconnected
    error: str | None
    at: float
    points: list[PointStatus]


def status_of(
    config: "Config", devices: "Sequence[Device]", problems: Mapping[Point, str], error: str | None
) -> ConnectorStatus:
    points = []
    for device in devices:
        holds = {hold.point: hold for hold in device.holds}
        for point in (*device.sensors, *holds, *device.heartbeats):
            report, hold = device.latest.get(point), holds.get(point)
            problem = problems.get(point) or device.refusals.get(point) or (report and report.fault)
            state = hold.state if hold else "ok"
            if state == "released" and (config.mode == "shadow" or point in device.shadowed):
                state = "shadow"
            state = "disconnected" if error or device.error else "fault" if problem else state
            where = (point.row, point.target, point.field, point.device, point.point)
            value = hold.in_force if hold else report and scaled(point, report.value)
            wanted, writes = (hold.wanted, len(hold.writes)) if hold else (None, 0)
            why = error or device.error or problem or (hold.note if hold else None)
            points.append(PointStatus(*where, state, value, wanted, writes, why))
    failed = [device.error for device in devices if device.error]
    state = "degraded" if any(x.state in TROUBLED for x in points) else "connected"
    if error or (failed and len(failed) == len(devices)):
        state, error = "disconnected", error or failed[0]
    facts = (config.name, config.protocol, config.mode, config.interval)
    return ConnectorStatus(*facts, state, error, time.time(), points)
