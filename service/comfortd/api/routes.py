"""The calculation routes."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

from starlette.requests import Request
from starlette.responses import Response

from comfortd.api import decoding, encoding
from comfortd.api.calculations import CALCULATIONS, Calculation
from comfortd.api.replies import JSON, row_reply
from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle

Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]
Routes: TypeAlias = dict[str, dict[str, Endpoint]]  # by path, then by method

_BATCH_THREADS = 2  # so that a small batch need not wait for a large one
_MAX_BATCHES = 64  # waiting or running


class CalculationRoutes:
    """Single rows are answered on the event loop, since a thread would cost more than the work."""

    def __init__(self, bundle: Callable[[], Bundle]) -> None:
        self._bundle = bundle
        self._threads = ThreadPoolExecutor(_BATCH_THREADS, "batch")
        self._batches = 0

    def table(self) -> Routes:
        routes: Routes = {}
        for calculation in CALCULATIONS:
            single = self._single(calculation)
            routes[calculation.path] = {"GET": single, "POST": single}
            routes[calculation.path + "/batch"] = {"POST": self._batch(calculation)}
        return routes

    def _single(self, calculation: Calculation) -> Endpoint:
        async def endpoint(request: Request) -> Response:
            given = await decoding.single_fields(request)
            field = given.pop("field", None)
            return row_reply(encoding.single(calculation.one(given, self._bundle())), field)

        return endpoint

    def _batch(self, calculation: Calculation) -> Endpoint:
        def answer(query: bytes, body: bytes) -> bytes:
            given = decoding.fields_of(query, body)
            field = given.pop("field", None)
            return encoding.batch(calculation.many(given, self._bundle()), field)

        async def endpoint(request: Request) -> Response:
            body = await decoding.read_body(request, decoding.MAX_BATCH_BYTES)
            if self._batches >= _MAX_BATCHES:
                raise InputError("busy", None, f"{_MAX_BATCHES} batches are waiting; try again.")
            self._batches += 1
            try:
                reply = await asyncio.get_running_loop().run_in_executor(
                    self._threads, answer, request.scope["query_string"], body
                )
            finally:
                self._batches -= 1
            return Response(reply, media_type=JSON)

        return endpoint
