"""Buildings and their shared sensors. Pushes and the exchange are on the fast path."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Body, Query, Response
from pydantic import BaseModel

from comfortd.api.access import Need
from comfortd.api.routers.base import (
    Caller,
    Id,
    Running,
    Strict,
    as_sent,
    put_and_get,
    stored_router,
)
from comfortd.api.routers.models import (
    SETTINGS,
    OverrideReply,
    Paging,
    SensorReply,
    SentOverride,
    WhichSensor,
)
from comfortd.formats import zones as formats
from comfortd.inputs.errors import InputError

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

router = stored_router("buildings")

_EXAMPLE = {"name": "Head office", "schedule": "Mon-Fri 08:00-18:00", "timezone": "America/Chicago"}
_Model = as_sent("BuildingProfile", {name: x for name, x in SETTINGS.items() if name != "building"})
Sent = Annotated[_Model, Body(examples=[_EXAMPLE])]  # type: ignore[valid-type]


class BuildingReply(BaseModel):
    id: str
    profile: dict[str, Any]
    units: str
    zone_count: int
    override: OverrideReply | None
    sensors: dict[str, SensorReply]


class BuildingPage(BaseModel):
    count: int
    buildings: list[BuildingReply]
    next: str | None


class SharedReadings(BaseModel):
    sensors: dict[str, SensorReply]


def _described(site: "Site", name: str, row: Any = None) -> BuildingReply:
    if not (row := row or next(iter(site.profiles.buildings("", 1, name)[1]), None)):
        raise InputError("unknown_building", "id", "There is no such building; PUT it first.")
    building = site.exchange.building(name)
    units = building.profile.units
    state: dict[str, Any] = {
        "override": formats.override_reply(building.memory.override, units),
        "sensors": formats.sensors_reply(building, site.clock.now()),
    }
    return BuildingReply(**row._asdict(), units=units.name, **state)


@router.get("/buildings", openapi_extra=Need.READ.mark)
async def list_buildings(page: Annotated[Paging, Query()], runtime: Running) -> BuildingPage:
    """The buildings, by id."""

    def described(site: "Site") -> BuildingPage:
        count, rows = site.profiles.buildings(page.after, page.limit)
        found = [_described(site, row.id, row) for row in rows]
        following = rows[-1].id if len(rows) == page.limit else None
        return BuildingPage(count=count, buildings=found, next=following)

    return await runtime.store.read(described)


@router.put("/buildings/{id}", responses={201: {"model": BuildingReply}})
async def put_building(
    name: Id, profile: Sent, by: Caller, runtime: Running, response: Response
) -> BuildingReply:
    """Create a building, or replace the profile that its zones inherit."""
    sent = Strict.sent(profile)
    return await put_and_get(
        runtime,
        response,
        lambda site: site.profiles.put_building(name, sent, by),
        lambda: get_building(name, runtime),
        "unknown_building",
    )


@router.patch("/buildings/{id}")
async def patch_building(name: Id, patch: Sent, by: Caller, runtime: Running) -> BuildingReply:
    """Change some settings. A null removes one."""
    sent = Strict.sent(patch)
    await runtime.store.write(lambda site: site.profiles.put_building(name, sent, by, patch=True))
    return await get_building(name, runtime)


@router.get("/buildings/{id}", openapi_extra=Need.READ.mark)
async def get_building(name: Id, runtime: Running) -> BuildingReply:
    """A building's profile and sensors."""
    return await runtime.store.read(lambda site: _described(site, name))


@router.delete("/buildings/{id}", status_code=204)
async def delete_building(name: Id, runtime: Running) -> None:
    """Delete a building that has no zones."""
    await runtime.store.write(lambda site: site.profiles.delete_building(name))


@router.put("/buildings/{id}/override")
async def start_building_override(
    name: Id, override: SentOverride, by: Caller, runtime: Running
) -> BuildingReply:
    """As a zone's override, for all the building's zones. A zone's own goes first."""
    sent = Strict.sent(override)
    await runtime.store.write(lambda site: site.exchange.override(name, sent, by))
    return await get_building(name, runtime)


@router.delete("/buildings/{id}/override", status_code=204)
async def end_building_override(name: Id, by: Caller, runtime: Running) -> None:
    """End an override early, or call off one that is planned."""
    await runtime.store.write(lambda site: site.exchange.override(name, None, by))


@router.get("/buildings/{id}/readings", openapi_extra=Need.READ.mark)
async def get_shared_readings(name: Id, runtime: Running) -> SharedReadings:
    """Each shared sensor's state."""
    return SharedReadings(sensors=(await get_building(name, runtime)).sensors)


@router.delete("/buildings/{id}/readings", status_code=204)
async def forget_shared_sensor(
    name: Id, which: Annotated[WhichSensor, Query()], by: Caller, runtime: Running
) -> None:
    """Stop expecting a shared sensor."""
    await runtime.store.write(lambda site: site.exchange.forget(name, which.sensor, by))
