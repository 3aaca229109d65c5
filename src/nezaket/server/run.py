"""Opens the port and runs the service until it is told to stop."""

import gc
import ipaddress
import socket
import sys
from collections.abc import Callable

import uvicorn

from nezaket.errors import InputError
from nezaket.runtime.detector import Detector
from nezaket.server.app import create_app
from nezaket.server.guard import Access

_SHUTDOWN_SECONDS = 20


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def run(
    detector: Detector,
    host: str,
    port: int,
    access: Access,
    *,
    open_to_all: bool,
    on_start: Callable[[str], None],
) -> None:
    if not (_is_loopback(host) or access.api_key or open_to_all):
        raise InputError(
            f"other machines could reach {host!r}, so it needs an API key; set NEZAKET_API_KEY, "
            "or give --no-api-key to serve without one"
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    config = uvicorn.Config(
        create_app(detector, access),
        log_level="warning",
        access_log=False,
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    # Full collections over all that start-up loaded would stall requests, and so would the
    # default 5 ms that a scoring thread waits for the interpreter lock.
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.0005)
    on_start(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    uvicorn.Server(config).run([listener])
