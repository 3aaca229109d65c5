"""Applies a policy's allowed and blocked terms to a text."""

import re

from nezaket.runtime.policy import Policy
from nezaket.runtime.prediction import Span
from nezaket.text.normalise import Preprocessing, normalise
from nezaket.text.terms import compile_terms

_SHORTEST_GUESS = 4  # "IBNE" can only be read with an i, but "SIK" is "sık".


def _matches(
    terms: re.Pattern[str], original: str, normalised: str, preprocessing: Preprocessing
) -> list[tuple[int, int]]:
    found = [match.span() for match in terms.finditer(normalised)]
    if "I" in original and original.isascii():  # Typed without İ, an I may stand for either letter.
        (dotted,) = normalise([original.lower()], preprocessing)
        guesses = terms.finditer(dotted) if len(dotted) == len(normalised) else ()
        found += [match.span() for match in guesses if len(match[0]) >= _SHORTEST_GUESS]
    return found


class SiteTerms:
    def __init__(self, policy: Policy, preprocessing: Preprocessing) -> None:
        self._preprocessing = preprocessing
        self._allow, self._block = (
            compile_terms(terms, preprocessing) for terms in (policy.allow, policy.block)
        )

    def apply(self, original: str, normalised: str) -> tuple[str, list[Span]]:
        """The text with allowed terms blanked, and each blocked term that is not inside one."""
        allowed = _matches(self._allow, original, normalised, self._preprocessing)
        visible = normalised
        if allowed:  # Blanks keep every other character at its offset.
            characters = list(normalised)
            for start, end in allowed:
                characters[start:end] = " " * (end - start)
            visible = "".join(characters)
        blocked = _matches(self._block, original, normalised, self._preprocessing)
        return visible, [
            Span(start, end, 1.0) for start, end in blocked if visible[start:end].strip()
        ]
