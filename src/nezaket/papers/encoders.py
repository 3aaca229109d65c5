"""The four evaluations of Kesgin, Yüce and Amasyali (2023), for any encoders."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nezaket.atomic import atomic_file
from nezaket.data.folder import data_files
from nezaket.encoders import Encoder, MaskFiller, ZeroShot
from nezaket.encoders.embedding import Vectors
from nezaket.encoders.probing import probe_rows
from nezaket.papers.encoders_report import UNTRAINED, Results, write_report
from nezaket.tables.files import check_target
from nezaket.tables.labelled import LabelledRows, read_rows
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import stream_texts
from nezaket.text.alphabet import lower
from nezaket.training.cache import DEFAULT_CACHE, cache_folder, digest_of_files
from nezaket.training.encoder_names import SIZES, change_times
from nezaket.training.networks import pretrained
from nezaket.training.networks.masked import NoHeadError
from nezaket.training.pretraining.pretrain import pretrain
from nezaket.training.pretraining.settings import PretrainSettings

_log = logging.getLogger(__name__)

_NEWS = "unlabelled/formal/news-yildirim.txt.gz"
_SETS = {"sentiment": "sentiment/film-reviews.tsv", "news": "topics/sib200.tsv"}
_TURKISH_LABELS = {
    "positive": "olumlu",
    "negative": "olumsuz",
    "science/technology": "bilim ve teknoloji",
    "travel": "seyahat",
    "politics": "politika",
    "sports": "spor",
    "health": "sağlık",
    "entertainment": "eğlence",
    "geography": "coğrafya",
}
_MASKED_TEXTS, _TIMED_TEXTS = 1000, 512
_QUICK_ROWS, _QUICK_TEXTS = 300, 32

Figures = dict[str, Any]


def _drawn(items: Sequence[Any], count: int) -> list[Any]:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:count]]


def _given(vectors: Vectors, texts: list[str]) -> Vectors:
    return vectors


class _Experiments:
    def __init__(self, data: Path, quick: bool, cache_root: Path) -> None:
        self._quick, self._cache = quick, cache_root
        self._news_files = data_files(data, _NEWS)
        files = {name: data_files(data, path)[0] for name, path in _SETS.items()}
        self._digest = digest_of_files([*self._news_files, *files.values()])
        self._sets = {name: self._read(path) for name, path in files.items()}
        news = list(stream_texts(self._news_files, ReadOptions()))
        self._masked = {
            name: _drawn(
                [lower(text) for text in texts if 150 <= len(text) <= 512],
                _QUICK_TEXTS if quick else _MASKED_TEXTS,
            )
            for name, texts in (("news", news), ("sentiment", self._sets["sentiment"].texts))
        }

    def _read(self, path: Path) -> LabelledRows:
        rows = read_rows(path, ReadOptions())
        kept = _drawn(range(len(rows.texts)), _QUICK_ROWS if self._quick else len(rows.texts))
        labels = [_TURKISH_LABELS.get(rows.labels[row], rows.labels[row]) for row in kept]
        return replace(rows, texts=[rows.texts[row] for row in kept], labels=labels)

    def kept(self, work: Callable[[str], Figures], name: str) -> Figures:
        inputs = (work.__name__, name, change_times(name), self._digest, self._quick)
        path = cache_folder(self._cache, "cell", *inputs) / "figures.json"
        if not path.exists():
            _log.info("%s: %s", name, work.__name__)
            figures = work(name)
            with atomic_file(path) as file:
                file.write(json.dumps(figures).encode())
        stored: Figures = json.loads(path.read_bytes())
        return stored

    def masks(self, name: str) -> Figures:
        try:
            filler = MaskFiller(name)
        except NoHeadError:
            return {}
        return {kind: asdict(filler.accuracy(texts)) for kind, texts in self._masked.items()}

    def vectors(self, name: str) -> Figures:
        encoder, figures = Encoder(name, int8=not self._quick, cache=self._cache), {}
        for kind, rows in self._sets.items():
            vectors = encoder.embed(rows.texts)
            probed = probe_rows(rows, partial(_given, vectors), 2 if self._quick else 10)
            choices = ZeroShot(sorted(set(rows.labels)), kind, encoder).choose(vectors)
            right = np.equal([each.label for each in choices], rows.labels)
            figures[kind] = {**asdict(probed), "zero_shot": float(right.mean())}
        return figures

    def speed(self, name: str) -> Figures:
        """In float32 with batches of 32, as in the paper."""
        encoder, texts = Encoder(name, int8=False), self._masked["news"][:_TIMED_TEXTS]
        encoder.embed(texts[:4])
        started = time.perf_counter()
        encoder.embed(texts)
        return {"texts_a_second": len(texts) / (time.perf_counter() - started)}

    def untrained(self, size: str) -> str:
        """Random weights take as long to run as trained ones."""
        folder = cache_folder(self._cache, "untrained", size, self._digest) / size
        if not folder.exists():
            pretrain(self._news_files, folder, PretrainSettings(size, steps=0), cache=self._cache)
        return str(folder)


def reproduce_encoders(
    encoders: Sequence[str],
    data: str | Path,
    report: str | Path,
    *,
    quick: bool = False,
    cache: str | Path = DEFAULT_CACHE,
) -> Results:
    """Write the HTML `report`. Finished cells stay in `cache`, so a second run resumes."""
    check_target(Path(report), [])
    run = _Experiments(Path(data), quick, Path(cache))
    for name in encoders:
        pretrained.check_available(name)
    judged = {name: name for name in encoders}
    sizes = {size: run.untrained(size) for size in list(SIZES)[: 2 if quick else None]}
    timed = {f"size {size}": folder for size, folder in sizes.items()} | judged
    results = Results(
        masks={title: run.kept(run.masks, name) for title, name in judged.items()},
        vectors={
            title: run.kept(run.vectors, name)
            for title, name in (judged | {UNTRAINED: sizes["tiny"]}).items()
        },
        speeds={
            title: run.kept(run.speed, name)["texts_a_second"] for title, name in timed.items()
        },
        quick=quick,
    )
    write_report(Path(report), results)
    return results
