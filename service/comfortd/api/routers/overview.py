"""What the console asks for: who is calling, every zone at a glance, and one zone explained."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Query, Response
from pydantic import BaseModel, Field

from comfortd.api.access import Need, is_loopback
from comfortd.api.replies import json_reply
from comfortd.api.routers.base import Caller, Id, Running, Strict, read_by, stored_router
from comfortd.api.routers.connectors import ConnectorSummary, summary
from comfortd.formats.overview import explanation_reply, zone_line
from comfortd.formats.zones import iso_time
from comfortd.inputs.kinds import Text

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

_MOST_ZONES = 20_000
_MOST_BUILDINGS = 5_000

router = stored_router("console")


class Session(BaseModel):
    key: str | None = Field(description="The name of the caller's key.")
    role: str
    simulated: bool
    loopback_only: bool = Field(description="Whether only this machine can reach the service.")
    public_url: str | None


class Scope(Strict):
    building: Annotated[str, Field(description="Only its zones."), read_by(Text("", 64))] = ""
    zone: Annotated[str, Field(description="Only this zone."), read_by(Text("", 64))] = ""


class Overview(BaseModel):
    time: str
    count: int = Field(description=f"Of zones; the first {_MOST_ZONES:,} are listed.")
    buildings: list[dict[str, str]]
    connectors: list[ConnectorSummary]
    zones: list[dict[str, Any]]


class Edges(BaseModel):
    heating_setpoint: float
    cooling_setpoint: float


class StepReply(BaseModel):
    step: str
    heating_setpoint: float
    cooling_setpoint: float
    details: list[str]


class Explanation(BaseModel):
    steps: list[StepReply]
    goal: Edges = Field(description="Where the setpoints are heading, if pacing holds them back.")
    moved_by_votes: tuple[float, float] = Field(
        description="How far votes have moved the heating and the cooling setpoint that are served."
    )


@router.get("/session", openapi_extra=Need.READ.mark)
async def get_session(by: Caller, runtime: Running) -> Session:
    """What the caller may do, and how the service can be reached."""
    settings = runtime.settings
    return Session(
        key=by,
        role=next((key.role for key in settings.keys if key.name == by), "admin"),
        simulated=settings.simulated,
        loopback_only=is_loopback(settings.host),
        public_url=settings.public_url,
    )


@router.get("/overview", openapi_extra=Need.READ.mark, response_model=Overview)
async def get_overview(scope: Annotated[Scope, Query()], runtime: Running) -> Response:
    """Every zone in one line, with flags for those that need attention."""
    statuses = await runtime.connector_statuses()

    def gathered(site: "Site") -> Response:
        flags = defaultdict(set)
        for status in statuses:
            for point in status.points:
                state = "disconnected" if status.state == "disconnected" else point.state
                if state in ("disconnected", "overridden"):
                    flags[point.target].add(state)
        if scope.zone:
            row, answer = site.zones.describe(scope.zone)
            count, zones = 1, [(str(row.profile.get("name") or row.id), answer.zone)]
        else:
            count, zones = site.listing.surveyed(_MOST_ZONES, scope.building or None)
        now, buildings = site.clock.now(), site.profiles.buildings("", _MOST_BUILDINGS)[1]
        return json_reply(
            {
                "time": iso_time(now),
                "count": count,
                "buildings": [
                    {"id": x.id, "name": str(x.profile.get("name") or x.id)} for x in buildings
                ],
                "connectors": [summary(status).model_dump() for status in statuses],
                "zones": [zone_line(name, zone, flags[zone.id], now) for name, zone in zones],
            }
        )

    return await runtime.store.read(gathered)


@router.get("/zones/{id}/explanation", openapi_extra=Need.READ.mark)
async def get_explanation(zone_id: Id, runtime: Running) -> Explanation:
    """The zone's edges after each step: comfort, votes, dial, schedule and guards."""
    answer = await runtime.store.read(lambda site: site.zones.poll(zone_id))
    return Explanation(**explanation_reply(answer))
