"""The one function that every engine runs on a batch."""

from collections.abc import Sequence
from typing import Any

from nezaket.runtime.detector import Detector, refusal

Verdicts = dict[str, list[Any]]
"""A list for each result column, with a value for each row."""


def score_texts(detector: Detector, texts: Sequence[Any], *, spans: bool, mask: bool) -> Verdicts:
    """A text that cannot be scored gets an error and no verdict, and stops no other."""
    errors = [refusal(text) for text in texts]
    usable = [text for text, error in zip(texts, errors, strict=True) if not error]
    predictions = detector.predict(usable, spans=spans or mask)
    verdicts: Verdicts = {
        name: [getattr(each, name) for each in predictions]
        for name in ("label", "score", "category", "action", "offensive")
    }
    if spans:
        verdicts["spans"] = [each.to_dict()["spans"] for each in predictions]
    if mask:
        verdicts["masked"] = [
            each.mask(text) for each, text in zip(predictions, usable, strict=True)
        ]
    if len(usable) < len(texts):
        for name, values in verdicts.items():
            remaining = iter(values)
            verdicts[name] = [None if error else next(remaining) for error in errors]
    verdicts["error"] = [error and str(error) for error in errors]
    return verdicts
