"""From a recipe to a bundle: soft labels, the cheap stage, the student, export, calibration."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from nezaket.atomic import atomic_file
from nezaket.bundle import folder
from nezaket.bundle.manifest import Manifest
from nezaket.evaluation.metrics import Curve
from nezaket.runtime.ngrams import Ngrams
from nezaket.text.normalise import normalise
from nezaket.training import augment, teachers, trainer
from nezaket.training.cache import cache_folder
from nezaket.training.calibration import calibrate
from nezaket.training.card import describe, validation_figures
from nezaket.training.examples import CATEGORIES, Examples
from nezaket.training.exporting.files import network_files
from nezaket.training.networks import transformer
from nezaket.training.networks.pruning import cached_vocabulary
from nezaket.training.networks.vocabulary import Vocabulary
from nezaket.training.ngram_fit import FREEDOMS, fit_ngrams
from nezaket.training.recipe import Recipe
from nezaket.training.sources import Sources, load_sources

_log = logging.getLogger(__name__)

_SUSPECT_SHARE = 0.75  # Of the unlabelled texts chosen; the rest are drawn at random.
_EASY_TARGET, _EASY_SHARE = 0.03, 0.5  # An epoch takes at most this share of the plainly harmless.
_CATEGORY_LABEL_WEIGHT = 1.5  # Against the teachers' category at 1.
_IN_CONTEXT_SHARE = 0.06
_COPY_WEIGHT = 0.4
_WORD = re.compile(r"[\w*]+")  # N-grams see no punctuation, so only changed words make a copy.


def distill(recipe: Recipe, output: Path, cache_root: Path) -> None:
    """Build the bundle `output`. Run again with the same cache, it goes on where it stopped."""
    folder.check_replaceable(output)
    card = Path(recipe.card).read_text("utf-8") if recipe.card else None
    sources = load_sources(recipe)
    vocabulary = cached_vocabulary(recipe.student.encoder, sources.vocabulary_texts, cache_root)

    _log.info("fitting n-grams to the labels, to pick texts and words for the later stages")
    guide = cached_ngrams(Examples.join(sources.labelled), cache_root)
    panel = teacher_panel(recipe, sources, cache_root)
    examples = soft_examples(recipe, sources, guide, panel)
    del panel  # A large teacher holds gigabytes.
    _log.info("fitting the cheap stage to %d texts", len(examples))
    ngrams = cached_ngrams(with_respellings(examples, guide, recipe.seed), cache_root)
    student = train_student(recipe, examples, sources.validation, guide, vocabulary, cache_root)

    _log.info("exporting and calibrating")
    files = {
        folder.NGRAMS: ngrams.to_bytes(),
        **network_files("transformer", student, examples.texts),
    }
    manifest = Manifest(recipe.name, ["NOT", "OFF"], list(CATEGORIES), window_penalty=0.0)
    bundle = calibrate(folder.Bundle(manifest, files), sources.validation, recipe.gate_share)
    figures = validation_figures(bundle, student, sources.validation)
    _log.info("on the validation split:\n%s", figures)
    folder.save_bundle(bundle, card or describe(recipe, figures), output)


def cached_ngrams(examples: Examples, cache_root: Path) -> Ngrams:
    path = cache_folder(cache_root, "ngrams", examples, FREEDOMS) / folder.NGRAMS
    if not path.exists():
        with atomic_file(path) as file:
            file.write(fit_ngrams(examples).to_bytes())
    return Ngrams.from_bytes(path.read_bytes())


def _worth_labelling(texts: list[str], guide: Ngrams, count: int, seed: int) -> list[str]:
    """Most unlabelled text is plainly harmless, and a teacher's time is better spent elsewhere."""
    if len(texts) <= count:
        return texts
    scores = np.concatenate(
        [guide.evidence(texts[i : i + 5000])[0] for i in range(0, len(texts), 5000)]
    )
    suspect, rest = np.split(np.argsort(-scores, kind="stable"), [int(count * _SUSPECT_SHARE)])
    drawn = np.random.default_rng(seed).permutation(rest)[: count - len(suspect)]
    return [texts[row] for row in (*suspect, *drawn)]


