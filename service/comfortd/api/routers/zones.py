"""Zones, their sensors and overrides. Pushes and polls are on the fast path."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Body, Query, Response
from pydantic import BaseModel, Field

from comfortd.api.access import Need
from comfortd.api.routers.base import (
    Caller,
    Id,
    Running,
    Strict,
    as_sent,
    put_and_get,
    read_by,
    stored_router,
)
from comfortd.api.routers.models import (
    CSV_TOO,
    SETTINGS,
    Format,
    Now,
    OverrideReply,
    Paging,
    SensorReply,
    SentOverride,
    WhichSensor,
)
from comfortd.api.routers.records import table_download
from comfortd.formats import zones as formats
from comfortd.inputs.kinds import Text
from comfortd.sites.fields import SENSORS
from comfortd.sites.state import DAY, PERIOD

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

router = stored_router("zones")

_Profile = as_sent("Profile", SETTINGS)
SentProfile = Annotated[_Profile, Body(examples=[{"name": "Study", "clo": 0.6, "step": 0.5}])]  # type: ignore[valid-type]


class ListedZone(BaseModel):
    id: str
    building: str | None
    profile: dict[str, Any]
    units: str
    t_running_mean: float | None
    vote_count: int
    vote_asked: float = Field(description="The offset that the votes ask for, before pacing.")
    override: OverrideReply | None
    building_override: OverrideReply | None
    now: Now


class Setting(BaseModel):
    value: Any
    source: str = Field(description="zone, building, device or default.")


class ZoneReply(ListedZone):
    settings: dict[str, Setting]


class ZonePage(BaseModel):
    count: int
    zones: list[ListedZone]
    next: str | None


class ReadingsReply(BaseModel):
    sensors: dict[str, SensorReply]
    history: list[dict[str, Any]]


class Recovery(BaseModel):
    mornings: int = Field(description="How many starts it has learned from.")
    shortfall: float = Field(description="The distance from the edge that the minutes are for.")
    minutes_after_a_night: int
    minutes_after_a_weekend: int
    coast_minutes: int


class RadiantEstimate(BaseModel):
    tr: float
    tr_minus_tdb: float
    heating_margin: float = Field(description="PMV from the target to the heating edge.")
    cooling_margin: float


class Walls(BaseModel):
    night_tdb: float | None
    idle_days: int
    sun_rise: float | None = Field(description="How far the air rises on an idle day.")
    sun_hour: float | None
    sensor_hours: float = Field(description="In use beside a radiant sensor.")
    sensor_error: float | None


class LearnedReply(BaseModel):
    units: str
    heating: Recovery
    cooling: Recovery
    followed: bool | None = Field(description="Whether the room answered the last start.")
    radiant: RadiantEstimate | None
    walls: Walls


class ZonePaging(Paging):
    building: Annotated[str, Field(description="Only its zones."), read_by(Text("", 64))] = ""


class ReadingsQuery(Strict):
    format: Format = "json"


@router.get("/zones", openapi_extra=Need.READ.mark, response_model_exclude_unset=True)
async def list_zones(page: Annotated[ZonePaging, Query()], runtime: Running) -> ZonePage:
    """The zones, by id."""

    def described(site: "Site") -> ZonePage:
        count, found, following = site.listing.page(page.after, page.limit, page.building or None)
        return ZonePage(count=count, zones=[ListedZone(**x) for x in found], next=following)

    return await runtime.store.read(described)


@router.put("/zones/{id}", response_model_exclude_unset=True, responses={201: {"model": ZoneReply}})
async def put_zone(
    zone_id: Id, profile: SentProfile, by: Caller, runtime: Running, response: Response
) -> ZoneReply:
    """Create a zone, or replace its profile. Readings and votes stay."""
    sent = Strict.sent(profile)
    return await put_and_get(
        runtime,
        response,
        lambda site: site.profiles.put_zone(zone_id, sent, by),
        lambda: get_zone(zone_id, runtime),
        "unknown_zone",
    )


@router.patch("/zones/{id}", response_model_exclude_unset=True)
async def patch_zone(zone_id: Id, patch: SentProfile, by: Caller, runtime: Running) -> ZoneReply:
    """Change some settings. A null removes one, so that it is inherited again."""
    sent = Strict.sent(patch)
    await runtime.store.write(lambda site: site.profiles.put_zone(zone_id, sent, by, patch=True))
    return await get_zone(zone_id, runtime)


@router.get("/zones/{id}", openapi_extra=Need.READ.mark, response_model_exclude_unset=True)
async def get_zone(zone_id: Id, runtime: Running) -> ZoneReply:
    """A zone's profile, where each setting comes from, and its present state."""

    def described(site: "Site") -> ZoneReply:
        row, answer = site.zones.describe(zone_id)
        settings = formats.settings_reply(row, answer.zone)
        return ZoneReply(**formats.zone_reply(row, answer), settings=settings)

    return await runtime.store.read(described)


