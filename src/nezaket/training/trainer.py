"""Fits and runs a transformer classifier: seeded, with progress, and resuming after a kill."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.text.normalise import normalise
from nezaket.training.examples import Examples
from nezaket.training.transformer import Classifier
from nezaket.training.vocabulary import Vocabulary

_CHECKPOINT_SECONDS = 240
_MAX_TOKENS = 128
_CATEGORY_WEIGHT = 0.3
_WARM_UP = 0.06

Rows = NDArray[np.int32]


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    batch_tokens: int
    seed: int
    frozen_layers: int = 0


def _encode(vocabulary: Vocabulary, texts: Sequence[str]) -> list[Rows]:
    return [rows[:_MAX_TOKENS] for rows in vocabulary.encode(normalise(texts))]


def _batches(encoded: Sequence[Rows], tokens: int, order: NDArray[np.int64]) -> list[list[int]]:
    """Batches of about `tokens` tokens, each of texts of like length, so little is padding."""
    batches: list[list[int]] = [[]]
    for index in sorted(order.tolist(), key=lambda i: len(encoded[i])):
        if batches[-1] and (len(batches[-1]) + 1) * len(encoded[index]) > tokens:
            batches.append([])
        batches[-1].append(index)
    return batches


def _forward(model: Classifier, encoded: Sequence[Rows], batch: Sequence[int]) -> Tensor:
    padded = np.full((len(batch), max(len(encoded[i]) for i in batch)), -1)
    for row, index in zip(padded, batch, strict=True):
        row[: len(encoded[index])] = encoded[index]
    logits: Tensor = model(torch.from_numpy(padded))
    return logits


def _mixed_precision() -> torch.autocast:
    """bf16 where the processor has it; elsewhere it would be emulated, and slow."""
    capabilities = torch.cpu.get_capabilities()
    native = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


def _loss(logits: Tensor, examples: Examples, batch: list[int]) -> Tensor:
    targets = torch.from_numpy(examples.targets[batch])
    offence = functional.binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="none")
    categories = torch.from_numpy(examples.categories[batch])
    category = -(categories * logits[:, 1:].log_softmax(-1)).sum(-1)
    return (offence + _CATEGORY_WEIGHT * targets * category).sum()


def fit(
    model: Classifier,
    vocabulary: Vocabulary,
    epochs: Sequence[Examples],
    schedule: Schedule,
    checkpoint: Path,
    after_epoch: Callable[[int], None] = lambda epoch: None,
) -> None:
    """Train on each item of `epochs` once, going on from `checkpoint` if it exists."""
    random = np.random.default_rng(schedule.seed)
    encoded = [_encode(vocabulary, epoch.texts) for epoch in epochs]
    steps: list[tuple[int, list[int]]] = []
    for number, rows in enumerate(encoded):
        batches = _batches(rows, schedule.batch_tokens, random.permutation(len(rows)))
        steps += [(number, batches[i]) for i in random.permutation(len(batches))]
    # Each text weighs the same, whether its batch is of many short texts or a few long ones.
    mean_batch = sum(map(len, epochs)) / len(steps)

    model.freeze(schedule.frozen_layers)
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimiser = torch.optim.AdamW(trained.values(), betas=(0.9, 0.98), eps=1e-6, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        model.load_state_dict(saved["model"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    saved_at, mean_loss = time.monotonic(), 0.7
    progress = tqdm(steps[done:], checkpoint.stem, len(steps), initial=done, mininterval=10)
    for number, batch in progress:
        done += 1
        share = done / (len(steps) + 1)
        rate = schedule.learning_rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        optimiser.param_groups[0]["lr"] = rate
        with _mixed_precision():
            logits = _forward(model, encoded[number], batch)
        loss = _loss(logits, epochs[number], batch) / mean_batch
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        mean_loss += 0.02 * (loss.item() - mean_loss)
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if done == len(steps) or steps[done][0] != number:
            after_epoch(number)
        if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
            with atomic_file(checkpoint) as file:
                state = {"model": trained, "optimiser": optimiser.state_dict(), "done": done}
                torch.save(state, file)
            saved_at = time.monotonic()


def fit_once(
    model: Classifier,
    vocabulary: Vocabulary,
    epochs: Sequence[Examples],
    schedule: Schedule,
    weights: Path,
    after_epoch: Callable[[int], None] = lambda epoch: None,
) -> None:
    """Load `weights` if an earlier run finished; otherwise train, and save them."""
    if weights.exists():
        model.load_state_dict(load_file(weights))
        return
    checkpoint = weights.with_suffix(".checkpoint")
    fit(model, vocabulary, epochs, schedule, checkpoint, after_epoch)
    with atomic_file(weights) as file:
        file.write(save(model.state_dict()))
    checkpoint.unlink(missing_ok=True)


def logits_of(
    model: Classifier, vocabulary: Vocabulary, texts: Sequence[str], *, exact: bool = False
) -> NDArray[np.float32]:
    """[texts, 1 + categories]; `exact` computes in float32 on every processor."""
    encoded = _encode(vocabulary, texts)
    logits = np.empty((len(texts), model.head.out_features), np.float32)
    with torch.no_grad(), torch.autocast("cpu", enabled=False) if exact else _mixed_precision():
        for batch in _batches(encoded, 1024, np.arange(len(texts))):
            logits[batch] = _forward(model, encoded, batch).numpy()
    return logits
