import json

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from nezaket.evaluation import metrics
from support import CHECKS, POLITE, RUDE, write_csv

DICE = np.random.default_rng(0)
TRUTH = DICE.random(400) < 0.3
SCORES = np.clip(DICE.normal(0.3 + 0.3 * TRUTH, 0.2), 0, 1).round(1)


def test_figures_match_scikit_learn_also_with_tied_scores():
    assert metrics.macro_f1(TRUTH, SCORES > 0.5) == pytest.approx(
        f1_score(TRUTH, SCORES > 0.5, average="macro")
    )
    assert metrics.Curve.of(TRUTH, SCORES).auc == pytest.approx(roc_auc_score(TRUTH, SCORES))


def test_the_interval_matches_resampling_rows():
    flagged = SCORES > 0.5
    by_rows = [
        metrics.macro_f1(TRUTH[rows], flagged[rows])
        for rows in DICE.integers(400, size=(2000, 400))
    ]
    found = metrics.interval(*metrics.resampled_macro_f1(2, TRUTH, flagged))
    assert found == pytest.approx(metrics.interval(by_rows), abs=0.01)


def test_calibration_error():
    truth, scores = np.array([True, False, True, True]), np.array([0.2, 0.2, 1.0, 0.9])
    assert metrics.calibration_error(truth, scores) == pytest.approx((0.3 + 0.05) / 2)


def test_labels_from_a_gold_file_are_joined_by_id(cli, tmp_path):
    (tmp_path / "test.tsv").write_text(
        f'id\ttweet\n1\t"{RUDE}\n2\t{POLITE}\n3\t{POLITE}"\n', "utf-8"
    )
    (tmp_path / "gold.tsv").write_text("3,OFF\n2,NOT\n1,OFF\n")
    figures = json.loads(cli("evaluate", "test.tsv", "--gold", "gold.tsv", "--json").stdout)
    assert figures["macro_f1"] == figures["accuracy"] == pytest.approx(2 / 3)
    assert figures["classes"]["OFF"] == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3, "support": 2}
    )
    (tmp_path / "gold.tsv").write_text("3,OFF\n1,OFF\n")
    assert (
        "line 3: the row has no label"
        in cli("evaluate", "test.tsv", "--gold", "gold.tsv", status=2).stderr
    )


def test_one_label_alone_has_no_auc(cli, tmp_path):
    write_csv(tmp_path / "a.csv", [["text", "label"], [POLITE, "NOT"]])
    assert (
        json.loads(cli("evaluate", "a.csv", "--json", "--report", "r.html").stdout)["auc"] is None
    )


def test_the_threshold_found_gives_the_wanted_recall(cli):
    options = (CHECKS, "--json", "--profile", "fast")
    found = json.loads(cli("evaluate", *options, "--recall", "0.99").stdout)["threshold_for_recall"]
    again = json.loads(cli("evaluate", *options, "--threshold", found["threshold"]).stdout)
    assert again["classes"]["OFF"]["recall"] == found["recall"] >= 0.99


def test_comparison_robustness_and_report(cli, tmp_path):
    options = ("--threshold", "0.999", "--compare", "shipped", "--robustness", "--report", "r.html")
    figures = json.loads(cli("evaluate", CHECKS, *options, "--json").stdout)
    assert figures["comparison"]["difference_interval"][1] < 0
    assert figures["comparison"]["p_value"] < 0.01
    assert figures["robustness"]["Cyrillic look-alikes"]["same_label"] == 1
    assert figures["identities"]["Kürt"]["harmless_texts"] > 0
    assert (tmp_path / "r.html").read_text("utf-8").count("<svg") == 4
    assert "macro-F1, 95% interval" in cli("evaluate", CHECKS).stdout
