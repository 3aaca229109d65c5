"""The model card of a bundle that comes without a written one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nezaket.bundle.folder import Bundle
from nezaket.evaluation.metrics import Curve, macro_f1
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.stages import PROFILES, open_stages
from nezaket.text.normalise import normalise
from nezaket.training.examples import Examples
from nezaket.training.recipe import Recipe
from nezaket.training.trainer import Trained


def validation_figures(bundle: Bundle, student: Trained, validation: Examples) -> str:
    """A Markdown table of each profile, and of how often int8 and float32 give the same label."""
    texts, labels, manifest = normalise(validation.texts), validation.targets, bundle.manifest
    lines = ["| Profile | Macro-F1 | AUC | Same label as float32 |", "| --- | --- | --- | --- |"]
    for profile in PROFILES:
        stages = open_stages(bundle, profile)
        in_float = stages.second and (lambda asked: student.logits(asked, exact=True).astype(float))
        logits, exact_logits = (
            Cascade(manifest, each).read(texts).logits
            for each in (stages, replace(stages, second=in_float))
        )
        flagged, exact = (sigmoid(each) >= manifest.threshold for each in (logits, exact_logits))
        lines.append(
            f"| {profile} | {macro_f1(labels, flagged):.4f} | {Curve.of(labels, logits).auc:.4f} "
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
