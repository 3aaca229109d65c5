"""The request and answer of OpenAI's moderation endpoint."""

import secrets
from typing import Annotated, Any, Literal

from fastapi import FastAPI, Response
from pydantic import BaseModel, ConfigDict, Field

from nezaket.runtime.prediction import Prediction
from nezaket.server.responses import json_response
from nezaket.server.service import Service

_UNSCORED = (
    "harassment/threatening hate/threatening illicit illicit/violent self-harm "
    "self-harm/instructions self-harm/intent sexual sexual/minors violence violence/graphic"
).split()


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class ModerationRequest(BaseModel):
    model_config = ConfigDict(strict=True)

    input: (
        str
        | Annotated[list[str], Field(fail_fast=True)]
        | Annotated[list[TextPart], Field(fail_fast=True)]
    ) = Field(description="Images are refused.")
    model: str | None = Field(None, description="Ignored.")


def _result(prediction: Prediction) -> dict[str, Any]:
    """Any offence is harassment; one aimed at a group is hate as well."""
    scored = {
        "harassment": prediction.score,
        "hate": prediction.score * (prediction.category == "group"),
    }
    scores = {**scored, **dict.fromkeys(_UNSCORED, 0.0)}
    return {
        "flagged": prediction.offensive,
        "categories": {name: prediction.offensive and score > 0 for name, score in scores.items()},
        "category_scores": scores,
        "category_applied_input_types": {name: ["text"] * (name in scored) for name in scores},
    }


def add_routes(app: FastAPI, service: Service) -> None:
    @app.post("/v1/moderations")
    async def moderations(request: ModerationRequest) -> Response:
        """For programs written for OpenAI's endpoint. Only harassment and hate are scored."""
        service.check_two_labels("this endpoint")
        items = [request.input] if isinstance(request.input, str) else request.input
        texts = [item for item in items if isinstance(item, str)]
        if len(texts) < len(items):  # Parts make up one input, with one result.
            texts = ["\n".join(item.text for item in items if isinstance(item, TextPart))]
        results = list(map(_result, await service.predict(texts)))
        identifier = f"modr-{secrets.token_hex(12)}"
        return json_response(
            {"id": identifier, "model": service.detector.version, "results": results}
        )
