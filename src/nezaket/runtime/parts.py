"""Cuts long texts into the parts that a model reads: windows, and close-ups of rude words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nezaket.runtime.logits import Floats
from nezaket.runtime.ngrams import Ngrams
from nezaket.text.windows import WHOLE_UP_TO, windows
from nezaket.text.words import find_words

_CLOSE_UPS, _CLOSE_UP_NEIGHBOURS = 3, (1, 3)
_FEWEST_CLOSE_UP_CHANCES = 8  # They are picked for looking rude, even in a text of few windows.


@dataclass(frozen=True, slots=True)
class Parts:
    texts: list[str]
    owners: NDArray[np.intp]
    log_chances: Floats
    """The logarithm of how many parts of its text each one was picked from."""

    def worst(self, logits: Floats) -> NDArray[np.intp]:
        """The index of each text's part with the highest logit."""
        order = np.lexsort((-logits, self.owners))
        return order[np.flatnonzero(np.diff(self.owners[order], prepend=-1))]


def _close_ups(long: Sequence[str], ngrams: Ngrams, rude_word: float) -> list[tuple[int, str]]:
    """The rudest words with their neighbours, since a whole window dilutes a short insult."""
    words = find_words(long)
    evidence = ngrams.word_evidence(words)
    rude = np.flatnonzero(evidence >= rude_word)
    rude = rude[np.lexsort((-evidence[rude], words.owners[rude]))]
    owners = words.owners[rude]
    rudest = rude[np.arange(len(rude)) - owners.searchsorted(owners) < _CLOSE_UPS]
    bounds = words.owners.searchsorted(np.arange(len(long) + 1))
    found = []
    for word, owner in zip(rudest.tolist(), words.owners[rudest].tolist(), strict=True):
        for reach in _CLOSE_UP_NEIGHBOURS:
            start = words.starts[max(bounds[owner], word - reach)] - words.text_starts[owner]
            end = words.ends[min(bounds[owner + 1] - 1, word + reach)] - words.text_starts[owner]
            if end - start <= WHOLE_UP_TO:
                found.append((owner, long[owner][start:end]))
    return found


def cut(normalised: Sequence[str], ngrams: Ngrams | None, rude_word: float) -> Parts:
    cuts = list(map(windows, normalised))
    texts = [text[a:b] for text, spans in zip(normalised, cuts, strict=True) for a, b in spans]
    counts = np.array(list(map(len, cuts)))
    owners, chances = np.arange(len(cuts)).repeat(counts), counts.repeat(counts)
    long = np.flatnonzero(counts > 1)
    if ngrams and (
        found := _close_ups([normalised[row] for row in long.tolist()], ngrams, rude_word)
    ):
        more = long[[owner for owner, _ in found]]
        texts += [text for _, text in found]
        owners = np.append(owners, more)
        chances = np.append(chances, np.maximum(counts[more], _FEWEST_CLOSE_UP_CHANCES))
    return Parts(texts, owners, np.log(chances))
