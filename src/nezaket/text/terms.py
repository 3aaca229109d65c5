"""Matches a site's own terms in normalised text, in any inflection."""

import re
from collections import defaultdict
from collections.abc import Sequence

from nezaket.text.alphabet import without_turkish_letters
from nezaket.text.normalise import Preprocessing, normalise

_SOFTENED = {"k": "ğg", "p": "b", "ç": "c", "t": "d"}
_CONSONANTS = {"D": "[dt]", "C": "[cç]", "K": "[kğg]", "Ş": "[şs]"}
_HARMONY = {"aı": ("a", "[ıi]"), "ou": ("a", "[uıi]"), "ei": ("e", "i"), "öü": ("e", "[üui]")}
_VOWELS_AFTER = {last: {"A": a, "I": i} for pair, (a, i) in _HARMONY.items() for last in pair}
_SHORTEST_INFLECTED = 3  # The inflections of shorter terms are other words: "am", "ama", "amca".

# Suffixes must come in the order that Turkish allows, so "mal" matches "malsınız" but not
# "malzeme". A capital stands for the letters that harmony or a plain keyboard can give.
_SUFFIX_SLOTS = (
    "lIK|lI|sIz|CIK?|CA|CIlIK|sIzlIK|ImsI",
    "lAr",
    "I?m|I?n|s?I|I?mIz|I?nIz",
    "[yn]?I|[yn]?A|n?DAn?|n?In|y?lA|CA",
    "ki(?:lAr)?",
    "y?DI|y?mIŞ|y?sA|y?ken|mIy?(?:DI)?",
    "y?Im|sIn|y?Iz|sInIz|(?<=[dt].)(?:m|n|k|nIz)|lAr",
    "DIr(?:lAr)?",
)
_SUFFIXES = "".join(f"(?:{slot})?" for slot in _SUFFIX_SLOTS)


def _letter(letter: str) -> str:
    """A Turkish letter also matches its plain form, but never the reverse: "sik" is not "sık"."""
    return f"[{re.escape(letter + without_turkish_letters(letter))}]"


def _last_vowel(term: str) -> str:
    return next((letter for letter in reversed(term) if letter in _VOWELS_AFTER), "e")


def _stem(term: str) -> str:
    last = _letter(term[-1])
    if term[-1] in _SOFTENED:
        last = f"(?:{last}|[{_SOFTENED[term[-1]]}](?=[aeıiuü]))"
    return "".join(map(_letter, term[:-1])) + last


def _ending(term: str) -> str:
    if term.endswith("*"):
        return r"\w*"
    if len(term) < _SHORTEST_INFLECTED:
        return ""
    letters = str.maketrans(_CONSONANTS | _VOWELS_AFTER[_last_vowel(term)])
    return f"'?{_SUFFIXES.translate(letters)}(?<!')"


def compile_terms(
    terms: Sequence[str], preprocessing: Preprocessing = "nezaket"
) -> re.Pattern[str]:
    """Whole words or phrases with noun suffixes; a term that ends in * takes any ending."""
    stems: dict[tuple[int, str], list[str]] = defaultdict(list)
    for given, term in zip(terms, normalise(terms, preprocessing), strict=True):
        if stem := term.removesuffix("*"):  # The paper's preprocessing drops all punctuation.
            ending = _ending(stem + "*" if given.endswith("*") else term)
            stems[-term.count(" "), ending].append(_stem(stem))
    # Phrases come first, so that one wins over its own first word.
    groups = [f"(?:{'|'.join(stems[key])}){key[1]}" for key in sorted(stems)]
    return re.compile(rf"(?<!\w)(?:{'|'.join(groups) or '(?!)'})(?!\w)")
