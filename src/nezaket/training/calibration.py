"""Chooses calibration, threshold, gate and window allowance, on validation data alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nezaket.bundle.folder import NGRAMS, Bundle
from nezaket.bundle.manifest import GateSettings, Manifest, NgramSettings
from nezaket.evaluation.long_texts import long_texts
from nezaket.evaluation.metrics import macro_f1
from nezaket.runtime import parts
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.gate import BandGate, margins
from nezaket.runtime.logits import Floats, logit, sigmoid
from nezaket.runtime.ngrams import WEIGHT_UNIT, Ngrams
from nezaket.runtime.stages import Stages, open_stages
from nezaket.text.normalise import Preprocessing, normalise
from nezaket.text.windows import WHOLE_UP_TO
from nezaket.training.examples import Examples
from nezaket.training.logistic import fit_logistic, fit_softmax
from nezaket.training.ngram_fit import as_stored

_LONG_FALSE_ALARMS = 0.08
"""The share of harmless 2,000-character texts that may be flagged."""
_MISLABELLED = 0.02
"""The highest-scoring NOT texts are left out of those, since many are offensive."""
_HARMLESS_WITH_RUDE_WORD = 0.03
"""The share of harmless texts that may hold a word strong enough to be a span."""
_USUAL_PENALTY = 0.5


def choose_threshold(logits: Floats, labels: NDArray[Any]) -> float:
    """The best macro-F1, with verdicts softened so that no lucky gap in the scores wins."""
    candidates = np.arange(20, 81) / 100
    flagged = sigmoid((logits - logit(candidates)[:, None]) / 0.25)
    return float(candidates[macro_f1(labels, flagged).argmax()])


def _choose_band(
    blend: GateSettings,
    threshold: float,
    first: Floats,
    second: Floats,
    lengths: NDArray[np.intp],
    share: float,
) -> GateSettings:
    """Of the bands that hold at most `share` of the texts, the one nearest to asking about all."""
    wanted = sigmoid(BandGate(blend, [threshold]).blend(first, second))
    # Without the transformer a text gets a worse score, and perhaps another verdict.
    loss = np.abs(wanted - sigmoid(first)) * (
        1 + 4 * ((wanted >= threshold) != (first >= logit(threshold)))
    )

    def gain(band: GateSettings) -> float:
        unsure = BandGate(band, [threshold]).unsure(first, lengths)
        return float(loss[unsure].sum()) if len(unsure) <= share * len(first) else -1.0

    widths = (np.arange(61) / 10).tolist()
    return max((replace(blend, below=b, above=a) for b in widths for a in widths), key=gain)


def _choose_window_penalty(cascade: Cascade, harmless: Sequence[str]) -> float:
    """The least allowance that keeps long harmless texts from being flagged for length alone."""
    manifest = cascade.manifest
    texts = normalise(long_texts(harmless, count=300, seed=0), manifest.preprocessing)
    cut = parts.cut(texts, cascade.ngrams, cascade.rude_word)
    usual = _USUAL_PENALTY * cut.log_chances
    excess = cascade.read_whole(cut.texts, usual).logits + usual - logit(manifest.threshold)
    needed = excess / np.maximum(cut.log_chances, 1e-9)
    enough = np.quantile(needed[cut.worst(needed)], 1 - _LONG_FALSE_ALARMS)
    return round(float(np.clip(enough, 0, 2)), 2)


def _category_weight(ngrams: Ngrams, texts: list[str], second: Floats, rows: Examples) -> float:
    """How much the transformer's category logits count beside those of the n-grams."""
    known = np.flatnonzero(rows.classes.any(axis=1))
    if not len(known):
        return 0.0
    scores = [ngrams.class_logits([texts[row] for row in known]), second[known, 1:]]
    _, (ours, theirs) = fit_softmax(scores, rows.classes[known].argmax(axis=1), with_bias=False)
    return round(float(theirs / ours), 4)


