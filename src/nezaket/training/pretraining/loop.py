"""The pre-training loop, on one process or several. Every step follows from the seed alone."""

import time
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn
from tqdm import tqdm

from nezaket.atomic import atomic_file
from nezaket.training import trainer
from nezaket.training.device import mixed_precision
from nezaket.training.pretraining.corpus import Batch, TokenFile
from nezaket.training.pretraining.settings import POSITIONS, PretrainSettings

History = list[tuple[int, float, float]]
"""A step, the mean training loss since the last entry, and the held-out loss."""

_LONG_EVERY = 10  # One step in ten has the longest sequences, so that every position is learned.
_TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 16384}
_HELD_OUT_TOKENS = 8192
_ENTRIES, _FEWEST_STEPS_AN_ENTRY = 100, 10


class Loop:
    def __init__(
        self, accelerator: Accelerator, objective: nn.Module, settings: PretrainSettings
    ) -> None:
        self._accelerator, self._settings = accelerator, settings
        self._objective = objective.to(accelerator.device)
        self._shared = accelerator.prepare_model(objective)
        self._optimiser = torch.optim.Adam(objective.parameters(), fused=True)

    def _losses(self, model: nn.Module, batch: Batch, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        device = self._accelerator.device
        parts = (torch.from_numpy(each[rows]).to(device) for each in vars(batch).values())
        with mixed_precision(device):
            losses: tuple[Tensor, Tensor] = model(*parts)
        return losses

    def _shares(self, batch: Batch, processes: int) -> list[np.ndarray]:
        """Groups of rows that fit in memory or cache, as many for each process."""
        limit = _TOKENS_AT_ONCE.get(self._accelerator.device.type, _TOKENS_AT_ONCE["cpu"])
        each = min(-(-batch.truth.size // (limit * processes)), len(batch.truth) // processes)
        return np.array_split(np.arange(len(batch.truth)), each * processes)

    def _step(self, text: TokenFile, step: int, steps: int) -> float:
        accelerator, settings = self._accelerator, self._settings
        processes = accelerator.num_processes
        length = POSITIONS if step % _LONG_EVERY == 0 else settings.length
        count = max(processes, settings.batch * settings.length // length)
        batch = text.batch((settings.seed, step), count, length)
        mine = list(enumerate(self._shares(batch, processes)))[
            accelerator.process_index :: processes
        ]
        masks, total = int(batch.masked.sum()), torch.zeros((), device=accelerator.device)
        for number, rows in mine:
            torch.manual_seed(hash((settings.seed, step, number)))
            with nullcontext() if number == mine[-1][0] else accelerator.no_sync(self._shared):
                loss, guessing = self._losses(self._shared, batch, rows)
                accelerator.backward(loss * processes / masks)  # Processes' gradients are averaged.
            total += guessing
        torch.nn.utils.clip_grad_norm_(self._objective.parameters(), 1.0, foreach=True)
        rate = settings.learning_rate * trainer.rate_share(step, steps)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return float(accelerator.reduce(total, "sum")) / masks

    @torch.no_grad()
    def _held_out_loss(self, text: TokenFile) -> float:
        if not text.tokens:
            return float("nan")
        length = self._settings.length
        batch = text.batch((0,), min(_HELD_OUT_TOKENS, text.tokens) // length + 1, length)
        self._objective.eval()
        total = sum(
            self._losses(self._objective, batch, rows)[1] for rows in self._shares(batch, 1)
        )
        self._objective.train()
        return float(total) / int(batch.masked.sum())

    def run(self, text: TokenFile, held_out: TokenFile, steps: int, checkpoint: Path) -> History:
        done, history, recent = 0, History(), list[float]()
        if checkpoint.exists():
            saved = torch.load(checkpoint, "cpu", weights_only=True)
            self._objective.load_state_dict(saved["model"])
            self._optimiser.load_state_dict(saved["optimiser"])
            done, history, recent = saved["progress"]
        self._objective.train()
        is_main, saved_at = self._accelerator.is_main_process, time.monotonic()
        remaining = range(done + 1, steps + 1)
        progress = tqdm(
            remaining, "pre-training", steps, initial=done, mininterval=2, disable=not is_main
        )
        for step in progress:
            recent.append(self._step(text, step, steps))
            if step % max(_FEWEST_STEPS_AN_ENTRY, steps // _ENTRIES) == 0 or step == steps:
                history.append((step, float(np.mean(recent)), self._held_out_loss(held_out)))
                progress.set_postfix_str(f"loss {history[-1][1]:.3f}", refresh=False)
                recent = []
            is_due = time.monotonic() - saved_at > trainer.CHECKPOINT_SECONDS
            if is_main and (is_due or step == steps):
                state = {
                    "model": self._objective.state_dict(),
                    "optimiser": self._optimiser.state_dict(),
                    "progress": (step, history, recent),
                }
                with atomic_file(checkpoint) as file:
                    torch.save(state, file)
                saved_at = time.monotonic()
        return history
