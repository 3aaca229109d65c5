"""The models that a student learns from, and their blended soft labels."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from nezaket.atomic import atomic_file
from nezaket.bundle.folder import MANIFEST
from nezaket.errors import InputError
from nezaket.evaluation.metrics import Curve
from nezaket.runtime.detector import load
from nezaket.runtime.logits import logit, sigmoid, softmax
from nezaket.runtime.ngrams import Ngrams
from nezaket.tables.files import open_table
from nezaket.tables.header import plain
from nezaket.tables.labelled import category_of, is_offensive_label, read_columns
from nezaket.tables.table import ReadOptions
from nezaket.text.normalise import normalise
from nezaket.training import augment, trainer
from nezaket.training.cache import cache_folder
from nezaket.training.device import batch_factor
from nezaket.training.encoder_names import change_times
from nezaket.training.examples import CATEGORIES, Examples
from nezaket.training.logistic import fit_logistic
from nezaket.training.networks import pretrained, transformer
from nezaket.training.networks.vocabulary import Vocabulary
from nezaket.training.recipe import FineTuning

_log = logging.getLogger(__name__)
_TEXTS_PER_SAVE = 4000
_FEWEST_TO_CALIBRATE = 50
_NAMED_CATEGORY = 4.0  # The logit by which a stored category leads the others.

Logits = NDArray[np.float32]
Teacher = Callable[[Sequence[str]], Logits]
"""Gives [texts, 1 + categories] logits, with NaN for whatever it cannot say."""


def _without_categories(offence: Sequence[float] | NDArray[np.float64]) -> Logits:
    logits = np.full((len(offence), 1 + len(CATEGORIES)), np.nan, np.float32)
    logits[:, 0] = offence
    return logits


def score_keys(texts: Sequence[str]) -> list[str]:
    """They let scores be stored and shared without the texts."""
    return [hashlib.sha256(text.encode()).hexdigest()[:16] for text in normalise(texts)]


def cached(teacher: Teacher, folder: Path) -> Teacher:
    """No text is scored twice, in this run or a later one."""

    def logits(texts: Sequence[str]) -> Logits:
        keys = score_keys(texts)
        known: dict[str, Logits] = {}
        for path in folder.glob("scores-*.npz"):
            with np.load(path) as stored:
                known.update(zip(stored["keys"].tolist(), stored["logits"], strict=True))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        waiting = list(missing)
        size = _TEXTS_PER_SAVE * batch_factor()
        for start in tqdm(range(0, len(waiting), size), "scoring", disable=not waiting):
            part = waiting[start : start + size]
            scored = teacher([missing[key] for key in part])
            with atomic_file(folder / f"scores-{part[0]}.npz") as file:
                np.savez(file, keys=part, logits=scored)
            known.update(zip(part, scored, strict=True))
        return np.array([known[key] for key in keys], np.float32).reshape(-1, 1 + len(CATEGORIES))

    return logits


def fine_tuned(
    settings: FineTuning,
    vocabulary: Vocabulary,
    training: Examples,
    guide: Ngrams,
    seed: int,
    folder: Path,
) -> Teacher:
    """Trained only when it is first asked for a score that is not cached."""

    @cache
    def model() -> transformer.Classifier:
        torch.manual_seed(seed)
        network = transformer.from_pretrained(settings.encoder, vocabulary, "first")
        offensive = np.flatnonzero(training.targets >= 0.5)
        harmless = np.flatnonzero(training.targets < 0.5)
        np.random.default_rng(seed).shuffle(harmless)
        turns = np.resize(harmless, (settings.epochs, int(len(harmless) * settings.harmless_share)))
        epochs = [
            augment.varied(training[np.concatenate([offensive, turn])], guide, seed + number)
            for number, turn in enumerate(turns)
        ]
        network.freeze(settings.frozen_layers)
        schedule = trainer.Schedule(settings.learning_rate, seed, settings.batch_tokens)
        trainer.fit_once(network, vocabulary, epochs, schedule, folder / "teacher.safetensors")
        return network

    return cached(lambda texts: trainer.Trained(model(), vocabulary).logits(texts), folder)


def _stored(path: Path) -> Teacher:
    """A table with `score`, the texts or their `key`, and perhaps `category`."""
    with open_table(path, ReadOptions()) as table:
        names = {plain(name) for name, _ in table.fields}
    reading = ReadOptions(column="key" if "key" in names else None)
    first, cells, *named = read_columns(path, reading, "score", *names & {"category"})
    try:
        scores = np.array([cell.replace(",", ".") or "nan" for cell in cells], np.float64)
    except ValueError as error:
        raise InputError(f"the scores in {path} should be numbers ({error})") from None
    if ((scores < 0) | (scores > 1)).any():
        raise InputError(f"the scores in {path} should be probabilities from 0 to 1")
    logits = _without_categories(logit(np.append(scores, np.nan)))  # The last row is for the rest.
    for row, category in enumerate(map(category_of, named[0] if named else ())):
        if category:
            logits[row, 1:] = _NAMED_CATEGORY * np.equal(CATEGORIES, category)
    rows = {key: row for row, key in enumerate(first if "key" in names else score_keys(first))}
    return lambda asked: logits[[rows.get(key, -1) for key in score_keys(asked)]]


def _classifier(name: str) -> Teacher:
    tokenizer = pretrained.load(AutoTokenizer, name)
    model, loading = pretrained.load(
        AutoModelForSequenceClassification, name, output_loading_info=True
    )
    if loading["missing_keys"]:
        raise InputError(f"{name} is an encoder with no classifier; give it as --fine-tune")
    labels = model.config.id2label
    offensive = [
        i for i, label in labels.items() if is_offensive_label(label.removeprefix("LABEL_"))
    ]
    if not offensive:
        raise InputError(
            f"expected {name} to have a label such as OFF, found {list(labels.values())}"
        )

    @torch.no_grad()
    def logits(texts: Sequence[str]) -> Logits:
        scores = np.empty(len(texts))
        order = np.argsort([len(text) for text in texts])
        for rows in np.array_split(order, -(-len(order) // 32)):
            batch = [texts[row] for row in rows]
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            scores[rows] = model(**inputs).logits.double().softmax(-1)[:, offensive].sum(-1).numpy()
        return _without_categories(logit(scores))

    return logits


def ready_made(name: str, cache_root: Path) -> Teacher:
    """A file of scores, a bundle (`shipped` too), or a classifier on the hub or in a folder."""
    path = Path(name)
    if path.is_file():
        return _stored(path)
    if name == "shipped" or (path / MANIFEST).exists():
        detector = load(None if name == "shipped" else path, profile="accurate")
        if (count := len(detector.labels)) > 2:
            raise InputError(f"a teacher should have two labels, and {name} has {count}")
        return cached(
            lambda texts: _without_categories(logit([p.score for p in detector.predict(texts)])),
            cache_folder(cache_root, "teacher", detector.version),
        )
    changed = change_times(name)
    return cached(_classifier(name), cache_folder(cache_root, "teacher", name, changed))


def calibrated(teacher: Teacher, validation: Examples) -> Teacher:
    checked = teacher(validation.texts)[:, 0]
    known = ~np.isnan(checked)
    labels = validation.targets[known]
    if len(labels) < _FEWEST_TO_CALIBRATE or not 0 < labels.mean() < 1:
        return teacher
    _log.info("a teacher has a validation AUC of %.4f", Curve.of(labels, checked[known]).auc)
    bias, slope = fit_logistic([checked[known]], labels)

    def logits(texts: Sequence[str]) -> Logits:
        found = teacher(texts)
        found[:, 0] = bias + slope * found[:, 0]
        return found

    return logits


def soft_labels(teachers: Sequence[Teacher], texts: Sequence[str]) -> Examples:
    """The mean of the teachers' logits; NaN where none has one."""
    shape = (len(teachers), len(texts), 1 + len(CATEGORIES))
    opinions = np.array([teacher(texts) for teacher in teachers]).reshape(shape)
    counts = (~np.isnan(opinions)).sum(axis=0)
    mean = np.nansum(opinions, axis=0) / np.where(counts, counts, np.nan)
    categories = np.nan_to_num(softmax(mean[:, 1:])).astype(np.float32)
    return replace(
        Examples.of(texts), targets=sigmoid(mean[:, 0]).astype(np.float32), classes=categories
    )
