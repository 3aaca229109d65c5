"""Hashes the character n-grams and the neighbours of every word in a batch at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nezaket.text import alphabet
from nezaket.text.words import Words

Hashes = NDArray[np.uint32]

NO_FEATURE = 0
"""The bucket of an n-gram that would run past its word. Its weight is always zero."""

_GRAM_SIZES = np.arange(2, 6)[:, None]
_SALTS = np.arange(1, 5, dtype=np.uint32)[:, None]
_STEM = 5  # Neighbours count by their first letters, since Turkish words end in many ways.
_MIX = np.uint32(0x9E3779B1)
_STEP = np.uint32(0x01000193)
_POWERS = np.full(64, _STEP).cumprod(dtype=np.uint32)
_PLAIN = alphabet.to_codes(alphabet.without_turkish_letters("".join(map(chr, range(0x160)))))


@dataclass(frozen=True, slots=True)
class Features:
    grams: NDArray[np.uint32]
    """[gram sizes, positions] buckets. Word `i` has the positions from `firsts[i]` on."""
    firsts: NDArray[np.intp]
    whole: NDArray[np.uint32]
    """[4, words] buckets: the word as typed, without Turkish letters, and with each neighbour."""

    def sum_per_word(self, weights: NDArray[np.int16]) -> NDArray[np.int32]:
        """Integers add up exactly, so a word's sum cannot depend on the rest of the batch."""
        per_position = weights.take(self.grams).sum(axis=0, dtype=np.int32)
        per_word = np.add.reduceat(per_position, self.firsts, dtype=np.int32)
        total: NDArray[np.int32] = per_word + weights.take(self.whole).sum(axis=0, dtype=np.int32)
        return total


def hash_features(words: Words, bits: int) -> Features:
    """The features of each word, as buckets below `2 ** bits`."""
    # Each word is laid out with a zero on both sides, so n-grams can tell its start and end.
    sizes = words.ends - words.starts + 2
    ends = sizes.cumsum()
    firsts = ends - sizes
    offsets = firsts.repeat(sizes)
    place = np.arange(len(offsets)) - offsets
    typed = words.codes.take(place + (words.starts - 1).repeat(sizes))
    typed[firsts] = typed[ends - 1] = 0
    plain = _PLAIN.take(typed, mode="clip")
    np.copyto(plain, typed, where=typed >= len(_PLAIN))

    grams = np.zeros((len(_GRAM_SIZES), len(plain)), np.uint32)
    rolling = plain + np.uint32(1)
    for reach, row in enumerate(grams, start=1):
        rolling = np.add(rolling[:-1] * _STEP, plain[reach:], out=row[:-reach])
    grams *= sizes.repeat(sizes) - place >= _GRAM_SIZES

    powers = _POWERS.take(place, mode="wrap")
    spelled = plain * powers
    stems = np.add.reduceat(spelled * (place <= _STEM), firsts, dtype=np.uint32)
    whole = np.zeros((4, len(firsts)), np.uint32)
    np.add.reduceat(typed * powers, firsts, out=whole[0])
    np.add.reduceat(spelled, firsts, out=whole[1])
    whole[2, 1:] = whole[3, :-1] = stems[:-1] * _MIX + stems[1:]
    whole += _SALTS
    has_neighbour = np.zeros(len(firsts) + 1, bool)
    has_neighbour[1:-1] = words.owners[:-1] == words.owners[1:]
    whole[2] *= has_neighbour[:-1]
    whole[3] *= has_neighbour[1:]
    return Features(_to_buckets(grams, bits), firsts, _to_buckets(whole, bits))


def _to_buckets(hashes: Hashes, bits: int) -> Hashes:
    hashes *= _MIX
    hashes >>= np.uint32(32 - bits)
    return hashes
