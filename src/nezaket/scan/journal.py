"""Keeps a scan's verdicts beside its output until it ends, so that a killed scan can resume.

A resumed scan reads its input and writes its output afresh, and only skips the scoring. So no row
can be lost or doubled, whatever the format and the engine, and wherever the kill came.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nezaket.atomic import remove_leftovers
from nezaket.errors import InputError
from nezaket.runtime.detector import Detector
from nezaket.scan.job import Job
from nezaket.scan.scoring import Verdicts, score_texts
from nezaket.tables.source import STANDARD_STREAM

_FEWEST_WORTH_KEEPING = 20


def _folder(job: Job) -> Path | None:
    if job.to_folder:
        return job.output / ".progress"
    if job.output == STANDARD_STREAM or (job.output.exists() and not job.output.is_file()):
        return None
    return job.output.with_name(f".{job.output.name[:100]}.progress")


@contextmanager
def journal(job: Job) -> Iterator[None]:
    """Keeps the journal only if the scan fails with some work done."""
    folder = _folder(job)
    if folder is None:
        yield
        return
    try:
        if folder.exists():
            remove_leftovers(job.output)
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {job.output}: {error.strerror}") from None
    try:
        yield
        shutil.rmtree(folder)
    finally:
        with suppress(OSError):
            folder.rmdir()


def score_or_recall(job: Job, detector: Detector, texts: Sequence[Any]) -> Verdicts:
    """An entry is named after its texts and settings, so a changed input is scored again."""
    folder = _folder(job)
    if folder is None or len(texts) < _FEWEST_WORTH_KEEPING:
        return score_texts(detector, texts, spans=job.spans, mask=job.mask)
    key = json.dumps([detector.fingerprint, job.spans, job.mask, texts], default=repr)
    entry = folder / hashlib.sha256(key.encode()).hexdigest()
    if job.resume:
        with suppress(FileNotFoundError, ValueError):  # The kill may have cut the entry short.
            return dict(json.loads(entry.read_bytes()))
    verdicts = score_texts(detector, texts, spans=job.spans, mask=job.mask)
    try:
        entry.write_text(json.dumps(verdicts, separators=(",", ":")))
    except OSError as error:
        entry.unlink(missing_ok=True)
        raise InputError(f"cannot write {job.output}: {error.strerror}") from None
    return verdicts
