"""The words that a recurrent network knows, and their vectors."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from nezaket.errors import InputError
from nezaket.text.normalise import Preprocessing, normalise
from nezaket.training.networks.recurrent import MOST_WORDS
from nezaket.training.networks.vocabulary import Vocabulary

STEM = 5
"""Turkish words end in many ways, and their first five letters do about as well as a stemmer."""
_SPECIAL = ("unknown word", "end of text")  # No word has a space.
_WIDTH = 300
_MOST_UNSEEN_WORDS = 100_000


@dataclass(frozen=True)
class WordTable:
    vocabulary: Vocabulary
    vectors: NDArray[np.float32]

    @property
    def fingerprint(self) -> str:
        content = self.vocabulary.tokenizer.to_str().encode() + self.vectors.tobytes()
        return hashlib.sha256(content).hexdigest()


def word_tokenizer(words: Sequence[str] = (), stem: int | None = None) -> Tokenizer:
    """Splits normalised text into words, cut to `stem` letters, and single other characters."""
    unknown, end = _SPECIAL
    ids = {word: number for number, word in enumerate([*_SPECIAL, *words])}
    tokenizer = Tokenizer(models.WordLevel(ids, unknown))
    if stem:
        tokenizer.normalizer = normalizers.Replace(Regex(rf"(?<=\w{{{stem}}})\w+"), "")
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\w+|\S"), "removed", invert=True)
    # The end mark gives an empty text something to read.
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A end", special_tokens=[{"id": "end", "ids": [ids[end]], "tokens": [end]}]
    )
    tokenizer.enable_truncation(MOST_WORDS + 1)
    return tokenizer


def split_words(tokenizer: Tokenizer, normalised: str) -> list[str]:
    if tokenizer.normalizer:
        normalised = tokenizer.normalizer.normalize_str(normalised)
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(normalised)]


def _read_vectors(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    from gensim.models import KeyedVectors  # It is slow to load, and most runs need none.

    try:
        # An absolute path, or gensim would take a name such as "http://..." for an address.
        read = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=".bin" in path.suffixes, unicode_errors="replace"
        )
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not in word2vec format ({error}); expected a line with the count and "
            "width, then a word and its numbers on each line, or a binary file named .bin"
        ) from None
    return [word or "" for word in read.index_to_key], read.vectors


def _counts(normalised: Sequence[str], stem: int | None) -> Counter[str]:
    splitter = word_tokenizer(stem=stem)
    return Counter(word for text in normalised for word in split_words(splitter, text))


def word_table(
    texts: Sequence[str], vectors: Path | None, preprocessing: Preprocessing, seed: int
) -> WordTable:
    """With no file of `vectors`, each stem that occurs twice in `texts` gets a random vector."""
    normalised, random = normalise(texts, preprocessing), np.random.default_rng(seed)
    if vectors is None:
        stem = STEM
        words = [word for word, count in _counts(normalised, stem).most_common() if count > 1]
        known = random.normal(0, 0.05, (len(words), _WIDTH)).astype(np.float32)
    else:
        keys, table = _read_vectors(vectors)
        keys = normalise(keys, preprocessing)
        # In a file of stems no longer word could match, so words are cut to its longest key.
        stem = min(max(map(len, keys), default=1), 50)
        used, rows = _counts(normalised, stem), dict[str, int]()
        for row, key in enumerate(keys):
            if key and " " not in key and (row < _MOST_UNSEEN_WORDS or key in used):
                rows.setdefault(key, row)
        if not used.keys() & rows.keys():
            raise InputError(f"no word of the texts is in {vectors}; expected Turkish vectors")
        words, known = list(rows), table[list(rows.values())]
    everything = np.vstack([np.zeros((len(_SPECIAL), known.shape[1])), known]).astype(np.float32)
    size = len(everything)
    vocabulary = Vocabulary(
        word_tokenizer(words, stem),
        np.arange(size, dtype=np.int32),
        scipy.sparse.eye_array(size, format="csr"),
        preprocessing,
    )
    return WordTable(vocabulary, everything)
