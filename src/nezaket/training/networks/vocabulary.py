"""Fits a pretrained vocabulary to normalised Turkish, and prunes a multilingual one.

Normalised text has no capitals and is often typed without Turkish letters, which a pretrained
tokenizer cuts into scraps. So each kept piece is listed under every spelling that it can have
there ("▁Türkiye" as "▁türkiye", "▁turkiye" and "▁türkıye"), and the word keeps its embedding.
"""

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from nezaket.atomic import atomic_file
from nezaket.errors import InputError
from nezaket.runtime.encoding import Encoded
from nezaket.text.alphabet import fold_character, lower, without_turkish_letters
from nezaket.text.normalise import Preprocessing, normalise

MOST_TOKENS = 320
"""In one part of a text. No window has more."""

_SPECIAL = {
    "Unigram": ("<s>", "<pad>", "</s>", "<unk>"),
    "WordPiece": ("[CLS]", "[PAD]", "[SEP]", "[UNK]"),
}
_COMMON = 20  # Pieces seen this often are also listed under their rarest spellings.
_RESPELLING_PENALTY = 1.0  # In log-probability: a proper spelling wins a close segmentation.


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: Tokenizer
    rows: NDArray[np.int32]
    """The embedding row of each token id; spellings of one piece share a row."""
    sources: scipy.sparse.csr_array
    """[rows, pretrained pieces]: each row is a weighted mean of pretrained embeddings."""
    preprocessing: Preprocessing = "nezaket"

    @property
    def fingerprint(self) -> str:
        sources = self.sources.data.tobytes() + self.sources.indices.astype(np.int64).tobytes()
        return hashlib.sha256(self.rows.tobytes() + sources).hexdigest()

    def save(self, path: Path) -> None:
        sources = self.sources.tocoo()
        with atomic_file(path) as file:
            tokenizer = np.frombuffer(self.tokenizer.to_str().encode(), np.uint8)
            np.savez(file, tokenizer, self.rows, sources.data, *sources.coords)

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        with np.load(path) as stored:
            tokenizer, rows, shares, *places = stored.values()
        sources = scipy.sparse.csr_array((shares, tuple(places)))
        loaded = Tokenizer.from_buffer(tokenizer.tobytes())
        loaded.enable_truncation(MOST_TOKENS)
        return cls(loaded, rows, sources)

    def encode(self, texts: Sequence[str]) -> Encoded:
        """The embedding rows of each text."""
        normalised = normalise(texts, self.preprocessing)
        encoded = Encoded.of(self.tokenizer.encode_batch_fast(normalised))
        return replace(encoded, parts=[self.rows[ids] for ids in encoded.parts])


def _spellings(piece: str, count: int) -> Iterator[tuple[str, float]]:
    """Each way to write the piece in normalised text, with how often people choose it."""
    continues = "##" * (piece.startswith("##") and len(piece) > 2)
    proper = continues + "".join(map(fold_character, piece.removeprefix(continues)))
    plain = without_turkish_letters(proper)
    shares = {plain: 0.08, proper: 1.0}
    if count >= _COMMON:  # Capitals typed without İ.
        shares = {plain.replace("i", "ı"): 0.005, proper.replace("i", "ı"): 0.005, **shares}
    if " " not in proper:
        yield from shares.items()


def _is_always_kept(piece: str) -> bool:
    """Single Latin letters, digits, punctuation and emoji, so that any Turkish text has pieces."""
    character = piece.removeprefix("▁") or piece
    return len(character) == 1 and (
        character < "\u0180" or unicodedata.category(character) in ("So", "Sk", "Sc")
    )


def prune(
    pretrained: Tokenizer, texts: Sequence[str], min_count: int, also: Container[str] = ()
) -> Vocabulary:
    """Keep the pieces that occur `min_count` times in the raw `texts`, or are spelled in `also`.

    A WordPiece vocabulary is kept whole, since a word with one missing piece would be unknown.
    """
    model, ids = json.loads(pretrained.to_str())["model"], pretrained.get_vocab()
    special = _SPECIAL.get(model["type"])
    if not special or not ids.keys() >= set(special):
        raise InputError(
            f"expected an encoder with BERT's or XLM-R's kind of vocabulary, found {model['type']}"
        )
    is_unigram = model["type"] == "Unigram"
    pieces = (
        model["vocab"]
        if is_unigram
        else [(piece, 0.0) for piece in sorted(ids, key=ids.__getitem__)]
    )
    counts: Counter[int] = Counter()
    for start in range(0, len(texts), 10_000):
        for encoding in pretrained.encode_batch_fast(list(texts[start : start + 10_000])):
            counts.update(encoding.ids)

    weights: dict[str, dict[int, float]] = defaultdict(dict)
    scores: dict[str, float] = {}
    for piece in special:
        weights[piece][ids[piece]], scores[piece] = 1.0, 0.0
    for source, (piece, score) in enumerate(pieces):
        if piece.startswith(special[0][0]) and len(piece) > 1:
            continue
        is_used = counts[source] >= min_count or lower(piece) in also
        if is_used or not is_unigram or _is_always_kept(piece):
            for spelling, share in _spellings(piece, counts[source]):
                weights[spelling][source] = share * (counts[source] + 0.1)
                adjusted = score - _RESPELLING_PENALTY * (share < 1)
                scores[spelling] = max(scores.get(spelling, -np.inf), round(adjusted, 3))

    mixes: dict[tuple[tuple[int, float], ...], int] = {}
    rows = [mixes.setdefault(_mix(each), len(mixes)) for each in weights.values()]
    row, column, shares = zip(*((r, c, s) for mix, r in mixes.items() for c, s in mix), strict=True)
    sources = scipy.sparse.csr_array((shares, (row, column)), dtype=np.float32)
    return Vocabulary(_tokenizer(model["type"], scores), np.array(rows, np.int32), sources)


def _mix(weights: dict[int, float]) -> tuple[tuple[int, float], ...]:
    """The sources that matter for a spelling, with shares that sum to one."""
    major = {s: weight for s, weight in weights.items() if weight >= 0.3 * max(weights.values())}
    return tuple((source, weight / sum(major.values())) for source, weight in major.items())


def _tokenizer(kind: str, scores: dict[str, float]) -> Tokenizer:
    start, _, end, unknown = special = _SPECIAL[kind]
    # The special pieces are renamed with a space, so that no text can spell one.
    pieces = [(f"{p} " if p in special else p, score) for p, score in scores.items()]
    if kind == "Unigram":
        tokenizer = Tokenizer(models.Unigram(pieces, unk_id=special.index(unknown)))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    else:
        ids = {piece: number for number, (piece, _) in enumerate(pieces)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token=f"{unknown} "))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single=f"{start} $A {end}", special_tokens=[(s, special.index(s)) for s in (start, end)]
    )
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer
