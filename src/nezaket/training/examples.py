"""Texts with their training targets, and the project's one validation split."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nezaket.text.alphabet import without_turkish_letters
from nezaket.text.normalise import normalise

CATEGORIES = ("profanity", "individual", "group", "other")
_NOT_A_LETTER = re.compile("[^a-z]")


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    """As their authors wrote them."""
    targets: NDArray[np.float32]
    """The probability of the positive label, such as OFF; NaN where there is no such label."""
    classes: NDArray[np.float32]
    """[texts, classes] probabilities, or a row of zeros where they are unknown.

    The classes are the categories of an offence or, with more than two labels, the labels.
    """
    weights: NDArray[np.float32]
    """How much each text counts for the cheap stage."""

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        targets: Sequence[float] | None = None,
        classes: Sequence[str | None] = (),
        names: Sequence[str] = CATEGORIES,
    ) -> Self:
        one_hot = np.zeros((len(texts), len(names)), np.float32)
        for row, name in enumerate(classes):
            if name:
                one_hot[row, names.index(name)] = 1
        known = [np.nan] * len(texts) if targets is None else targets
        return cls(
            list(texts), np.array(known, np.float32), one_hot, np.ones(len(texts), np.float32)
        )

    @classmethod
    def join(cls, parts: Sequence["Examples"]) -> Self:
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, selection: NDArray[Any] | slice) -> "Examples":
        rows = np.arange(len(self))[selection]
        return Examples(
            [self.texts[i] for i in rows.tolist()],
            self.targets[rows],
            self.classes[rows],
            self.weights[rows],
        )

    def label_numbers(self) -> NDArray[np.intp]:
        """The place of each text's label among the labels of its task."""
        if np.isnan(self.targets).all():
            return np.asarray(self.classes.argmax(axis=1))
        return (self.targets >= 0.5).astype(np.intp)

    def weighted(self, factor: float) -> "Examples":
        return replace(self, weights=self.weights * np.float32(factor))

    def with_texts(self, texts: list[str]) -> "Examples":
        return replace(self, texts=texts)


def duplicate_keys(texts: Sequence[str]) -> list[str]:
    """Equal for texts that differ only in case, handles, punctuation or Turkish letters."""
    return [_NOT_A_LETTER.sub("", without_turkish_letters(text)) for text in normalise(texts)]


def folds(texts: Sequence[str]) -> NDArray[np.int64]:
    """A number from 0 to 9 for each text, the same for duplicates. Fold 0 is for validation."""
    digests = (hashlib.sha256(key.encode()).digest() for key in duplicate_keys(texts))
    return np.array([int.from_bytes(digest[:8], "big") % 10 for digest in digests], np.int64)
