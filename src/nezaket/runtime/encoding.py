"""Cuts texts into the token sequences that a network takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding

Rows = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Encoded:
    """A text is one part, or several if it is longer than its tokenizer allows."""

    parts: list[Rows]
    owners: NDArray[np.intp]
    """The text that each part is from."""

    @classmethod
    def of(cls, encodings: Iterable[Encoding]) -> Self:
        parts, owners = [], []
        for owner, encoding in enumerate(encodings):
            for part in (encoding, *encoding.overflowing):
                parts.append(np.array(part.ids, np.int32))
                owners.append(owner)
        return cls(parts, np.array(owners, np.intp))

    def mean_for_each_text(self, values: NDArray[Any]) -> NDArray[Any]:
        """[parts, columns] to [texts, columns], with each part weighed by its length."""
        if not self.parts or self.owners[-1] == len(self.parts) - 1:
            return values
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        lengths = np.array([[len(part)] for part in self.parts])
        shares = lengths / np.add.reduceat(lengths, firsts)[self.owners]
        return np.add.reduceat(values * shares, firsts)
