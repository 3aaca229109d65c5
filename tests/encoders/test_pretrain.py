import gzip
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

import nezaket
from nezaket.encoders import MaskFiller
from nezaket.tables.table import ReadOptions
from nezaket.training import trainer
from nezaket.training.networks import pretrained
from nezaket.training.networks.masked import MaskedModel
from nezaket.training.pretraining import loop, pieces
from nezaket.training.pretraining.corpus import Corpus, TokenFile
from nezaket.training.pretraining.pretrain import bert_config, pretrain
from nezaket.training.pretraining.settings import PretrainSettings
from support import SENTENCES

SHORT = PretrainSettings("tiny", steps=4, batch=4, length=16, learning_rate=1e-3)
LINE = "IŞIK İzmir'de çok güzel söndü"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "texts.txt.gz"
    path.write_bytes(gzip.compress("\n".join(SENTENCES + [LINE] * 900).encode()))
    return path


@pytest.fixture(scope="module")
def learned(corpus):
    settings = replace(SHORT, steps=90, batch=32, dropout=0.0, learning_rate=3e-3)
    return corpus.parent / "tiny", pretrain(
        [corpus], corpus.parent / "tiny", settings, cache=corpus.parent
    )


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("size", "count", "rounding"),
    [
        ("tiny", 4_607_360, 0),
        ("mini", 11_600_000, -5),
        ("small", 29_600_000, -5),
        ("medium", 42_200_000, -5),
        ("base", 110_650_880, 0),
    ],
)
def test_sizes_have_the_papers_parameter_counts(size, count, rounding):
    with torch.device("meta"):
        model = transformers.BertForMaskedLM(bert_config(size))
    assert round(model.num_parameters(), rounding) == count


def test_the_result_is_a_standard_folder_with_turkish_casing(learned):
    folder, history = learned
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    assert tokenizer.tokenize(LINE) == ["ışık", "izmir", "'", "de", "çok", "güzel", "söndü"]
    model = transformers.AutoModel.from_pretrained(folder)
    assert model(**tokenizer(LINE, return_tensors="pt")).last_hidden_state.shape == (1, 9, 128)
    assert history[-1][1] < history[0][1] - 2
    assert "<polyline" in (folder / "loss.svg").read_text()
    (guesses,) = MaskFiller(folder).fill("ışık izmir'de çok [MASK] söndü", top=10)
    assert "güzel" in [guess.piece for guess in guesses]


def test_projecting_masked_positions_only_changes_no_logit(tiny_bert):
    model, ids = MaskedModel.load(str(tiny_bert)), torch.arange(5, 29).view(2, 12)
    torch.testing.assert_close(model(ids, ids % 5 == 0)[0], model.model(ids).logits[ids % 5 == 0])


def test_batches_are_packed_and_leave_out_short_texts(learned, tmp_path):
    (tmp_path / "texts.txt").write_text("çok güzel çok güzel\nışık söndü ışık söndü ışık\n")
    tokenizer = pretrained.load_tokenizer(str(learned[0]))
    Corpus([tmp_path / "texts.txt"], ReadOptions(), 5).write_ids(
        tokenizer, tmp_path / "a", tmp_path / "b"
    )
    batch = TokenFile(tmp_path / "a", tokenizer).batch([0], 200, 20)
    assert tokenizer.decode(batch.truth[0, :8]) == "[CLS] ışık söndü ışık söndü ışık [SEP] ışık"
    assert set(batch.masked.sum(axis=1)) == {3}
    assert not np.isin(batch.truth[batch.masked], tokenizer.all_special_ids).any()
    assert np.mean(batch.shown[batch.masked] == tokenizer.mask_token_id) == pytest.approx(
        0.8, abs=0.05
    )
    assert (batch.shown == batch.truth)[~batch.masked].all()


