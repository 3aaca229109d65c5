import numpy as np
import pytest

import nezaket
from support import POLITE, SENTENCES, write_csv

SHAPES = [
    f"{start} {{}} {end}"
    for start in ("sen", "bu adam", "hepiniz", "o kız", "yine", "tam")
    for end in ("işte", "ya", "gibi", "çıktı", "olmuş")
]


def test_the_shipped_model_learns_a_sites_slang_and_keeps_what_it_knew(cli, tmp_path, detector):
    rows = [
        [shape.format(word), label]
        for shape in SHAPES
        for word, label in (("zımpırtoş", "kötü"), ("haklı", "iyi"))
    ]
    write_csv(tmp_path / "labels.csv", [["Yorum", "Karar"], *rows], delimiter=";")
    options = ("--from", "shipped", "--label-column", "karar", "--positive", "KÖTÜ")
    *_, before, after = cli("train", "labels.csv", "-o", "mine", *options).stdout.splitlines()
    assert float(after.split("|")[2]) > float(before.split("|")[2])

    adapted = nezaket.load(tmp_path / "mine")
    assert adapted.version.startswith("mine+")
    assert [each.predict("komşu zımpırtoş resmen").label for each in (detector, adapted)] == [
        "NOT",
        "OFF",
    ]
    kept = [
        a.label == b.label
        for a, b in zip(detector.predict(SENTENCES), adapted.predict(SENTENCES), strict=True)
    ]
    assert np.mean(kept) > 0.97


@pytest.mark.parametrize(
    ("output", "message"),
    [("mine", "at least 20 different texts"), ("bundle", "the bundle to start from")],
)
def test_mistakes_are_named_before_training(cli, tmp_path, bundle_copy, output, message):
    write_csv(tmp_path / "labels.csv", [["text", "label"], *[[POLITE, "NOT"]] * 30])
    assert (
        message in cli("train", "labels.csv", "-o", output, "--from", bundle_copy, status=2).stderr
    )
