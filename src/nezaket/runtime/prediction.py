"""What a detector says about a text."""

from dataclasses import dataclass
from typing import Any, Literal

from nezaket.errors import InputError

Action = Literal["allow", "review", "block"]

SCORE_DECIMALS = 6


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]`, in the text exactly as it was given, helps to make it offensive."""

    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Prediction:
    label: str
    """OFF (insult, threat, profanity or swearing) or NOT; or one of a trained model's own."""
    offensive: bool | None
    """Whether the label is the positive one of two; None for a model with more."""
    score: float
    """The calibrated probability of OFF or the positive label; of more than two, the chosen one."""
    scores: dict[str, float]
    """A probability for each label."""
    category: str | None
    """profanity, individual, group or other; None for a harmless text."""
    action: Action | None
    spans: tuple[Span, ...] = ()
    """Filled only when asked for."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as values that JSON can hold."""
        return {
            "label": self.label,
            "offensive": self.offensive,
            "score": self.score,
            "scores": self.scores,
            "category": self.category,
            "action": self.action,
            "spans": [{"start": s.start, "end": s.end, "score": s.score} for s in self.spans],
        }

    def mask(self, text: str) -> str:
        """The predicted text with one * for each character of each span."""
        if self.offensive is None:
            raise InputError("masking needs a model of two labels; train one with --positive")
        parts, position = [], 0
        for span in self.spans:
            parts += [text[position : span.start], "*" * (span.end - span.start)]
            position = span.end
        return "".join(parts) + text[position:]
