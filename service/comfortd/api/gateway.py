"""The front of the service, through which every request passes."""

from contextlib import suppress

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from comfortd.api.replies import error_reply, refusal
from comfortd.api.routes import Endpoint, Routes
from comfortd.inputs.errors import InputError


class Gateway:
    """Answers the routes that controllers poll, and leaves the rest to FastAPI.

    FastAPI's routing, middleware and validation take several times as long as a calculation.
    """

    def __init__(self, routes: Routes, app: ASGIApp) -> None:
        self._routes = routes
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"] = scope["path"].rstrip("/") or "/"
        methods = self._routes.get(path)
        if methods is None:
            return await self._app(scope, receive, send)
        with suppress(ClientDisconnect):
            response = await _answer(methods, Request(scope, receive))
            await response(scope, receive, send)


async def _answer(methods: dict[str, Endpoint], request: Request) -> Response:
    method = request.scope["method"]
    endpoint = methods.get("GET" if method == "HEAD" else method)
    if endpoint is None:
        response = error_reply(405, "method_not_allowed", f"Use {' or '.join(methods)} here.")
        response.headers["allow"] = ", ".join(methods)
        return response
    try:
        return await endpoint(request)
    except InputError as error:
        return refusal(error)
