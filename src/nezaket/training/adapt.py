"""Adapts a bundle to a user's labels, without the corpus or the float weights behind it.

Each stage gets a small linear correction, which is added to the weights that it has. The
corrections have tight priors and no bias, so texts unlike the user's keep their scores.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from nezaket.bundle import folder
from nezaket.bundle.folder import NGRAMS, TOKENIZER, TRANSFORMER, Bundle
from nezaket.errors import InputError
from nezaket.evaluation.metrics import Curve, macro_f1
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.logits import sigmoid
from nezaket.runtime.ngrams import WEIGHT_UNIT, Ngrams
from nezaket.runtime.transformer import Transformer
from nezaket.text.normalise import normalise
from nezaket.training.examples import Examples, folds
from nezaket.training.linear import fit_linear
from nezaket.training.ngram_fit import as_stored, feature_matrix

FEWEST_ROWS = 20
_HELD_OUT_FOLDS = 2
_NGRAM_DEVIATION, _POOLED_DEVIATION = 0.5, 0.02


def _corrected_ngrams(bundle: Bundle, examples: Examples) -> bytes:
    ngrams = Ngrams.from_bytes(bundle.files[NGRAMS])
    matrix = feature_matrix(examples.texts, len(ngrams.offence).bit_length() - 1)
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    seen = np.flatnonzero(counts)
    offsets = Cascade(bundle, "fast").window_logits(examples.texts)
    # A common n-gram is in everyone's texts, so it may move less than a rare one.
    deviations = _NGRAM_DEVIATION / np.sqrt(counts[seen])
    correction, _ = fit_linear(matrix[:, seen], examples, deviations, offsets=offsets)
    offence = ngrams.offence.copy()
    offence[seen] = as_stored(
        offence[seen] * WEIGHT_UNIT + correction / bundle.manifest.ngrams.total
    )
    return replace(ngrams, offence=offence).to_bytes()


def _corrected_graph(bundle: Bundle, examples: Examples) -> bytes:
    pooled = Transformer(bundle.files[TOKENIZER], bundle.files[TRANSFORMER]).pooled(examples.texts)
    offsets = Cascade(bundle, "accurate").window_logits(examples.texts)
    deviations = np.full(pooled.shape[1], _POOLED_DEVIATION)
    as_blended = pooled * np.float32(bundle.manifest.gate.second)
    correction, _ = fit_linear(as_blended, examples, deviations, offsets=offsets)

    model = onnx.load_from_string(bundle.files[TRANSFORMER])
    (name,) = (node.input[1] for node in model.graph.node if "logit" in node.output)
    (head,) = (each for each in model.graph.initializer if each.name == name)
    head.CopyFrom(
        numpy_helper.from_array(numpy_helper.to_array(head) + correction.astype(np.float32), name)
    )
    return bytes(model.SerializeToString())


def corrected(bundle: Bundle, examples: Examples) -> Bundle:
    """A long text is learned from through its worst window, which is what decides its verdict."""
    strongest = Cascade(bundle, "balanced").read(normalise(examples.texts)).strongest
    examples = examples.with_texts(list(strongest))
    changed = {
        NGRAMS: _corrected_ngrams(bundle, examples),
        TRANSFORMER: _corrected_graph(bundle, examples),
    }
    return replace(bundle, files={**bundle.files, **changed})


def _figures(name: str, bundle: Bundle, rows: Examples) -> str:
    scores = sigmoid(Cascade(bundle, "balanced").read(normalise(rows.texts)).logits)
    truth, flagged = rows.targets == 1, scores >= bundle.manifest.threshold
    auc = Curve.of(truth, scores).auc
    both_labels = f"{macro_f1(truth, flagged):.3f} | {auc:.3f}" if auc is not None else "- | -"
    return f"| {name} | {np.mean(truth == flagged):.3f} | {both_labels} |"


def adapt(base: Path, examples: Examples, output: Path) -> str:
    """Save the adapted bundle, and return a Markdown table of before and after on held-out rows.

    The saved bundle has learned from the held-out rows too.
    """
    folder.check_replaceable(output)
    if output.resolve() == base.resolve():
        raise InputError(f"{output} is the bundle to start from; choose another name")
    held_out = folds(examples.texts) < _HELD_OUT_FOLDS
    if len(examples) < FEWEST_ROWS or held_out.all() or not held_out.any():
        raise InputError(
            f"adapting needs at least {FEWEST_ROWS} different texts; found {len(examples)} rows"
        )
    bundle, rows = folder.load_bundle(base), examples[held_out]
    table = "\n".join(
        [
            f"| {len(rows)} held-out rows | Accuracy | Macro-F1 | AUC |",
            "| --- | --- | --- | --- |",
            _figures("before", bundle, rows),
            _figures("after", corrected(bundle, examples[~held_out]), rows),
        ]
    )
    name = output.resolve().name
    card = f"# {name}\n\n{bundle.version}, adapted to {len(examples):,} labelled texts. "
    card += f"The licence, credits and limits in its card apply here too.\n\n{table}\n"
    adapted = replace(corrected(bundle, examples), manifest=replace(bundle.manifest, name=name))
    folder.save_bundle(adapted, card, output)
    return table
