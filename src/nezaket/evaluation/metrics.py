"""Figures for two labels. `truth` and `flagged` are 1 or True for OFF."""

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


def _macro_f1_of_counts(hits: Any, flags: Any, positives: Any, total: Any) -> Any:
    both_harmless = total - flags - positives + hits
    return _ratio(hits, flags + positives) + _ratio(both_harmless, 2 * total - flags - positives)


def macro_f1(truth: Array, flagged: Array) -> Any:
    """The mean of both labels' F1, along the last axis of `flagged`."""
    hits = (truth * flagged).sum(axis=-1)
    return _macro_f1_of_counts(hits, flagged.sum(axis=-1), truth.sum(), len(truth))


def class_figures(truth: Array, flagged: Array) -> dict[str, float]:
    hits, flags, support = int((truth & flagged).sum()), int(flagged.sum()), int(truth.sum())
    return {
        "precision": float(_ratio(hits, flags)),
        "recall": float(_ratio(hits, support)),
        "f1": float(_ratio(2 * hits, flags + support)),
        "support": support,
    }


def resampled_macro_f1(truth: Array, *systems: Array) -> Iterator[Array]:
    """Each system's macro-F1 on the same bootstrap resamples of the rows.

    Rows differ only in their label and verdicts, so drawing how many there are of each such kind
    is the same as drawing rows, and takes the same time for any size of file.
    """
    kinds = sum(each.astype(np.int64) << bit for bit, each in enumerate((truth, *systems)))
    counts = np.bincount(kinds, minlength=2 << len(systems))
    drawn = np.random.default_rng(0).multinomial(len(truth), counts / len(truth), RESAMPLES)
    positive, *flags = (np.arange(len(counts)) >> bit & 1 for bit in range(len(systems) + 1))
    for flag in flags:
        yield _macro_f1_of_counts(
            drawn @ (positive & flag), drawn @ flag, drawn @ positive, len(truth)
        )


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
