"""Pushes, polls and the exchange."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from starlette.requests import Request
from starlette.responses import Response

from comfortd.api.access import Need
from comfortd.api.decoding import fields_of, read_body, single_fields, while_connected
from comfortd.api.fast import openapi
from comfortd.api.gateway import Endpoint, Route, Routes
from comfortd.api.replies import JSON, Reply, json_reply, row_reply
from comfortd.comfort.pmv import Pmv
from comfortd.comfort.results import Result
from comfortd.control.setpoint import Setpoint
from comfortd.formats import zones as formats
from comfortd.formats.exchange import COLUMNS, MOST_ZONES, SentExchange
from comfortd.inputs.fields import Field
from comfortd.inputs.reader import unknown_field
from comfortd.inputs.units import UNITS
from comfortd.physics.work import Allowance, TooMuchWorkError
from comfortd.runtime.runtime import Runtime
from comfortd.runtime.threads import EVENT_LOOP_WORK
from comfortd.sites.deciding.decision import Answer
from comfortd.sites.fields import ID, SENSORS, SHARED_SENSORS, TIME, checked_id, split_time
from comfortd.sites.sensing.readings import Reading, refuse_bad
from comfortd.storage.errors import WouldWaitError

if TYPE_CHECKING:
    from comfortd.runtime.site import Site

_MAX_EXCHANGE_BYTES = 4 * 1024 * 1024
_POLLS: dict[str, type[Result]] = {"/zones/{id}/setpoint": Setpoint, "/zones/{id}/pmv": Pmv}


def zone_routes(runtime: Runtime) -> Routes:
    store = runtime.store

    def push(to_building: bool) -> Route:
        async def endpoint(request: Request) -> Response:
            (time, sent), scope = split_time(await single_fields(request)), request.scope
            name, by = checked_id(scope["name"]), scope.get("caller")

            def take(site: "Site") -> list[Reading]:
                with site.at(time) as at:
                    return (site.exchange if to_building else site.zones).push(name, sent, at, by)

            taken = await store.write(take)
            refuse_bad(taken)
            return json_reply({"stored": [reading.name for reading in taken]})

        return Route(Need.PUSH, endpoint)

    async def exchange(request: Request) -> Response:
        scope, body = request.scope, await read_body(request, _MAX_EXCHANGE_BYTES)
        name, by = checked_id(scope["name"]), scope.get("caller")

        def run(site: "Site") -> bytes:
            sent = SentExchange(fields_of(scope["query_string"], body))
            with site.at(sent.time) as sent.at:
                return sent.reply(*site.exchange.run([name], sent.ids, sent.readings_of, by))

        return Reply(await store.write(run), JSON)

    def poll(path: str, kind: type[Result]) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            sent, zone_id = await single_fields(request), checked_id(request.scope["name"])
            field = sent.pop("field", None)
            for name in sent:
                raise unknown_field(name, {"field": None})
            answer: Answer | None = None

            def reply(site: "Site", at_once: bool = False) -> Response:
                nonlocal answer  # decided once, though the outputs may yet prove slow
                ask = site.zones.poll if kind is Setpoint else site.zones.pmv
                answer = answer or ask(zone_id, at_once=at_once)
                return row_reply(formats.answer_reply(answer, kind), field)

            site = await store.site()
            try:  # on the event loop where that cannot block, since a thread doubles the cost
                with Allowance(EVENT_LOOP_WORK):
                    response = reply(site, at_once=True)
            except (WouldWaitError, TooMuchWorkError):
                response = await while_connected(request.receive, store.read(reply))
            if answer and answer.result:
                runtime.metrics.count_answer(path, answer.result, 1)
            return response

        return endpoint

    polls = {path: {"GET": Route(Need.READ, poll(path, kind))} for path, kind in _POLLS.items()}
    return polls | {
        "/zones/{id}/readings": {"POST": push(to_building=False)},
        "/buildings/{id}/readings": {"POST": push(to_building=True)},
        "/buildings/{id}/exchange": {"POST": Route(Need.PUSH, exchange)},
    }


def zone_paths() -> openapi.Schema:
    """Those routes' part of the OpenAPI document."""
    schema = {"type": "string", "pattern": f"^{ID.pattern}$"}
    name = {"name": "id", "in": "path", "required": True, "schema": schema, "example": "study"}
    words = openapi.array({"type": "string"})

    def operation(summary: str, reply: openapi.Schema, *more: Any) -> openapi.Schema:
        replies = openapi.responses(reply, bare_text=bool(more))
        replies["503"] = replies["4XX"] | {"description": "The database is unavailable."}
        shared = {"summary": summary, "tags": ["zones"], "responses": replies}
        return shared | {"parameters": [name, *more]}

    added: dict[str, openapi.Schema] = {
        "status": {"type": "string"},
        "ok": {"type": "boolean"},
        "sensors": words | {"description": "Those that are in trouble."},
        "reason": {"type": ["string", "null"]},
        "vote_offset": {"type": "number", "description": "How far votes have shifted the band."},
    }
    starting: dict[str, openapi.Schema] = {
        "warming_up": {"type": "boolean", "description": "It has left its setback early."},
        "next_start": {"type": ["string", "null"], "description": "When it expects to."},
        **{x: {"type": "number", "description": "Never set back."} for x in formats.OCCUPIED_EDGES},
        "in_control": {"type": "boolean", "description": "False in shadow: use your own."},
    }
    paths = {}
    for path, kind in _POLLS.items():
        own = {key: openapi.output_schema(x, nullable=True) for key, x in kind.outputs.items()}
        more = added | starting if kind is Setpoint else added
        required = [*openapi.reply_schema(kind)["required"], *more]
        reply = openapi.record(own | more) | {"required": required}
        field = openapi.field_parameter([*own, *more])
        paths[path] = {"get": operation(f"The zone's {path.split('/')[-1]}.", reply, field)}

    def fields(sensors: Mapping[str, Field]) -> openapi.Schema:
        every = {**sensors, "units": UNITS, "time": TIME}
        return {key: openapi.input_schema(field) for key, field in every.items()}

    for kind_of_place, sensors, example in (
        ("zones", SENSORS, {"tdb": 26, "rh": 50}),
        ("buildings", SHARED_SENSORS, {"t_out": 3.5}),
    ):
        push = operation("Push one reading or several.", openapi.record({"stored": words}))
        push |= {"requestBody": openapi.body(fields(sensors), example), "tags": [kind_of_place]}
        paths[f"/{kind_of_place}/{{id}}/readings"] = {"post": push}
    column = openapi.array({}) | {"maxItems": MOST_ZONES}
    table = openapi.record({"id": words} | dict.fromkeys(SENSORS, column)) | {"required": ["id"]}
    reply = openapi.record(dict.fromkeys(("id", *COLUMNS, "errors"), openapi.array({})))
    exchange = operation("Readings in and setpoints out, for many zones.", reply)
    sent = {"t_out": 3.5, "zones": {"id": ["a", "b"], "tdb": [19.2, 20.1], "rh": [35, None]}}
    exchange["requestBody"] = openapi.body(fields(SHARED_SENSORS) | {"zones": table}, sent)
    return paths | {"/buildings/{id}/exchange": {"post": exchange | {"tags": ["buildings"]}}}
