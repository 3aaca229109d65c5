"""Judges an encoder by what a small network can learn from its frozen vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from nezaket.encoders.embedding import Encoder, Vectors
from nezaket.runtime.detector import PathName
from nezaket.tables.labelled import LabelledRows, read_all_rows
from nezaket.tables.table import ReadOptions
from nezaket.training.task import checked_labels, groups_of, held_out

_TEST_SHARE, _VALIDATION_SHARE = 0.2, 0.1


@dataclass(frozen=True)
class ProbeResult:
    """Means and standard deviations over the runs, each with a split and a seed of its own."""

    accuracy: float
    """On the test rows, at the epoch that was best on the validation rows."""
    deviation: float
    best_test_accuracy: float
    """At the epoch that was best on the test rows, as the paper has it. It flatters."""
    best_test_deviation: float
    runs: int


def _splits(labels: list[str], groups: list[str], runs: int) -> list[np.ndarray]:
    """For each run, 0 for a training row, 1 for a validation row and 2 for a test row."""
    splits = []
    for seed in range(runs):
        # Both draws have one order, so the larger holds the smaller.
        shares = (_TEST_SHARE, _TEST_SHARE + _VALIDATION_SHARE)
        splits.append(np.sum([held_out(groups, labels, seed, each) for each in shares], axis=0))
    return splits


def probe_rows(rows: LabelledRows, embed: Callable[[list[str]], Vectors], runs: int) -> ProbeResult:
    """The labels are checked before `embed` is called."""
    from nezaket.training.probing import accuracies_by_epoch  # It loads torch.

    labels = checked_labels(rows)
    splits = _splits(labels, groups_of(rows.texts), runs)
    vectors = embed(rows.texts)
    numbers, results = np.unique(labels, return_inverse=True)[1], []
    for seed, parts in enumerate(tqdm(splits, "probing", unit=" runs", delay=2)):
        validation, test = accuracies_by_epoch(vectors, numbers, parts, seed).T
        results.append((test[validation.argmax()], test.max()))
    (honest, best), (spread, best_spread) = (
        np.mean(results, 0).tolist(),
        np.std(results, 0).tolist(),
    )
    return ProbeResult(honest, spread, best, best_spread, runs)


def probe(
    file: PathName,
    encoder: Encoder | None = None,
    *,
    runs: int = 10,
    reading: ReadOptions | None = None,
    label_column: str | None = None,
) -> ProbeResult:
    rows = read_all_rows(str(file), reading or ReadOptions(), label_column)
    return probe_rows(rows, lambda texts: (encoder or Encoder()).embed(texts), runs)
