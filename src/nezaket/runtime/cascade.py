"""Scores normalised texts: windows, the cheap stage, the gate, the transformer."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from nezaket.bundle import folder
from nezaket.runtime.gate import Gate
from nezaket.runtime.logits import Floats
from nezaket.runtime.ngrams import Ngrams
from nezaket.text.windows import WHOLE_UP_TO, windows

Profile = Literal["fast", "balanced", "accurate"]
PROFILES: tuple[Profile, ...] = get_args(Profile)


@dataclass(frozen=True, slots=True)
class Reading:
    logits: Floats
    """Calibrated, one for each text."""
    strongest: Sequence[str]
    """The window of each text that gave its logit."""


class Cascade:
    def __init__(self, bundle: folder.Bundle, profile: Profile) -> None:
        self.manifest = bundle.manifest
        self.ngrams = Ngrams.from_bytes(bundle.files[folder.NGRAMS])
        self._gate = Gate(bundle.manifest.gate, [bundle.manifest.threshold])
        self._ask_always = profile == "accurate"
        self.second_opinion: Callable[[Sequence[str]], Floats] | None = None
        if profile != "fast":
            # Imported here so that the fast profile never loads ONNX Runtime.
            from nezaket.runtime.transformer import Transformer

            files = bundle.files
            self.second_opinion = Transformer(
                files[folder.TOKENIZER], files[folder.TRANSFORMER]
            ).logits

    def around(self, thresholds: Iterable[float]) -> "Cascade":
        """The same models, with the unsure band around other thresholds."""
        moved = copy.copy(self)
        moved._gate = Gate(self.manifest.gate, thresholds)
        return moved

    def read(self, normalised: Sequence[str]) -> Reading:
        """A text is as offensive as its worst window, less an allowance for having many."""
        if max(map(len, normalised)) <= WHOLE_UP_TO:
            return Reading(self.window_logits(normalised), normalised)
        per_text = [[text[start:end] for start, end in windows(text)] for text in normalised]
        counts = np.array([len(each) for each in per_text])
        parts = [window for each in per_text for window in each]
        allowance = self.manifest.window_penalty * np.log(counts).repeat(counts)
        logits = self.window_logits(parts, allowance)
        worst = np.lexsort((-logits, np.arange(len(counts)).repeat(counts)))[
            counts.cumsum() - counts
        ]
        return Reading(logits[worst], [parts[index] for index in worst])

    def window_logits(self, parts: Sequence[str], allowance: Floats | float = 0.0) -> Floats:
        settings = self.manifest.ngrams
        totals, peaks = self.ngrams.evidence(parts)
        logits = settings.bias + settings.total * totals + settings.peak * peaks
        if self.second_opinion:
            asked = (
                np.arange(len(parts)) if self._ask_always else self._gate.unsure(logits - allowance)
            )
            if len(asked):
                second = self.second_opinion([parts[index] for index in asked.tolist()])
                logits[asked] = self._gate.blend(logits[asked], second)
        return logits - allowance
