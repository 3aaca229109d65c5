"""Speed beside accuracy on the official test tweets, with the peers in the same run."""

import statistics

import numpy as np
from matplotlib.figure import Figure
from terlik import Terlik

import nezaket
from benchmarks import peers
from benchmarks.common import (
    ROOT,
    data,
    print_header,
    print_row,
    run_command,
    seconds,
    test_set,
    texts_of,
)
from nezaket.evaluation.metrics import macro_f1
from nezaket.runtime.stages import PROFILES

ROUNDS = 3
PUBLISHED_BERTURK = 0.807
BASELINE, PIPELINE = "BERT-base, int8 ONNX", "BERT-base, pipeline"
PIPELINE_TWEETS = 200


def compare(rows):
    """Each round loads Nezaket afresh, so not even the tokenizer remembers a word."""
    words, truth = Terlik(), np.array(rows.offensive)
    words.contains_profanity("ısınma")
    int8, pipeline = peers.int8_bert(), peers.bert_pipeline()
    rates, figures = {}, dict.fromkeys((PIPELINE, BASELINE), PUBLISHED_BERTURK)

    def measure(name, predict, texts=rows.texts):
        flagged = []
        took = seconds(lambda: flagged.append(predict(texts)))
        rates.setdefault(name, []).append(len(texts) / took)
        return flagged[0]

    for _ in range(ROUNDS):
        for profile in PROFILES:
            name = f"Nezaket `{profile}`"
            flagged = [p.offensive for p in measure(name, nezaket.load(profile=profile).predict)]
            figures[name] = macro_f1(truth, np.array(flagged))
        measure(BASELINE, int8)
        measure(PIPELINE, pipeline, rows.texts[:PIPELINE_TWEETS])
        flagged = measure("terlik", lambda texts: list(map(words.contains_profanity, texts)))
        figures["terlik"] = macro_f1(truth, np.array(flagged))

    print_header("System", "Macro-F1", "Tweets a second", "Times the baseline")
    points = {name: (statistics.median(rates[name]), f1) for name, f1 in figures.items()}
    for name, (rate, f1) in points.items():
        print_row(name, f"{f1:.3f}", f"{rate:,.0f}", f"{rate / points[BASELINE][0]:.1f}")
    return points


def plot(points, path):
    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.scatter(*point, color="#c2412d" if "Nezaket" in name else "#3d7ea6", zorder=2)
        label = name.replace("`", "").replace(", ", ",\n").replace("Nezaket ", "Nezaket\n")
        axes.annotate(label, point, (0, -7), textcoords="offset points", ha="center", va="top")
    axes.set(xscale="log", xlabel="tweets a second on two cores", ylabel="test macro-F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(0.13, 0.12)
    axes.grid(color="#e6eaee")
    figure.savefig(path, dpi=110)


def latencies(tweets):
    detector, reviews = nezaket.load(), texts_of(data("sentiment/film-reviews.tsv"))
    print_header("`balanced`", "Result")
    cold = [run_command("check", "Bu ne biçim iş ya?") for _ in range(5)]
    took, memory = statistics.median(t for t, _ in cold), max(m for _, m in cold)
    print_row("`nezaket check` from cold", f"{took:.2f} s, {memory:.0f} MB")
    median, p99 = (
        np.quantile([seconds(detector.predict, text) for text in tweets], [0.5, 0.99]) * 1000
    )
    print_row("One tweet a call", f"median {median:.2f} ms, p99 {p99:.1f} ms")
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
    plot(compare(labelled), ROOT / "docs/accuracy-and-speed.png")
    latencies(labelled.texts)
