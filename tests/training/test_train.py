import json
import random
import subprocess
import sys

import pytest

import nezaket
from nezaket.bundle.folder import FILES
from nezaket.evaluation.evaluate import evaluate
from nezaket.tables.labelled import read_rows
from nezaket.tables.table import ReadOptions
from nezaket.training import stages, teachers
from nezaket.training.settings import Settings
from nezaket.training.train import train
from support import TOPICS, read_csv, topic_rows, write_csv

CASES = [(kind, count) for kind in FILES for count in (2, 3) if (kind, count) != ("ensemble", 3)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, tiny_bert):
    """Bundles by kind and count of labels, in a folder that also has unseen rows for each count."""
    folder = tmp_path_factory.mktemp("trained")
    for count in (2, 3):
        write_csv(folder / f"labels-{count}.csv", topic_rows(count, 240, seed=0))
        write_csv(folder / f"unseen-{count}.csv", topic_rows(count, 60, seed=1))
    for kind, count in CASES:
        encoder = str(tiny_bert) if "transformer.onnx" in FILES[kind] else None
        settings = Settings(
            kind,
            encoder,
            preprocessing="paper" if kind == "ensemble" else "nezaket",
            epochs=8,
            learning_rate=5e-3,
        )
        train(folder / f"labels-{count}.csv", folder / f"{kind}-{count}", settings, cache=folder)
    return folder


@pytest.mark.parametrize(("kind", "count"), CASES)
def test_every_kind_learns_its_own_labels(trained, kind, count):
    detector = nezaket.load(trained / f"{kind}-{count}")
    assert set(detector.labels) == set(list(TOPICS)[:count])
    figures = evaluate(detector, read_rows(trained / f"unseen-{count}.csv", ReadOptions())).figures
    assert figures["macro_f1"] > 0.85
    for prediction in detector.predict(["", "hakem " * 5000, "😀" * 400, "hakem!"], spans=True):
        assert sum(prediction.scores.values()) == pytest.approx(1, abs=1e-5)
        assert (prediction.offensive is None) == (count > 2)
        assert prediction.category is None
        assert (
            prediction.score
            == prediction.scores[prediction.label if count > 2 else detector.labels[1]]
        )


def test_every_kind_runs_without_the_training_libraries(trained):
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "scipy", "onnx", "gensim"]))
from nezaket.cli.main import app
for bundle in sys.argv[1:]:
    rows = f"unseen-{bundle[-1]}.csv"
    for command in (["check", "hakem"], ["scan", rows, "-o", f"{bundle}.csv", "--report", "r.html"],
                    ["evaluate", rows, "--report", "r.html"]):
        assert not app([*command, "--model", bundle], standalone_mode=False)
"""
    names = [f"{kind}-{count}" for kind, count in CASES]
    subprocess.run([sys.executable, "-c", program, *names], cwd=trained, check=True)
    assert {row["nezaket_label"] for row in read_csv(trained / "cascade-3.csv")} == set(TOPICS)


def test_a_model_of_many_labels_refuses_what_needs_two(trained):
    detector, rows = (
        nezaket.load(trained / "ngram-3"),
        read_rows(trained / "unseen-3.csv", ReadOptions()),
    )
    with pytest.raises(nezaket.InputError, match="two labels"):
        detector.with_settings(threshold=0.5)
    with pytest.raises(nezaket.InputError, match="two labels"):
        evaluate(detector, rows, recall=0.9)
    with pytest.raises(nezaket.InputError, match="two labels"):
        detector.mask("hakem")
    with pytest.raises(nezaket.InputError, match="two labels"):
        teachers.ready_made(str(trained / "ngram-3"), trained)
    with pytest.raises(nezaket.InputError, match=r"line \d+: expected"):
        evaluate(nezaket.load(trained / "ngram-2"), rows)
    with pytest.raises(nezaket.InputError, match="ensemble's rule is for two labels"):
        train(trained / "labels-3.csv", trained / "none", Settings("ensemble"))


def test_comparing_models_whose_positive_labels_differ(trained, tmp_path):
    ours = nezaket.load(trained / "ngram-2")
    train(trained / "labels-2.csv", tmp_path / "other", Settings("ngram"), positive=ours.labels[:1])
    rows = read_rows(trained / "unseen-2.csv", ReadOptions())
    figures = evaluate(ours, rows, compare=nezaket.load(tmp_path / "other")).figures
    assert figures["comparison"]["macro_f1"] > 0.85


def test_a_blocked_term_is_read_as_the_model_reads_texts(trained):
    detector = nezaket.load(trained / "ensemble-2", policy=nezaket.Policy(block=["b0nus"]))
    assert detector.predict("b0nus").score == 1


def test_a_failed_run_leaves_the_old_bundle_whole(trained, bundle_copy, detector, monkeypatch):
    def die(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(stages, "network_files", die)
    settings = Settings("cnn-lstm", epochs=8, learning_rate=5e-3)
    with pytest.raises(KeyboardInterrupt):
        train(trained / "labels-2.csv", bundle_copy, settings, cache=trained)
    assert nezaket.load(bundle_copy).version == detector.version


def test_from_the_command_line(cli, tmp_path):
    header, *rows = topic_rows(3, 90, seed=0)
    dice = random.Random(0)
    messy = [[text, dice.choice([label, label, f" {label.upper()}"])] for text, label in rows]
    write_csv(tmp_path / "labels.csv", [header, *messy], delimiter=";")
    assert "macro-F1" in cli("train", "labels.csv", "-o", "mine", "--model", "ngram").stdout
    answer = json.loads(cli("check", "--json", "--model", "mine", "hakem penaltı").stdout)
    assert (answer["label"], answer["offensive"], len(answer["scores"])) == ("spor", None, 3)

    write_csv(tmp_path / "labels.csv", [header, *rows, ["bir metin", " "]])
    assert "line 92: the row has no label" in cli("train", "labels.csv", "-o", "x", status=2).stderr
    wrong = ("--model", "ngram", "--encoder", "berturk")
    assert "no encoder" in cli("train", "labels.csv", "-o", "x", *wrong, status=2).stderr


def test_an_encoder_that_cannot_be_loaded_names_the_option(trained, tmp_path):
    with pytest.raises(nezaket.InputError, match="--encoder"):
        train(
            trained / "labels-2.csv",
            tmp_path / "x",
            Settings("transformer", str(tmp_path)),
            cache=trained,
        )