def test_a_killed_run_resumes_exactly(corpus, learned, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    settings, step, seen = replace(SHORT, size=None, start=str(learned[0])), loop.Loop._step, []
    whole = pretrain([corpus], tmp_path / "whole", settings, cache=tmp_path / "first")

    def dying_once(self, text, number, steps):
        seen.append(number)
        if seen == [1, 2, 3]:
            raise KeyboardInterrupt
        return step(self, text, number, steps)

    monkeypatch.setattr(loop.Loop, "_step", dying_once)
    with pytest.raises(KeyboardInterrupt):
        pretrain([corpus], tmp_path / "killed", settings, cache=tmp_path)
    assert pretrain([corpus], tmp_path / "killed", settings, cache=tmp_path) == whole
    assert seen == [1, 2, 3, 3, 4]
    assert whole[0][1] < learned[1][0][1] - 1
    torch.testing.assert_close(
        weights(tmp_path / "killed"), weights(tmp_path / "whole"), rtol=0, atol=0
    )


def test_two_processes_train_what_one_does(corpus, learned, tmp_path):
    settings = replace(SHORT, tokenizer=str(learned[0]), batch=32, length=128, steps=3)
    alone = pretrain([corpus], tmp_path / "one", settings, cache=tmp_path / "cache")
    launcher = (
        "-m torch.distributed.run --nproc-per-node 2 --local-addr 127.0.0.1 "
        "--rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    )
    options = "-o two --size tiny --steps 3 --batch 32 --learning-rate 1e-3 --tokenizer"
    subprocess.run(
        [
            sys.executable,
            *launcher.split(),
            "-m",
            "nezaket",
            "pretrain",
            corpus,
            *options.split(),
            learned[0],
        ],
        cwd=tmp_path,
        env={
            **os.environ,
            "ACCELERATE_USE_CPU": "1",
            "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        },
        check=True,
        timeout=240,
    )
    together = np.loadtxt(tmp_path / "two/loss.csv", delimiter=",", skiprows=1, ndmin=2)
    np.testing.assert_allclose(together, alone, atol=0.01)


def test_a_student_never_replaces_its_teacher(learned):
    with pytest.raises(nezaket.InputError, match="is the teacher"):
        pretrain([__file__], learned[0], replace(SHORT, teacher=str(learned[0])))


def test_a_student_learns_its_teachers_guesses(learned, tmp_path):
    """The teacher has read many more words than the student's corpus has."""
    (tmp_path / "other.txt").write_text("bu parka sık sık geliriz")

    def guesses(folder):
        (found,) = MaskFiller(folder).fill("bu parka [MASK]", top=10_000)
        return Counter({guess.piece: guess.score for guess in found})

    overlaps = []
    for source in ("tokenizer", "teacher"):
        settings = replace(SHORT, steps=40, learning_rate=3e-3, **{source: str(learned[0])})
        pretrain([tmp_path / "other.txt"], tmp_path / source, settings, cache=tmp_path)
        overlaps.append((guesses(tmp_path / source) & guesses(learned[0])).total())
    assert overlaps[1] > 2 * overlaps[0]


def test_a_large_teacher_vocabulary_is_cut(corpus, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECES", 300)
    pretrain([corpus], tmp_path / "out", replace(SHORT, teacher=str(tiny_bert)), cache=tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    assert len(tokenizer) == len(weights(tmp_path / "out")["cls.predictions.bias"]) == 300
    assert tokenizer.decode(tokenizer.encode("çok [MASK]")) == "[CLS] çok [MASK] [SEP]"


def test_mistakes_are_named_before_training(corpus, tiny_bert, tmp_path):
    (tmp_path / "empty.txt").write_text("\niki söz\n")
    with pytest.raises(nezaket.InputError, match="no text of at least 5 words"):
        pretrain([tmp_path / "empty.txt"], tmp_path / "out", SHORT)
    with pytest.raises(nezaket.InputError, match="holds another model"):
        pretrain([corpus], tiny_bert, SHORT)
    with pytest.raises(nezaket.InputError, match="size among tiny"):
        PretrainSettings("huge")
