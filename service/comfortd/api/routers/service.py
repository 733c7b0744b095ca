"""The service's own state."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from comfortd.api.access import Need
from comfortd.api.routers.base import Refusal, Running
from comfortd.runtime.metrics import ZONES
from comfortd.storage.errors import StorageUnavailableError

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"

router = APIRouter(tags=["service"], responses={"4XX": {"model": Refusal}})


class Health(BaseModel):
    status: str
    model: str
    version: str


@router.get("/health", openapi_extra=Need.NOTHING.mark)
async def health(request: Request, runtime: Running) -> Health:
    """Answers once the service is ready."""
    return Health(status="ok", model=runtime.bundle.current.id, version=request.app.version)


@router.get("/models", openapi_extra=Need.CALCULATE.mark)
async def models(runtime: Running) -> dict[str, Any]:
    """The manifest of the bundle being served: hashes, domains, recipes and errors."""
    return runtime.bundle.current.manifest


@router.get("/metrics", openapi_extra=Need.CALCULATE.mark, response_class=PlainTextResponse)
async def metrics(runtime: Running) -> Response:
    """Counts over all workers, for Prometheus."""
    if runtime.store.in_use():
        with suppress(StorageUnavailableError):
            counts = await runtime.store.read(lambda site: site.listing.statuses())
            for status in ("ok", "degraded", "stale", "fault"):
                ZONES.labels(status).set(counts.get(status, 0))
    return Response(runtime.metrics.exposition(), media_type=_PROMETHEUS_TEXT)
