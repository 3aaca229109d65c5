import gzip
import re
import string

import numpy as np
import pytest
from nltk.tokenize import NLTKWordTokenizer

from nezaket.papers import offenseval
from nezaket.papers.offenseval_report import tables, voted
from nezaket.runtime.logits import logit, sigmoid
from nezaket.text.alphabet import lower
from nezaket.text.normalise import normalise
from nezaket.training.networks.word_table import split_words, word_tokenizer
from support import topic_rows, write_csv

CNN, LSTM = 0.9, 0.2


@pytest.mark.parametrize(
    ("bert", "share"),
    [
        *((each, 1.0) for each in (0.01, 0.1499, 0.8501, 0.99)),
        *((each, 0.6) for each in (0.15, 0.2, 0.30, 0.70, 0.8, 0.85)),
        *((each, 0.4) for each in (0.3001, 0.5, 0.6999)),
    ],
)
def test_the_ensemble_rule(bert, share):
    score = sigmoid(voted(logit([bert]), logit([CNN]), logit([LSTM])))
    assert score == pytest.approx([share * bert + (1 - share) / 2 * (CNN + LSTM)])


@pytest.mark.parametrize(
    "text", ["@USER @USER ILIK su, İzmir'de #YazGeldi!!", "çoook g.ü.z.e.l (5/5) - s4lak...", "?!"]
)
def test_the_papers_preprocessing_gives_nltks_tokens(text):
    bare = re.sub(f"@USER|[{re.escape(string.punctuation)}]", "", text)
    ours = split_words(word_tokenizer(), *normalise([text], "paper"))
    assert ours == NLTKWordTokenizer().tokenize(lower(bare))


def test_a_quick_run_fills_every_cell_and_resumes(tiny_bert, tmp_path, monkeypatch):
    corpus = tmp_path / "offenseval-tr-2020"
    corpus.mkdir()
    rows = [
        [n, text, "OFF" if label == "spor" else "NOT"]
        for n, (text, label) in enumerate(topic_rows(2, 150, 0)[1:])
    ]
    write_csv(
        corpus / "offenseval-tr-training-v1.tsv",
        [["id", "tweet", "subtask_a"], *rows[:120]],
        delimiter="\t",
    )
    write_csv(
        corpus / "offenseval-tr-testset-v1.tsv",
        [["id", "tweet"], *(row[:2] for row in rows[120:])],
        delimiter="\t",
    )
    write_csv(corpus / "offenseval-tr-labela-v1.tsv", [row[::2] for row in rows[120:]])
    for name in ("formal/news", "informal/chat"):
        path = tmp_path / f"unlabelled/{name}.txt.gz"
        path.parent.mkdir(parents=True)
        path.write_bytes(gzip.compress("\n".join(row[1] for row in rows).encode()))

    def run():
        return offenseval.reproduce_offenseval(
            tmp_path, tmp_path / "report.html", encoder=str(tiny_bert), quick=True, cache=tmp_path
        )

    monkeypatch.setattr(offenseval, "usable_cores", lambda: 1)
    first = run()
    assert {len(each) for each in first.logits.values()} == {24 + 30}
    assert all(np.isfinite(each).all() for each in first.logits.values())
    *_, (_, _, analysis) = tables(first)
    total, right, wrong, split, sure, _, asked, *_ = (int(row[1]) for row in analysis)
    assert total == right + wrong + split == sure + asked
    report = (tmp_path / "report.html").read_text()
    assert all(each in report for each in (".816 / .883", "<svg", "quick run"))

    monkeypatch.delattr(offenseval._Job, "run")
    assert list(tables(run())) == list(tables(first))
