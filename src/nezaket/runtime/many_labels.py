"""Gives verdicts for a model of more than two labels, which has no threshold, policy or spans."""

from collections.abc import Sequence

import numpy as np

from nezaket.bundle.manifest import Manifest
from nezaket.errors import InputError
from nezaket.runtime.gate import margins
from nezaket.runtime.logits import Floats, softmax
from nezaket.runtime.ngrams import Ngrams
from nezaket.runtime.policy import Policy
from nezaket.runtime.prediction import SCORE_DECIMALS, Prediction
from nezaket.runtime.stages import Stages
from nezaket.text.normalise import normalise


class ManyLabelsJudge:
    threshold = None

    def __init__(self, manifest: Manifest, stages: Stages, policy: Policy) -> None:
        if policy != Policy():
            raise InputError(
                f"a threshold or a policy needs a model of two labels, and {manifest.name} has "
                f"{len(manifest.labels)}; leave it out, or train with --positive"
            )
        self._manifest, self._stages = manifest, stages

    def _logits(self, normalised: Sequence[str]) -> Floats:
        first, second, gate = self._stages.first, self._stages.second, self._manifest.gate
        if not isinstance(first, Ngrams):
            return first(normalised)[:, 1:]
        logits = first.class_logits(normalised)
        if second and gate:
            asked = np.flatnonzero((margins(logits) <= gate.below) | self._stages.asks_always)
            if len(asked):
                opinion = second([normalised[index] for index in asked.tolist()])[:, 1:]
                logits[asked] = gate.first * logits[asked] + gate.second * opinion
        return logits

    def __call__(self, texts: Sequence[str], with_spans: bool) -> list[Prediction]:
        labels = self._manifest.labels
        scores = softmax(self._logits(normalise(texts, self._manifest.preprocessing)))
        rows, chosen = scores.round(SCORE_DECIMALS).tolist(), scores.argmax(axis=1).tolist()
        return [
            Prediction(
                labels[best], None, row[best], dict(zip(labels, row, strict=True)), None, None
            )
            for row, best in zip(rows, chosen, strict=True)
        ]
