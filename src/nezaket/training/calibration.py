"""Chooses calibration, threshold, gate and window allowance, on validation data alone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from nezaket.bundle.folder import NGRAMS, TOKENIZER, TRANSFORMER, Bundle
from nezaket.bundle.manifest import GateSettings, Manifest, NgramSettings
from nezaket.evaluation.long_texts import long_texts
from nezaket.evaluation.metrics import macro_f1
from nezaket.runtime.cascade import Cascade
from nezaket.runtime.gate import Gate
from nezaket.runtime.logits import Floats, logit, sigmoid
from nezaket.runtime.ngrams import Ngrams
from nezaket.runtime.transformer import Transformer
from nezaket.text.normalise import normalise
from nezaket.text.windows import windows
from nezaket.training.examples import CATEGORIES, Examples

_LONG_FALSE_ALARMS = 0.08
"""The share of harmless 2,000-character texts that may be flagged."""
_MISLABELLED = 0.03
"""The highest-scoring NOT texts are left out of those, since many are offensive."""
_HARMLESS_WITH_RUDE_WORD = 0.03
"""The share of harmless texts that may hold a word strong enough to be a span."""


def fit_logistic(columns: Sequence[NDArray[Any]], labels: NDArray[Any]) -> list[float]:
    """The bias, then a weight for each column."""
    model = LogisticRegression(C=10).fit(np.column_stack(columns), labels)
    return [round(float(each), 4) for each in (*model.intercept_, *model.coef_[0])]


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
    wanted = sigmoid(Gate(blend, [threshold]).blend(first, second))
    # Without the transformer a text gets a worse score, and perhaps another verdict.
    loss = np.abs(wanted - sigmoid(first)) * (
        1 + 4 * ((wanted >= threshold) != (first >= logit(threshold)))
    )

    def gain(band: GateSettings) -> float:
        unsure = Gate(band, [threshold]).unsure(first, lengths)
        return float(loss[unsure].sum()) if len(unsure) <= share * len(first) else -1.0

    widths = (np.arange(61) / 10).tolist()
    return max((replace(blend, below=b, above=a) for b in widths for a in widths), key=gain)


def _choose_window_penalty(bundle: Bundle, harmless: Sequence[str]) -> float:
    """The least allowance that keeps long harmless texts from being flagged for length alone."""
    texts, threshold = normalise(long_texts(harmless, count=300, seed=0)), bundle.manifest.threshold
    low, high = 0.0, 2.0
    for _ in range(6):
        middle = (low + high) / 2
        tried = Bundle(replace(bundle.manifest, window_penalty=middle), bundle.files)
        logits = Cascade(tried, "balanced").read(texts).logits
        too_many = np.mean(sigmoid(logits) >= threshold) > _LONG_FALSE_ALARMS
        low, high = (middle, high) if too_many else (low, middle)
    return math.ceil(high * 100) / 100


def calibrate(
    name: str, files: dict[str, bytes], validation: Examples, gate_share: float
) -> Bundle:
    """Settings are fitted to the exported int8 model, which is the one that users run."""
    texts = normalise(validation.texts)
    whole = np.flatnonzero([len(windows(text)) == 1 for text in texts])
    texts, labels = [texts[row] for row in whole], validation.targets[whole]
    totals, peaks = Ngrams.from_bytes(files[NGRAMS]).evidence(texts)
    bias, total, peak = fit_logistic([totals, peaks], labels)
    rude_word = round(float(np.quantile(peaks[labels == 0], 1 - _HARMLESS_WITH_RUDE_WORD)), 2)
    first = bias + total * totals + peak * peaks
    second = Transformer(files[TOKENIZER], files[TRANSFORMER]).logits(texts)

    blend_bias, first_weight, second_weight = fit_logistic([first, second], labels)
    blend = GateSettings(0, 0, blend_bias, first_weight, second_weight)
    blended = Gate(blend, [0.5]).blend(first, second)
    threshold = choose_threshold(blended, labels)
    manifest = Manifest(
        name=name,
        labels=["NOT", "OFF"],
        categories=list(CATEGORIES),
        threshold=threshold,
        window_penalty=0.0,
        ngrams=NgramSettings(bias, total, peak, rude_word),
        gate=_choose_band(
            blend, threshold, first, second, np.array(list(map(len, texts))), gate_share
        ),
    )
    usable = (labels == 0) & (blended <= np.quantile(blended[labels == 0], 1 - _MISLABELLED))
    harmless = [texts[row] for row in np.flatnonzero(usable)]
    penalty = _choose_window_penalty(Bundle(manifest, files), harmless)
    return Bundle(replace(manifest, window_penalty=penalty), files)
