"""The model card's figures. They use the official test set: run this only on a frozen model."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_union

import nezaket
from benchmarks.common import (
    ROOT,
    data,
    gold_file,
    print_header,
    print_row,
    test_file,
    test_set,
    texts_of,
    training_file,
)
from nezaket.evaluation.evaluate import evaluate
from nezaket.evaluation.long_texts import long_texts
from nezaket.runtime.stages import PROFILES
from nezaket.tables.labelled import read_by_id, read_columns, read_labelled, read_rows
from nezaket.tables.table import ReadOptions
from nezaket.text.alphabet import lower


def official(detectors):
    rows = read_rows(test_file(), ReadOptions(), gold=gold_file())
    by_id = read_by_id(data("offenseval-tr-2020/categories-testset.tsv"))
    ids = read_columns(test_file(), ReadOptions(), "id")[1]
    rows = replace(rows, labels=list(map(by_id.get, ids, rows.labels)))
    print_header(
        "Profile",
        "Macro-F1 (95% interval)",
        "Precision",
        "Recall",
        "AUC",
        "Calibration error",
        "Category accuracy",
    )
    for name, detector in detectors.items():
        figures = evaluate(detector, rows, with_robustness=name == "balanced").figures
        off, (low, high) = figures["classes"]["OFF"], figures["macro_f1_interval"]
        others = (
            off["precision"],
            off["recall"],
            *map(figures.get, ("auc", "calibration_error", "category_accuracy")),
        )
        print_row(
            f"`{name}`",
            f"{figures['macro_f1']:.4f} ({low:.3f} to {high:.3f})",
            *(f"{each:.3f}" for each in others),
        )
        if name == "balanced":
            retyped, identities = figures["robustness"], figures["identities"]
    print_header("Test tweets retyped", "Change in macro-F1")
    for name, each in retyped.items():
        print_row(name, f"{each['change']:+.3f}")
    print_header(
        "Identity", "Harmless test tweets", "False alarms", "False alarms on neutral sentences"
    )
    for name, each in identities.items():
        print_row(
            name,
            *(f"{value:.2f}" if isinstance(value, float) else value for value in each.values()),
        )


def kinds(detectors):
    """Returns the insults among the sentences."""
    texts, kinds, labels = read_columns(
        ROOT / "data/checks/report.tsv", ReadOptions(), "kind", "label"
    )
    print_header("Profile", *dict.fromkeys(kinds), "all")
    for name, detector in detectors.items():
        right = defaultdict(list)
        for kind, label, prediction in zip(kinds, labels, detector.predict(texts), strict=True):
            right[kind].append(prediction.label == label)
        overall = np.concatenate(list(right.values())).mean()
        print_row(
            f"`{name}`", *(f"{sum(each)}/{len(each)}" for each in right.values()), f"{overall:.1%}"
        )
    return [text for text, kind in zip(texts, kinds, strict=True) if kind == "insult"]


def long_ones(detector, rows, insults):
    print_header("2,000 characters of", "Flagged when harmless", "Flagged with one insult inside")
    for name, harmless in [
        (
            "harmless test tweets",
            [t for t, o in zip(rows.texts, rows.offensive, strict=True) if not o],
        ),
        ("encyclopaedic sentences", texts_of(data("topics/sib200.tsv"))),
    ]:
        sets = (long_texts(harmless, 400, 1, hidden) for hidden in ((), insults))
        print_row(
            name,
            *(f"{np.mean([p.offensive for p in detector.predict(each)]):.1%}" for each in sets),
        )


def unseen_source(detectors):
    """Against TF-IDF n-grams with naive-Bayes weights, fitted to the official training set."""
    training = read_labelled(training_file(), ReadOptions())
    unseen = read_labelled(data("offensive-extra/hate-speech-tweets.tsv"), ReadOptions())
    shared = {"preprocessor": lower, "min_df": 2, "sublinear_tf": True}
    features = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), **shared),
        TfidfVectorizer(ngram_range=(1, 2), **shared),
    )
    matrix, labels = features.fit_transform(training.texts), np.array(training.offensive)
    on, off = (
        ((matrix[rows] > 0).sum(axis=0) + 1) / (rows.sum() + 1) for rows in (labels, ~labels)
    )
    ratios = np.log(on / off)
    model = LogisticRegression(C=4, solver="liblinear").fit(matrix.multiply(ratios), labels)
    scores = {
        "n-grams on the official set": model.decision_function(
            features.transform(unseen.texts).multiply(ratios)
        )
    }
    scores |= {
        f"`{name}`": [p.score for p in each.predict(unseen.texts)]
        for name, each in detectors.items()
    }
    print_header("On the hate-speech tweets", "AUC")
    for name, each in scores.items():
        print_row(name, f"{roc_auc_score(unseen.offensive, each):.3f}")


if __name__ == "__main__":
    profiles, labelled = {name: nezaket.load(profile=name) for name in PROFILES}, test_set()
    official(profiles)
    long_ones(profiles["balanced"], labelled, kinds(profiles))
    unseen_source(profiles)
