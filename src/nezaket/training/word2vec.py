"""Trains word vectors on files of any size."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.errors import InputError
from nezaket.runtime.cores import usable_cores
from nezaket.tables.files import check_target, expand
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import in_batches, stream_texts
from nezaket.text.normalise import Preprocessing, normalise
from nezaket.training.networks.word_table import split_words, word_tokenizer


@dataclass(frozen=True)
class VectorSettings:
    """The defaults are CBOW as Özdemir and Yeniterzi (2020) set it, and gensim's five epochs."""

    width: int = 300
    window: int = 10
    min_count: int = 5
    epochs: int = 5
    skip_gram: bool = False
    stem: int | None = None
    preprocessing: Preprocessing = "nezaket"
    seed: int = 0
    threads: int | None = None
    """Only one thread gives the same vectors in every run."""


class _Progress(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, bar: tqdm) -> None:
        self._bar = bar

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._bar.update()


def _write_words(texts: Iterable[str], settings: VectorSettings, path: Path) -> None:
    splitter = word_tokenizer(stem=settings.stem)
    with path.open("w", encoding="utf-8") as file:
        for batch in in_batches(texts):
            for text in normalise(batch, settings.preprocessing):
                file.write(" ".join(split_words(splitter, text)) + "\n")


def train_vectors(texts: Iterable[str], output: Path, settings: VectorSettings) -> int:
    """Write a word2vec-format file, binary if it is named .bin, and return its count of words."""
    model = Word2Vec(
        vector_size=settings.width,
        window=settings.window,
        min_count=settings.min_count,
        sg=settings.skip_gram,
        seed=settings.seed,
        workers=settings.threads or usable_cores(),
    )
    with tempfile.TemporaryDirectory() as folder:
        # Texts are split once, into a file that gensim's threads read by themselves.
        words, saved = Path(folder, "words.txt"), Path(folder, "vectors" + "".join(output.suffixes))
        _write_words(texts, settings, words)
        model.build_vocab(corpus_file=str(words))
        if not len(model.wv):
            raise InputError(
                f"no word occurs {settings.min_count} times in {model.corpus_count:,} texts; "
                "give more text or a lower --min-count"
            )
        with tqdm(desc="word2vec", total=settings.epochs, unit="epoch") as bar:
            model.train(
                corpus_file=str(words),
                total_words=model.corpus_total_words,
                epochs=settings.epochs,
                callbacks=[_Progress(bar)],
            )
        model.wv.save_word2vec_format(str(saved), binary=".bin" in output.suffixes)
        with saved.open("rb") as source, atomic_file(output) as file:
            shutil.copyfileobj(source, file)
    return len(model.wv)


def word2vec(
    corpus: Sequence[str | Path],
    output: str | Path,
    settings: VectorSettings | None = None,
    reading: ReadOptions | None = None,
) -> int:
    """`train_vectors` on the texts of files, folders or patterns."""
    paths = expand(list(map(str, corpus)))
    check_target(Path(output), paths)
    texts = stream_texts(paths, reading or ReadOptions())
    return train_vectors(texts, Path(output), settings or VectorSettings())
