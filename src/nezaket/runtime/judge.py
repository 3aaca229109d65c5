"""Applies a model of two labels and a policy to one batch of texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nezaket.errors import InputError
from nezaket.runtime import spans
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.policy import Policy
from nezaket.runtime.prediction import SCORE_DECIMALS, Action, Prediction, Span
from nezaket.runtime.site_terms import SiteTerms
from nezaket.text.normalise import normalise, normalise_aligned

_ACTIONS: tuple[Action, ...] = ("allow", "block", "review", "review")


class Judge:
    def __init__(self, cascade: Cascade, policy: Policy) -> None:
        self._manifest = manifest = cascade.manifest
        if unknown := policy.thresholds.keys() - manifest.categories:
            known = ", ".join(manifest.categories) or "the model's categories, and it has none"
            raise InputError(
                f"the policy has a threshold for {min(unknown)!r}; expected one of {known}"
            )
        self.threshold = manifest.threshold if policy.threshold is None else policy.threshold
        thresholds = [policy.thresholds.get(each, self.threshold) for each in manifest.categories]
        thresholds = thresholds or [self.threshold]
        self._thresholds = np.array(thresholds, np.float64)
        # The band narrows near 0 and 1, so a threshold of 1 allows its category outright.
        room = np.minimum(self._thresholds, 1 - self._thresholds) / 2
        self._review = np.minimum(policy.review, room)
        self._lowest_that_matters = (self._thresholds - self._review).min()
        self._terms = None
        if policy.allow or policy.block:
            self._terms = SiteTerms(policy, manifest.preprocessing)
        self._cascade = cascade.around(thresholds)

    def __call__(self, texts: Sequence[str], with_spans: bool) -> list[Prediction]:
        normalised = normalise(texts, self._manifest.preprocessing)
        blocked: Sequence[Sequence[Span]] = [()] * len(texts)
        if self._terms:
            applied = list(map(self._terms.apply, texts, normalised))
            normalised, blocked = [text for text, _ in applied], [found for _, found in applied]
        reading = self._cascade.read(normalised)
        scores = sigmoid(reading.logits).round(SCORE_DECIMALS)
        if self._terms:
            scores[list(map(bool, blocked))] = 1.0

        categories = np.zeros(len(texts), np.intp)
        near = (scores >= self._lowest_that_matters).nonzero()[0].tolist()
        if near and self._manifest.categories:
            categories[near] = self._cascade.category_logits(reading, near).argmax(axis=1)
        margins = scores - self._thresholds[categories]
        flagged = margins >= 0
        actions = flagged + 2 * (np.abs(margins) < self._review[categories])

        labels, names = self._manifest.labels, self._manifest.categories
        columns = (flagged, scores, (1 - scores).round(SCORE_DECIMALS), categories, actions)
        predictions = [
            Prediction(
                labels[offensive],
                offensive,
                score,
                {labels[0]: rest, labels[1]: score},
                names[category] if offensive and names else None,
                _ACTIONS[action],
            )
            for offensive, score, rest, category, action in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]
        if with_spans and (rows := np.flatnonzero(flagged).tolist()):
            aligned = normalise_aligned([texts[row] for row in rows], self._manifest.preprocessing)
            rude = spans.rude_words(self._cascade, [normalised[row] for row in rows])
            for row, alignment, words in zip(rows, aligned, rude, strict=True):
                found = [*words, *blocked[row]]
                if not found:
                    lines = spans.with_line_breaks(normalised[row], texts[row], alignment)
                    window, score = reading.strongest[row], predictions[row].score
                    found = [spans.worst_sentence(self._cascade, lines, window, score)]
                placed = spans.in_original(found, texts[row], alignment)
                predictions[row] = replace(predictions[row], spans=placed)
        return predictions
