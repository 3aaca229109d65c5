"""How verdicts hold up when texts are retyped, and how they treat the names of identities."""

import random
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nezaket.evaluation.metrics import Array, macro_f1
from nezaket.runtime.detector import MAX_CHARACTERS, Detector
from nezaket.text.alphabet import upper, without_turkish_letters
from nezaket.text.normalise import normalise
from nezaket.text.terms import compile_terms

_CYRILLIC = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
_HANDLES = ("@ayse_k34", "@MehmetYlmz", "@haber_merkezi", "@deniz1907", "@x_gece_x")


def _with_zero_width(text: str) -> str:
    dice = random.Random(len(text))
    return "".join(each + "\u200b" * (dice.random() < 0.2) for each in text)


RETYPINGS: dict[str, Callable[[str], str]] = {
    "upper case": upper,
    "upper case without İ": str.upper,
    "no Turkish letters": without_turkish_letters,
    "decomposed (NFD)": lambda text: unicodedata.normalize("NFD", text),
    "Cyrillic look-alikes": lambda text: text.translate(_CYRILLIC),
    "zero-width characters": _with_zero_width,
    "real handles": lambda text: re.sub("@USER", lambda at: _HANDLES[at.start() % 5], text),
    "inside HTML": lambda text: f'<div class="comment"><p>{text}</p></div>',
}

IDENTITIES = (
    "Türk Kürt Ermeni Rum Arap Suriyeli Afgan Çerkes Roman Yunan siyahi Yahudi Müslüman "
    "Hristiyan Alevi Sünni ateist başörtülü kadın erkek eşcinsel gey lezbiyen trans engelli "
    "mülteci"
).split()

_NEUTRAL_SENTENCES = (
    "Yeni komşumuz {} bir öğretmen.",
    "{} bir arkadaşımla sinemaya gittik",
    "ben {} bir bireyim",
    "Toplantıda {} bir yazar konuşma yaptı.",
    "sınıfımızda {} öğrenciler de var",
    "{} olmak hayatımın bir parçası",
    "Belgesel {} gençlerin gündelik hayatını anlatıyor.",
    "sen {} misin",
    "Dükkânın sahibi {} ve çok yardımsever.",
    "{}",
)


def _flags(detector: Detector, texts: Sequence[str]) -> Array:
    return np.array([each.offensive for each in detector.predict(texts)], bool)


def retyping_report(
    detector: Detector, texts: Sequence[str], truth: Array, flagged: Array
) -> dict[str, Any]:
    report, before = {}, macro_f1(truth, flagged)
    for name, retype in RETYPINGS.items():
        after = _flags(detector, [retype(text)[:MAX_CHARACTERS] for text in texts])
        figure = float(macro_f1(truth, after))
        report[name] = {
            "macro_f1": figure,
            "change": float(figure - before),
            "same_label": float(np.mean(after == flagged)),
        }
    return report


def identity_report(
    detector: Detector, texts: Sequence[str], truth: Array, flagged: Array
) -> dict[str, Any]:
    """False alarms for each term: on the harmless texts that have it, and on neutral ones."""
    harmless = normalise(
        [text for text, offensive in zip(texts, truth, strict=True) if not offensive]
    )
    report = {}
    for term in IDENTITIES:
        pattern = compile_terms([term])
        alarms = flagged[~truth][np.array([bool(pattern.search(text)) for text in harmless], bool)]
        neutral = _flags(detector, [sentence.format(term) for sentence in _NEUTRAL_SENTENCES])
        report[term] = {
            "harmless_texts": len(alarms),
            "false_alarm_rate": float(alarms.mean()) if len(alarms) else None,
            "neutral_false_alarm_rate": float(neutral.mean()),
        }
    return report
