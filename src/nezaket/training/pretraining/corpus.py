"""A corpus as token ids on disk, and the packed, masked batches that are drawn from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm
from transformers import PreTrainedTokenizerFast

from nezaket.atomic import atomic_file
from nezaket.errors import InputError
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import in_batches, stream_texts

_MASKED_SHARE = 0.15
_HELD_OUT_EVERY, _MOST_HELD_OUT = 100, 5000
_SAMPLE_CHARACTERS = 100_000_000
_ID = np.dtype("<u4")


@dataclass(frozen=True)
class Corpus:
    paths: Sequence[Path]
    reading: ReadOptions
    fewest_words: int

    def texts(self) -> Iterator[str]:
        for text in stream_texts(self.paths, self.reading):
            if len(text.split(maxsplit=self.fewest_words)) >= max(1, self.fewest_words):
                yield text

    def check_has_text(self) -> None:
        if next(self.texts(), None) is None:
            raise InputError(
                f"the corpus has no text of at least {self.fewest_words} words; expected a "
                "sentence or a paragraph on each line"
            )

    def sample(self) -> Iterator[str]:
        """Spread evenly and of bounded size, since learning pieces holds every word in memory."""
        characters = sum(map(len, self.texts()))
        return islice(self.texts(), 0, None, characters // _SAMPLE_CHARACTERS + 1)

    def write_ids(self, tokenizer: PreTrainedTokenizerFast, training: Path, held_out: Path) -> None:
        """Each text ends in the separator. A few go to `held_out`, to measure the loss on."""
        backend, number = tokenizer.backend_tokenizer, 0
        with atomic_file(training) as many, atomic_file(held_out) as few:
            for batch in in_batches(tqdm(self.texts(), "tokenising", unit=" texts", mininterval=2)):
                for encoding in backend.encode_batch_fast(batch, add_special_tokens=False):
                    number += 1
                    held, rest = divmod(number, _HELD_OUT_EVERY)
                    file = few if not rest and held <= _MOST_HELD_OUT else many
                    file.write(np.array([*encoding.ids, tokenizer.sep_token_id], _ID).tobytes())


@dataclass(frozen=True)
class Batch:
    """Each is [sequences, tokens]."""

    truth: NDArray[np.int64]
    shown: NDArray[np.int64]
    masked: NDArray[np.bool_]


class TokenFile:
    def __init__(self, path: Path, tokenizer: PreTrainedTokenizerFast) -> None:
        self._path, self.tokens = path, path.stat().st_size // _ID.itemsize
        self._start, self._end = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._mask, self._pieces = tokenizer.mask_token_id, len(tokenizer)

    def _packed(self, random: np.random.Generator, count: int, length: int) -> NDArray[np.int64]:
        """Texts run on into each other, so no position is padding."""
        sequences = np.full((count, length), self._start, np.int64)
        with self._path.open("rb") as file:  # Read, not mapped, so that memory stays flat.
            for row, place in zip(sequences, random.integers(self.tokens, size=count), strict=True):
                file.seek(place * _ID.itemsize)
                content, wanted = b"", 2 * length * _ID.itemsize
                while len(content) < wanted:  # Past the end, it goes on from the start.
                    content += file.read(wanted - len(content))
                    file.seek(0)
                ids = np.frombuffer(content, _ID)
                first = np.argmax(ids[:length] == self._end) + 1  # The start of a text, if near.
                row[1:] = ids[first : first + length - 1]
        return sequences

    def batch(self, seed: Sequence[int], count: int, length: int) -> Batch:
        """It depends on nothing but its arguments, so a resumed run sees the same batches."""
        random = np.random.default_rng(seed)
        truth = self._packed(random, count, length)
        lots = random.random(truth.shape) + np.isin(truth, (self._start, self._end))
        last = max(1, round(_MASKED_SHARE * length)) - 1
        masked = lots <= np.partition(lots, last)[:, last, None]
        # As in BERT, a tenth of the chosen tokens stay, and a tenth become random ones.
        fate = random.random(truth.shape)
        hidden = np.where(fate < 0.8, self._mask, random.integers(self._pieces, size=truth.shape))
        return Batch(truth, np.where(masked & (fate < 0.9), hidden, truth), masked)
