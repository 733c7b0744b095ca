"""A zone's voting link: its owner's routes, and the page that occupants reach by it."""

import html
import io
import re
from importlib.resources import files
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from comfortd.api.decoding import single_fields
from comfortd.api.replies import Reply, json_reply
from comfortd.api.routes import Routes
from comfortd.api.zones.backend import Backend
from comfortd.api.zones.routes import zone_id
from comfortd.inputs.errors import InputError
from comfortd.zones.zone import StorageUnavailableError, Zone

_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "referrer-policy": "same-origin",  # the address is the secret
    "cache-control": "no-store",
}


def _token(request: Request) -> str:
    name: str = request.scope["name"]
    return name if re.fullmatch(r"[\w-]{1,32}", name, re.ASCII) else ""


def _page(title: str, notice: str, status: int) -> Response:
    template = Template(files("comfortd.api").joinpath("web/vote.html").read_text("utf-8"))
    hidden = "" if status == 200 else "hidden"
    page = template.substitute(title=html.escape(title), notice=notice, hidden=hidden)
    return HTMLResponse(page, status, _PAGE_HEADERS)


class VotingRoutes:
    def __init__(self, backend: Backend, public_url: str | None) -> None:
        self._backend = backend
        self._public_url = public_url

    def table(self) -> Routes:
        return {
            "/zones/{id}/vote-link": {
                "POST": self._renew,
                "GET": self._link,
                "DELETE": self._revoke,
            },
            "/zones/{id}/vote-link.svg": {"GET": self._qr_code},
            "/vote/{token}": {"GET": self._ballot, "POST": self._vote},
        }

    def _url(self, request: Request, zone: Zone) -> str | None:
        base = (self._public_url or str(request.base_url)).rstrip("/")
        return zone.vote_token and f"{base}/vote/{zone.vote_token}"

    async def _renew(self, request: Request) -> Response:
        zones = await self._backend.opened()
        zone = await self._backend.write(zones.set_link, zone_id(request), True)
        return json_reply({"url": self._url(request, zone)}, 201)

    async def _revoke(self, request: Request) -> Response:
        zones = await self._backend.opened()
        await self._backend.write(zones.set_link, zone_id(request), False)
        return Response(status_code=204)

    async def _current_url(self, request: Request) -> str | None:
        zones = await self._backend.opened()
        return self._url(request, await self._backend.read(zones.find, zone_id(request)))

    async def _link(self, request: Request) -> Response:
        return json_reply({"url": await self._current_url(request)})

    async def _qr_code(self, request: Request) -> Response:
        import segno

        if not (url := await self._current_url(request)):
            raise InputError("unknown_link", None, "This zone has no link; POST its vote-link.")
        image = io.BytesIO()
        segno.make_qr(url, error="m").save(image, kind="svg", scale=6, light="white")
        return Reply(image.getvalue(), b"image/svg+xml")

    async def _ballot(self, request: Request) -> Response:
        try:
            zones = await self._backend.opened()
            zone = await self._backend.read(zones.find_by_token, _token(request))
        except InputError:
            return _page("This link no longer works", "Look for a new QR code in the room.", 404)
        except StorageUnavailableError:
            return _page("Voting is paused", "Please try again in a few minutes.", 503)
        return _page(str(zone.profile.get("name") or zone.id), "", 200)

    async def _vote(self, request: Request) -> Response:
        given, zones = await single_fields(request), await self._backend.opened()
        await self._backend.write(zones.vote_by_link, _token(request), given)
        self._backend.refit_soon()
        return json_reply({"recorded": True}, 201)
