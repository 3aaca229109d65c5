import json
import os
import shutil

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
import transformers

import nezaket
from nezaket.encoders import Encoder, MaskFiller, ZeroShot, embed_files, probe
from nezaket.training.encoder_names import full_name
from support import SENTENCES, TOPICS, topic_rows, write_csv


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def encoder(tiny_bert, cache):
    return Encoder(tiny_bert, cache=cache)


def cosines(ours, theirs):
    return torch.cosine_similarity(torch.as_tensor(ours), torch.as_tensor(theirs), dim=-1)


@pytest.mark.parametrize("fixture", ["tiny_bert", "tiny_encoder"])
def test_vectors_are_the_mean_of_the_encoders_states(fixture, request, cache):
    folder, texts = request.getfixturevalue(fixture), SENTENCES[:40]
    tokenizer, model = (
        each.from_pretrained(folder)
        for each in (transformers.AutoTokenizer, transformers.AutoModel)
    )
    with torch.no_grad():
        expected = torch.cat(
            [model(torch.tensor([tokenizer.encode(text)]))[0].mean(1) for text in texts]
        )
    np.testing.assert_allclose(Encoder(folder, int8=False).embed(texts), expected, atol=1e-4)
    fast = Encoder(folder, cache=cache)
    assert fast.int8
    assert cosines(fast.embed(texts), expected).min() > 0.99
    np.testing.assert_allclose(fast.embed(texts[7]), fast.embed(texts)[7], atol=1e-6)


def test_the_end_of_a_long_text_counts(encoder, tiny_bert):
    texts = ["çok " * 600, "çok " * 600 + "Türkiye " * 3000, "Türkiye " * 600]
    for each in (encoder, Encoder(tiny_bert, int8=False)):
        start, both, end = each.embed(texts)
        assert cosines(both, end) > cosines(both, start)


def test_published_uncased_encoders_get_turkish_casing(tiny_bert, tmp_path):
    assert full_name("tiny") == "ytu-ce-cosmos/turkish-tiny-bert-uncased"
    folder = shutil.copytree(tiny_bert, tmp_path / "turkish-tiny-bert-uncased")
    capitals, small, plain = Encoder(folder, int8=False).embed(
        ["ILIK IŞIK", "ılık ışık", "ılık ısık"]
    )
    assert np.allclose(capitals, small, atol=1e-5)
    assert not np.allclose(small, plain, atol=1e-2)


def test_files_keep_every_row_in_order(encoder, tmp_path):
    texts = [SENTENCES[n % 50] for n in range(2100)]
    texts[3] = ""
    write_csv(tmp_path / "texts.csv", [["id", "text"], *enumerate(texts)])
    for name in ("out.npy", "out.parquet"):
        assert embed_files([tmp_path / "texts.csv"], tmp_path / name, encoder) == len(texts)
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert table["text"] == texts
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), table["vector"])
    np.testing.assert_allclose(table["vector"][-9:], encoder.embed(texts[-9:]), atol=1e-6)
    assert encoder.embed([]).shape == (0, 32)
    assert encoder.embed("yarım \ud83d").shape == (32,)


def test_a_text_that_is_too_long_is_named(encoder, tmp_path):
    (tmp_path / "texts.txt").write_text("kısa\n" + "a" * 100_001, "utf-8")
    with pytest.raises(nezaket.InputError, match=r"text 2 of .*texts\.txt has 100,001"):
        embed_files([tmp_path / "texts.txt"], tmp_path / "out.npy", encoder)


def test_zero_shot_picks_the_nearest_filled_template(cli, encoder, tiny_bert, cache, tmp_path):
    (choice,) = ZeroShot(list(TOPICS), "konu {} {x}", encoder).classify("konu yemek {x}")
    assert (choice.label, choice.scores["yemek"]) == ("yemek", pytest.approx(1))
    (tmp_path / "texts.txt").write_text("spor\nyemek\n")
    options = (
        "--labels",
        "yemek, spor",
        "--template",
        "{}",
        "--json",
        "--encoder",
        tiny_bert,
        "--cache",
        cache,
    )
    for source in (["spor", "yemek"], ["--file", "texts.txt"]):
        answers = list(map(json.loads, cli("zero-shot", *source, *options).stdout.splitlines()))
        assert [(each["label"], len(each["scores"])) for each in answers] == [
            ("spor", 2),
            ("yemek", 2),
        ]


def test_every_mask_is_filled_however_long_the_text(tiny_bert):
    filler, text = MaskFiller(tiny_bert), "Türkiye [MASK] güzel"
    (expected,) = transformers.pipeline("fill-mask", str(tiny_bert), top_k=1)(text)
    ((best, *_),) = filler.fill(text.replace("[MASK]", "<mask>"))
    assert best.piece == expected["token_str"]
    assert [len(each) for each in filler.fill(f"{text} {'çok ' * 90}" * 30, top=2)] == [2] * 30


def test_the_probe_finds_real_labels_and_not_random_ones(encoder, tmp_path):
    header, *rows = topic_rows(2, 300, seed=0)
    real = probe(write_csv(tmp_path / "real.csv", [header, *rows]), encoder, runs=2)
    lots = np.random.default_rng(0).integers(2, size=len(rows))
    shuffled = [[text, lot] for (text, _), lot in zip(rows, lots, strict=True)]
    noise = probe(write_csv(tmp_path / "noise.csv", [header, *shuffled]), encoder, runs=2)
    assert real.accuracy > 0.7 > noise.best_test_accuracy >= noise.accuracy


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["zero-shot", "metin", "--labels", "a,b", "--template", "konu"], "template with {}"),
        (["zero-shot", "metin", "--labels", "a"], "two or more different labels"),
        (["zero-shot", "--labels", "a,b"], "either texts or --file"),
        (["fill-mask", "burada boşluk yok"], "expected [MASK]"),
        (["embed", "texts.txt", "-o", "out.csv"], ".npy or .parquet"),
        (["pretrain", "texts.txt", "-o", "out"], "either --size"),
        (["zero-shot", "metin", "--labels", "a,b", "--encoder", "no/such"], "a connection to it"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    assert message in cli(*arguments, status=2, env=offline).stderr


def test_an_encoder_with_no_head_cannot_fill_masks(tiny_encoder):
    with pytest.raises(nezaket.InputError, match="without the layer that predicts"):
        MaskFiller(tiny_encoder)
