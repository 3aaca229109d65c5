"""Fits and runs a network: seeded, with progress, stopping early, and resuming after a kill."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.runtime.encoding import Encoded, Rows
from nezaket.training.device import batch_factor, best_device, mixed_precision
from nezaket.training.examples import Examples
from nezaket.training.networks.network import Network
from nezaket.training.networks.vocabulary import Vocabulary

CHECKPOINT_SECONDS = 240
_CATEGORY_WEIGHT = 0.3
_WARM_UP = 0.06

AfterEpoch = Callable[[int], float | None]
"""Is told the epoch. If it gives a merit, the weights of the best epoch are the ones kept."""


@dataclass(frozen=True)
class Schedule:
    learning_rate: float
    seed: int
    batch_tokens: float = math.inf
    batch_rows: float = math.inf
    decay: bool = True
    """AdamW with a warm-up and a linear decay, in place of plain Adam."""
    patience: float = math.inf
    """Training ends after this many epochs with no better merit."""


def rate_share(done: int, steps: int, warm_up: float = _WARM_UP) -> float:
    """The share of the full learning rate at a step: it rises, then falls in a straight line."""
    share = done / (steps + 1)
    return min(share / warm_up, (1 - share) / (1 - warm_up))


def _batches(
    model: Network, parts: Sequence[Rows], schedule: Schedule, order: NDArray[np.int64]
) -> list[list[int]]:
    """Each batch is of texts of like length, so little or none of it is padding."""
    batches: list[list[int]] = []
    for index in sorted(order.tolist(), key=lambda i: len(parts[i])):
        last, length = batches[-1] if batches else [], len(parts[index])
        fits = len(last) < schedule.batch_rows and (len(last) + 1) * length <= schedule.batch_tokens
        if last and fits and (model.is_large or len(parts[last[0]]) == length):
            last.append(index)
        else:
            batches.append([index])
    return batches


def _forward(
    model: Network, parts: Sequence[Rows], batch: Sequence[int], exact: bool = False
) -> Tensor:
    padded = np.full((len(batch), max(len(parts[i]) for i in batch)), -1)
    for row, index in zip(padded, batch, strict=True):
        row[: len(parts[index])] = parts[index]
    device = model.head.weight.device
    with mixed_precision(device, model.is_large and not exact):
        logits: Tensor = model(torch.from_numpy(padded).to(device))
    return logits


def _loss(logits: Tensor, examples: Examples, rows: NDArray[np.intp]) -> Tensor:
    targets, classes = (
        torch.from_numpy(each[rows]).to(logits.device)
        for each in (examples.targets, examples.classes)
    )
    chosen = -(classes * logits[:, 1:].log_softmax(-1)).sum(-1)
    if np.isnan(examples.targets[rows[0]]):
        return chosen.sum()
    positive = functional.binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="none")
    return (positive + _CATEGORY_WEIGHT * targets * chosen).sum()


class _Run:
    """Everything that changes during training, and so all that a checkpoint holds."""

    def __init__(self, model: Network, schedule: Schedule) -> None:
        self.model, self.schedule = model, schedule
        self.trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
        table = model.pieces.weight if model.pieces.sparse else None
        self._dense = [each for each in self.trained.values() if each is not table]
        adamw: dict[str, Any] = {"betas": (0.9, 0.98), "eps": 1e-6}
        options = adamw if schedule.decay else {"weight_decay": 0.0}
        self._optimisers: dict[str, torch.optim.Optimizer] = {
            "optimiser": torch.optim.AdamW(self._dense, fused=True, **options)
        }
        if table is not None and table.requires_grad:
            self._optimisers["sparse"] = torch.optim.SparseAdam([table])
        self.done = 0
        self.merits: list[float] = []
        self.best: dict[str, Tensor] = {}

    def step(self, loss: Tensor, steps: int) -> None:
        self.done += 1
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._dense, 1.0, foreach=True)
        share = rate_share(self.done, steps) if self.schedule.decay else 1.0
        for optimiser in self._optimisers.values():
            optimiser.param_groups[0]["lr"] = self.schedule.learning_rate * share
            optimiser.step()
            optimiser.zero_grad()

    def is_spent(self, merit: float) -> bool:
        """Notes an epoch's merit, and says whether the patience has run out."""
        if merit > max(self.merits, default=-math.inf):
            self.best = {name: each.detach().clone() for name, each in self.trained.items()}
        self.merits.append(merit)
        return len(self.merits) - 1 - int(np.argmax(self.merits)) >= self.schedule.patience

    def save(self, checkpoint: Path) -> None:
        state = {name: optimiser.state_dict() for name, optimiser in self._optimisers.items()}
        progress = {"done": self.done, "merits": self.merits, "best": self.best}
        with atomic_file(checkpoint) as file:
            torch.save({"model": self.trained, **state, **progress}, file)

    def load(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        self.model.load_state_dict(saved.pop("model"), strict=False)
        for name, optimiser in self._optimisers.items():
            optimiser.load_state_dict(saved.pop(name))
        vars(self).update(saved)


def fit(
    model: Network,
    vocabulary: Vocabulary,
    epochs: Sequence[Examples],
    schedule: Schedule,
    checkpoint: Path,
    after_epoch: AfterEpoch = lambda epoch: None,
) -> None:
    """Train on each item of `epochs` once, going on from `checkpoint` if it exists."""
    random = np.random.default_rng(schedule.seed)
    encoded: list[Encoded] = []
    steps: list[tuple[int, list[int]]] = []
    for number, epoch in enumerate(epochs):
        repeated = number and epoch is epochs[number - 1]
        encoded.append(encoded[-1] if repeated else vocabulary.encode(epoch.texts))
        parts = encoded[-1].parts
        batches = _batches(model, parts, schedule, random.permutation(len(parts)))
        steps += [(number, batches[i]) for i in random.permutation(len(batches))]
    # Each text weighs the same, whether its batch is of many short texts or a few long ones.
    mean_batch = sum(len(each.parts) for each in encoded) / len(steps)

    run = _Run(model.to(best_device()).train(), schedule)
    if checkpoint.exists():
        run.load(checkpoint)
    saved_at, mean_loss = time.monotonic(), 0.7
    with tqdm(None, checkpoint.stem, len(steps), initial=run.done, mininterval=2) as progress:
        for number, batch in steps[run.done :]:
            if not model.is_large:  # Dropout must be the same in a resumed run.
                torch.default_generator.manual_seed(schedule.seed * len(steps) + run.done)
            logits = _forward(model, encoded[number].parts, batch)
            loss = _loss(logits, epochs[number], encoded[number].owners[batch]) / mean_batch
            run.step(loss, len(steps))
            mean_loss += 0.02 * (loss.item() - mean_loss)
            progress.set_postfix_str(f"loss {mean_loss:.3f}", refresh=False)
            progress.update()
            if run.done == len(steps) or steps[run.done][0] != number:
                merit = after_epoch(number)
                if merit is not None and run.is_spent(merit):
                    break
                model.train()
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                run.save(checkpoint)
                saved_at = time.monotonic()
    model.load_state_dict(run.best, strict=False)


def fit_once(
    model: Network,
    vocabulary: Vocabulary,
    epochs: Sequence[Examples],
    schedule: Schedule,
    weights: Path,
    after_epoch: AfterEpoch = lambda epoch: None,
) -> None:
    """Load `weights` if an earlier run finished; otherwise train, and save them."""
    if weights.exists():
        model.load_state_dict(load_file(weights))
        return
    checkpoint = weights.with_suffix(".checkpoint")
    fit(model, vocabulary, epochs, schedule, checkpoint, after_epoch)
    with atomic_file(weights) as file:
        file.write(save({name: each.cpu() for name, each in model.state_dict().items()}))
    checkpoint.unlink(missing_ok=True)


@dataclass(frozen=True)
class Trained:
    model: Network
    vocabulary: Vocabulary

    def logits(self, texts: Sequence[str], *, exact: bool = False) -> NDArray[np.float32]:
        """[texts, 1 + classes]; `exact` computes in float32 on every processor."""
        model, encoded = self.model.to(best_device()).eval(), self.vocabulary.encode(texts)
        parts = encoded.parts
        logits = np.empty((len(parts), model.head.out_features), np.float32)
        limits = Schedule(0, 0, 1024 * batch_factor())
        with torch.no_grad():
            for batch in _batches(model, parts, limits, np.arange(len(parts))):
                logits[batch] = _forward(model, parts, batch, exact).cpu().numpy()
        return encoded.mean_for_each_text(logits).astype(np.float32)
