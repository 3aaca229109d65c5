"""An evaluation as tables for the terminal, and as a page with plots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nezaket.evaluation.evaluate import Evaluation
from nezaket.evaluation.metrics import Curve, calibration_bins
from nezaket.reports import charts, page

_NAMES = {
    "macro_f1": "macro-F1",
    "macro_f1_interval": "macro-F1, 95% interval",
    "difference_interval": "difference, 95% interval",
    "auc": "AUC",
    "f1": "F1",
}


def _name(key: str) -> str:
    return _NAMES.get(key, key.replace("_", " "))


def _shown(key: str, value: Any) -> str:
    if isinstance(value, list):
        return " to ".join(_shown(key, each) for each in value)
    if isinstance(value, float) and key != "threshold":  # A threshold is there to be copied.
        return f"{value:.3f}"
    return "-" if value is None else str(value)


def tables(figures: dict[str, Any], title: str = "figures") -> Iterator[page.TitledTable]:
    """The plain values as one table, then a table for each group of values."""
    groups = {key: value for key, value in figures.items() if isinstance(value, dict)}
    heading = _name(title).capitalize()
    if len(groups) == len(figures):
        header = ["", *map(_name, next(iter(groups.values())))]
        yield (
            heading,
            header,
            [[name, *map(_shown, row, row.values())] for name, row in groups.items()],
        )
        return
    rows = [[_name(key), _shown(key, value)] for key, value in figures.items() if key not in groups]
    yield heading, ["", "value"], rows
    for key, group in groups.items():
        yield from tables(group, key)


def write_report(path: Path, name: str, evaluation: Evaluation) -> None:
    truth, scores = evaluation.truth, evaluation.scores
    curve = Curve.of(truth, scores)
    _, mean_scores, shares = calibration_bins(truth, scores)
    recall, precision = curve.recall.tolist(), curve.precision.tolist()
    threshold = evaluation.figures["threshold"]
    plots = [charts.score_histogram(np.histogram(scores, 40, (0, 1))[0].tolist(), threshold)]
    if threshold is not None:
        false_alarms, axes = [0, *curve.false_alarms], ("false-alarm rate", "recall")
        plots += [
            charts.curve("Precision and recall", ("recall", "precision"), recall, precision),
            charts.curve("ROC", axes, false_alarms, [0, *recall], diagonal=True),
        ]
    outcome = "right" if threshold is None else list(evaluation.figures["classes"])[-1]
    axes = ("mean score", f"share that is {outcome}")
    plots.append(charts.curve("Calibration", axes, mean_scores.tolist(), shares.tolist(), True))
    first, *others = (page.table(*each) for each in tables(evaluation.figures))
    page.write_page(path, "Nezaket evaluation", name, [first, "<p></p>", *plots, *others])
