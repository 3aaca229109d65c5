from collections import Counter

import numpy as np
import pytest

import nezaket
from nezaket.tables.labelled import LabelledRows
from nezaket.training.examples import duplicate_keys
from nezaket.training.task import task_of
from support import SENTENCES


def rows_of(counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    places = [("labels.csv", line) for line in range(2, len(labels) + 2)]
    return LabelledRows("labels.csv", SENTENCES[: len(labels)], labels, places)


@pytest.mark.parametrize(
    ("counts", "positive", "labels"),
    [
        ({"OFF": 60, "NOT": 20}, [], ["NOT", "OFF"]),
        ({"1": 40, "1.0": 20, "0": 20}, [], ["0", "1"]),
        ({"spam": 20, "ham": 60}, [], ["ham", "spam"]),
        ({"spam": 20, "ham": 60}, ["HAM"], ["spam", "ham"]),
        ({"spam": 20, "other": 60}, [], ["other", "spam"]),
        ({"temiz": 20, "kaba": 60}, [], ["temiz", "kaba"]),
        (
            {"İyi": 20, " iyi ": 5, "IYI": 5, "çok kötü": 20, "ÇOK  KÖTÜ": 9},
            [],
            ["İyi", "çok kötü"],
        ),
        ({"A+": 20, "A-": 20, "kır": 20}, [], ["A+", "A-", "kır"]),
        ({"none": 20, "offensive": 20, "hate": 20}, [], ["hate", "none", "offensive"]),
        ({"none": 20, "offensive": 20, "hate": 2}, ["hate", "offensive"], ["none", "OFF"]),
        ({"spor": 20, "sanat": 20, "bilim": 20}, ["spor"], ["NOT", "spor"]),
        ({"not": 20, "ind": 20, "grp": 3}, [], ["not", "OFF"]),
    ],
)
def test_labels_are_the_users_own(counts, positive, labels):
    assert task_of(rows_of(counts), positive).labels == labels


@pytest.mark.parametrize(
    ("counts", "positive", "message"),
    [
        ({"OFF": 30, "off ": 30}, [], "from 2 to 100 labels, and labels.csv has 1"),
        ({str(n): 1 for n in range(200)}, [], "has 200 .*--label-column"),
        ({"OFF": 30, "NOT": 30, "OF": 1}, [], "'OF' has 1; add rows"),
        ({"NOT": 30, "a": 30, "b": 30}, ["NOT"], "both sides would be called NOT"),
        ({"a": 30, "b": 30}, ["c"], "no row of labels.csv has the label 'c'"),
        ({"a": 30, "b": 30}, ["a", "b"], "leave at least one out"),
    ],
)
def test_unusable_labels_are_named(counts, positive, message):
    with pytest.raises(nezaket.InputError, match=message):
        task_of(rows_of(counts), positive)


def test_the_split_is_stratified_seeded_and_keeps_duplicates_together():
    once = rows_of({"a": 100, "b": 50, "c": 10})
    again = [f"@birisi {text}!!" for text in once.texts]
    rows = LabelledRows("x", once.texts + again, once.labels * 2, once.places * 2)
    task = task_of(rows)
    assert Counter(task.validation.label_numbers().tolist()) == {0: 40, 1: 20, 2: 4}
    assert not set(duplicate_keys(task.training.texts)) & set(duplicate_keys(task.validation.texts))
    assert task_of(rows).validation.texts == task.validation.texts
    assert task_of(rows, seed=1).validation.texts != task.validation.texts


def test_downsampling_drops_two_fifths_of_the_commonest_training_label():
    task = task_of(rows_of({"NOT": 100, "OFF": 25}))
    fewer = task.downsampled(seed=0)
    assert np.bincount(fewer.training.label_numbers()).tolist() == [48, 20]
    assert fewer.validation is task.validation
