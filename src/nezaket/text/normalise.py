"""The normaliser that training and inference share.

A whole batch is handled as one array of code points, with a line break around each text, so no
Python loop runs over characters. No step looks past a line break.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nezaket.text import alphabet
from nezaket.text.alphabet import DIGIT, INVISIBLE, LETTER, MARK, MARKUP, Codes
from nezaket.text.markup import hide_markup

NORMALISER_VERSION = 1
"""Stored in bundles: a model is only right on the normaliser that it was trained with."""

Preprocessing = Literal["nezaket", "paper"]
"""`paper` is that of Özdemir and Yeniterzi (2020): it drops punctuation and undoes no disguise."""

_PUNCTUATION = alphabet.to_codes(string.punctuation)
_SPACE, _BREAK, _FIRST_MARK = ord(" "), ord("\n"), 0x300
_TEXTS_AT_ONCE = 2000  # A whole corpus at once would take gigabytes, and miss the cache.
_MARGIN = 3  # Line breaks at both ends let a step look at neighbours without a bounds check.

_LINK_TAIL = r"[a-zı0-9._~:/?@$&+=%-]*"
# Each pattern starts with a literal, which lets the regex engine skip ahead.
_HANDLES_AND_LINKS = (
    re.compile(
        r"@(?:(?<![^\W_]@)\w{3,}(?:\.\w+)*|[\w.-]{1,64}\.(?:com|net|org|edu|gov)(?:\.tr)?\b)"
    ),
    re.compile(rf"https?://{_LINK_TAIL}"),
    re.compile(rf"www\.(?<!\wwww\.){_LINK_TAIL}"),
    re.compile(r"url(?<!\wurl)\b"),
)

_LETTER_FOR_SYMBOL = np.zeros(128, np.uint32)
_LETTER_FOR_SYMBOL[alphabet.to_codes("013457@$")] = alphabet.to_codes("oieastas")


@dataclass(frozen=True, slots=True)
class Aligned:
    """A normalised text; its character `i` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]


class _Batch:
    """The code points of many texts and, if asked for, where each came from."""

    def __init__(self, texts: Sequence[str], *, track: bool) -> None:
        margin = " " * _MARGIN
        joined = margin + " ".join(map(hide_markup, texts)) + margin
        self.codes: Codes = alphabet.fold(alphabet.to_codes(joined))
        sizes = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        breaks = sizes.cumsum() + (_MARGIN - 1)
        self.codes[breaks] = self.codes[:_MARGIN] = self.codes[-_MARGIN:] = _BREAK
        self.offsets: NDArray[np.intp] | None = None
        if track:
            starts = np.arange(len(self.codes))
            starts[_MARGIN : breaks[-1] + 1] -= np.repeat(breaks + 1 - sizes, sizes)
            self.offsets = np.stack([starts, starts + 1])

    def drop(self, dropped: NDArray[np.bool_]) -> None:
        kept = ~dropped
        self.codes = self.codes[kept]
        if self.offsets is not None:
            self.offsets = self.offsets[:, kept]

    def absorb(self, absorbed: NDArray[np.bool_]) -> None:
        """Drop characters, and count their place as part of the character before them."""
        if not np.count_nonzero(absorbed):
            return
        if self.offsets is not None:
            kept = np.flatnonzero(~absorbed)
            self.offsets[1, kept[:-1]] = self.offsets[1, kept[1:] - 1]
        self.drop(absorbed)


def _drop_invisibles(batch: _Batch) -> None:
    if batch.codes.max() < _FIRST_MARK:
        return
    batch.absorb(batch.codes == ord(INVISIBLE))
    marks = alphabet.kinds(batch.codes) == MARK
    codes = batch.codes
    for position in np.flatnonzero(marks & (codes < 0x370)).tolist():
        letter = alphabet.COMBINED.get((chr(codes[position - 1]), chr(codes[position])))
        if letter:
            codes[position - 1] = ord(letter)
    batch.absorb(marks)


def _blank_handles_and_links(batch: _Batch) -> None:
    text = alphabet.from_codes(batch.codes)
    for pattern in _HANDLES_AND_LINKS:
        for match in pattern.finditer(text):
            batch.codes[match.start() : match.end()] = _SPACE
    # Tags go only now, because one may be all that parts a link from the next word.
    if MARKUP in text:
        batch.drop(batch.codes == ord(MARKUP))


def _in_word(codes: Codes) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = (
        (alphabet.kinds(codes) != 0) | (codes == ord("@")) | (codes == ord("$"))
    )
    return found


