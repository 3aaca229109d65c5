"""Scores normalised texts for a model of two labels: a first stage, a gate, a second stage."""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from nezaket.bundle.manifest import Manifest
from nezaket.runtime import parts
from nezaket.runtime.gate import BandGate, Gate, VoteGate
from nezaket.runtime.logits import Floats
from nezaket.runtime.ngrams import Ngrams
from nezaket.runtime.stages import Stages
from nezaket.text.windows import WHOLE_UP_TO


@dataclass(frozen=True, slots=True)
class Reading:
    logits: Floats
    """Calibrated, one for each text."""
    strongest: Sequence[str]
    """The part of each text that gave its logit."""
    heard_categories: Floats
    """[texts, categories] logits from the networks that read that part; zeros if none did."""


class Cascade:
    def __init__(self, manifest: Manifest, stages: Stages) -> None:
        self.manifest, self._stages = manifest, stages
        self.ngrams = stages.first if isinstance(stages.first, Ngrams) else None
        self.rude_word = manifest.ngrams.rude_word if manifest.ngrams else math.inf
        self._gate = self._gate_around([manifest.threshold])

    def _gate_around(self, thresholds: Iterable[float]) -> Gate:
        return BandGate(self.manifest.gate, thresholds) if self.manifest.gate else VoteGate()

    def around(self, thresholds: Iterable[float]) -> "Cascade":
        """The same models, with the unsure band around other thresholds."""
        moved = copy.copy(self)
        moved._gate = self._gate_around(thresholds)
        return moved

    def read(self, normalised: Sequence[str]) -> Reading:
        """A text is as offensive as its worst part, less an allowance for having many."""
        penalty = self.manifest.window_penalty
        if penalty is None or max(map(len, normalised)) <= WHOLE_UP_TO:
            return self.read_whole(normalised)
        cut = parts.cut(normalised, self.ngrams, self.rude_word)
        reading = self.read_whole(cut.texts, penalty * cut.log_chances)
        worst = cut.worst(reading.logits)
        strongest = [cut.texts[index] for index in worst]
        return Reading(reading.logits[worst], strongest, reading.heard_categories[worst])

    def read_whole(self, texts: Sequence[str], allowance: Floats | float = 0.0) -> Reading:
        logits, heard = self._first_opinion(texts)
        if self._stages.second:
            lengths = np.fromiter(map(len, texts), np.intp, len(texts))
            asked = (
                np.arange(len(texts))
                if self._stages.asks_always
                else self._gate.unsure(logits - allowance, lengths)
            )
            if len(asked):
                second = self._stages.second([texts[index] for index in asked.tolist()])
                logits[asked] = self._gate.blend(logits[asked], second[:, 0])
                if self.manifest.gate and self.manifest.gate.second_category:
                    heard[asked] = self.manifest.gate.second_category * second[:, 1:]
        return Reading(logits - allowance, texts, heard)

    def _first_opinion(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        if not isinstance(self._stages.first, Ngrams):
            logits = self._stages.first(texts)
            return logits[:, 0], logits[:, 1:]
        settings = self.manifest.ngrams
        assert settings
        totals, peaks = self._stages.first.evidence(texts)
        logits = settings.bias + settings.total * totals + settings.peak * peaks
        return logits, np.zeros((len(texts), len(self.manifest.categories)))

    def category_logits(self, reading: Reading, rows: Sequence[int]) -> Floats:
        """Left until now, since only the few texts near or over a threshold need a category."""
        logits = reading.heard_categories[list(rows)]
        if self.ngrams:
            logits += self.ngrams.class_logits([reading.strongest[row] for row in rows])
        return logits
