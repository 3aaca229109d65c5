"""Fills masked words, and measures how often an encoder gets them right."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nezaket.encoders.embedding import tokenisable
from nezaket.errors import InputError
from nezaket.runtime.detector import PathName
from nezaket.runtime.prediction import SCORE_DECIMALS
from nezaket.training.encoder_names import BERTURK

_MASK = re.compile(r"\[mask\]|<mask>", re.IGNORECASE)
_MASKS_IN_A_TEST = 5


@dataclass(frozen=True)
class Guess:
    piece: str
    score: float


@dataclass(frozen=True)
class MaskAccuracy:
    top_1: float
    top_5: float
    commonest_top_1: float
    """What always saying the commonest piece of these texts would get."""
    commonest_top_5: float


def check_has_mask(text: str) -> None:
    if not _MASK.search(text):
        raise InputError(f"expected [MASK] where a word should go, found none in {text[:60]!r}")


class MaskFiller:
    def __init__(self, encoder: PathName = BERTURK) -> None:
        from nezaket.training.networks.masked import MaskPredictor  # It loads torch.

        self._predictor = MaskPredictor(str(encoder))
        self._tokenizer = self._predictor.tokenizer

    def fill(self, text: str, top: int = 5) -> list[list[Guess]]:
        """The best guesses for each mask. In a long text, a mask is read with what is near it."""
        (text,) = tokenisable([text])
        check_has_mask(text)
        tokenizer, room = self._tokenizer, self._tokenizer.model_max_length - 2
        start, *ids, end = tokenizer.backend_tokenizer.encode(
            _MASK.sub(tokenizer.mask_token, text)
        ).ids
        places = [place for place, each in enumerate(ids) if each == tokenizer.mask_token_id]
        guesses: list[list[Guess]] = []
        while len(guesses) < len(places):
            first = max(0, min(places[len(guesses)] - room // 2, len(ids) - room))
            pieces, scores = self._predictor.best([start, *ids[first : first + room], end], top)
            # A mask near the window's end waits for the next window, unless the text ends there.
            limit = len(ids) if first + room >= len(ids) else first + room * 3 // 4
            before, reached = np.searchsorted(places, [first, limit])
            for row in range(len(guesses) - before, reached - before):
                names = (str(tokenizer.decode([piece])).strip() for piece in pieces[row].tolist())
                rounded = scores[row].astype(float).round(SCORE_DECIMALS).tolist()
                guesses.append(list(map(Guess, names, rounded)))
        return guesses

    def accuracy(self, texts: Sequence[str], seed: int = 0) -> MaskAccuracy:
        """Five random tokens of each text are masked at once."""
        random, tokenizer = np.random.default_rng(seed), self._tokenizer
        hits, hidden, counts = [], [], Counter[int]()
        for text in tokenisable(texts):
            ids = np.array(tokenizer(text, truncation=True)["input_ids"])
            plain = np.flatnonzero(~np.isin(ids, tokenizer.all_special_ids))
            places = np.sort(random.permutation(plain)[:_MASKS_IN_A_TEST])
            counts.update(ids[plain].tolist())
            hidden.append(ids[places])
            ids[ids == tokenizer.mask_token_id] = tokenizer.unk_token_id
            ids[places] = tokenizer.mask_token_id
            hits.append(self._predictor.best(ids.tolist(), 5)[0] == hidden[-1][:, None])
        ours = np.concatenate(hits)
        common = np.concatenate(hidden)[:, None] == [piece for piece, _ in counts.most_common(5)]
        shares = (each[:, :top].any(axis=1).mean() for each in (ours, common) for top in (1, 5))
        return MaskAccuracy(*map(float, shares))