def _join_spaced_letters(batch: _Batch) -> None:
    """Join three or more lone letters that have the same separator between them."""
    codes = batch.codes
    in_word = _in_word(codes)
    lone = (in_word[1:-1] > (in_word[:-2] | in_word[2:])).nonzero()[0] + 1
    if len(lone) < 3:
        return
    left, right = lone[:-1], lone[1:]
    gaps = right - left - 1
    if gaps.min() > 3:
        return
    between = np.minimum(left[:, None] + np.arange(1, 4), right[:, None] - 1)
    close = (gaps <= 3) & (codes[between] != _BREAK).all(axis=1)
    separators = codes[left + 1]
    alike = close[1:] & close[:-1] & (gaps[1:] == gaps[:-1]) & (separators[1:] == separators[:-1])
    if alike.any():
        dropped = np.zeros(len(codes), bool)
        dropped[between[1:][alike]] = dropped[between[:-1][alike]] = True
        batch.drop(dropped)


def _read_digits_as_letters(batch: _Batch) -> None:
    """Read a digit, @ or $ as a letter inside a word, or at the edge of a long one."""
    codes = batch.codes
    found = _LETTER_FOR_SYMBOL.take(codes, mode="clip").nonzero()[0]
    if len(found):
        beside = alphabet.kinds(codes[found - 1]) | alphabet.kinds(codes[found + 1])
        found = found[beside & LETTER != 0]
    if not len(found):
        return
    around = codes[found[:, None] + np.arange(-3, 4)]
    kinds = alphabet.kinds(around)
    in_word = _in_word(around)
    before, after = kinds[:, 2], kinds[:, 4]
    inside = (before == LETTER) & (after == LETTER)
    # "5km" and "7gün" are numbers far more often than disguises.
    first = (before != DIGIT) & (after == LETTER) & in_word[:, 5:].all(axis=1)
    first &= (around[:, 3] != ord("5")) & (around[:, 3] != ord("7"))
    first |= (around[:, 3] == ord("@")) & (after == LETTER)  # Too short to have been a handle.
    last = (before == LETTER) & (after != DIGIT) & in_word[:, :2].all(axis=1)
    found = found[inside | first | last]
    codes[found] = _LETTER_FOR_SYMBOL[codes[found]]


def _shorten_runs(batch: _Batch) -> None:
    """Three or more of a letter become one, and of any other character two."""
    codes = batch.codes
    repeats = codes[1:] == codes[:-1]
    third = (repeats[1:] & repeats[:-1] & (codes[2:] > _SPACE)).nonzero()[0] + 2
    if not len(third):
        return
    absorbed = np.zeros(len(codes), bool)
    absorbed[third] = absorbed[third[alphabet.kinds(codes[third]) == LETTER] - 1] = True
    batch.absorb(absorbed)


def _trim_spaces(batch: _Batch) -> None:
    dropped = batch.codes == _SPACE
    dropped[1:] &= batch.codes[:-1] <= _SPACE
    batch.drop(dropped)
    dropped = batch.codes == _SPACE
    dropped[:-1] &= batch.codes[1:] == _BREAK
    batch.drop(dropped)


def _run(
    texts: Sequence[str], preprocessing: Preprocessing, *, track: bool
) -> tuple[list[str], NDArray[np.intp] | None]:
    batch = _Batch(texts, track=track)
    _drop_invisibles(batch)
    _blank_handles_and_links(batch)
    if preprocessing == "paper":
        batch.drop(np.isin(batch.codes, _PUNCTUATION))
    else:
        _join_spaced_letters(batch)
        _read_digits_as_letters(batch)
        _shorten_runs(batch)
    _trim_spaces(batch)
    return alphabet.from_codes(batch.codes[_MARGIN:-_MARGIN]).split("\n"), batch.offsets


def normalise(texts: Sequence[str], preprocessing: Preprocessing = "nezaket") -> list[str]:
    """Each text in the one spelling that the models read."""
    normalised: list[str] = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        normalised += _run(texts[start : start + _TEXTS_AT_ONCE], preprocessing, track=False)[0]
    return normalised


def normalise_aligned(
    texts: Sequence[str], preprocessing: Preprocessing = "nezaket"
) -> list[Aligned]:
    """`normalise`, with a map from each character back to the text as it was given."""
    if not texts:
        return []
    normalised, offsets = _run(texts, preprocessing, track=True)
    assert offsets is not None
    aligned, start = [], _MARGIN
    for text in normalised:
        end = start + len(text)
        aligned.append(Aligned(text, offsets[0, start:end], offsets[1, start:end]))
        start = end + 1
    return aligned
