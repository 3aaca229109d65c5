"""Nezaket's own API."""

from typing import Any

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field

from nezaket.errors import InputError
from nezaket.runtime.detector import MAX_CHARACTERS
from nezaket.runtime.prediction import Action, Span
from nezaket.server.guard import MAX_BODY_BYTES, MAX_UPLOAD_BYTES
from nezaket.server.responses import json_response
from nezaket.server.service import MAX_TEXTS, Service


class PredictRequest(BaseModel):
    """Give either `text` or `texts`."""

    model_config = ConfigDict(
        strict=True,
        extra="allow",
        json_schema_extra={"examples": [{"text": "Salak mısın sen?", "mask": True}]},
    )

    text: str | None = None
    texts: list[str] | None = Field(None, fail_fast=True)
    spans: bool = False
    mask: bool = False
    threshold: float | None = Field(None, ge=0, le=1)


class Verdict(BaseModel):
    label: str
    offensive: bool | None
    score: float
    scores: dict[str, float]
    category: str | None
    action: Action | None
    spans: list[Span] = Field(description="Code-point offsets; filled with `spans` or `mask`.")
    masked: str | None = Field(None, description="Present with `mask`.")


class OneAnswer(Verdict):
    model: str


class ManyAnswers(BaseModel):
    model: str
    predictions: list[Verdict]


def add_routes(app: FastAPI, service: Service) -> None:
    detector = service.detector

    @app.post("/v1/predict", response_model=OneAnswer | ManyAnswers)
    async def predict(request: PredictRequest) -> Response:
        """Score one text or many."""
        # Left to pydantic, each of many unknown fields would cost an error of its own.
        for name in request.model_extra or ():
            raise InputError(
                f"unknown field {name[:50]!r}; expected {', '.join(PredictRequest.model_fields)}"
            )
        if (request.text is None) == (request.texts is None):
            raise InputError("expected either text or texts, and not both")
        texts = (request.texts or []) if request.text is None else [request.text]
        predictions = await service.predict(texts, request.threshold, request.spans or request.mask)
        verdicts = [each.to_dict() for each in predictions]
        if request.mask:
            for verdict, prediction, text in zip(verdicts, predictions, texts, strict=True):
                verdict["masked"] = prediction.mask(text)
        answer = {"predictions": verdicts} if request.text is None else verdicts[0]
        return json_response({"model": detector.version, **answer})

    @app.get("/v1/model")
    async def model() -> dict[str, Any]:
        """The model in use, and the service's limits."""
        return {
            "model": detector.version,
            "profile": detector.profile,
            "threshold": detector.threshold,
            "labels": detector.labels,
            "categories": detector.categories,
            "limits": {
                "characters": MAX_CHARACTERS,
                "texts": MAX_TEXTS,
                "body_bytes": MAX_BODY_BYTES,
                "upload_bytes": MAX_UPLOAD_BYTES,
            },
        }

    @app.get("/health")
    async def health() -> dict[str, str]:
        """The process answers."""
        return {"status": "ok"}

    @app.get("/ready")
    async def ready() -> dict[str, str]:
        """A text gets through the queue and the model; 429 while the queue is full."""
        await service.batcher.predict(["merhaba"])
        return {"status": "ready"}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
