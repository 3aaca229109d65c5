"""The model card of a bundle that comes without a written one."""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from nezaket.bundle.folder import Bundle
from nezaket.evaluation.metrics import macro_f1
from nezaket.runtime.cascade import PROFILES, Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.text.normalise import normalise
from nezaket.training import trainer
from nezaket.training.examples import Examples
from nezaket.training.recipe import Recipe
from nezaket.training.transformer import Classifier
from nezaket.training.vocabulary import Vocabulary


def validation_figures(
    bundle: Bundle, student: Classifier, vocabulary: Vocabulary, validation: Examples
) -> str:
    """A Markdown table of each profile, and of how often int8 and float32 give the same label."""
    texts, labels, threshold = (
        normalise(validation.texts),
        validation.targets,
        bundle.manifest.threshold,
    )
    lines = ["| Profile | Macro-F1 | AUC | Same label as float32 |", "| --- | --- | --- | --- |"]
    for profile in PROFILES:
        cascade = Cascade(bundle, profile)
        logits = cascade.read(texts).logits
        if cascade.second_opinion:
            cascade.second_opinion = lambda asked: trainer.logits_of(
                student, vocabulary, asked, exact=True
            )[:, 0].astype(float)
        flagged, exact = (
            sigmoid(each) >= threshold for each in (logits, cascade.read(texts).logits)
        )
        lines.append(
            f"| {profile} | {macro_f1(labels, flagged):.4f} | {roc_auc_score(labels, logits):.4f} "
            f"| {np.mean(flagged == exact):.2%} |"
        )
    return "\n".join(lines)


def describe(recipe: Recipe, figures: str) -> str:
    files = [name for source in recipe.labelled for name in source.files] + recipe.unlabelled.files
    teachers = [Path(name).name for name in recipe.teachers]
    teachers += [each.encoder for each in recipe.fine_tuned_teachers]
    return (
        f"# {recipe.name}\n\n"
        f"A Nezaket bundle on {recipe.student.encoder}. The licences of that encoder and of the "
        "data apply to it.\n\n"
        f"- Data: {', '.join(Path(name).name for name in files)}\n"
        f"- Teachers: {', '.join(teachers) or 'none'}\n\n"
        "These figures come from the validation split, which also set the threshold.\n\n"
        f"{figures}\n"
    )
