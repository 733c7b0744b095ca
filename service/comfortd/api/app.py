"""Puts the service together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from comfortd.api.access import DOCS_ASSETS, OPEN_PATHS, SECURITY_SCHEMES, Access
from comfortd.api.connections import GuardedProtocol
from comfortd.api.gateway import Gateway
from comfortd.api.live_bundle import LiveBundle
from comfortd.api.metrics import Metrics
from comfortd.api.openapi import calculation_paths, responses
from comfortd.api.page import WebFiles, page_routes
from comfortd.api.replies import error_reply, failure
from comfortd.api.routes import CalculationRoutes
from comfortd.api.settings import Settings
from comfortd.api.zones.backend import Backend
from comfortd.api.zones.openapi import zone_paths
from comfortd.api.zones.routes import ZoneRoutes
from comfortd.api.zones.voting import VotingRoutes

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


def create_app(settings: Settings | None = None) -> ASGIApp:
    """The ASGI application. Raises `BundleError` rather than serve a damaged bundle."""
    settings = GuardedProtocol.settings = settings or Settings()
    bundle = LiveBundle(settings.models)
    metrics = Metrics(bundle, settings.metrics_directory)
    backend = Backend(settings.database_url.get_secret_value(), bundle)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        jobs = (bundle.follow(), metrics.keep_current(), backend.keep_learning())
        chores = [asyncio.create_task(job) for job in jobs]
        yield
        for chore in chores:
            chore.cancel()
        backend.close()

    app = FastAPIOffline(
        title="comfortd",
        summary="Thermal comfort and setpoints for building HVAC.",
        version=version("comfortd"),
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
        exception_handlers={HTTPException: _http_error, Exception: lambda *_: failure()},
        static_url=DOCS_ASSETS,
        lifespan=lifespan,
    )

    @app.get("/health", tags=["service"])
    async def health() -> dict[str, str]:
        """Answers once the service is ready."""
        return {"status": "ok", "model": bundle.current.id, "version": app.version}

    refusals: dict[int | str, Any] = {"4XX": responses({})["4XX"]}

    @app.get("/models", tags=["service"], responses=refusals)
    async def models() -> dict[str, Any]:
        """The manifest of the bundle being served: hashes, domains, recipes and errors."""
        return bundle.current.manifest

    @app.get("/metrics", tags=["service"], responses=refusals, response_class=PlainTextResponse)
    async def prometheus_metrics() -> Response:
        """Counts over all workers, for Prometheus."""
        from comfortd.api.exposition import exposition  # only a scraped service pays for it

        return Response(exposition(metrics.snapshots()), media_type=_PROMETHEUS_TEXT)

    app.mount("/web", WebFiles(packages=[("comfortd.api", "web")]))
    _document_gateway(app, keyed=bool(settings.keys))
    routes = CalculationRoutes(bundle, metrics).table()
    routes |= ZoneRoutes(backend, metrics).table()
    routes |= VotingRoutes(backend, settings.public_url).table()
    routes |= page_routes(keyed=bool(settings.keys))
    return Gateway(routes, app, Access(settings.keys, settings.host), metrics, settings.access_log)


async def _http_error(request: Request, error: HTTPException) -> Response:
    code = error.detail.lower().replace(" ", "_")
    response = error_reply(error.status_code, code, f"{error.detail}; /docs lists the routes.")
    response.headers.update(error.headers or {})
    return response


def _document_gateway(app: FastAPI, keyed: bool) -> None:
    own = app.openapi

    def openapi() -> dict[str, Any]:
        document = own()
        document = document | {"paths": calculation_paths() | zone_paths() | document["paths"]}
        if keyed:
            document.setdefault("components", {})["securitySchemes"] = SECURITY_SCHEMES
            document["security"] = [{name: []} for name in SECURITY_SCHEMES]
            for path in OPEN_PATHS & document["paths"].keys():
                document["paths"][path]["get"]["security"] = []
        return document

    app.openapi = openapi  # type: ignore[method-assign]  # FastAPI's documented way to extend it
