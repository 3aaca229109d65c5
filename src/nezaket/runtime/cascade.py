"""Scores normalised texts: windows, the cheap stage, the gate, the transformer."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from nezaket.bundle import folder
from nezaket.runtime.gate import Gate
from nezaket.runtime.logits import Floats
from nezaket.runtime.ngrams import Ngrams
from nezaket.text.windows import WHOLE_UP_TO, windows
from nezaket.text.words import find_words

Profile = Literal["fast", "balanced", "accurate"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

_CLOSE_UPS, _CLOSE_UP_NEIGHBOURS = 3, (1, 3)
_FEWEST_CLOSE_UP_CHANCES = 8  # They are picked for looking rude, even in a text of few windows.


@dataclass(frozen=True, slots=True)
class Reading:
    logits: Floats
    """Calibrated, one for each text."""
    strongest: Sequence[str]
    """The window of each text that gave its logit."""


class Cascade:
    def __init__(self, bundle: folder.Bundle, profile: Profile) -> None:
        self.manifest = bundle.manifest
        self.ngrams = Ngrams.from_bytes(bundle.files[folder.NGRAMS])
        self._gate = Gate(bundle.manifest.gate, [bundle.manifest.threshold])
        self._ask_always = profile == "accurate"
        self.second_opinion: Callable[[Sequence[str]], Floats] | None = None
        if profile != "fast":
            # Imported here so that the fast profile never loads ONNX Runtime.
            from nezaket.runtime.transformer import Transformer

            files = bundle.files
            self.second_opinion = Transformer(
                files[folder.TOKENIZER], files[folder.TRANSFORMER]
            ).logits

    def around(self, thresholds: Iterable[float]) -> "Cascade":
        """The same models, with the unsure band around other thresholds."""
        moved = copy.copy(self)
        moved._gate = Gate(self.manifest.gate, thresholds)
        return moved

    def read(self, normalised: Sequence[str]) -> Reading:
        """A text is as offensive as its worst window, less an allowance for having many."""
        if max(map(len, normalised)) <= WHOLE_UP_TO:
            return Reading(self.window_logits(normalised), normalised)
        parts: list[str] = []
        owners, chances = [], []
        for owner, text in enumerate(normalised):
            whole = [text[start:end] for start, end in windows(text)]
            close_ups = self._close_ups(text) if len(whole) > 1 else []
            parts += whole + close_ups
            owners += [owner] * (len(whole) + len(close_ups))
            chances += [len(whole)] * len(whole)
            chances += [max(len(whole), _FEWEST_CLOSE_UP_CHANCES)] * len(close_ups)
        logits = self.window_logits(parts, self.manifest.window_penalty * np.log(chances))
        firsts = np.searchsorted(owners, np.arange(len(normalised)))
        worst = np.lexsort((-logits, np.array(owners)))[firsts]
        return Reading(logits[worst], [parts[index] for index in worst])

    def _close_ups(self, text: str) -> list[str]:
        """The rudest words with their neighbours, since a whole window dilutes a short insult."""
        words = find_words([text])
        evidence = self.ngrams.word_evidence(words)
        rudest = np.argsort(-evidence, kind="stable")[:_CLOSE_UPS]
        rudest = rudest[evidence[rudest] >= self.manifest.ngrams.rude_word]
        starts, ends = (each - words.text_starts[0] for each in (words.starts, words.ends))
        return [
            text[starts[max(0, word - reach)] : ends[min(len(ends) - 1, word + reach)]]
            for word in rudest
            for reach in _CLOSE_UP_NEIGHBOURS
        ]

    def window_logits(self, parts: Sequence[str], allowance: Floats | float = 0.0) -> Floats:
        settings = self.manifest.ngrams
        totals, peaks = self.ngrams.evidence(parts)
        logits = settings.bias + settings.total * totals + settings.peak * peaks
        if self.second_opinion:
            lengths = np.fromiter(map(len, parts), np.intp, len(parts))
            asked = (
                np.arange(len(parts))
                if self._ask_always
                else self._gate.unsure(logits - allowance, lengths)
            )
            if len(asked):
                second = self.second_opinion([parts[index] for index in asked.tolist()])
                logits[asked] = self._gate.blend(logits[asked], second)
        return logits - allowance
