"""Fits the cheap stage: logistic regression on naive-Bayes-scaled n-grams, with soft labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from nezaket.runtime.features import NO_FEATURE, hash_features
from nezaket.runtime.ngrams import WEIGHT_UNIT, Ngrams, length_scale
from nezaket.text.normalise import Preprocessing, normalise
from nezaket.text.words import find_words
from nezaket.training.examples import Examples
from nezaket.training.linear import fit_linear

_BITS, _LABEL_BITS, _CATEGORY_BITS = 21, 19, 18
FREEDOMS = _FREEDOM, _CATEGORY_FREEDOM = 1.5, 0.8
"""The prior's standard deviation for a typical weight."""
_SMOOTHING = 0.7
_TEXTS_AT_ONCE = 5000


def feature_matrix(
    texts: Sequence[str], bits: int, preprocessing: Preprocessing
) -> scipy.sparse.csr_array:
    """[texts, buckets], such that `matrix @ weights` is the runtime's damped sum."""
    parts = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        normalised = normalise(texts[start : start + _TEXTS_AT_ONCE], preprocessing)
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
    matrix: scipy.sparse.csr_array, examples: Examples, freedom: float
) -> tuple[NDArray[np.int16], float]:
    """The weight of each bucket, and the bias."""
    seen = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]) >= 2)
    weights = np.zeros(matrix.shape[1], np.int16)
    if not len(seen):
        return weights, 0.0
    matrix = matrix[:, seen]
    present = matrix.sign().T
    with_label, without = (
        present @ (share * examples.weights) + _SMOOTHING
        for share in (examples.targets, 1 - examples.targets)
    )
    # An n-gram that leans to one label may take a larger weight (Wang and Manning 2012).
    scale = np.abs(np.log(with_label / with_label.sum() * without.sum() / without))
    scale *= freedom / (np.sqrt(np.mean(scale**2)) + 1e-9)
    fitted, bias = fit_linear(matrix, examples, scale)
    weights[seen] = as_stored(fitted)
    return weights, bias


def as_stored(weights: NDArray[np.float64]) -> NDArray[np.int16]:
    stored: NDArray[np.int16] = np.rint(weights / WEIGHT_UNIT).clip(-32767, 32767).astype(np.int16)
    return stored


def _fit_classes(
    examples: Examples, bits: int, freedom: float, preprocessing: Preprocessing
) -> tuple[NDArray[np.int16], NDArray[np.float32]]:
    """Each class against the rest."""
    count = examples.classes.shape[1]
    if not len(examples):  # With no categories to learn from, every offence is the last, `other`.
        return np.zeros((count, 2), np.int16), np.arange(count, dtype=np.float32)
    matrix = feature_matrix(examples.texts, bits, preprocessing)
    fits = (_fit(matrix, replace(examples, targets=each), freedom) for each in examples.classes.T)
    rows, biases = zip(*fits, strict=True)
    return np.stack(rows), np.array(biases, np.float32)


def fit_ngrams(examples: Examples, preprocessing: Preprocessing = "nezaket") -> Ngrams:
    """The offence bias is left to calibration."""
    if np.isnan(examples.targets).all():
        labels = _fit_classes(examples, _LABEL_BITS, _FREEDOM, preprocessing)
        return Ngrams(np.zeros(2, np.int16), *labels)
    offence, _ = _fit(feature_matrix(examples.texts, _BITS, preprocessing), examples, _FREEDOM)
    known = examples[(examples.targets >= 0.5) & examples.classes.any(axis=1)]
    return Ngrams(offence, *_fit_classes(known, _CATEGORY_BITS, _CATEGORY_FREEDOM, preprocessing))
