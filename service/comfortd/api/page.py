"""The page at ``/``: static files, and what it needs to know before its first request."""

from dataclasses import asdict
from importlib.resources import files
from string import Template
from typing import Any

import orjson
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from comfortd.api.routes import Routes
from comfortd.api.units import IP
from comfortd.inputs.kinds import Number
from comfortd.inputs.quantities import SI, Quantity
from comfortd.physics.occupant import ACTIVITIES, ENSEMBLES
from comfortd.zones.profile import SENSORS

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class WebFiles(StaticFiles):
    """Revalidated on each use, so that a browser never mixes the modules of two releases."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"
        return response


def page_routes(keyed: bool) -> Routes:
    catalog = {
        "keyed": keyed,
        "activities": ACTIVITIES,
        "ensembles": ENSEMBLES,
        "units": {
            units.name: {quantity.name: asdict(units.of(quantity)) for quantity in Quantity}
            for units in (SI, IP)
        },
        "quantities": {
            name: field.quantity.name
            for name, field in SENSORS.items()
            if isinstance(field, Number)
        },
    }
    template = Template(files("comfortd.api").joinpath("web/index.html").read_text("utf-8"))
    html = template.substitute(catalog=orjson.dumps(catalog).decode())

    async def page(request: Request) -> Response:
        return HTMLResponse(html, headers=_HEADERS)

    return {"/": {"GET": page}}
