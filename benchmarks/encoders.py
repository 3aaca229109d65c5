"""Pre-training against the stock Trainer, and `embed` against sentence-transformers."""

import gzip
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from benchmarks.common import (
    CACHE,
    data,
    print_header,
    print_row,
    run_command,
    seconds,
    texts_of,
    training_file,
)
from nezaket.encoders import Encoder
from nezaket.training.encoder_names import MINILM
from nezaket.training.pretraining.pretrain import bert_config, pretrain
from nezaket.training.pretraining.settings import PretrainSettings

STEPS = 20


def stock_rate(texts, folder):
    """Batches of 128 texts padded to the longest, in bf16. Padding does not count as tokens."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    steps = STEPS // 4
    encoded = tokenizer(
        random.Random(0).sample(texts, 128 * steps), truncation=True, max_length=128
    )
    trainer = transformers.Trainer(
        transformers.BertForMaskedLM(bert_config("tiny", len(tokenizer))),
        transformers.TrainingArguments(
            folder / "stock",
            per_device_train_batch_size=128,
            max_steps=steps,
            bf16=True,
            use_cpu=True,
            save_strategy="no",
            disable_tqdm=True,
        ),
        transformers.DataCollatorForLanguageModeling(tokenizer),
        [{"input_ids": ids} for ids in encoded["input_ids"]],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    return sum(map(len, encoded["input_ids"])) / seconds(trainer.train)


def pretraining(folder):
    corpus, settings = data("unlabelled/formal/wiki-ner.txt.gz"), PretrainSettings("tiny", steps=0)
    vocabulary = folder / "vocabulary"
    pretrain([corpus], vocabulary, settings, cache=folder)
    # The corpus is tokenised by now, as the Trainer's is before its clock starts.
    taken = seconds(
        pretrain, [corpus], folder / "tiny", replace(settings, steps=STEPS), cache=folder
    )
    ours, theirs = (
        STEPS * settings.batch * settings.length / taken,
        stock_rate(texts_of(corpus), vocabulary),
    )
    print_header("Pre-training tiny", "Tokens a second")
    print_row("Nezaket", f"{ours:,.0f} ({ours / theirs:.1f} times)")
    print_row("Trainer with BertForMaskedLM", f"{theirs:,.0f}")

    print_header("Corpus", "Peak MB")
    content = gzip.decompress(corpus.read_bytes())
    for copies in (2, 20):
        (folder / "corpus.txt").write_bytes(content * copies)
        options = ("--size", "tiny", "--steps", "2", "--tokenizer", vocabulary, "--cache", folder)
        _, peak = run_command("pretrain", folder / "corpus.txt", "-o", folder / "tiny", *options)
        print_row(f"{len(content) * copies / 1e6:.0f} MB", f"{peak:.0f}")


def embedding():
    ours, theirs = Encoder(cache=CACHE), SentenceTransformer(MINILM, device="cpu")
    print_header("Texts", "Nezaket, a second", "sentence-transformers", "Times", "Mean cosine")
    for name, path in (
        ("tweets", training_file()),
        ("film reviews", data("sentiment/film-reviews.tsv")),
        ("topic sentences", data("topics/sib200.tsv")),
    ):
        texts = random.Random(0).sample(texts_of(path), 1000)
        vectors, rates = [], []
        for embed in (ours.embed, theirs.encode):
            embed(texts[:32])
            rates.append(
                len(texts) / seconds(lambda run=embed, x=texts, to=vectors: to.append(run(x)))
            )
        cosine = torch.cosine_similarity(*torch.from_numpy(np.array(vectors))).mean()
        print_row(
            name, *(f"{each:.0f}" for each in rates), f"{rates[0] / rates[1]:.1f}", f"{cosine:.4f}"
        )


if __name__ == "__main__":
    embedding()
    with tempfile.TemporaryDirectory() as scratch:
        pretraining(Path(scratch))