@router.delete("/zones/{id}", status_code=204)
async def delete_zone(zone_id: Id, runtime: Running) -> None:
    """Delete a zone, with its readings, records and votes."""
    await runtime.store.write(lambda site: site.profiles.delete_zone(zone_id))


@router.put("/zones/{id}/override", response_model_exclude_unset=True)
async def start_override(
    zone_id: Id, override: SentOverride, by: Caller, runtime: Running
) -> ZoneReply:
    """Hold two setpoints, or the occupancy or a demand level, for some minutes from `start`."""
    sent = Strict.sent(override)
    await runtime.store.write(lambda site: site.zones.override(zone_id, sent, by))
    return await get_zone(zone_id, runtime)


@router.delete("/zones/{id}/override", status_code=204)
async def end_override(zone_id: Id, by: Caller, runtime: Running) -> None:
    """End an override early, or call off one that is planned."""
    await runtime.store.write(lambda site: site.zones.override(zone_id, None, by))
    await runtime.store.read(lambda site: site.zones.poll(zone_id))


@router.get("/zones/{id}/learned", openapi_extra=Need.READ.mark)
async def get_learned(zone_id: Id, runtime: Running) -> LearnedReply:
    """How fast the zone has found its room to warm and cool, and its radiant estimate."""
    answer = await runtime.store.read(lambda site: site.zones.poll(zone_id))
    return LearnedReply(**formats.learned_reply(answer.zone))


@router.delete("/zones/{id}/learned", status_code=204)
async def forget_learned(zone_id: Id, by: Caller, runtime: Running) -> None:
    """Learn the room anew, as after a renovation. Votes and history stay."""
    await runtime.store.write(lambda site: site.zones.unlearn(zone_id, by))


@router.get(
    "/zones/{id}/readings",
    openapi_extra=Need.READ.mark,
    response_model=ReadingsReply,
    responses=CSV_TOO,
)
async def get_readings(
    zone_id: Id, query: Annotated[ReadingsQuery, Query()], runtime: Running
) -> ReadingsReply | Response:
    """Each sensor's state, and the day of readings up to the latest."""

    def described(site: "Site") -> ReadingsReply:
        zone = site.zones.find(zone_id)
        heard = max((sensor.heard for sensor in zone.memory.sensors.values()), default=0.0)
        end = (heard // PERIOD + 1) * PERIOD
        history = []
        for sample in site.records.samples(zone, False, (end - DAY, end - 1e-3)):
            sample.values = {name: x for name, x in sample.values.items() if name in SENSORS}
            history += [formats.sample_reply(sample, zone.profile.units)] * bool(sample.values)
        return ReadingsReply(sensors=formats.sensors_reply(zone, site.clock.now()), history=history)

    reply = await runtime.store.read(described)
    return table_download(f"{zone_id}-readings", reply.history) if query.format == "csv" else reply


@router.delete("/zones/{id}/readings", status_code=204)
async def forget_sensor(
    zone_id: Id, which: Annotated[WhichSensor, Query()], by: Caller, runtime: Running
) -> None:
    """Stop expecting a sensor."""
    await runtime.store.write(lambda site: site.zones.forget(zone_id, which.sensor, by))
