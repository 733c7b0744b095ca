"""Puts the service together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from comfortd.api.gateway import Gateway
from comfortd.api.openapi import calculation_paths
from comfortd.api.replies import error_reply
from comfortd.api.routes import CalculationRoutes
from comfortd.api.settings import Settings
from comfortd.models.bundle import Bundle


def create_app(settings: Settings | None = None) -> ASGIApp:
    """The ASGI application. Raises `BundleError` rather than serve a damaged bundle."""
    settings = settings or Settings()
    bundle = Bundle(settings.models).verified()
    app = FastAPIOffline(
        title="comfortd",
        summary="Thermal comfort and setpoints for building HVAC.",
        version=version("comfortd"),
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
        exception_handlers={HTTPException: _http_error},
    )

    @app.get("/health", tags=["service"])
    async def health() -> dict[str, str]:
        """Answers once the service is ready."""
        return {"status": "ok", "model": bundle.id, "version": app.version}

    @app.get("/models", tags=["service"])
    async def models() -> dict[str, Any]:
        """The manifest of the bundle being served: hashes, domains, recipes and errors."""
        return bundle.manifest

    _document_gateway_routes(app)
    return Gateway(CalculationRoutes(lambda: bundle).table(), app)


async def _http_error(request: Request, error: HTTPException) -> Response:
    code = error.detail.lower().replace(" ", "_")
    response = error_reply(error.status_code, code, f"{error.detail}; /docs lists the routes.")
    response.headers.update(error.headers or {})
    return response


def _document_gateway_routes(app: FastAPI) -> None:
    own = app.openapi

    def openapi() -> dict[str, Any]:
        document = own()
        return document | {"paths": calculation_paths() | document["paths"]}

    app.openapi = openapi  # type: ignore[method-assign]  # FastAPI's documented way to extend it
