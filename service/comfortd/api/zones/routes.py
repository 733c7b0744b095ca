"""The routes under /zones."""

import csv
import io
import re
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from comfortd.api.decoding import single_fields
from comfortd.api.metrics import Metrics
from comfortd.api.replies import json_reply, row_reply
from comfortd.api.routes import Routes
from comfortd.api.zones import encoding
from comfortd.api.zones.backend import Backend
from comfortd.comfort import Pmv
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import Field
from comfortd.inputs.kinds import Choice, Number, Text
from comfortd.inputs.quantities import SI, Quantity, Units
from comfortd.inputs.reader import unknown_field
from comfortd.results import Result
from comfortd.zones.answers import Answer
from comfortd.zones.zone import Zone

ZONE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}")
_LARGEST_PAGE = 1000
_LIMIT = Number("The most to return.", Quantity.PLAIN, 1, _LARGEST_PAGE, 100, whole=True)
_AFTER = "Where to go on: the previous page's next."
ZONE_PAGE: dict[str, Field] = {"after": Text(_AFTER, 64), "limit": _LIMIT}
VOTE_PAGE: dict[str, Field] = {
    "after": Number(_AFTER, Quantity.PLAIN, 0, 1e15, 0, whole=True),
    "limit": _LIMIT,
    "format": Choice("csv gives all the votes at once.", ("json", "csv")),
}
FORGET: dict[str, Field] = {"sensor": Text("The one to forget; all if absent.", 32)}
_POLL: dict[str, Field] = {"field": Text("", 64)}


def zone_id(request: Request) -> str:
    name: str = request.scope["name"]
    if not ZONE_ID.fullmatch(name):
        message = "A zone's id is 1 to 64 letters, digits and _ . : -, and starts with no sign."
        raise InputError("bad_id", "id", message)
    return name


async def options(request: Request, fields: dict[str, Field]) -> dict[str, Any]:
    values: dict[str, Any] = {name: field.default for name, field in fields.items()}
    for name, raw in (await single_fields(request)).items():
        if name not in fields:
            raise unknown_field(name, fields)
        values[name] = fields[name].read(name, raw, SI)
    return values


class ZoneRoutes:
    def __init__(self, backend: Backend, metrics: Metrics) -> None:
        self._backend = backend
        self._metrics = metrics

    def table(self) -> Routes:
        return {
            "/zones": {"GET": self._list},
            "/zones/{id}": {"PUT": self._put, "GET": self._get, "DELETE": self._delete},
            "/zones/{id}/readings": {
                "POST": self._push,
                "GET": self._readings,
                "DELETE": self._forget,
            },
            "/zones/{id}/setpoint": {"GET": self._setpoint},
            "/zones/{id}/pmv": {"GET": self._pmv},
            "/zones/{id}/votes": {"POST": self._vote, "GET": self._votes},
        }

    def _described(self, zone: Zone) -> dict[str, Any]:
        return encoding.zone_reply(zone, self._backend.zones.preview(zone))

    async def _list(self, request: Request) -> Response:
        page, zones = await options(request, ZONE_PAGE), await self._backend.opened()

        def described(connection: Any) -> dict[str, Any]:
            count, found = zones.page(connection, page["after"] or "", int(page["limit"]))
            following = found[-1].id if len(found) == page["limit"] else None
            return {"count": count, "zones": [*map(self._described, found)], "next": following}

        return json_reply(await self._backend.read(described))

    async def _put(self, request: Request) -> Response:
        profile, zones = await single_fields(request), await self._backend.opened()
        created, zone = await self._backend.write(zones.put, zone_id(request), profile)
        return json_reply(self._described(zone), 201 if created else 200)

    async def _get(self, request: Request) -> Response:
        zones = await self._backend.opened()
        return json_reply(self._described(await self._backend.read(zones.find, zone_id(request))))

    async def _delete(self, request: Request) -> Response:
        zones = await self._backend.opened()
        await self._backend.write(zones.delete, zone_id(request))
        return Response(status_code=204)

    async def _push(self, request: Request) -> Response:
        given, zones = await single_fields(request), await self._backend.opened()
        if error := await self._backend.write(zones.push, zone_id(request), given):
            raise error
        return json_reply({"stored": list(given)})

    async def _readings(self, request: Request) -> Response:
        zones = await self._backend.opened()
        zone, rows = await self._backend.read(zones.history, zone_id(request))
        now = zones.clock()
        inputs, _ = zones.inputs(zone, now)
        sensors = encoding.sensors_reply(zone, inputs, now)
        return json_reply(
            {"sensors": sensors, "history": encoding.history_reply(rows, inputs.units)}
        )

    async def _forget(self, request: Request) -> Response:
        chosen, zones = await options(request, FORGET), await self._backend.opened()
        await self._backend.write(zones.forget, zone_id(request), chosen["sensor"])
        return Response(status_code=204)

    async def _setpoint(self, request: Request) -> Response:
        chosen, zones = await options(request, _POLL), await self._backend.opened()
        answer = await self._backend.poll(zones.poll, zone_id(request))
        return self._answered("/zones/{id}/setpoint", answer, Setpoint, chosen["field"])

    async def _pmv(self, request: Request) -> Response:
        chosen, zones = await options(request, _POLL), await self._backend.opened()
        answer = await self._backend.poll(zones.pmv, zone_id(request))
        return self._answered("/zones/{id}/pmv", answer, Pmv, chosen["field"])

    def _answered(self, route: str, answer: Answer, kind: type[Result], field: Any) -> Response:
        if answer.result:
            self._metrics.count_answer(route, answer.result, 1)
        return row_reply(encoding.answer_reply(answer, kind), field)

    async def _vote(self, request: Request) -> Response:
        given, zones = await single_fields(request), await self._backend.opened()
        zone = await self._backend.write(zones.vote, zone_id(request), given)
        self._backend.refit_soon()
        return json_reply({"count": zone.vote_count}, 201)

    async def _votes(self, request: Request) -> Response:
        page, zones = await options(request, VOTE_PAGE), await self._backend.opened()
        zone = await self._backend.read(zones.find, zone_id(request))
        units = zones.units_of(zone, {})
        if page["format"] == "csv":
            download = {"content-disposition": f'attachment; filename="{zone.id}-votes.csv"'}
            return StreamingResponse(
                self._csv(zone, units), headers=download, media_type="text/csv"
            )
        rows = await self._backend.read(zones.votes, zone, int(page["after"]), int(page["limit"]))
        following = rows[-1].number if rows and rows[-1].number < zone.vote_count else None
        votes = [encoding.vote_reply(row, units) for row in rows]
        return json_reply({"count": zone.vote_count, "votes": votes, "next": following})

    async def _csv(self, zone: Zone, units: Units) -> AsyncIterator[str]:
        yield ",".join(encoding.VOTE_COLUMNS) + "\r\n"
        for after in range(0, zone.vote_count, _LARGEST_PAGE):
            rows = await self._backend.read(self._backend.zones.votes, zone, after, _LARGEST_PAGE)
            text = io.StringIO()
            csv.writer(text).writerows(encoding.vote_reply(row, units).values() for row in rows)
            yield text.getvalue()
