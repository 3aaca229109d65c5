"""What every request passes first: who may ask, how much they may send, and safe headers."""

import asyncio
import hmac
import ipaddress
from collections.abc import Collection
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nezaket.server.responses import error_response

MAX_BODY_BYTES = 2_000_000
MAX_UPLOAD_BYTES = 50_000_000
MAX_UPLOADS_AT_ONCE = 2
UPLOAD_PREFIX = "/review/"

_STALL_SECONDS = 30
_KEYED_PREFIXES = ("/v1/", UPLOAD_PREFIX, "/metrics")
_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    b"img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Swagger UI starts from an inline script and styles itself inline.
_DOCS_POLICY = _POLICY.replace(b"'self'", b"'self' 'unsafe-inline'", 2)
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


@dataclass(frozen=True)
class Access:
    api_key: str | None = None
    hosts: Collection[str] = ()
    """Names besides localhost under which a service with no key may be reached."""


def _is_own_host(header: str, access: Access) -> bool:
    """A page can point its own domain at this machine, but it cannot send an address as Host."""
    name = header[1:].partition("]")[0] if header.startswith("[") else header.partition(":")[0]
    try:
        return name.lower() in ("localhost", *access.hosts) or bool(ipaddress.ip_address(name))
    except ValueError:
        return False


async def _unless_stalled(receive: Receive) -> Message:
    try:
        return await asyncio.wait_for(receive(), _STALL_SECONDS)
    except TimeoutError:
        raise HTTPException(408, f"the upload stalled for {_STALL_SECONDS} s") from None


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access, self._uploads = app, access, 0

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> Response | None:
        if self._access.api_key:
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            right = hmac.compare_digest(given.strip(), self._access.api_key.encode())
            if path.startswith(_KEYED_PREFIXES) and not (right and scheme.lower() == b"bearer"):
                return error_response(
                    401, "expected the header 'Authorization: Bearer' and the API key"
                )
            return None
        host = headers.get(b"host", b"")
        if not _is_own_host(host.decode("latin-1"), self._access):
            return error_response(403, "unknown Host header; start with --allow-host or an API key")
        if b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host:
            return error_response(403, "pages of other origins may not call this service")
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, headers = scope["path"], dict(scope["headers"])
        is_upload = path.startswith(UPLOAD_PREFIX)
        limit, received = MAX_UPLOAD_BYTES if is_upload else MAX_BODY_BYTES, 0
        more_to_come = True
        too_large = f"the body is over the limit of {limit:,} bytes; send it in parts"

        async def receive_within_limit() -> Message:
            nonlocal received, more_to_come
            message = await (_unless_stalled(receive) if is_upload and more_to_come else receive())
            more_to_come = message.get("more_body", False)
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = (b"content-security-policy", _DOCS_POLICY if path == "/docs" else _POLICY)
                message["headers"] = [*message["headers"], *_HEADERS, policy]
            await send(message)

        refusal = self._refusal(path, headers)
        if not refusal and int(headers.get(b"content-length", 0)) > limit:
            refusal = error_response(413, too_large)
        if not refusal and is_upload and self._uploads >= MAX_UPLOADS_AT_ONCE:
            refusal = error_response(429, "other files are being read; try again in a moment")
        self._uploads += is_upload
        try:
            return await (refusal or self._app)(scope, receive_within_limit, send_with_headers)
        finally:
            self._uploads -= is_upload
