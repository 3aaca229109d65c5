"""Mean-pooled sentence vectors."""

import logging
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nezaket.atomic import atomic_folder
from nezaket.bundle.folder import FILES
from nezaket.runtime.cores import usable_cores
from nezaket.runtime.detector import PathName, checked_texts
from nezaket.runtime.network import Network
from nezaket.training.cache import DEFAULT_CACHE, cache_folder
from nezaket.training.encoder_names import MINILM, change_times, full_name

_log = logging.getLogger(__name__)

_TEXTS_A_THREAD = 256
_SURROGATE = re.compile("[\ud800-\udfff]")

Vectors = NDArray[np.float32]


class _Backend(Protocol):
    def pooled(self, texts: Sequence[str], /) -> Vectors: ...


def tokenisable(texts: str | Iterable[str]) -> list[str]:
    """Half an emoji, as a cut-off text may hold, is no character to a tokenizer."""
    return [_SURROGATE.sub("\ufffd", text) for text in checked_texts(texts)]


def _float32(name: str) -> _Backend:
    from nezaket.training.networks.sentence_vectors import FloatEncoder  # It loads torch.

    return FloatEncoder(name)


def _int8(name: str, cache: Path) -> Network | None:
    """Converted once; after that neither torch nor a connection is needed."""
    place = cache_folder(cache, "encoder", full_name(name), change_times(name)) / "int8"
    paths = [place / each for each in FILES["transformer"]]
    if not place.exists():
        from nezaket.training.exporting.encoder import int8_files

        files = int8_files(name)
        with atomic_folder(place) as partial:
            for path, content in zip(paths, files or (), strict=False):
                (partial / path.name).write_bytes(content)
    return Network(*map(Path.read_bytes, paths)) if paths[0].exists() else None


class Encoder:
    def __init__(
        self, name: PathName = MINILM, *, int8: bool = True, cache: PathName = DEFAULT_CACHE
    ) -> None:
        """`int8` is used where it keeps the vectors, and `self.int8` says whether it did."""
        self.name = str(name)
        fast = _int8(self.name, Path(cache)) if int8 else None
        self.int8 = fast is not None
        if int8 and not fast:
            _log.info("%s runs in float32, since int8 does not suit it", self.name)
        self._backend = fast or _float32(self.name)

    def embed(self, texts: str | Iterable[str]) -> Vectors:
        """[texts, width], or [width] for one text. A long text gets the mean of its parts."""
        listed = tokenisable(texts)
        if not listed:
            return self._backend.pooled([""])[:0]
        threads = min(usable_cores(), len(listed)) if self.int8 else 1  # torch has its own.
        # Texts of like length go together, since only those with equally many tokens share a call.
        order = np.argsort([-len(text) for text in listed], kind="stable")
        groups = np.array_split(
            order, max(min(4 * threads, len(order)), len(order) // _TEXTS_A_THREAD)
        )
        if threads == 1:
            vectors = self._backend.pooled(listed)
        else:
            with ThreadPoolExecutor(threads, "nezaket") as pool:
                found = pool.map(
                    lambda rows: self._backend.pooled([listed[r] for r in rows]), groups
                )
                vectors = np.concatenate(list(found))[np.argsort(order)]
        return vectors[0] if isinstance(texts, str) else vectors
