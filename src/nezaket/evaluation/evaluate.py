"""A detector's figures on labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nezaket.errors import InputError
from nezaket.evaluation import labels, metrics, robustness
from nezaket.evaluation.metrics import Array, Curve
from nezaket.runtime.detector import Detector
from nezaket.tables.labelled import LabelledRows


@dataclass(frozen=True)
class Evaluation:
    figures: dict[str, Any]
    """As `nezaket evaluate --json` prints them."""
    truth: Array
    """Whether what each score is the probability of came true."""
    scores: Array


def evaluate(
    detector: Detector,
    rows: LabelledRows,
    *,
    positive: Sequence[str] = (),
    precision: float | None = None,
    recall: float | None = None,
    compare: Detector | None = None,
    with_robustness: bool = False,
) -> Evaluation:
    """`precision` and `recall` ask for the threshold that reaches them on these rows."""
    names, is_binary = detector.labels, len(detector.labels) == 2
    if compare and compare.labels != names and not (is_binary and len(compare.labels) == 2):
        raise InputError(f"cannot compare models with the labels {names} and {compare.labels}")
    if is_binary:
        labelled = labels.for_two_labels(rows, names, positive)
        truth, categories = np.array(labelled.offensive, np.intp), labelled.categories
    elif positive or with_robustness or precision is not None or recall is not None:
        raise InputError(
            "--positive, --precision, --recall and --robustness need a model of two labels, and "
            f"this one has {len(names)}"
        )
    else:
        truth, categories = labels.label_numbers(rows, names), [None] * len(rows.texts)
    predictions = detector.predict(rows.texts)
    chosen = labels.chosen_numbers(names, predictions)
    scores = np.array([each.score for each in predictions])
    figures: dict[str, Any] = {
        "model": detector.version,
        "profile": detector.profile,
        "threshold": detector.threshold,
        **labels.label_figures(names, truth, predictions),
    }
    pairs = zip(predictions, categories, strict=True)
    if matches := [each.category == gold for each, gold in pairs if gold and each.category]:
        figures["category_accuracy"] = float(np.mean(matches))
    for name, wanted in (("precision", precision), ("recall", recall)):
        if wanted is not None:
            figures[f"threshold_for_{name}"] = _threshold_for(Curve.of(truth, scores), name, wanted)
    if compare:
        figures["comparison"] = _comparison(compare, names, rows.texts, truth, chosen)
    if with_robustness:
        inputs = (detector, rows.texts, truth == 1, chosen == 1)
        figures["robustness"] = robustness.retyping_report(*inputs)
        figures["identities"] = robustness.identity_report(*inputs)
    return Evaluation(figures, truth == (1 if is_binary else chosen), scores)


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


def _comparison(
    other: Detector, names: Sequence[str], texts: list[str], truth: Array, chosen: Array
) -> dict[str, Any]:
    """A paired bootstrap; `difference` is this detector's macro-F1 less the other's."""
    order = names if set(names) == set(other.labels) else other.labels
    theirs, count = labels.chosen_numbers(order, other.predict(texts)), len(order)
    our_f1, their_f1 = (metrics.macro_f1_of_labels(truth, each, count) for each in (chosen, theirs))
    differences = np.subtract(*metrics.resampled_macro_f1(count, truth, chosen, theirs))
    rarer_side = min(np.sum(differences <= 0), np.sum(differences >= 0))
    return {
        "model": other.version,
        "profile": other.profile,
        "macro_f1": their_f1,
        "difference": our_f1 - their_f1,
        "difference_interval": metrics.interval(differences),
        "p_value": float(min(1, 2 * (rarer_side + 1) / (len(differences) + 1))),
    }
