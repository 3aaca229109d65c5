"""Trains and scores every model in the tables of Özdemir and Yeniterzi (2020)."""

import io
import logging
import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from pathlib import Path

import numpy as np
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.data.folder import data_files
from nezaket.papers.offenseval_report import Cell, Results, write_report
from nezaket.runtime.cores import usable_cores
from nezaket.runtime.logits import Floats
from nezaket.tables.files import check_target
from nezaket.tables.labelled import read_labelled, read_rows
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import stream_texts
from nezaket.training.cache import DEFAULT_CACHE, cache_folder, digest_of_files
from nezaket.training.device import use_one_thread
from nezaket.training.encoder_names import BERTURK, change_times
from nezaket.training.networks import pretrained
from nezaket.training.networks.word_table import STEM
from nezaket.training.settings import RECURRENT, Settings
from nezaket.training.stages import train_recurrent, train_transformer
from nezaket.training.task import Task, task_of
from nezaket.training.word2vec import VectorSettings, train_vectors

_log = logging.getLogger(__name__)

_QUICK_ROWS, _QUICK_TEXTS = 600, 5000
# The paper gives no count of epochs. Little text needs more than gensim's five.
_PAPER_VECTORS = VectorSettings(epochs=15, preprocessing="paper", threads=1)
_VECTORS = {
    "news": (_PAPER_VECTORS, "news"),
    "informal": (_PAPER_VECTORS, "informal"),
    "stems": (replace(_PAPER_VECTORS, stem=STEM, skip_gram=True, window=5), "informal"),
}


@dataclass(frozen=True)
class _Job:
    settings: Settings
    task: Task
    test_texts: list[str]
    cache: Path

    @property
    def result(self) -> Path:
        settings = {**vars(self.settings), "vectors": Path(self.settings.vectors or "").parent.name}
        inputs = (self.task.training, self.task.validation, self.test_texts)
        changed = change_times(self.settings.encoder) if self.settings.encoder else []
        return cache_folder(self.cache, "cell", settings, changed, *inputs) / "logits.npy"

    def run(self) -> None:
        """Stores the logits of the validation texts, then those of the test texts."""
        settings = self.settings
        task = self.task.downsampled(settings.seed) if settings.downsample else self.task
        if settings.kind == "transformer":
            stage = train_transformer(task, settings, self.cache)
        else:
            stage = train_recurrent(settings.kind, task, settings, self.cache)
        with atomic_file(self.result) as file:
            np.save(file, stage.logits(task.validation.texts + self.test_texts)[:, 0])


def _vectors(name: str, data: Path, task: Task, quick: bool, cache: Path) -> Path:
    """Informal vectors also read the training tweets, without their labels."""
    settings, source = _VECTORS[name]
    pattern = "formal/news*.txt.gz" if source == "news" else "informal/*.txt.gz"
    files = data_files(data, f"unlabelled/{pattern}")
    tweets = task.training.texts if source == "informal" else []
    path = cache_folder(cache, "vectors", settings, quick, tweets, digest_of_files(files))
    path /= "vectors.bin"
    if not path.exists():
        _log.info("training the %s vectors", name)
        texts = chain(tweets, stream_texts(files, ReadOptions()))
        train_vectors(islice(texts, _QUICK_TEXTS if quick else None), path, settings)
    return path


def _cells(seeds: Sequence[int]) -> Iterator[Cell]:
    for downsample in (False, True):
        yield Cell("transformer", "", downsample, seeds[0])
    for seed, vectors, kind, downsample in product(seeds, _VECTORS, RECURRENT, (False, True)):
        yield Cell(kind, vectors, downsample, seed)


def _run_small_ones(jobs: Sequence[_Job]) -> None:
    """A recurrent network cannot use a second core, so each core takes a network of its own."""
    workers = min(usable_cores(), len(jobs))
    if workers <= 1:
        for job in jobs:
            job.run()
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            finishing = as_completed([pool.submit(job.run) for job in jobs])
            for finished in tqdm(finishing, "recurrent networks", len(jobs)):
                finished.result()
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    use_one_thread()
    sys.stderr = io.StringIO()  # The bars of several workers would write over each other.


def reproduce_offenseval(
    data: str | Path,
    report: str | Path,
    *,
    encoder: str = BERTURK,
    frozen_layers: int = 0,
    quick: bool = False,
    cache: str | Path = DEFAULT_CACHE,
) -> Results:
    """Write the HTML `report`. Finished cells stay in `cache`, so a second run resumes."""
    data, cache = Path(data), Path(cache)
    check_target(Path(report), [])
    training, test_file, gold = (
        data_files(data, f"offenseval-tr-2020/offenseval-tr-{name}-v1.tsv")[0]
        for name in ("training", "testset", "labela")
    )
    pretrained.check_available(encoder)
    task = task_of(read_rows(training, ReadOptions()))
    test = read_labelled(test_file, ReadOptions(), gold=gold)
    few = slice(_QUICK_ROWS if quick else None)
    task = replace(task, training=task.training[few], validation=task.validation[few])
    vectors = {name: _vectors(name, data, task, quick, cache) for name in _VECTORS}

    jobs = {}
    for cell in _cells([0] if quick else [0, 1, 2]):
        settings = Settings(
            cell.kind,
            encoder=None if cell.vectors else encoder,
            vectors=vectors.get(cell.vectors),
            preprocessing="paper",
            downsample=cell.downsample,
            epochs=1 if quick else None,
            seed=cell.seed,
            frozen_layers=0 if cell.vectors else frozen_layers,
        )
        jobs[cell] = _Job(settings, task, test.texts[few], cache)
    waiting = [job for job in jobs.values() if not job.result.exists()]
    _log.info("%d of %d models are still to be trained", len(waiting), len(jobs))
    for job in waiting:
        if job.settings.kind == "transformer":
            job.run()
    _run_small_ones([job for job in waiting if job.settings.kind != "transformer"])

    logits: dict[Cell, Floats] = {cell: np.load(job.result) for cell, job in jobs.items()}
    truth = np.append(task.validation.targets, test.offensive[few]) == 1
    described = encoder + f" with its lowest {frozen_layers} layers frozen" * bool(frozen_layers)
    results = Results(logits, truth, len(task.validation), described, quick)
    write_report(Path(report), results)
    return results
