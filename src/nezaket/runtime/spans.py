"""Finds what makes a flagged text offensive."""

from collections.abc import Sequence

import numpy as np

from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.ngrams import length_scale
from nezaket.runtime.prediction import SCORE_DECIMALS, Span
from nezaket.text.normalise import Aligned
from nezaket.text.windows import sentences
from nezaket.text.words import find_words


def rude_words(cascade: Cascade, normalised: Sequence[str]) -> list[list[Span]]:
    """The words with strong evidence, each scored as if it were a text by itself."""
    settings = cascade.manifest.ngrams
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


def worst_sentence(cascade: Cascade, text: str, window: str, score: float) -> Span:
    """The sentence of `window`, a part of `text`, that scores highest by itself."""
    start = text.index(window)
    found = sentences(text, start, start + len(window))
    if len(found) == 1:
        return Span(*found[0], score)
    logits = cascade.window_logits([text[start:end] for start, end in found])
    return Span(*found[logits.argmax()], score)


def in_original(spans: Sequence[Span], aligned: Aligned) -> tuple[Span, ...]:
    """Spans of a normalised text as ordered, separate spans of the text as it was given."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        covered = aligned.text[span.start : span.end]
        first = span.end - len(covered.lstrip())
        last = span.start + len(covered.rstrip()) - 1
        if first > last:
            continue
        start, end, score = int(aligned.starts[first]), int(aligned.ends[last]), span.score
        if merged and start < merged[-1].end:
            earlier = merged.pop()
            start, end, score = earlier.start, max(end, earlier.end), max(score, earlier.score)
        merged.append(Span(start, end, score))
    return tuple(merged)
