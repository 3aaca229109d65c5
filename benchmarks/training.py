"""How long `train` takes, what it reaches, and what adapting gains and forgets.

The argument, for adapting, is a bundle that has seen no Instagram comment or validation tweet.
"""

import csv
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

import nezaket
from benchmarks.common import data, print_header, print_row, run_command, training_file
from nezaket.evaluation.metrics import Curve, macro_f1
from nezaket.tables.labelled import read_rows
from nezaket.tables.table import ReadOptions
from nezaket.training.examples import folds


def shuffled(path):
    rows = read_rows(path, ReadOptions())
    return random.Random(0).sample(list(zip(rows.texts, rows.labels, strict=True)), len(rows.texts))


def balanced(rows, start, end):
    labels = sorted({label for _, label in rows})
    return [row for label in labels for row in [r for r in rows if r[1] == label][start:end]]


def figures(model, rows):
    detector = nezaket.load(model)
    predictions = detector.predict([text for text, _ in rows])
    truth = np.array([label == detector.labels[1] for _, label in rows])
    flagged, scores = np.array([(each.offensive, each.score) for each in predictions]).T
    return f"{macro_f1(truth, flagged):.3f} / {Curve.of(truth, scores).auc:.3f}"


def train(rows, folder, *options):
    """The bundle and the seconds, from an empty cache and with start-up."""
    place = Path(tempfile.mkdtemp(dir=folder))
    with (place / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    seconds, _ = run_command(
        "train", place / "rows.csv", "-o", place / "bundle", "--cache", place, *options
    )
    return place / "bundle", f"{seconds:.0f}"


def main(folder, without_instagram):
    tweets, reviews = shuffled(training_file()), shuffled(data("sentiment/film-reviews.tsv"))
    print_header("Kind", "Rows", "Seconds", "Macro-F1 / AUC on other rows")
    for kind, name, rows, unseen in [
        ("ngram", "29,756 tweets", tweets[2000:], tweets[:2000]),
        (
            "bilstm-attention",
            "2,000 tweets, balanced",
            balanced(tweets, 0, 1000),
            balanced(tweets, 1000, 3000),
        ),
        (
            "bilstm-attention",
            "2,000 film reviews, balanced",
            balanced(reviews, 0, 1000),
            balanced(reviews, 1000, 3000),
        ),
    ]:
        bundle, seconds = train(rows, folder, "--model", kind)
        print_row(f"`{kind}`", name, seconds, figures(bundle, unseen))
    if not without_instagram:
        return
    comments = shuffled(data("offensive-extra/instagram-insults.tsv"))
    validation = [
        row for row, fold in zip(tweets, folds([t for t, _ in tweets]), strict=True) if not fold
    ]
    bundle, seconds = train(comments[:500], folder, "--from", without_instagram)
    print_header("Macro-F1 / AUC", "The other comments", "Validation tweets")
    for name, model in (("before", without_instagram), (f"adapted in {seconds} s", bundle)):
        print_row(name, figures(model, comments[500:]), figures(model, validation))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, sys.argv[1] if sys.argv[1:] else None)
