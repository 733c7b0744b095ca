"""HTTP replies: results and errors."""

from typing import Any

import orjson
from starlette.responses import PlainTextResponse, Response

from comfortd.api import encoding
from comfortd.inputs.errors import InputError

JSON = "application/json"
_STATUS = {"malformed": 400, "too_deep": 400, "too_large": 413, "busy": 429}


def json_reply(content: Any, status: int = 200) -> Response:
    return Response(orjson.dumps(content), status, media_type=JSON)


def row_reply(reply: dict[str, Any], field: Any) -> Response:
    """One row as JSON, or as bare text if a field is named."""
    if field is None:
        return json_reply(reply)
    return PlainTextResponse(encoding.bare_text(reply[encoding.chosen_field(reply, field)]))


def error_reply(status: int, code: str, message: str, field: str | None = None) -> Response:
    return json_reply({"error": code, "field": field, "message": message}, status)


def refusal(error: InputError) -> Response:
    return error_reply(_STATUS.get(error.code, 422), error.code, error.message, error.field)


def failure() -> Response:
    return error_reply(500, "internal", "The service failed; its log has the cause.")
