"""Pre-training against the stock Trainer, and `embed` against sentence-transformers.

`workloads` prints their rates. Run by itself, this prints the memory of pre-training.
"""

import gzip
import random
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers
from sentence_transformers import SentenceTransformer

from benchmarks import limits
from benchmarks.common import (
    CACHE,
    data,
    print_header,
    print_row,
    run_command,
    seconds,
    test_file,
    texts_of,
)
from nezaket.encoders import Encoder
from nezaket.training.device import mixed_precision
from nezaket.training.encoder_names import MINILM
from nezaket.training.pretraining.pretrain import bert_config, pretrain
from nezaket.training.pretraining.settings import PretrainSettings

STEPS = 20
CORPUS = "unlabelled/formal/wiki-ner.txt.gz"
# Multiply-adds a token. Tiny's are forward and backward, with 15% of the tokens projected.
TINY_WORK, MINILM_WORK = 3 * (2 * 12 * 128**2 + 0.15 * 128 * 32_000), 12 * 12 * 384**2


def stock_rate(texts, folder):
    """Batches of 128 texts padded to the longest, in our precision. Padding does not count."""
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
            bf16=mixed_precision(torch.device("cpu"))._enabled,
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
    """Tokens a second: ours, the Trainer's and the limit in float32."""
    corpus, settings = data(CORPUS), PretrainSettings("tiny", steps=0)
    vocabulary = folder / "vocabulary"
    pretrain([corpus], vocabulary, settings, cache=folder)
    # The corpus is tokenised by now, as the Trainer's is before its clock starts.
    taken = seconds(
        pretrain, [corpus], folder / "tiny", replace(settings, steps=STEPS), cache=folder
    )
    ours = STEPS * settings.batch * settings.length / taken
    return ours, stock_rate(texts_of(corpus), vocabulary), limits.float_rate() / TINY_WORK


def embedding():
    """For each kind of text: its name, our rate, theirs, the limit and the mean cosine."""
    ours, theirs = Encoder(cache=CACHE), SentenceTransformer(MINILM, device="cpu")
    for name, path in (
        ("tweets", test_file()),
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
        tokens = np.mean(list(map(len, theirs.tokenizer(texts)["input_ids"])))
        yield name, *rates, limits.int8_rate() / (MINILM_WORK * tokens), cosine


def memory(folder):
    print_header("Corpus", "Peak MB")
    content = gzip.decompress(data(CORPUS).read_bytes())
    pretrain([data(CORPUS)], folder / "pieces", PretrainSettings("tiny", steps=0), cache=folder)
    for copies in (2, 20):
        (folder / "corpus.txt").write_bytes(content * copies)
        options = ("--size", "tiny", "--steps", "2", "--tokenizer", folder / "pieces")
        _, peak = run_command(
            "pretrain", folder / "corpus.txt", "-o", folder / "tiny", "--cache", folder, *options
        )
        print_row(f"{len(content) * copies / 1e6:.0f} MB", f"{peak:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        memory(Path(scratch))
