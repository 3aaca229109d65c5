"""Every interface in one table, each beside its peer and this CPU's limit. Needs wrk."""

import random
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nezaket
from benchmarks import encoders, limits, peers, scan, service
from benchmarks.common import (
    NEZAKET,
    data,
    print_header,
    print_row,
    run_command,
    seconds,
    test_set,
    texts_of,
)
from nezaket.evaluation.long_texts import long_texts

_PEER_CHARACTERS, _LIMIT_TEXTS, _SCANNED_ROWS = 20_000, 3528, 20_000
_BERT = "int8 BERT-base"
_COLD_BERT = """
import os, sys, numpy
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
onnxruntime.InferenceSession(sys.argv[1]).run(
    None, dict.fromkeys(["input_ids", "attention_mask"], numpy.ones((1, 8), "int64")))
"""


def report(name, ours, peer, theirs, limit=None):
    rates = (f"{each:,.0f}" if each >= 10 else f"{each:.1f}" for each in (ours, theirs))
    share = f"{ours / limit:.0%}" if limit else ""
    print_row(name, next(rates), f"{peer}: {next(rates)}", f"{ours / theirs:.1f}", share)


def rate(work, texts, size):
    calls = [texts[start : start + size] for start in range(0, len(texts), size)]
    return len(texts) / seconds(lambda: list(map(work, calls)))


def predicting(rows):
    """Gives the peer's rate and the limit for tweets."""
    bert, tweets = peers.int8_bert(), rows.texts
    reviews = texts_of(data("sentiment/film-reviews.tsv"))
    rude = [text for text, offensive in zip(tweets, rows.offensive, strict=True) if offensive]
    predict, whole = nezaket.Detector.predict, sys.maxsize
    for name, work, texts, size in [
        ("one tweet a call", predict, tweets, 1),
        ("100 tweets a call", predict, tweets, 100),
        ("chat lines", predict, [t for t in tweets + reviews if len(t) <= 40], whole),
        ("posts of 2,000 characters", predict, long_texts(reviews, 500, seed=1), whole),
        ("film reviews, mostly clean", predict, reviews[::3], whole),
        ("offensive tweets", predict, rude, whole),
        ("all test tweets", predict, tweets, whole),
        ("the same with spans", partial(predict, spans=True), tweets, whole),
        ("the same masked", nezaket.Detector.mask, tweets, whole),
        ("100,000 tweets", predict, scan.texts(0, 100_000), whole),
    ]:
        count = _PEER_CHARACTERS * len(texts) // sum(map(len, texts))
        theirs = rate(bert, random.Random(0).sample(texts, min(count, len(texts))), size)
        limit = limits.detector_rate(texts[:_LIMIT_TEXTS])
        ours = rate(partial(work, nezaket.load()), texts, size)  # Its tokenizer remembers no word.
        report(f"`predict`, {name}", ours, _BERT, theirs, limit)
    return theirs, limit


def serving(tweets, limit):
    bodies = [{"text": text} for text in tweets]
    with service.started(service.PLAIN_SERVICE) as (_, url):
        theirs = service.load(url, bodies, 64)[0]
    with service.started([*NEZAKET, "serve", "--port", "0"]) as (_, url):
        ours = service.load(url, bodies, 64)[0]
    report("HTTP, one tweet a request", ours, "FastAPI and a pipeline", theirs, limit)


def main(folder):
    rows = test_set()
    print_header("Workload", "A second", "Peer", "Times", "Share of the limit")
    theirs, limit = predicting(rows)
    for ending in scan.FORMATS:
        source = scan.input_file(ending, _SCANNED_ROWS)
        took, _ = run_command("scan", source, "-o", folder / f"out.{ending}")
        report(f"`scan`, {ending}", _SCANNED_ROWS / took, _BERT, theirs, limit)
    cold = statistics.median(run_command("check", "Bu ne biçim iş ya?")[0] for _ in range(5))
    command = [sys.executable, "-c", _COLD_BERT, peers.FOLDER / "int8.onnx"]
    report("`check` from cold", 1 / cold, _BERT, 1 / seconds(subprocess.check_call, command))
    serving(rows.texts, limit)
    for name, ours, theirs, limit, cosine in encoders.embedding():
        report(
            f"`embed`, {name} (cosine {cosine:.3f})", ours, "sentence-transformers", theirs, limit
        )
    ours, theirs, limit = encoders.pretraining(folder)
    report("`pretrain`, tokens of tiny", ours, "stock Trainer", theirs, limit)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
