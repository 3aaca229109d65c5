"""The cheap stage: a linear model over hashed n-grams, summed word by word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from nezaket.runtime.features import hash_features
from nezaket.runtime.logits import Floats
from nezaket.text.words import Words, find_words

WEIGHT_UNIT = np.float64(2**-10)
"""Weights are stored as whole multiples of this."""


def length_scale(word_counts: NDArray[np.intp]) -> Floats:
    """Damps the sum over a text's words, so that length alone is no evidence."""
    scales: Floats = 1 / np.sqrt(word_counts + 4.0)
    return scales


@dataclass(frozen=True)
class Ngrams:
    offence: NDArray[np.int16]
    """[buckets]"""
    categories: NDArray[np.int16]
    """[classes, buckets]: the categories of an offence or, of more than two, the labels."""
    category_bias: NDArray[np.float32]

    @classmethod
    def from_bytes(cls, content: bytes) -> "Ngrams":
        return cls(**safetensors.numpy.load(content))

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(vars(self))

    def word_evidence(self, words: Words) -> Floats:
        """How far each word, beside its neighbours, speaks for OFF."""
        features = hash_features(words, len(self.offence).bit_length() - 1)
        return features.sum_per_word(self.offence) * WEIGHT_UNIT

    def evidence(self, normalised: Sequence[str]) -> tuple[Floats, Floats]:
        """For each text, the damped sum over its words and the evidence of the strongest."""
        words = find_words(normalised)
        evidence = self.word_evidence(words)
        peaks = np.zeros(len(normalised))
        np.maximum.at(peaks, words.owners, evidence)
        return _damped_sums(evidence, words, len(normalised)), peaks

    def class_logits(self, normalised: Sequence[str]) -> Floats:
        """[texts, classes]"""
        words = find_words(normalised)
        features = hash_features(words, self.categories.shape[1].bit_length() - 1)
        logits = [
            bias + _damped_sums(features.sum_per_word(row) * WEIGHT_UNIT, words, len(normalised))
            for row, bias in zip(self.categories, self.category_bias, strict=True)
        ]
        return np.stack(logits, axis=1)


def _damped_sums(per_word: Floats, words: Words, texts: int) -> Floats:
    counts = np.bincount(words.owners, minlength=texts)
    sums: Floats = np.bincount(words.owners, per_word, texts) * length_scale(counts)
    return sums
