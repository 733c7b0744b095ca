"""The front of the service, through which every request passes."""

import logging
import traceback
from time import perf_counter

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from comfortd.api.access import Access
from comfortd.api.metrics import Metrics
from comfortd.api.replies import error_reply, failure, outage, refusal
from comfortd.api.routes import Routes
from comfortd.inputs.errors import InputError
from comfortd.zones.zone import StorageUnavailableError

_CLIENT_LEFT = 499  # nginx's status for it; counted, never sent

_NAMED = {"zones": "{id}", "vote": "{token}"}  # paths whose second part is a name

_log = logging.getLogger("uvicorn.error")


class Gateway:
    """Admits, counts and logs requests; answers those that controllers poll; passes on the rest.

    FastAPI's routing, middleware and validation take several times as long as a calculation.
    """

    def __init__(
        self, routes: Routes, app: ASGIApp, access: Access, metrics: Metrics, access_log: bool
    ) -> None:
        self._routes = routes
        self._app = app
        self._access = access
        self._metrics = metrics
        self._access_log = access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = perf_counter()
        route = scope["path"] = scope["path"].rstrip("/") or "/"
        if route not in self._routes:
            route = _pattern(scope)
        response = self._access.denial(scope)
        known = route in self._routes
        try:
            if response is None and not known:
                status = await self._pass_on(scope, receive, send)
            else:
                response = response or await self._answer(route, Request(scope, receive))
                status = response.status_code
                await response(scope, receive, send)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        if not known:
            # The pattern and not the path: labels stay few, and no secret in a path is logged.
            route = getattr(scope.get("route"), "path", "other")
        seconds = perf_counter() - started
        self._metrics.count_request(route, status, seconds)
        if self._access_log:
            client = (scope["client"] or "-")[0]
            _log.info("%s %s %s %d %.2f ms", client, scope["method"], route, status, seconds * 1e3)

    async def _answer(self, route: str, request: Request) -> Response:
        methods, method = self._routes[route], request.scope["method"]
        endpoint = methods.get("GET" if method == "HEAD" else method)
        if endpoint is None:
            response = error_reply(405, "method_not_allowed", f"Use {' or '.join(methods)} here.")
            response.headers["allow"] = ", ".join(methods)
            return response
        try:
            return await endpoint(request)
        except InputError as error:
            redacted = self._access.redacted
            field = error.field and redacted(error.field)
            return refusal(InputError(error.code, field, redacted(error.message)))
        except StorageUnavailableError:
            return outage()
        except ClientDisconnect:
            raise
        except Exception:
            self._log_failure()
            return failure()

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send) -> int:
        status = _CLIENT_LEFT

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except ClientDisconnect:
            raise
        except Exception:  # Starlette has sent our 500, and raises again for the log
            self._log_failure()
        return status

    def _log_failure(self) -> None:
        _log.error("A request failed:\n%s", self._access.redacted(traceback.format_exc()))


def _pattern(scope: Scope) -> str:
    """The path with its name, such as a zone's id, moved to ``scope["name"]``."""
    parts: list[str] = scope["path"].split("/")
    if len(parts) > 2 and parts[1] in _NAMED:
        scope["name"], parts[2] = parts[2], _NAMED[parts[1]]
    return "/".join(parts)
