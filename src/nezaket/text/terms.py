"""Matches a site's own terms in normalised text, in any inflection."""

import re
from collections.abc import Sequence

from nezaket.text.alphabet import without_turkish_letters
from nezaket.text.normalise import normalise

_SOFTENED = {"k": "ğg", "p": "b", "ç": "c", "t": "d"}
_HARMONY = {"A": "[ae]", "I": "[ıiuü]", "D": "[dt]", "C": "[cç]", "K": "[kğg]", "Ş": "[şs]"}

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
_SUFFIXES = "".join(f"(?:{slot})?" for slot in _SUFFIX_SLOTS).translate(str.maketrans(_HARMONY))


def _letter(letter: str, others: str = "") -> str:
    """A Turkish letter also matches its plain form, but never the reverse: "sik" is not "sık"."""
    return f"[{re.escape(letter + without_turkish_letters(letter) + others)}]"


def _pattern(term: str) -> str:
    stem = term.removesuffix("*")
    if stem != term:
        return "".join(map(_letter, stem)) + r"\w*"
    last = _letter(stem[-1])
    if stem[-1] in _SOFTENED:
        last = f"(?:{last}|[{_SOFTENED[stem[-1]]}](?=[aeıiuü]))"
    return "".join(map(_letter, stem[:-1])) + last


def compile_terms(terms: Sequence[str]) -> re.Pattern[str] | None:
    """Whole words or phrases with noun suffixes; a term that ends in * takes any ending."""
    patterns = map(_pattern, sorted(normalise(terms), key=len, reverse=True))
    return (
        re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?:'?{_SUFFIXES})(?<!')(?!\w)")
        if terms
        else None
    )
