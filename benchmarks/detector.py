"""Speed beside accuracy on the official test tweets, with the peers in the same run."""

import statistics

import numpy as np
from terlik import Terlik

import nezaket
from benchmarks import peers
from benchmarks.common import (
    data,
    print_header,
    print_row,
    run_command,
    seconds,
    test_set,
    texts_of,
)
from nezaket.evaluation.long_texts import long_texts
from nezaket.evaluation.metrics import macro_f1
from nezaket.runtime.stages import PROFILES

ROUNDS = 3
PUBLISHED_BERTURK = "0.807 (BERTurk, published)"
BASELINE, PIPELINE = "BERT-base, int8 ONNX Runtime", "BERT-base, transformers pipeline"
PIPELINE_TWEETS = 200


def compare(rows):
    """Each round loads Nezaket afresh, so not even the tokenizer remembers a word."""
    words, truth = Terlik(), np.array(rows.offensive)
    words.contains_profanity("ısınma")
    int8, pipeline = peers.int8_bert(), peers.bert_pipeline()
    rates, figures = {}, {}

    def measure(name, predict, texts=rows.texts):
        flagged = []
        took = seconds(lambda: flagged.append(predict(texts)))
        rates.setdefault(name, []).append(len(texts) / took)
        return flagged[0]

    for _ in range(ROUNDS):
        for profile in PROFILES:
            name = f"Nezaket `{profile}`"
            flagged = [p.offensive for p in measure(name, nezaket.load(profile=profile).predict)]
            figures[name] = f"{macro_f1(truth, np.array(flagged)):.3f}"
        measure(BASELINE, int8)
        measure(PIPELINE, pipeline, rows.texts[:PIPELINE_TWEETS])
        flagged = measure("terlik", lambda texts: list(map(words.contains_profanity, texts)))
        figures["terlik"] = f"{macro_f1(truth, np.array(flagged)):.3f}"

    print_header("System", "Macro-F1", "Tweets a second", "Times the baseline")
    for name, rate in ((name, statistics.median(each)) for name, each in rates.items()):
        times = rate / statistics.median(rates[BASELINE])
        print_row(name, figures.get(name, PUBLISHED_BERTURK), f"{rate:,.0f}", f"{times:.1f}")


def workloads(rows):
    detector, tweets = nezaket.load(), rows.texts
    reviews = texts_of(data("sentiment/film-reviews.tsv"))
    print_header("Workload, `balanced`", "Result")
    cold = [run_command("check", "Bu ne biçim iş ya?") for _ in range(5)]
    took, memory = statistics.median(t for t, _ in cold), max(m for _, m in cold)
    print_row("`nezaket check` from cold", f"{took:.2f} s, {memory:.0f} MB")
    median, p99 = (
        np.quantile([seconds(detector.predict, text) for text in tweets], [0.5, 0.99]) * 1000
    )
    print_row("One tweet a call", f"median {median:.2f} ms, p99 {p99:.1f} ms")

    def in_hundreds(texts):
        return [detector.predict(texts[start : start + 100]) for start in range(0, len(texts), 100)]

    for name, work, texts in [
        ("100 tweets a call", in_hundreds, tweets),
        ("Tweets, masked", detector.mask, tweets),
        (
            "Offensive tweets only",
            detector.predict,
            [t for t, o in zip(tweets, rows.offensive, strict=True) if o],
        ),
        (
            "Lines of up to 40 characters",
            detector.predict,
            [t for t in tweets + reviews if len(t) <= 40],
        ),
        ("Film reviews", detector.predict, reviews[::3]),
        ("Posts of 2,000 characters", detector.predict, long_texts(reviews, 500, seed=1)),
    ]:
        print_row(name, f"{len(texts) / seconds(work, texts):,.0f} a second")
    for name, text in [
        ("prose", " ".join(reviews)),
        ("one word", "".join(filter(str.isalpha, "".join(reviews)))),
        ("punctuation", "?!.,<[@&" * 12_500),
    ]:
        times = (
            f"{seconds(detector.predict, text[:size]) * 1000:.0f}" for size in (10_000, 100_000)
        )
        print_row(f"10,000 and 100,000 characters of {name}", " and ".join(times) + " ms")


if __name__ == "__main__":
    labelled = test_set()
    compare(labelled)
    workloads(labelled)
