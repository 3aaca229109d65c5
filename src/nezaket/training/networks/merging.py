"""Gives common Turkish words and endings a piece of their own, so that texts have fewer tokens."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import scipy.sparse
from tokenizers import Tokenizer

from nezaket.errors import InputError
from nezaket.text.normalise import normalise
from nezaket.training.networks.vocabulary import Vocabulary

_ROUNDS = 4  # A round can join what the last one made.
_FEWEST_USES = 5


def _merge_once(vocabulary: Vocabulary, words: Counter[str], count: int) -> Vocabulary:
    described = json.loads(vocabulary.tokenizer.to_str())
    pieces = described["model"]["vocab"]
    pairs: Counter[tuple[int, int]] = Counter()
    encodings = vocabulary.tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
    for encoding, uses in zip(encodings, words.values(), strict=True):
        pairs.update(dict.fromkeys(pairwise(encoding.ids), uses))
    known, total, joined = {piece for piece, _ in pieces}, words.total(), list[tuple[int, int]]()
    for (left, right), uses in pairs.most_common():
        if len(joined) == count or uses < _FEWEST_USES:
            break
        piece = pieces[left][0] + pieces[right][0]
        if piece.removeprefix("▁").isalpha() and piece not in known:
            known.add(piece)
            pieces.append([piece, round(math.log(uses / total), 3)])
            joined.append((left, right))
    if not joined:
        return vocabulary
    rows, sources = vocabulary.rows, vocabulary.sources
    lefts, rights = rows[np.array(joined).T]
    return Vocabulary(
        Tokenizer.from_str(json.dumps(described)),
        np.append(rows, sources.shape[0] + np.arange(len(joined))).astype(np.int32),
        scipy.sparse.vstack([sources, (sources[lefts] + sources[rights]) / 2], format="csr"),
    )


def with_merged_pieces(vocabulary: Vocabulary, texts: Sequence[str], count: int) -> Vocabulary:
    """Up to `count` more pieces. Each starts as the mean of the two that it joins."""
    if not count:
        return vocabulary
    if type(vocabulary.tokenizer.model).__name__ != "Unigram":
        raise InputError("new_pieces needs an encoder with XLM-R's kind of vocabulary")
    words = Counter(word for text in normalise(texts) for word in text.split())
    for share in np.array_split(np.arange(count), _ROUNDS):
        vocabulary = _merge_once(vocabulary, words, len(share))
    return vocabulary
