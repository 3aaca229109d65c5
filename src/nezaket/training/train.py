"""From a file of labelled texts to a bundle of any kind."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nezaket.bundle import folder
from nezaket.bundle.manifest import Manifest
from nezaket.errors import InputError
from nezaket.evaluation.labels import label_figures
from nezaket.runtime.detector import PathName, judge_of
from nezaket.runtime.policy import Policy
from nezaket.runtime.stages import open_stages
from nezaket.tables.labelled import is_offence_name, read_all_rows
from nezaket.tables.table import ReadOptions
from nezaket.text.windows import WHOLE_UP_TO
from nezaket.training.cache import DEFAULT_CACHE
from nezaket.training.calibration import calibrate
from nezaket.training.ngram_fit import fit_ngrams
from nezaket.training.settings import Settings
from nezaket.training.task import Task, task_of

_log = logging.getLogger(__name__)

# N-grams learn less from a few rows than a pretrained encoder does, so more texts go on to it.
_FEW_ROWS, _GATE_SHARE_WITH_FEW_ROWS, _GATE_SHARE = 5000, 0.8, 0.25


def _reads_in_windows(task: Task) -> bool:
    """An offence may be anywhere in a long text; a topic or a mood is of the whole."""
    if not task.is_binary:
        return False
    is_long = [len(text) > WHOLE_UP_TO for text in task.training.texts]
    return is_offence_name(task.labels[1]) or bool(np.mean(is_long) < 0.1)


def bundle_of(name: str, task: Task, settings: Settings, cache: Path) -> folder.Bundle:
    if settings.kind == "ensemble" and not task.is_binary:
        raise InputError(
            f"the ensemble's rule is for two labels, found {len(task.labels)}; name the positive "
            "ones with --positive, or choose another --model"
        )
    files: dict[str, bytes] = {}
    if settings.kind != "ngram":
        from nezaket.training.stages import train_networks  # N-grams need no torch.

        files |= train_networks(task, settings, cache)
    if settings.kind in ("ngram", "cascade"):
        _log.info("fitting n-grams")
        files[folder.NGRAMS] = fit_ngrams(task.training, settings.preprocessing).to_bytes()
    manifest = Manifest(
        name=name,
        kind=settings.kind,
        labels=task.labels,
        categories=task.categories,
        preprocessing=settings.preprocessing,
        window_penalty=0.0 if _reads_in_windows(task) else None,
    )
    share = _GATE_SHARE_WITH_FEW_ROWS if len(task.training) < _FEW_ROWS else _GATE_SHARE
    return calibrate(folder.Bundle(manifest, files), task.validation, share)


def _card(name: str, source: str, task: Task, settings: Settings, figures: dict[str, Any]) -> str:
    made_from = [source, settings.encoder_name, Path(settings.vectors or "").name]
    return (
        f"# {name}\n\nA Nezaket bundle of the kind `{settings.kind}`, with the labels "
        f"{', '.join(task.labels)}. It was made from {', '.join(filter(None, made_from))}, whose "
        f"licences apply to it.\n\nIt learned from {len(task.training):,} rows with seed "
        f"{settings.seed}. On the {len(task.validation):,} validation rows, which also chose its "
        f"epoch and threshold, macro-F1 is {figures['macro_f1']:.3f} and accuracy is "
        f"{figures['accuracy']:.3f}.\n"
    )


def train(
    file: PathName,
    output: PathName,
    settings: Settings | None = None,
    *,
    reading: ReadOptions | None = None,
    label_column: str | None = None,
    positive: Sequence[str] = (),
    cache: PathName = DEFAULT_CACHE,
) -> dict[str, Any]:
    """Save the bundle `output`, and return its figures on the validation split.

    Run again with the same cache, it goes on where it stopped.
    """
    output, settings = Path(output), settings or Settings()
    folder.check_replaceable(output)
    rows = read_all_rows(str(file), reading or ReadOptions(), label_column)
    task = task_of(rows, [positive] if isinstance(positive, str) else positive, settings.seed)
    if settings.downsample:
        task = task.downsampled(settings.seed)
    _log.info(
        "%s rows to learn from, %s to validate on; labels %s%s",
        *(f"{len(each):,}" for each in (task.training, task.validation)),
        ", ".join(map(repr, task.labels)),
        " (positive)" * task.is_binary,
    )
    name = output.resolve().name
    bundle = bundle_of(name, task, settings, Path(cache))
    judge = judge_of(bundle.manifest, open_stages(bundle, "balanced"), Policy())
    predictions = judge(task.validation.texts, with_spans=False)
    figures = label_figures(task.labels, task.validation.label_numbers(), predictions)
    folder.save_bundle(bundle, _card(name, Path(file).name, task, settings, figures), output)
    return figures
