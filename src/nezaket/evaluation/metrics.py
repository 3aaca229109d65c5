"""Figures of merit. With two labels, `truth` and `flagged` are 1 or True for OFF."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

RESAMPLES = 2000
CALIBRATION_BINS = 10


def _ratio(part: Any, whole: Any) -> Any:
    return part / np.maximum(whole, 1e-12)


def macro_f1(truth: Array, flagged: Array) -> Any:
    """For two labels, along the last axis of `flagged`, whose verdicts may be soft."""
    hits, either = (truth * flagged).sum(axis=-1), flagged.sum(axis=-1) + truth.sum()
    return _ratio(hits, either) + _ratio(len(truth) - either + hits, 2 * len(truth) - either)


def _macro_f1_of_kinds(counts: Array, labels: int, truth: Array, chosen: Array) -> Array:
    """`counts` says, along its last axis, how many rows have each pair of `truth` and `chosen`."""
    true, said = np.eye(labels)[truth], np.eye(labels)[chosen]
    return np.asarray(_ratio(2 * counts @ (true * said), counts @ (true + said)).mean(axis=-1))


def macro_f1_of_labels(truth: Array, chosen: Array, labels: int) -> float:
    """For any number of labels, given by their numbers."""
    kinds, counts = np.unique([truth, chosen], axis=1, return_counts=True)
    return float(_macro_f1_of_kinds(counts, labels, *kinds))


def class_figures(truth: Array, flagged: Array) -> dict[str, float]:
    hits, flags, support = int((truth & flagged).sum()), int(flagged.sum()), int(truth.sum())
    return {
        "precision": float(_ratio(hits, flags)),
        "recall": float(_ratio(hits, support)),
        "f1": float(_ratio(2 * hits, flags + support)),
        "support": support,
    }


def resampled_macro_f1(labels: int, truth: Array, *systems: Array) -> Iterator[Array]:
    """Each system's macro-F1 on the same bootstrap resamples of the rows.

    Rows differ only in their label and verdicts, so drawing how many there are of each such kind
    is the same as drawing rows, and takes the same time for any size of file.
    """
    kinds, counts = np.unique(np.array([truth, *systems], np.intp), axis=1, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(truth), counts / len(truth), RESAMPLES)
    for chosen in kinds[1:]:
        yield _macro_f1_of_kinds(drawn, labels, kinds[0], chosen)


def interval(resampled: Array) -> list[float]:
    """The middle 95%."""
    return [float(each) for each in np.quantile(resampled, [0.025, 0.975])]


@dataclass(frozen=True)
class Curve:
    """What each distinct score would give as the threshold, from the highest down."""

    thresholds: Array
    precision: Array
    recall: Array
    false_alarms: Array

    @classmethod
    def of(cls, truth: Array, scores: Array) -> "Curve":
        negated, places = np.unique(-scores, return_inverse=True)
        flags, hits = np.bincount(places).cumsum(), np.bincount(places, truth).cumsum()
        return cls(
            -negated,
            hits / flags,
            _ratio(hits, hits[-1]),
            _ratio(flags - hits, flags[-1] - hits[-1]),
        )

    @property
    def auc(self) -> float | None:
        """None unless both labels occur."""
        if not self.recall[-1] or not self.false_alarms[-1]:
            return None
        heights = (self.recall + np.append(0, self.recall[:-1])) / 2
        return float(np.diff(self.false_alarms, prepend=0) @ heights)


def calibration_bins(truth: Array, scores: Array) -> tuple[Array, Array, Array]:
    """For each tenth of the score range that has rows: their count, mean score and share of OFF."""
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    mean_score, share = (np.bincount(bins, each)[used] / counts[used] for each in (scores, truth))
    return counts[used], mean_score, share


def calibration_error(truth: Array, scores: Array) -> float:
    counts, mean_score, share = calibration_bins(truth, scores)
    return float(counts @ np.abs(mean_score - share) / len(truth))
