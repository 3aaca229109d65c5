"""Figures for any number of labels, and the matching of a file's labels to a model's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nezaket.errors import InputError
from nezaket.evaluation import metrics
from nezaket.evaluation.metrics import Array, Curve
from nezaket.runtime.prediction import Prediction
from nezaket.tables.labelled import Labelled, LabelledRows, as_offences, label_identity


def label_numbers(rows: LabelledRows, labels: Sequence[str]) -> Array:
    """The place of each row's label among a model's `labels`."""
    known = {label_identity(label): number for number, label in enumerate(labels)}
    numbers = {label: known.get(label_identity(label)) for label in dict.fromkeys(rows.labels)}
    for label, number in numbers.items():
        if number is None:
            raise InputError(
                f"{rows.place_of(label)}: expected one of the model's labels "
                f"({', '.join(labels)}), found {label!r}"
            )
    return np.array([numbers[label] for label in rows.labels])


def for_two_labels(rows: LabelledRows, labels: Sequence[str], positive: Sequence[str]) -> Labelled:
    """A file may use the model's own labels, or any that say offensive and harmless."""
    found, (rest, marked) = set(map(label_identity, set(rows.labels))), map(label_identity, labels)
    # A model trained with --positive on many labels calls all the others NOT.
    is_one_of_many = labels[0] == "NOT" and labels[1] != "OFF" and marked in found
    if not positive and (found <= {rest, marked} or is_one_of_many):
        is_marked = [label_identity(label) == marked for label in rows.labels]
        return Labelled(rows.texts, is_marked, [None] * len(rows.texts))
    return as_offences(rows, positive)


def chosen_numbers(labels: Sequence[str], predictions: Sequence[Prediction]) -> Array:
    numbers = {label: number for number, label in enumerate(labels)}
    return np.array([numbers[each.label] for each in predictions])


def label_figures(
    labels: Sequence[str], truth: Array, predictions: Sequence[Prediction]
) -> dict[str, Any]:
    """With over two labels, AUC is their mean and calibration is that of the chosen label."""
    chosen = chosen_numbers(labels, predictions)
    scores = np.array([each.score for each in predictions])
    if len(labels) == 2:
        aucs, happened = [Curve.of(truth == 1, scores).auc], truth == 1
    else:
        every = np.array([list(each.scores.values()) for each in predictions])
        aucs = [Curve.of(truth == number, column).auc for number, column in enumerate(every.T)]
        happened = truth == chosen
    known = [auc for auc in aucs if auc is not None]
    return {
        "rows": len(truth),
        "macro_f1": metrics.macro_f1_of_labels(truth, chosen, len(labels)),
        "macro_f1_interval": metrics.interval(
            *metrics.resampled_macro_f1(len(labels), truth, chosen)
        ),
        "accuracy": float(np.mean(truth == chosen)),
        "auc": float(np.mean(known)) if known else None,
        "calibration_error": metrics.calibration_error(happened, scores),
        "classes": {
            label: metrics.class_figures(truth == number, chosen == number)
            for number, label in enumerate(labels)
        },
    }
