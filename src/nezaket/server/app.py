"""Puts the service together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from nezaket import __version__
from nezaket.errors import InputError
from nezaket.runtime.detector import Detector
from nezaket.server import moderations_api, predict_api, review_api
from nezaket.server.batcher import OverloadedError
from nezaket.server.guard import Access, Guard
from nezaket.server.metrics import Timed
from nezaket.server.responses import error_response
from nezaket.server.service import Service


def _invalid(error: RequestValidationError) -> Response:
    """Names the field and the reason, and never repeats what was sent."""
    first = max(error.errors(), key=lambda each: len(each["loc"]))
    if first["type"] == "json_invalid":
        return error_response(400, f"the body is not valid JSON: {first['ctx']['error']}")
    place = ".".join(str(each)[:50] for each in first["loc"][1:] if "[" not in str(each))
    if not place:
        return error_response(400, "expected a JSON object, sent as Content-Type: application/json")
    return error_response(400, f"{place}: {first['msg']}", place)


async def _refused(request: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():
            return _invalid(error)
        case HTTPException(__cause__=RecursionError()):
            return error_response(400, "the JSON is nested too deeply")
        case HTTPException(__cause__=ValueError()):
            return error_response(400, "the body is not valid JSON in UTF-8")
        case HTTPException():
            return error_response(error.status_code, error.detail)
        case OverloadedError():
            return error_response(429, "the queue is full; try again in a second")
        case _:
            return error_response(400, str(error))


def create_app(detector: Detector, access: Access) -> FastAPI:
    service = Service(detector)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.batcher.close()

    app: FastAPI = FastAPIOffline(
        title="Nezaket",
        version=__version__,
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        # Its records of failed validation could hold users' texts.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    predict_api.add_routes(app, service)
    moderations_api.add_routes(app, service)
    review_api.add_routes(app)
    for kind in (
        RequestValidationError,
        HTTPException,
        OverloadedError,
        InputError,
        ClientDisconnect,
    ):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Guard, access=access)
    app.add_middleware(Timed, metrics=service.metrics)
    return app
