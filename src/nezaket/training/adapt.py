"""Adapts a bundle to a user's labels, without the corpus or the float weights behind it.

Each stage gets a small linear correction, which is added to the weights that it has. The
corrections have tight priors and no bias, so texts unlike the user's keep their scores.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from nezaket.bundle import folder
from nezaket.bundle.folder import NGRAMS, TOKENIZER, TRANSFORMER, Bundle
from nezaket.errors import InputError
from nezaket.evaluation.labels import for_two_labels
from nezaket.evaluation.metrics import Curve, macro_f1
from nezaket.runtime.cascade import Cascade, Reading
from nezaket.runtime.detector import PathName
from nezaket.runtime.logits import Floats, sigmoid
from nezaket.runtime.network import Network
from nezaket.runtime.ngrams import WEIGHT_UNIT, Ngrams
from nezaket.runtime.stages import Profile, open_stages
from nezaket.tables.labelled import read_all_rows
from nezaket.tables.table import ReadOptions
from nezaket.text.normalise import normalise
from nezaket.training.examples import Examples, folds
from nezaket.training.linear import fit_linear
from nezaket.training.ngram_fit import as_stored, feature_matrix

FEWEST_ROWS = 20
_HELD_OUT_FOLDS = 2
_PATTERN_DEVIATION, _MEMORY_DEVIATION, _POOLED_DEVIATION = 2.5, 9.0, 0.02
_RATE_DEVIATION = 0.2  # A few rows say little of a rate, and their errors are there to be learned.


def _cascade(bundle: Bundle, profile: Profile) -> Cascade:
    return Cascade(bundle.manifest, open_stages(bundle, profile))


def _read(bundle: Bundle, examples: Examples) -> Reading:
    normalised = normalise(examples.texts, bundle.manifest.preprocessing)
    return _cascade(bundle, "balanced").read(normalised)


def _at_the_users_rate(logits: Floats, examples: Examples) -> Floats:
    """A sample with many offences says nothing of other texts, so that shift is not learned."""
    (shift,), _ = fit_linear(
        np.ones((len(logits), 1), np.float32), examples, np.full(1, _RATE_DEVIATION), offsets=logits
    )
    return logits + float(shift)


def _corrected_ngrams(bundle: Bundle, examples: Examples) -> bytes:
    ngrams = Ngrams.from_bytes(bundle.files[NGRAMS])
    assert bundle.manifest.ngrams
    bits = len(ngrams.offence).bit_length() - 1
    matrix = feature_matrix(examples.texts, bits, bundle.manifest.preprocessing)
    seen, counts = np.unique(matrix.indices, return_counts=True)
    matrix = matrix[:, seen]

    def lean(logits: Floats) -> Floats:
        """How steadily each n-gram goes with errors of one sign; only those may move far."""
        errors = matrix.sign().T @ (examples.targets - sigmoid(logits))
        return np.asarray(np.abs(errors) / (counts + 3))

    logits = _cascade(bundle, "fast").read_whole(examples.texts).logits
    shifted = _at_the_users_rate(logits, examples)
    patterns, _ = fit_linear(matrix, examples, _PATTERN_DEVIATION * lean(shifted), offsets=shifted)
    # What is still wrong is put right through rare n-grams, which few other texts have.
    logits = logits + matrix @ patterns
    deviations = _MEMORY_DEVIATION * lean(logits) ** 2 / np.sqrt(counts)
    memory, _ = fit_linear(matrix, examples, deviations, offsets=logits)

    offence = ngrams.offence.copy()
    correction = (patterns + memory) / bundle.manifest.ngrams.total
    offence[seen] = as_stored(offence[seen] * WEIGHT_UNIT + correction)
    return replace(ngrams, offence=offence).to_bytes()


def _corrected_graph(bundle: Bundle, examples: Examples) -> bytes:
    pooled = Network(bundle.files[TOKENIZER], bundle.files[TRANSFORMER]).pooled(examples.texts)
    offsets = _at_the_users_rate(
        _cascade(bundle, "accurate").read_whole(examples.texts).logits, examples
    )
    deviations = np.full(pooled.shape[1], _POOLED_DEVIATION)
    assert bundle.manifest.gate
    as_blended = pooled * np.float32(bundle.manifest.gate.second)
    correction, _ = fit_linear(as_blended, examples, deviations, offsets=offsets)

    model = onnx.load_from_string(bundle.files[TRANSFORMER])
    (name,) = (node.input[1] for node in model.graph.node if "logit" in node.output)
    (head,) = (each for each in model.graph.initializer if each.name == name)
    weights = numpy_helper.to_array(head).copy()
    weights[0] += correction
    head.CopyFrom(numpy_helper.from_array(weights, name))
    return bytes(model.SerializeToString())


def corrected(bundle: Bundle, examples: Examples) -> Bundle:
    """A long text is learned from through its worst window, which is what decides its verdict."""
    examples = examples.with_texts(list(_read(bundle, examples).strongest))
    changed = {NGRAMS: _corrected_ngrams(bundle, examples)}
    if TRANSFORMER in bundle.files:
        changed[TRANSFORMER] = _corrected_graph(bundle, examples)
    return replace(bundle, files={**bundle.files, **changed})


def _figures(name: str, bundle: Bundle, rows: Examples) -> str:
    scores = sigmoid(_read(bundle, rows).logits)
    truth, flagged = rows.targets == 1, scores >= bundle.manifest.threshold
    auc = Curve.of(truth, scores).auc
    both_labels = f"{macro_f1(truth, flagged):.3f} | {auc:.3f}" if auc is not None else "- | -"
    return f"| {name} | {np.mean(truth == flagged):.3f} | {both_labels} |"


def adapt(
    file: PathName,
    output: PathName,
    start: PathName = "shipped",
    *,
    reading: ReadOptions | None = None,
    label_column: str | None = None,
    positive: Sequence[str] = (),
) -> str:
    """Save the adapted bundle, and return a Markdown table of before and after on held-out rows.

    The saved bundle has learned from the held-out rows too.
    """
    output, base = Path(output), folder.SHIPPED if start == "shipped" else Path(start)
    folder.check_replaceable(output)
    if output.resolve() == base.resolve():
        raise InputError(f"{output} is the bundle to start from; choose another name")
    bundle = folder.load_bundle(base)
    if not bundle.manifest.ngrams:
        raise InputError(
            f"only a cascade or an n-gram model of two labels can be adapted, and {base} is of the "
            f"kind {bundle.manifest.kind} with {len(bundle.manifest.labels)}; train a new one"
        )
    given = read_all_rows(str(file), reading or ReadOptions(), label_column)
    labelled = for_two_labels(given, bundle.manifest.labels, positive)
    examples = Examples.of(labelled.texts, labelled.offensive)
    held_out = folds(examples.texts) < _HELD_OUT_FOLDS
    if len(examples) < FEWEST_ROWS or held_out.all() or not held_out.any():
        raise InputError(
            f"adapting needs at least {FEWEST_ROWS} different texts; found {len(examples)} rows"
        )
    rows = examples[held_out]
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
