"""What a zone has done: its changes of setpoints, and its history."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import Query, Response
from pydantic import BaseModel, Field

from comfortd.api.access import Need
from comfortd.api.routers.base import (
    LARGEST_PAGE,
    Id,
    Running,
    csv_download,
    read_by,
    stored_router,
)
from comfortd.api.routers.models import CSV_TOO, Format, Numbered, Span
from comfortd.formats import zones as formats
from comfortd.inputs.kinds import Choice
from comfortd.sites.history import KEPT, KEPT_IN_DETAIL
from comfortd.sites.state import DAY

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

router = stored_router("records")


class ChangeQuery(Span, Numbered):
    pass


class ChangeReply(BaseModel):
    number: int
    time: str
    heating_setpoint: float
    setpoint: float
    cooling_setpoint: float
    causes: list[str]
    by: str | None = Field(description="The name of the key whose request led to it.")
    directions: dict[str, str] = Field(description="By cause, such as rose, fell, began or ended.")


class ChangePage(BaseModel):
    count: int
    changes: list[ChangeReply]
    next: int | None


class HistoryQuery(Span):
    every: Annotated[Literal["5min", "hour"], read_by(Choice("", ("5min", "hour")))] = "5min"
    format: Format = "json"


class History(BaseModel):
    history: list[dict[str, Any]]


@router.get(
    "/zones/{id}/changes",
    openapi_extra=Need.READ.mark,
    response_model=ChangePage,
    responses=CSV_TOO,
)
async def list_changes(
    zone_id: Id, query: Annotated[ChangeQuery, Query()], runtime: Running
) -> ChangePage | Response:
    """Each change of setpoints with its causes, oldest first. As CSV, all of them at once."""
    units = (await runtime.store.read(lambda site: site.zones.poll(zone_id))).zone.profile.units

    async def page(after: int, limit: int) -> tuple[int, list[dict[str, Any]]]:
        count, found = await runtime.store.read(
            lambda site: site.records.changes(zone_id, query.span, after, limit)
        )
        return count, [formats.change_reply(change, units) for change in found]

    async def pages() -> AsyncIterator[list[dict[str, Any]]]:
        after = query.after
        while rows := (await page(after, LARGEST_PAGE))[1]:
            yield rows
            after = rows[-1]["number"]

    if query.format == "csv":
        return csv_download(f"{zone_id}-changes", formats.CHANGE_COLUMNS, pages())
    count, rows = await page(query.after, query.limit + 1)
    following = rows[-2]["number"] if len(rows) > query.limit else None
    return ChangePage(
        count=count, changes=[ChangeReply(**x) for x in rows[: query.limit]], next=following
    )


@router.get(
    "/zones/{id}/history", openapi_extra=Need.READ.mark, response_model=History, responses=CSV_TOO
)
async def get_history(
    zone_id: Id, query: Annotated[HistoryQuery, Query()], runtime: Running
) -> History | Response:
    """Readings, setpoints and PMV: two weeks at five minutes, or 13 months of hourly means."""
    hourly = query.every == "hour"

    def read(site: "Site") -> list[dict[str, Any]]:
        zone, end = site.zones.find(zone_id), query.to or site.clock.now()
        start = max(
            query.start or end - DAY, site.clock.now() - (KEPT if hourly else KEPT_IN_DETAIL)
        )
        samples = site.records.samples(zone, hourly, (start, end))
        return [formats.sample_reply(sample, zone.profile.units) for sample in samples]

    rows = await runtime.store.read(read)
    return (
        table_download(f"{zone_id}-history", rows)
        if query.format == "csv"
        else History(history=rows)
    )


def table_download(name: str, rows: list[dict[str, Any]]) -> Response:
    """Samples as CSV, with a column for whatever any of them has."""

    async def pages() -> AsyncIterator[list[dict[str, Any]]]:
        for start in range(0, len(rows), LARGEST_PAGE):
            yield rows[start : start + LARGEST_PAGE]

    return csv_download(name, list({"at": 0} | {key: 0 for row in rows for key in row}), pages())
