"""Names cached work after everything that it depends on, so stale work is never resumed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from nezaket.training.examples import Examples

DEFAULT_CACHE = Path(".cache/nezaket")


def cache_folder(cache: Path, stage: str, *inputs: object) -> Path:
    digest = hashlib.sha256()
    for each in inputs:
        if isinstance(each, Examples):
            digest.update(each.targets.tobytes() + each.classes.tobytes() + each.weights.tobytes())
        digest.update(ascii(each.texts if isinstance(each, Examples) else each).encode())
    folder = cache / f"{stage}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest_of_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
