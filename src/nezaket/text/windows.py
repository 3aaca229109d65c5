"""Cuts a normalised text into sentences, and a long one into windows the size of a tweet."""

import re

WHOLE_UP_TO = 300
"""A text up to this many characters is one window."""
_WINDOW = 160
_SENTENCE_END = re.compile(r"(?<=[.!?;]) |\n")


def sentences(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The start and end of each sentence in `text[start:end]`."""
    gaps = [gap.start() for gap in _SENTENCE_END.finditer(text, start, end)]
    return list(zip([start, *(gap + 1 for gap in gaps)], [*gaps, end], strict=True))


def windows(text: str) -> list[tuple[int, int]]:
    """The start and end of each window. Together they hold every word of the text."""
    if len(text) <= WHOLE_UP_TO:
        return [(0, len(text))]
    found: list[tuple[int, int]] = []
    for start, end in sentences(text, 0, len(text)):
        if found and end - found[-1][0] <= _WINDOW:
            start = found.pop()[0]
        while end - start > WHOLE_UP_TO:
            # With no sentence end to cut at, windows overlap, so a cut hides no phrase.
            cut = _space_before(text, start + _WINDOW)
            found.append((start, cut))
            start = _space_before(text, cut - 12) + 1
        found.append((start, end))
    return found


def _space_before(text: str, position: int) -> int:
    space = text.rfind(" ", position - 30, position)
    return position if space < 0 else space
