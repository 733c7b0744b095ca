"""The connectors' state. They are set in their file, and never over HTTP."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from fastapi import Query
from msgspec.structs import asdict
from pydantic import BaseModel, Field

from comfortd.api.access import Need
from comfortd.api.routers.base import Id, Running, Strict, read_by, stored_router
from comfortd.formats.zones import iso_time
from comfortd.inputs.errors import InputError
from comfortd.inputs.kinds import Text

if TYPE_CHECKING:
    from comfortd.connectors.status import ConnectorStatus

router = stored_router("connectors")


class ConnectorSummary(BaseModel):
    name: str
    protocol: str
    mode: str
    state: str = Field(description="starting, connected, degraded or disconnected.")
    error: str | None
    time: str
    point_counts: dict[str, int] = Field(description="How many points are in each state.")


class Connectors(BaseModel):
    connectors: list[ConnectorSummary]


class PointReply(BaseModel):
    row: int
    target: str
    field: str
    device: str
    point: str
    state: str
    value: float | bool | str | None = Field(description="What the device has, in its unit.")
    wanted: float | bool | str | None = Field(description="What is written, or would be.")
    writes: int = Field(description="In the last 24 hours.")
    problem: str | None


class ConnectorReply(ConnectorSummary):
    points: list[PointReply]


class Resumption(Strict):
    zone: Annotated[str, Field(description="Only its points."), read_by(Text("", 64))] = ""


def summary(status: "ConnectorStatus") -> ConnectorSummary:
    counts = Counter(point.state for point in status.points)
    return ConnectorSummary(**asdict(status), time=iso_time(status.at), point_counts=counts)


@router.get("/connectors", openapi_extra=Need.READ.mark)
async def list_connectors(runtime: Running) -> Connectors:
    """Each connector's state."""
    return Connectors(connectors=[summary(x) for x in await runtime.connector_statuses()])


@router.get("/connectors/{id}", openapi_extra=Need.READ.mark)
async def get_connector(name: Id, runtime: Running) -> ConnectorReply:
    """Each of its points: what the device has, beside what is written or would be."""
    for status in await runtime.connector_statuses():
        if status.name == name:
            points = [PointReply(**asdict(point)) for point in status.points]
            return ConnectorReply(**summary(status).model_dump(), points=points)
    raise InputError("unknown_connector", "id", "There is no such connector.")


@router.post("/connectors/{id}/resume", status_code=204)
async def resume_connector(
    name: Id, which: Annotated[Resumption, Query()], runtime: Running
) -> None:
    """Take back, at the next beat, the points that someone else has changed."""
    from comfortd.runtime.connecting import resume

    if (planned := next((x for x in runtime.connectors if x.config.name == name), None)) is None:
        raise InputError("unknown_connector", "id", "There is no such connector.")
    if which.zone and not any(x.target == which.zone and x.written for x in planned.points):
        raise InputError("unknown_zone", "zone", "The connector writes no point of that zone.")
    await runtime.store.write(lambda site: resume(site, name, which.zone))
