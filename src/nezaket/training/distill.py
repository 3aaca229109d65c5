"""From a recipe to a bundle: soft labels, the cheap stage, the student, export, calibration."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from transformers import AutoTokenizer

from nezaket.atomic import atomic_file
from nezaket.bundle import folder
from nezaket.runtime.ngrams import Ngrams
from nezaket.text.normalise import normalise
from nezaket.training import augment, pretrained, teachers, trainer, transformer
from nezaket.training.cache import cache_folder
from nezaket.training.calibration import calibrate
from nezaket.training.card import describe, validation_figures
from nezaket.training.examples import Examples
from nezaket.training.export import export
from nezaket.training.ngram_fit import fit_ngrams
from nezaket.training.recipe import Recipe
from nezaket.training.sources import Sources, load_sources
from nezaket.training.vocabulary import Vocabulary, prune

_log = logging.getLogger(__name__)

_FEWEST_USES_OF_A_PIECE = 5
_SUSPECT_SHARE = 0.75  # Of the unlabelled texts chosen; the rest are drawn at random.
_EASY_TARGET, _EASY_SHARE = 0.03, 0.35  # An epoch takes only this share of the plainly harmless.
_IN_CONTEXT_SHARE = 0.06
_COPY_WEIGHT = 0.4


def distill(recipe: Recipe, output: Path, cache_root: Path) -> None:
    """Build the bundle `output`. Run again with the same cache, it goes on where it stopped."""
    folder.check_replaceable(output)
    card = Path(recipe.card).read_text("utf-8") if recipe.card else None
    sources = load_sources(recipe)
    vocabulary_of = vocabularies(sources, cache_root)
    vocabulary = vocabulary_of(recipe.student.encoder)

    _log.info("fitting n-grams to the labels, to pick texts and words for the later stages")
    guide = cached_ngrams(Examples.join(sources.labelled), cache_root)
    panel = teacher_panel(recipe, sources, vocabulary_of, cache_root)
    examples = soft_examples(recipe, sources, guide, panel)
    del panel  # A large teacher holds gigabytes.
    _log.info("fitting the cheap stage to %d texts", len(examples))
    ngrams = cached_ngrams(with_respellings(examples, guide, recipe.seed), cache_root)
    student = train_student(recipe, examples, sources.validation, guide, vocabulary, cache_root)

    _log.info("exporting and calibrating")
    samples = normalise(examples.texts[:: max(1, len(examples) // 300)])
    files = {
        folder.NGRAMS: ngrams.to_bytes(),
        folder.TOKENIZER: vocabulary.tokenizer.to_str().encode(),
        folder.TRANSFORMER: export(student, vocabulary, [text[:300] for text in samples]),
    }
    bundle = calibrate(recipe.name, files, sources.validation, recipe.gate_share)
    figures = validation_figures(bundle, student, vocabulary, sources.validation)
    _log.info("on the validation split:\n%s", figures)
    folder.save_bundle(bundle, card or describe(recipe, figures), output)


def vocabularies(sources: Sources, cache_root: Path) -> Callable[[str], Vocabulary]:
    @cache
    def vocabulary_of(encoder: str) -> Vocabulary:
        texts = sources.vocabulary_texts
        path = cache_folder(cache_root, "vocabulary", encoder, texts) / "vocabulary.npz"
        if not path.exists():
            _log.info("pruning the vocabulary of %s", encoder)
            tokenizer = pretrained.load(AutoTokenizer, encoder).backend_tokenizer
            prune(tokenizer, texts, _FEWEST_USES_OF_A_PIECE).save(path)
        return Vocabulary.load(path)

    return vocabulary_of


def cached_ngrams(examples: Examples, cache_root: Path) -> Ngrams:
    path = cache_folder(cache_root, "ngrams", examples) / folder.NGRAMS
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


def teacher_panel(
    recipe: Recipe, sources: Sources, vocabulary_of: Callable[[str], Vocabulary], cache_root: Path
) -> list[teachers.Teacher]:
    panel = [teachers.ready_made(name, cache_root) for name in recipe.teachers]
    for settings in recipe.fine_tuned_teachers:
        vocabulary, training = vocabulary_of(settings.encoder), sources.labelled[0]
        place = cache_folder(
            cache_root, "teacher", settings, vocabulary.fingerprint, training, recipe.seed
        )
        panel.append(teachers.fine_tuned(settings, vocabulary, training, recipe.seed, place))
    return panel


def soft_examples(
    recipe: Recipe, sources: Sources, guide: Ngrams, panel: list[teachers.Teacher]
) -> Examples:
    """Every text that the student learns from, with labels and teachers' scores mixed."""
    parts = []
    for source, given in zip(recipe.labelled, sources.labelled, strict=True):
        soft = teachers.soft_labels(
            panel * (source.label_weight < 1), given.texts, sources.validation
        )
        mixed = source.label_weight * given.targets + (1 - source.label_weight) * soft.targets
        has_category = given.categories.any(axis=1, keepdims=True)
        categories = np.where(has_category, given.categories, soft.categories)
        parts.append(
            replace(
                given,
                targets=np.where(np.isnan(mixed), given.targets, mixed),
                categories=categories,
            )
        )
    chosen = _worth_labelling(sources.unlabelled, guide, recipe.unlabelled.count, recipe.seed)
    soft = teachers.soft_labels(panel, chosen, sources.validation)
    return Examples.join([*parts, soft[~np.isnan(soft.targets)]])


def with_respellings(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    respelled = augment.respell(examples, guide, retyped_share=0.4, seed=seed)
    changed = np.array(
        [a != b for a, b in zip(normalise(examples.texts), respelled.texts, strict=True)]
    )
    in_context = augment.in_context(examples, int(len(examples) * _IN_CONTEXT_SHARE), seed)
    return Examples.join(
        [examples, Examples.join([respelled[changed], in_context]).weighted(_COPY_WEIGHT)]
    )


def _epoch(examples: Examples, guide: Ngrams, seed: int) -> Examples:
    drawn = np.random.default_rng(seed).random(len(examples)) < _EASY_SHARE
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
) -> transformer.Classifier:
    settings = recipe.student
    epochs = [_epoch(examples, guide, recipe.seed * 1000 + n) for n in range(settings.epochs)]
    place = cache_folder(
        cache_root, "student", settings, vocabulary.fingerprint, recipe.seed, *epochs
    )
    torch.manual_seed(recipe.seed)
    model = transformer.from_pretrained(settings.encoder, vocabulary, "mean", settings.layers)

    def report(epoch: int) -> None:
        logits = trainer.logits_of(model, vocabulary, validation.texts)[:, 0]
        _log.info(
            "student epoch %d: AUC %.4f", epoch + 1, roc_auc_score(validation.targets, logits)
        )

    schedule = trainer.Schedule(settings.learning_rate, settings.batch_tokens, recipe.seed)
    trainer.fit_once(model, vocabulary, epochs, schedule, place / "student.safetensors", report)
    return model
