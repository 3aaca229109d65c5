"""JSON answers, and the one shape of every error, which is also the one OpenAI's clients read."""

import json
from typing import Any

from starlette.responses import Response

_ENCODER = json.JSONEncoder(ensure_ascii=False)
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def json_response(
    content: Any, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    # Half of a surrogate pair comes out as its JSON escape.
    body = _ENCODER.encode(content).encode(errors="backslashreplace")
    return Response(body, status, headers, "application/json")


def error_response(status: int, message: str, param: str | None = None) -> Response:
    kind = _ERROR_TYPES.get(status, "invalid_request_error")
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status)
    error = {"message": message, "type": kind, "param": param, "code": None}
    return json_response({"error": error}, status, headers)
