"""Chooses among labels that no model was trained on, by the cosine with a filled template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from nezaket.encoders.embedding import Encoder, Vectors
from nezaket.errors import InputError
from nezaket.runtime.prediction import SCORE_DECIMALS

TEMPLATES = {
    "topic": "Bu metin {} ile ilgilidir.",
    "sentiment": "Bu metnin içerdiği duygu çoğunlukla {}.",
    "news": "Bu haberin içeriği çoğunlukla {} ile ilgilidir.",
}
"""The last two are those of Kesgin, Yüce and Amasyali (2023)."""


@dataclass(frozen=True)
class Choice:
    label: str
    scores: dict[str, float]
    """The cosine for each label. They are no probabilities."""


def filled_templates(labels: Sequence[str], template: str) -> list[str]:
    template = TEMPLATES.get(template, template)
    if "{}" not in template:
        raise InputError(
            f"expected a template with {{}} where the label goes, or one of "
            f"{', '.join(TEMPLATES)}; found {template!r}"
        )
    is_list = not isinstance(labels, str) and all(map(str.strip, labels))
    if not is_list or len(set(labels)) < max(2, len(labels)):
        raise InputError(f"expected two or more different labels, found {labels!r}")
    return [template.replace("{}", label) for label in labels]


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return scaled


class ZeroShot:
    def __init__(
        self, labels: Sequence[str], template: str = "topic", encoder: Encoder | None = None
    ) -> None:
        filled = filled_templates(labels, template)
        self._labels, self._encoder = list(labels), encoder or Encoder()
        self._targets = _unit(self._encoder.embed(filled))

    def choose(self, vectors: Vectors) -> list[Choice]:
        """For texts that this encoder has embedded already."""
        cosines = (_unit(vectors).astype(np.float64) @ self._targets.T).round(SCORE_DECIMALS)
        return [
            Choice(self._labels[row.argmax()], dict(zip(self._labels, row.tolist(), strict=True)))
            for row in cosines
        ]

    def classify(self, texts: str | Iterable[str]) -> list[Choice]:
        return self.choose(np.atleast_2d(self._encoder.embed(texts)))
