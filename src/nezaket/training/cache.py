"""Names cached work after everything that it depends on, so stale work is never resumed."""

import hashlib
from pathlib import Path

from nezaket.training.examples import Examples


def cache_folder(cache: Path, stage: str, *inputs: object) -> Path:
    digest = hashlib.sha256()
    for each in inputs:
        if isinstance(each, Examples):
            digest.update(
                each.targets.tobytes() + each.categories.tobytes() + each.weights.tobytes()
            )
        digest.update(ascii(each.texts if isinstance(each, Examples) else each).encode())
    folder = cache / f"{stage}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