def teacher_panel(recipe: Recipe, sources: Sources, cache_root: Path) -> list[teachers.Teacher]:
    panel = [teachers.ready_made(name, cache_root) for name in recipe.teachers]
    for settings in recipe.fine_tuned_teachers:
        vocabulary = cached_vocabulary(settings.encoder, sources.vocabulary_texts, cache_root)
        training = sources.labelled[0]
        place = cache_folder(
            cache_root, "teacher", settings, vocabulary.fingerprint, training, recipe.seed
        )
        panel.append(teachers.fine_tuned(settings, vocabulary, training, recipe.seed, place))
    return [teachers.calibrated(teacher, sources.validation) for teacher in panel]


def soft_examples(
    recipe: Recipe, sources: Sources, guide: Ngrams, panel: list[teachers.Teacher]
) -> Examples:
    """Every text that the student learns from, with labels and teachers' scores mixed."""
    parts = []
    for source, given in zip(recipe.labelled, sources.labelled, strict=True):
        soft = teachers.soft_labels(panel * (source.label_weight < 1), given.texts)
        mixed = source.label_weight * given.targets + (1 - source.label_weight) * soft.targets
        categories = _CATEGORY_LABEL_WEIGHT * given.classes + soft.classes
        categories /= categories.sum(axis=1, keepdims=True).clip(1e-9)
        parts.append(
            replace(
                given,
                targets=np.where(np.isnan(mixed), given.targets, mixed),
                classes=categories,
            )
        )
    chosen = _worth_labelling(sources.unlabelled, guide, recipe.unlabelled.count, recipe.seed)
    soft = teachers.soft_labels(panel, chosen).weighted(recipe.unlabelled.ngram_weight)
    return Examples.join([*parts, soft[~np.isnan(soft.targets)]])


def with_respellings(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    respelled = augment.respell(examples, guide, retyped_share=0.4, seed=seed)
    changed = np.array(
        [
            _WORD.findall(a) != _WORD.findall(b)
            for a, b in zip(normalise(examples.texts), respelled.texts, strict=True)
        ]
    )
    in_context = augment.in_context(examples, int(len(examples) * _IN_CONTEXT_SHARE), seed)
    return Examples.join(
        [examples, Examples.join([respelled[changed], in_context]).weighted(_COPY_WEIGHT)]
    )


def _epoch(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    drawn = np.random.default_rng(seed).random(len(examples)) < _EASY_SHARE * examples.weights
    # Labels that no teacher softened were written to be hard cases, so none of them is easy.
    easy = (examples.targets > 0) & (examples.targets < _EASY_TARGET)
    in_context = augment.in_context(examples, int(len(examples) * _IN_CONTEXT_SHARE), seed)
    return augment.respell(Examples.join([examples[drawn | ~easy], in_context]), guide, 0.25, seed)


def train_student(
    recipe: Recipe,
    examples: Examples,
    validation: Examples,
    guide: Ngrams,
    vocabulary: Vocabulary,
    cache_root: Path,
) -> trainer.Trained:
    settings = recipe.student
    epochs = [_epoch(examples, guide, recipe.seed * 1000 + n) for n in range(settings.epochs)]
    place = cache_folder(
        cache_root, "student", settings, vocabulary.fingerprint, recipe.seed, *epochs
    )
    torch.manual_seed(recipe.seed)
    model = transformer.from_pretrained(settings.encoder, vocabulary, "mean", settings.layers)
    model.pieces.sparse = True  # A step then costs nothing for the pieces that it did not see.
    student = trainer.Trained(model, vocabulary)

    def report(epoch: int) -> None:
        logits = student.logits(validation.texts)[:, 0]
        _log.info("student epoch %d: AUC %.4f", epoch + 1, Curve.of(validation.targets, logits).auc)

    schedule = trainer.Schedule(settings.learning_rate, recipe.seed, settings.batch_tokens)
    trainer.fit_once(model, vocabulary, epochs, schedule, place / "student.safetensors", report)
    return student
