"""Fits the cheap stage: logistic regression on naive-Bayes-scaled n-grams, with soft labels."""

from collections.abc import Sequence

import numpy as np
import scipy.optimize
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import expit

from nezaket.runtime.features import NO_FEATURE, hash_features
from nezaket.runtime.ngrams import WEIGHT_UNIT, Ngrams, length_scale
from nezaket.text.normalise import normalise
from nezaket.text.words import find_words
from nezaket.training.examples import Examples

_BITS, _CATEGORY_BITS = 21, 18
_FREEDOM, _CATEGORY_FREEDOM = 0.5, 0.3
"""The prior's standard deviation for a typical weight."""
_TEXTS_AT_ONCE = 5000


def _matrix(texts: Sequence[str], bits: int) -> scipy.sparse.csr_array:
    """[texts, buckets], such that `matrix @ weights` is the runtime's damped sum."""
    parts = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        normalised = normalise(texts[start : start + _TEXTS_AT_ONCE])
        words = find_words(normalised)
        features = hash_features(words, bits)
        gram_owners = words.owners.repeat(np.diff(features.firsts, append=features.grams.shape[1]))
        owners = np.concatenate(
            [gram_owners] * len(features.grams) + [words.owners] * len(features.whole)
        )
        buckets = np.concatenate([features.grams.ravel(), features.whole.ravel()])
        places = tuple(each[buckets != NO_FEATURE].astype(np.int32) for each in (owners, buckets))
        scales = length_scale(np.bincount(words.owners, minlength=len(normalised))).astype(
            np.float32
        )
        parts.append(
            scipy.sparse.csr_array((scales[places[0]], places), (len(normalised), 1 << bits))
        )
    return scipy.sparse.vstack(parts, format="csr")


def _fit(
    matrix: scipy.sparse.csr_array, targets: NDArray[np.float32], freedom: float
) -> tuple[NDArray[np.int16], float]:
    """The weight of each bucket, and the bias."""
    seen = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]) >= 2)
    weights = np.zeros(matrix.shape[1], np.int16)
    if not len(seen):
        return weights, 0.0
    matrix = matrix[:, seen]
    present = matrix.sign().T
    with_label, without = present @ targets + 1, present @ (1 - targets) + 1
    # An n-gram that leans to one label may take a larger weight (Wang and Manning 2012).
    scale = np.abs(np.log(with_label / with_label.sum() * without.sum() / without))
    scale *= freedom / (np.sqrt(np.mean(scale**2)) + 1e-9)

    def loss_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        free, bias = point[:-1], point[-1]
        logits = (matrix @ (free * scale).astype(np.float32)).astype(np.float64) + bias
        errors = (expit(logits) - targets).astype(np.float32)
        loss = (np.logaddexp(0, logits) - targets * logits).sum() + free @ free / 2
        return loss, np.append(matrix.T @ errors * scale + free, errors.sum())

    start, options = np.zeros(len(seen) + 1), {"maxiter": 100, "maxcor": 6}
    point = scipy.optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
    ).x
    weights[seen] = np.rint(point[:-1] * scale / WEIGHT_UNIT).clip(-32767, 32767)
    return weights, float(point[-1])


def fit_ngrams(examples: Examples) -> Ngrams:
    """The offence bias is left to calibration."""
    offence, _ = _fit(_matrix(examples.texts, _BITS), examples.targets, _FREEDOM)
    known = examples[(examples.targets >= 0.5) & examples.categories.any(axis=1)]
    if not len(known):  # With no categories to learn from, every offence is the last one, `other`.
        count = examples.categories.shape[1]
        return Ngrams(offence, np.zeros((count, 2), np.int16), np.arange(count, dtype=np.float32))
    matrix = _matrix(known.texts, _CATEGORY_BITS)
    rows, biases = zip(
        *(_fit(matrix, each, _CATEGORY_FREEDOM) for each in known.categories.T), strict=True
    )
    return Ngrams(offence, np.stack(rows), np.array(biases, np.float32))