def _two_labels(manifest: Manifest, stages: Stages, rows: Examples, gate_share: float) -> Manifest:
    texts, labels = normalise(rows.texts, manifest.preprocessing), rows.targets
    lengths = np.array(list(map(len, texts)))
    if not isinstance(stages.first, Ngrams):
        logits = Cascade(manifest, stages).read_whole(texts).logits
    else:
        totals, peaks = stages.first.evidence(texts)
        bias, total, peak = fit_logistic([totals, peaks], labels)
        rude_word = round(float(np.quantile(peaks[labels == 0], 1 - _HARMLESS_WITH_RUDE_WORD)), 2)
        manifest = replace(manifest, ngrams=NgramSettings(bias, total, peak, max(rude_word, 0.01)))
        logits = first = bias + total * totals + peak * peaks
        if stages.second:
            second = stages.second(texts)
            weight = _category_weight(stages.first, texts, second, rows)
            bias, first_weight, second_weight = fit_logistic([first, second[:, 0]], labels)
            blend = GateSettings(0, 0, bias, first_weight, second_weight)
            logits = BandGate(blend, [0.5]).blend(first, second[:, 0])
            threshold = choose_threshold(logits, labels)
            band = _choose_band(blend, threshold, first, second[:, 0], lengths, gate_share)
            manifest = replace(manifest, gate=replace(band, second_category=weight))
    if manifest.kind != "ensemble":  # Its rule is the paper's, which says OFF from 0.5.
        manifest = replace(manifest, threshold=choose_threshold(logits, labels))
    if manifest.window_penalty is None:
        return manifest
    usable = (labels == 0) & (logits <= np.quantile(logits[labels == 0], 1 - _MISLABELLED))
    harmless = [texts[row] for row in np.flatnonzero(usable)]
    penalty = _choose_window_penalty(Cascade(manifest, stages), harmless)
    return replace(manifest, window_penalty=penalty)


def _with_calibrated_classes(
    ngrams: Ngrams, rows: Examples, preprocessing: Preprocessing
) -> Ngrams:
    known = rows[np.flatnonzero(rows.classes.any(axis=1))]
    if not len(known):
        return ngrams
    logits = ngrams.class_logits(normalise(known.texts, preprocessing))
    bias, (scale,) = fit_softmax([logits], known.classes.argmax(axis=1))
    return replace(
        ngrams,
        categories=as_stored(ngrams.categories * WEIGHT_UNIT * scale),
        category_bias=(ngrams.category_bias * scale + bias).astype(np.float32),
    )


def _many_labels(manifest: Manifest, stages: Stages, rows: Examples, gate_share: float) -> Manifest:
    if not isinstance(stages.first, Ngrams) or not stages.second:
        return manifest
    texts = normalise(rows.texts, manifest.preprocessing)
    first, second = stages.first.class_logits(texts), stages.second(texts)[:, 1:]
    _, weights = fit_softmax([first, second], rows.label_numbers(), with_bias=False)
    least_margin = float(np.quantile(margins(first), gate_share))
    return replace(manifest, gate=GateSettings(least_margin, 0, 0, *weights.tolist()))


def calibrate(bundle: Bundle, validation: Examples, gate_share: float) -> Bundle:
    """Settings are fitted to the exported model, which is the one that users run."""
    manifest, files, stages = bundle.manifest, dict(bundle.files), open_stages(bundle, "balanced")
    if isinstance(stages.first, Ngrams):
        ngrams = _with_calibrated_classes(stages.first, validation, manifest.preprocessing)
        stages, files[NGRAMS] = replace(stages, first=ngrams), ngrams.to_bytes()
    if len(manifest.labels) > 2:
        return Bundle(_many_labels(manifest, stages, validation, gate_share), files)
    whole = validation[np.array([len(text) <= WHOLE_UP_TO for text in normalise(validation.texts)])]
    if manifest.window_penalty is not None and len(set(whole.targets)) == 2:
        validation = whole  # The settings are for one window.
    return Bundle(_two_labels(manifest, stages, validation, gate_share), files)
