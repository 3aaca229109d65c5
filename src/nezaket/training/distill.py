"""From a recipe to a bundle: soft labels, the cheap stage, the student, export, calibration."""

import logging
from pathlib import Path

import numpy as np
import torch

from nezaket.atomic import atomic_file
from nezaket.bundle import folder
from nezaket.bundle.manifest import Manifest
from nezaket.evaluation.metrics import Curve
from nezaket.runtime.ngrams import Ngrams
from nezaket.training import augment, trainer
from nezaket.training.cache import cache_folder
from nezaket.training.calibration import calibrate
from nezaket.training.card import describe, validation_figures
from nezaket.training.examples import CATEGORIES, Examples
from nezaket.training.exporting.files import network_files
from nezaket.training.lessons import Lessons, teach
from nezaket.training.networks import transformer
from nezaket.training.networks.merging import with_merged_pieces
from nezaket.training.networks.pruning import cached_vocabulary
from nezaket.training.ngram_fit import FREEDOMS, fit_ngrams
from nezaket.training.recipe import Recipe
from nezaket.training.sources import Sources, load_sources

_log = logging.getLogger(__name__)

_EASY_TARGET, _EASY_SHARE = 0.03, 0.5  # An epoch takes at most this share of the plainly harmless.
_NGRAM_REMIXES, _REMIX_WEIGHT = 400_000, 0.2


def distill(recipe: Recipe, output: Path, cache_root: Path) -> None:
    """Build the bundle `output`. Run again with the same cache, it goes on where it stopped."""
    folder.check_replaceable(output)
    card = Path(recipe.card).read_text("utf-8") if recipe.card else None
    sources = load_sources(recipe)
    _log.info("fitting n-grams to the labels, to pick texts and words for the later stages")
    guide = cached_ngrams(Examples.join(sources.labelled), cache_root)
    lessons = teach(recipe, sources, guide, cache_root)
    _log.info("fitting the cheap stage")
    ngrams = cached_ngrams(ngram_examples(lessons, guide, recipe.seed), cache_root)
    student = train_student(recipe, sources, lessons, guide, cache_root)

    _log.info("exporting and calibrating")
    bundle = assemble(recipe, ngrams, student, lessons.real.texts, sources.validation)
    figures = validation_figures(bundle, student, sources.validation)
    _log.info("on the validation split:\n%s", figures)
    folder.save_bundle(bundle, card or describe(recipe, figures), output)


def assemble(
    recipe: Recipe, ngrams: Ngrams, student: trainer.Trained, texts: list[str], validation: Examples
) -> folder.Bundle:
    files = {folder.NGRAMS: ngrams.to_bytes(), **network_files("transformer", student, texts)}
    manifest = Manifest(recipe.name, ["NOT", "OFF"], list(CATEGORIES), window_penalty=0.0)
    return calibrate(folder.Bundle(manifest, files), validation, recipe.gate_share)


def cached_ngrams(examples: Examples, cache_root: Path) -> Ngrams:
    path = cache_folder(cache_root, "ngrams", examples, FREEDOMS) / folder.NGRAMS
    if not path.exists():
        with atomic_file(path) as file:
            file.write(fit_ngrams(examples).to_bytes())
    return Ngrams.from_bytes(path.read_bytes())


def ngram_examples(lessons: Lessons, guide: Ngrams, seed: int) -> Examples:
    remixes = lessons.remixes[:_NGRAM_REMIXES].weighted(_REMIX_WEIGHT)
    return Examples.join([augment.with_copies(lessons.real, guide, seed), remixes])


def student_epoch(recipe: Recipe, lessons: Lessons, guide: Ngrams, number: int) -> Examples:
    """The real texts, with a share of the remixes that no other epoch has."""
    real, seed = lessons.real, recipe.seed * 1000 + number
    drawn = np.random.default_rng(seed).random(len(real)) < _EASY_SHARE * real.weights
    # Labels that no teacher softened were written to be hard cases, so none of them is easy.
    easy = (real.targets > 0) & (real.targets < _EASY_TARGET)
    remixes = lessons.remixes[number :: recipe.student.epochs]
    return augment.varied(Examples.join([real[drawn | ~easy], remixes]), guide, seed)


def new_student(recipe: Recipe, sources: Sources, cache_root: Path) -> trainer.Trained:
    settings = recipe.student
    vocabulary = cached_vocabulary(settings.encoder, sources.vocabulary_texts, cache_root)
    typical = [text for source in sources.labelled for text in source.texts]
    vocabulary = with_merged_pieces(vocabulary, typical, settings.new_pieces)
    torch.manual_seed(recipe.seed)
    model = transformer.from_pretrained(settings.encoder, vocabulary, "mean", settings.layers)
    if settings.inner_width:
        model.narrow(settings.inner_width)
    model.pieces.sparse = True  # A step then costs nothing for the pieces that it did not see.
    return trainer.Trained(model, vocabulary)


def train_student(
    recipe: Recipe, sources: Sources, lessons: Lessons, guide: Ngrams, cache_root: Path
) -> trainer.Trained:
    settings, validation = recipe.student, sources.validation
    student = new_student(recipe, sources, cache_root)
    epochs = [student_epoch(recipe, lessons, guide, number) for number in range(settings.epochs)]
    place = cache_folder(
        cache_root, "student", settings, student.vocabulary.fingerprint, recipe.seed, *epochs
    )

    def report(epoch: int) -> None:
        logits = student.logits(validation.texts)[:, 0]
        _log.info("student epoch %d: AUC %.4f", epoch + 1, Curve.of(validation.targets, logits).auc)

    schedule = trainer.Schedule(settings.learning_rate, recipe.seed, settings.batch_tokens)
    weights = place / "student.safetensors"
    trainer.fit_once(student.model, student.vocabulary, epochs, schedule, weights, report)
    return student
