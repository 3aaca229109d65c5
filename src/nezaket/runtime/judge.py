"""Applies a model and a policy to one batch of texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nezaket.errors import InputError
from nezaket.runtime import spans
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.policy import Policy
from nezaket.runtime.prediction import SCORE_DECIMALS, Action, Prediction, Span
from nezaket.text.normalise import normalise, normalise_aligned
from nezaket.text.terms import compile_terms

_ACTIONS: tuple[Action, ...] = ("allow", "block", "review", "review")


class Judge:
    def __init__(self, cascade: Cascade, policy: Policy) -> None:
        self._manifest = manifest = cascade.manifest
        if unknown := policy.thresholds.keys() - manifest.categories:
            raise InputError(
                f"the policy has a threshold for {min(unknown)!r}; "
                f"expected one of {', '.join(manifest.categories)}"
            )
        self.threshold = manifest.threshold if policy.threshold is None else policy.threshold
        thresholds = [policy.thresholds.get(each, self.threshold) for each in manifest.categories]
        self._thresholds = np.array(thresholds, np.float64)
        # The band narrows near 0 and 1, so a threshold of 1 allows its category outright.
        room = np.minimum(self._thresholds, 1 - self._thresholds) / 2
        self._review = np.minimum(policy.review, room)
        self._lowest_that_matters = (self._thresholds - self._review).min()
        self._allow, self._block = compile_terms(policy.allow), compile_terms(policy.block)
        self._cascade = cascade.around(thresholds)

    def __call__(self, texts: Sequence[str], with_spans: bool) -> list[Prediction]:
        normalised = normalise(texts)
        if self._allow:  # Blanks keep every other character at its offset.
            normalised = [self._allow.sub(lambda m: " " * len(m[0]), text) for text in normalised]
        reading = self._cascade.read(normalised)
        scores = sigmoid(reading.logits).round(SCORE_DECIMALS)
        if self._block:
            scores[[bool(self._block.search(text)) for text in normalised]] = 1.0

        categories = np.zeros(len(texts), np.intp)
        near = np.flatnonzero(scores >= self._lowest_that_matters).tolist()
        if near:
            categories[near] = self._cascade.ngrams.category_indices(
                [reading.strongest[index] for index in near]
            )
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
                names[category] if offensive else None,
                _ACTIONS[action],
            )
            for offensive, score, rest, category, action in zip(
                *(column.tolist() for column in columns), strict=True
            )
        ]
        if with_spans and (rows := np.flatnonzero(flagged).tolist()):
            aligned = normalise_aligned([texts[row] for row in rows])
            rude = spans.rude_words(self._cascade, [normalised[row] for row in rows])
            for row, alignment, found in zip(rows, aligned, rude, strict=True):
                text, score = normalised[row], predictions[row].score
                if self._block:
                    found += [Span(*match.span(), 1.0) for match in self._block.finditer(text)]
                if not found:
                    found = [
                        spans.worst_sentence(self._cascade, text, reading.strongest[row], score)
                    ]
                predictions[row] = replace(
                    predictions[row], spans=spans.in_original(found, alignment)
                )
        return predictions
