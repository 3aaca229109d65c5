"""What each ingredient of the shipped recipe is worth. Run `make model` first, for its cache."""

import numpy as np

from benchmarks.common import ROOT, data, print_header, print_row
from nezaket.bundle.folder import SHIPPED, load_bundle
from nezaket.evaluation.metrics import Curve, macro_f1
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.stages import open_stages
from nezaket.text.normalise import normalise
from nezaket.training import distill, lessons
from nezaket.training.calibration import choose_threshold
from nezaket.training.examples import Examples
from nezaket.training.logistic import fit_logistic
from nezaket.training.recipe import LabelledSource, read_recipe
from nezaket.training.sources import load_sources, read_examples

CACHE = ROOT / ".cache/nezaket"

recipe = read_recipe(ROOT / "recipes/shipped.toml", data(""))
sources = load_sources(recipe)
checks = read_examples(LabelledSource([str(ROOT / "data/checks/development.tsv")]))
labels, size = sources.validation.targets, len(sources.validation)
texts = normalise(sources.validation.texts + checks.texts)


def report(name, *columns):
    """Each row gets its own calibration and threshold, from the validation split."""
    bias, *weights = fit_logistic([each[:size] for each in columns], labels)
    logits = bias + np.column_stack(columns) @ weights
    flagged = sigmoid(logits) >= choose_threshold(logits[:size], labels)
    auc, right = Curve.of(labels, logits[:size]).auc, np.mean(flagged[size:] == checks.targets)
    print_row(name, f"{auc:.3f}", f"{macro_f1(labels, flagged[:size]):.3f}", f"{right:.1%}")


def report_ngrams(name, examples):
    ngrams = distill.cached_ngrams(examples, CACHE)
    report(name, *ngrams.evidence(texts))
    return ngrams


print_header("Ingredient", "AUC", "Macro-F1", "Checks right")
report_ngrams("N-grams on the official labels", sources.labelled[0])
report_ngrams("+ Instagram comments", Examples.join(sources.labelled[:2]))
guide = report_ngrams("+ model-labelled examples", Examples.join(sources.labelled))
taught = lessons.teach(recipe, sources, guide, CACHE)
report_ngrams("+ teacher's scores and unlabelled text", taught.real)
bundle = load_bundle(SHIPPED)
for name, profile in [
    ("+ respellings", "fast"),
    ("+ transformer on unsure texts", "balanced"),
    ("+ transformer on all texts", "accurate"),
]:
    stages = open_stages(bundle, profile)
    report(f"{name} (`{profile}`)", Cascade(bundle.manifest, stages).read(texts).logits)
report("The transformer alone", stages.second(texts)[:, 0])
