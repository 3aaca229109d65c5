"""What a student learns from: labels mixed with scores, and texts with scores alone."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from nezaket.runtime.ngrams import Ngrams
from nezaket.training import teachers
from nezaket.training.cache import cache_folder
from nezaket.training.examples import Examples
from nezaket.training.networks.pruning import cached_vocabulary
from nezaket.training.recipe import Recipe
from nezaket.training.remix import remix
from nezaket.training.sources import Sources

_SUSPECT_SHARE = 0.75  # Of the unlabelled texts chosen; the rest are drawn at random.
_CATEGORY_LABEL_WEIGHT = 1.5  # Against the teachers' category at 1.


@dataclass(frozen=True)
class Lessons:
    real: Examples
    remixes: Examples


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


def _scored(panel: list[teachers.Teacher], texts: list[str]) -> Examples:
    soft = teachers.soft_labels(panel, texts)
    return soft[~np.isnan(soft.targets)]


def _real(
    recipe: Recipe, sources: Sources, unlabelled: list[str], panel: list[teachers.Teacher]
) -> Examples:
    parts = []
    for source, given in zip(recipe.labelled, sources.labelled, strict=True):
        soft = teachers.soft_labels(panel * (source.label_weight < 1), given.texts)
        mixed = source.label_weight * given.targets + (1 - source.label_weight) * soft.targets
        categories = _CATEGORY_LABEL_WEIGHT * given.classes + soft.classes
        categories /= categories.sum(axis=1, keepdims=True).clip(1e-9)
        targets = np.where(np.isnan(mixed), given.targets, mixed)
        parts.append(replace(given, targets=targets, classes=categories))
    rest = _scored(panel, unlabelled).weighted(recipe.unlabelled.ngram_weight)
    return Examples.join([*parts, rest])


def teach(recipe: Recipe, sources: Sources, guide: Ngrams, cache_root: Path) -> Lessons:
    """A fine-tuned teacher carries what the labels and the others know over to any text."""
    seed, validation = recipe.seed, sources.validation
    unlabelled = _worth_labelling(sources.unlabelled, guide, recipe.unlabelled.count, seed)
    panel = [
        teachers.calibrated(teachers.ready_made(name, cache_root), validation)
        for name in recipe.teachers
    ]
    known = _real(recipe, sources, unlabelled, panel)
    for settings in recipe.fine_tuned_teachers:
        vocabulary = cached_vocabulary(settings.encoder, sources.vocabulary_texts, cache_root)
        place = cache_folder(cache_root, "teacher", settings, vocabulary.fingerprint, known, seed)
        teacher = teachers.fine_tuned(settings, vocabulary, known, guide, seed, place)
        panel.append(teachers.calibrated(teacher, validation))
    remixes = remix(known, unlabelled, recipe.unlabelled.remixes, seed)
    real = _real(recipe, sources, unlabelled, panel) if recipe.fine_tuned_teachers else known
    return Lessons(real, _scored(panel, remixes))
