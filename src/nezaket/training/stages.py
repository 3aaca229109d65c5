"""Trains each kind of network on a task, and keeps the epoch that does best on validation."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from nezaket.evaluation.metrics import macro_f1_of_labels
from nezaket.runtime.logits import label_probabilities
from nezaket.training import trainer
from nezaket.training.cache import cache_folder
from nezaket.training.exporting.files import faithful_transformer_files, network_files
from nezaket.training.logistic import fit_logistic, fit_softmax
from nezaket.training.networks import recurrent, transformer
from nezaket.training.networks.pruning import cached_vocabulary
from nezaket.training.networks.word_table import word_table
from nezaket.training.recipe import Student
from nezaket.training.settings import RECURRENT, Settings
from nezaket.training.task import Task
from nezaket.training.trainer import Trained

_log = logging.getLogger(__name__)

_FEWEST_STEPS = 200  # A few hundred rows need more epochs than a corpus does.
_NARROW = 384  # A narrower encoder has most of its weights in its embeddings, which then learn too.


def _fit(
    name: str, stage: Trained, task: Task, epochs: int, schedule: trainer.Schedule, folder: Path
) -> Trained:
    truth = task.validation.label_numbers()

    def merit(epoch: int) -> float:
        probabilities = label_probabilities(stage.logits(task.validation.texts), task.is_binary)
        macro_f1 = macro_f1_of_labels(truth, probabilities.argmax(axis=1), len(task.labels))
        loss = -np.log(probabilities[np.arange(len(truth)), truth] + 1e-9).mean()
        _log.info("%s, epoch %d: macro-F1 %.3f, loss %.3f", name, epoch + 1, macro_f1, loss)
        return float(macro_f1 - 1e-4 * loss)  # The loss breaks ties, as in the first epochs.

    inputs = (epochs, schedule, task.training, task.validation, stage.vocabulary.preprocessing)
    weights = cache_folder(folder, "run", *inputs) / f"{name}.safetensors"
    trainer.fit_once(
        stage.model, stage.vocabulary, [task.training] * epochs, schedule, weights, merit
    )
    return stage


def train_transformer(task: Task, settings: Settings, cache: Path) -> Trained:
    """A cascade's transformer is cut down like the shipped one. The others follow the paper."""
    student = Student() if settings.kind == "cascade" else None
    encoder = settings.encoder_name or ""
    vocabulary = cached_vocabulary(encoder, task.training.texts, cache)
    vocabulary = replace(vocabulary, preprocessing=settings.preprocessing)
    torch.manual_seed(settings.seed)
    model = transformer.from_pretrained(
        encoder,
        vocabulary,
        "mean" if student else "first",
        student.layers if student else None,
        task.training.classes.shape[1],
    )
    if model.shape.width >= _NARROW or settings.frozen_layers:
        model.freeze(settings.frozen_layers)
    # The paper's 2e-5 at BERT-base's width; narrower encoders take larger steps.
    rate = settings.learning_rate or min(2e-5 * (768 / model.shape.width) ** 2, 5e-4)
    schedule = trainer.Schedule(rate, settings.seed, batch_tokens=4096, batch_rows=32, patience=3)
    epochs = settings.epochs or int(np.clip(_FEWEST_STEPS * 32 / len(task.training), 4, 12))
    start = (model.shape, model.layers[0].state_dict()["merge.bias"].tolist())
    folder = cache_folder(
        cache, "transformer", vocabulary.fingerprint, start, settings.frozen_layers
    )
    return _fit("transformer", Trained(model, vocabulary), task, epochs, schedule, folder)


def train_recurrent(kind: str, task: Task, settings: Settings, cache: Path) -> Trained:
    vectors = Path(settings.vectors) if settings.vectors else None
    table = word_table(task.training.texts, vectors, settings.preprocessing, settings.seed)
    frozen = settings.vectors is not None and not settings.train_vectors
    folder = cache_folder(cache, kind, table.fingerprint, frozen)
    torch.manual_seed(settings.seed)
    model = recurrent.NETWORKS[kind](
        torch.from_numpy(table.vectors), frozen, task.training.classes.shape[1]
    )
    schedule = trainer.Schedule(
        (settings.kind == kind and settings.learning_rate) or 1e-3,
        settings.seed,
        batch_rows=32 if kind == "cnn-lstm" else 16,
        decay=False,
        patience=5,
    )
    stage = Trained(model, table.vocabulary)
    return _fit(kind, stage, task, settings.epochs or 20, schedule, folder)


def _calibrate_head(stage: Trained, task: Task) -> None:
    """The calibration goes into the last layer's weights, so a bundle needs no field for it."""
    logits, truth = stage.logits(task.validation.texts), task.validation.label_numbers()
    rows, bias = slice(0, 1) if task.is_binary else slice(1, None), np.zeros(1)
    if task.is_binary:
        bias[0], scale = fit_logistic([logits[:, 0]], truth)
    else:
        bias, (scale,) = fit_softmax([logits[:, 1:]], truth)
    head = stage.model.head
    with torch.no_grad():
        head.weight[rows] *= scale
        head.bias[rows] = head.bias[rows] * scale + head.bias.new_tensor(bias)


def train_networks(task: Task, settings: Settings, cache: Path) -> dict[str, bytes]:
    """The bundle files of all the networks that the kind has."""
    kinds = {"cascade": ("transformer",), "ensemble": ("transformer", *RECURRENT)}
    files: dict[str, bytes] = {}
    for kind in kinds.get(settings.kind, (settings.kind,)):
        if kind == "transformer":
            stage = train_transformer(task, settings, cache)
        else:
            stage = train_recurrent(kind, task, settings, cache)
        if settings.kind != "ensemble":  # The paper's rule is about the models' own scores.
            _calibrate_head(stage, task)
        _log.info("exporting %s", kind)
        texts, unseen = task.training.texts, task.validation.texts
        if kind == "transformer":
            files |= faithful_transformer_files(stage, texts, unseen, task.is_binary)
        else:
            files |= network_files(kind, stage, texts)
    return files
