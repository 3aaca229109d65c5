import numpy as np
import pytest
import transformers

import nezaket
from nezaket.evaluation.evaluate import evaluate
from nezaket.runtime.logits import sigmoid
from nezaket.tables.labelled import read_rows
from nezaket.tables.table import ReadOptions
from nezaket.text.normalise import normalise
from nezaket.training import teachers, trainer
from nezaket.training.distill import distill
from nezaket.training.examples import Examples, duplicate_keys, folds
from nezaket.training.recipe import (
    FineTuning,
    LabelledSource,
    Recipe,
    Student,
    Unlabelled,
    read_recipe,
)
from nezaket.training.remix import remix
from nezaket.training.sources import load_sources
from support import CHECKS, POLITE, ROOT, RUDE, SENTENCES, write_csv

INSULTS = str(ROOT / "data/training/insults.tsv")


def test_the_split_is_fixed_and_keeps_duplicates_together():
    assert folds(SENTENCES[:12]).tolist() == [5, 1, 1, 9, 3, 5, 2, 7, 7, 2, 5, 2]
    assert len(set(folds([RUDE, "@USER SALAK MISIN SEN", "salak misin sen!!!"]))) == 1


def test_no_source_leaks_a_validation_or_excluded_text():
    recipe = Recipe(
        "x",
        [LabelledSource([INSULTS])] * 2,
        Unlabelled([INSULTS, str(CHECKS)]),
        exclude=[str(CHECKS)],
    )
    sources = load_sources(recipe)
    learned = sources.unlabelled + [text for part in sources.labelled for text in part.texts]
    assert len(sources.validation) > 100 < len(sources.unlabelled)
    assert not set(duplicate_keys(learned)) & set(
        duplicate_keys(sources.validation.texts + SENTENCES)
    )


def test_a_distilled_bundle_works_and_a_second_run_only_resumes(
    tiny_encoder, tmp_path, monkeypatch
):
    recipe = Recipe(
        "tiny",
        [LabelledSource([INSULTS])],
        Unlabelled([str(ROOT / "data/training/chat.tsv")], count=600, remixes=200),
        teachers=["shipped"],
        fine_tuned_teachers=[FineTuning(str(tiny_encoder), epochs=1)],
        student=Student(str(tiny_encoder), inner_width=16, new_pieces=50, epochs=1),
    )
    distill(recipe, tmp_path / "first", tmp_path / "cache")
    detector = nezaket.load(tmp_path / "first")
    assert evaluate(detector, read_rows(CHECKS, ReadOptions())).figures["auc"] > 0.7
    assert "insults.tsv" in (tmp_path / "first/CARD.md").read_text()

    monkeypatch.delattr(trainer, "fit")
    monkeypatch.delattr(nezaket.Detector, "predict")
    distill(recipe, tmp_path / "second", tmp_path / "cache")
    assert nezaket.load(tmp_path / "second").version == detector.version


def test_remixes_are_new_texts_made_of_known_words():
    scored, known = Examples.of([RUDE, ""], [1, 0]), normalise([RUDE, POLITE])
    remixes = remix(scored, [POLITE], 200, seed=0)
    assert len(remixes) == len(set(remixes) - {"", *known}) > 30
    assert set(" ".join(remixes).split()) == set(" ".join(known).split())


def test_stored_scores_as_a_teacher(tmp_path):
    path = write_csv(tmp_path / "scores.csv", [["text", "score"], [RUDE, "0,9"]])
    rude, unknown = teachers.ready_made(str(path), tmp_path)([RUDE.lower(), POLITE])[:, 0]
    assert sigmoid(rude) == pytest.approx(0.9)
    assert np.isnan(unknown)


def test_scores_can_be_stored_by_key_with_a_category(tmp_path):
    rows = [["key", "score", "category"], [teachers.score_keys([RUDE])[0], "0.9", "grp"]]
    teacher = teachers.ready_made(str(write_csv(tmp_path / "scores.csv", rows)), tmp_path)
    soft = teachers.soft_labels([teacher], [POLITE, "@birisi SALAK MISIN SEN?"])
    np.testing.assert_allclose(soft.targets, [np.nan, 0.9], atol=1e-6)
    assert not len(teachers.soft_labels([teacher, teachers.ready_made("shipped", tmp_path)], []))
    assert soft.classes.round().tolist() == [[0, 0, 0, 0], [0, 0, 1, 0]]


def test_a_classifier_as_a_teacher(tiny_encoder, tmp_path):
    with pytest.raises(nezaket.InputError, match="no classifier"):
        teachers.ready_made(str(tiny_encoder), tmp_path)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        tiny_encoder, id2label={0: "OFF", 1: "NOT"}
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    for each in (model, tokenizer):
        each.save_pretrained(tmp_path / "classifier")
    expected = model(**tokenizer(RUDE, return_tensors="pt")).logits.softmax(-1)[0, 0].item()
    logits = teachers.ready_made(str(tmp_path / "classifier"), tmp_path)([POLITE, RUDE])
    assert sigmoid(logits[1, 0]) == pytest.approx(expected, abs=1e-4)


def test_too_few_labels_are_refused_before_training(cli, tmp_path):
    write_csv(tmp_path / "few.csv", [["text", "label"], [RUDE, "OFF"], [POLITE, "NOT"]])
    assert "add rows" in cli("distill", "--labelled", "few.csv", "-o", "out", status=2).stderr


def test_a_mistake_in_a_recipe_is_named(tmp_path):
    (tmp_path / "r.toml").write_text('name = "x"\nlabelled = []\n[student]\nlayer = 4')
    with pytest.raises(nezaket.InputError, match="student has the key 'layer'"):
        read_recipe(tmp_path / "r.toml", None)
    with pytest.raises(nezaket.InputError, match="NEZAKET_DATA"):
        read_recipe(ROOT / "recipes/shipped.toml", None)


@pytest.mark.corpus
def test_the_shipped_recipe_finds_its_data_and_its_split(data):
    sources = load_sources(read_recipe(ROOT / "recipes/shipped.toml", data))
    assert (len(sources.labelled[0]), len(sources.validation)) == (28_525, 3_231)
