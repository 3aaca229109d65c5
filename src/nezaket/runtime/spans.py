"""Finds what makes a flagged text offensive."""

import re
from collections.abc import Sequence

import numpy as np

from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.ngrams import length_scale
from nezaket.runtime.prediction import SCORE_DECIMALS, Span
from nezaket.text.markup import outside_tags
from nezaket.text.normalise import Aligned
from nezaket.text.windows import sentences
from nezaket.text.words import find_words


def rude_words(cascade: Cascade, normalised: Sequence[str]) -> list[list[Span]]:
    """The words with strong evidence, each scored as if it were a text by itself."""
    settings = cascade.manifest.ngrams
    if not settings or not cascade.ngrams:
        return [[] for _ in normalised]
    words = find_words(normalised)
    evidence = cascade.ngrams.word_evidence(words)
    rude = np.flatnonzero(evidence >= settings.rude_word)
    weight = settings.total * length_scale(np.array([1])) + settings.peak
    scores = sigmoid(settings.bias + weight * evidence[rude]).round(SCORE_DECIMALS)
    owners = words.owners[rude]
    starts, ends = (each[rude] - words.text_starts[owners] for each in (words.starts, words.ends))
    found: list[list[Span]] = [[] for _ in normalised]
    for owner, *span in zip(*(e.tolist() for e in (owners, starts, ends, scores)), strict=True):
        found[owner].append(Span(*span))
    return found


def with_line_breaks(text: str, original: str, aligned: Aligned) -> str:
    """The normalised text with its line breaks back, since a line ends a sentence too."""
    if "\n" not in original:
        return text
    characters = list(text)
    for space in re.finditer(" ", aligned.text):
        if "\n" in original[aligned.ends[space.start() - 1] : aligned.starts[space.end()]]:
            characters[space.start()] = "\n"
    return "".join(characters)


def worst_sentence(cascade: Cascade, lines: str, window: str, score: float) -> Span:
    """The sentence of `window`, a part of `lines`, that scores highest by itself."""
    start = lines.replace("\n", " ").index(window)
    found = sentences(lines, start, start + len(window))
    if len(found) == 1:
        return Span(*found[0], score)
    logits = cascade.read_whole([lines[start:end] for start, end in found]).logits
    return Span(*found[logits.argmax()], score)


def in_original(spans: Sequence[Span], original: str, aligned: Aligned) -> tuple[Span, ...]:
    """Spans of a normalised text as ordered, separate spans of the text as it was given."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if span.start == span.end:
            continue
        first, last = int(aligned.starts[span.start]), int(aligned.ends[span.end - 1])
        for start, end in outside_tags(original, first, last):
            score = span.score
            if merged and start < merged[-1].end:
                earlier = merged.pop()
                start, end, score = earlier.start, max(end, earlier.end), max(score, earlier.score)
            merged.append(Span(start, end, score))
    return tuple(merged)
