"""A detector's figures on labelled texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nezaket.errors import InputError
from nezaket.evaluation import metrics, robustness
from nezaket.evaluation.metrics import Array, Curve
from nezaket.runtime.detector import Detector
from nezaket.tables.labelled import Labelled


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]
    """As `nezaket evaluate --json` prints them."""
    truth: Array
    scores: Array


def evaluate(
    detector: Detector,
    rows: Labelled,
    *,
    precision: float | None = None,
    recall: float | None = None,
    compare: Detector | None = None,
    with_robustness: bool = False,
) -> Evaluation:
    """`precision` and `recall` ask for the threshold that reaches them on these rows."""
    predictions = detector.predict(rows.texts)
    truth = np.array(rows.offensive, bool)
    flagged = np.array([each.offensive for each in predictions], bool)
    scores = np.array([each.score for each in predictions])
    curve = Curve.of(truth, scores)
    harmless, offensive = detector.labels
    figures: dict[str, Any] = {
        "model": detector.version,
        "profile": detector.profile,
        "threshold": detector.threshold,
        "rows": len(truth),
        "macro_f1": float(metrics.macro_f1(truth, flagged)),
        "macro_f1_interval": metrics.interval(*metrics.resampled_macro_f1(truth, flagged)),
        "accuracy": float(np.mean(truth == flagged)),
        "auc": curve.auc,
        "calibration_error": metrics.calibration_error(truth, scores),
        "classes": {
            harmless: metrics.class_figures(~truth, ~flagged),
            offensive: metrics.class_figures(truth, flagged),
        },
    }
    pairs = zip(predictions, rows.categories, strict=True)
    if matches := [each.category == gold for each, gold in pairs if gold and each.offensive]:
        figures["category_accuracy"] = float(np.mean(matches))
    for name, wanted in (("precision", precision), ("recall", recall)):
        if wanted is not None:
            figures[f"threshold_for_{name}"] = _threshold_for(curve, name, wanted)
    if compare:
        figures["comparison"] = _comparison(compare, rows, truth, flagged)
    if with_robustness:
        figures["robustness"] = robustness.retyping_report(detector, rows.texts, truth, flagged)
        figures["identities"] = robustness.identity_report(detector, rows.texts, truth, flagged)
    return Evaluation(figures, truth, scores)


def _threshold_for(curve: Curve, name: str, wanted: float) -> dict[str, float]:
    """Of the thresholds that reach what is wanted, the best on the other measure."""
    reached, other = (curve.precision, curve.recall)[:: 1 if name == "precision" else -1]
    if reached.max() < wanted:
        raise InputError(
            f"no threshold gives a {name} of {wanted} on these rows; "
            f"the most is {reached.max():.3f}"
        )
    best = np.where(reached >= wanted, other, -1).argmax()
    return {
        "threshold": float(curve.thresholds[best]),
        "precision": float(curve.precision[best]),
        "recall": float(curve.recall[best]),
    }


def _comparison(other: Detector, rows: Labelled, truth: Array, flagged: Array) -> dict[str, Any]:
    """A paired bootstrap; `difference` is this detector's macro-F1 less the other's."""
    theirs = np.array([each.offensive for each in other.predict(rows.texts)], bool)
    differences = np.subtract(*metrics.resampled_macro_f1(truth, flagged, theirs))
    rarer_side = min(np.sum(differences <= 0), np.sum(differences >= 0))
    return {
        "model": other.version,
        "profile": other.profile,
        "macro_f1": float(metrics.macro_f1(truth, theirs)),
        "difference": float(metrics.macro_f1(truth, flagged) - metrics.macro_f1(truth, theirs)),
        "difference_interval": metrics.interval(differences),
        "p_value": float(min(1, 2 * (rarer_side + 1) / (len(differences) + 1))),
    }
