"""Finds the words in a batch of normalised texts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nezaket.text import alphabet
from nezaket.text.alphabet import Codes

_MARGIN = 3
_FIRST_EMOJI = 0x2600
_STAR = ord("*")


@dataclass(frozen=True, slots=True)
class Words:
    """Word `i` is `codes[starts[i]:ends[i]]`, in the text numbered `owners[i]`."""

    codes: Codes
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    owners: NDArray[np.intp]
    text_starts: NDArray[np.intp]


def find_words(normalised: Sequence[str]) -> Words:
    """A word is a run of letters, digits and stars, or one emoji."""
    margin = "\n" * _MARGIN
    codes = alphabet.fold(alphabet.to_codes(margin + "\n".join(normalised) + margin))
    in_word = alphabet.kinds(codes) != 0

    # One or two dots near the start of a word hide letters ("s.ktir"); later ones end a sentence.
    dots = ((codes == ord(".")) | (codes == ord("!"))).nonzero()[0]
    if len(dots) and len(dots := dots[in_word[dots - 1] > (in_word[dots - 2] & in_word[dots - 3])]):
        doubled = dots[(codes[dots + 1] == codes[dots]) & in_word[dots + 2]]
        codes[dots[in_word[dots + 1]]] = codes[doubled] = codes[doubled + 1] = _STAR
    in_word |= codes == _STAR

    emoji = (codes >= _FIRST_EMOJI) > in_word
    starts = ((in_word[1:] > in_word[:-1]) | emoji[1:]).nonzero()[0] + 1
    ends = ((in_word[:-1] > in_word[1:]) | emoji[:-1]).nonzero()[0] + 1
    sizes = np.fromiter(map(len, normalised), np.intp, len(normalised)) + 1
    text_starts = sizes.cumsum() - sizes + _MARGIN
    return Words(codes, starts, ends, text_starts.searchsorted(starts, "right") - 1, text_starts)
