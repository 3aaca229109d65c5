"""The second stage: an int8 transformer in ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from nezaket.runtime.logits import Floats
from nezaket.runtime.onnx_session import open_session

_TOKENS_PER_CALL = 256  # Enough to pay for reading the weights, and still within the cache.


class Transformer:
    def __init__(self, tokenizer: bytes, graph: bytes) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._session = open_session(graph)

    def logits(self, normalised: Sequence[str]) -> Floats:
        return np.array(self._run(normalised, "logit"), np.float64).ravel()

    def pooled(self, normalised: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width]: the vectors that the logits are read from."""
        return np.array(self._run(normalised, "pooled"), np.float32)

    def _run(self, normalised: Sequence[str], output: str) -> list[Any]:
        """Texts of equal length share a call, so there is no padding to change their scores."""
        encoded = [self._tokenizer.encode(text).ids for text in normalised]
        by_length: dict[int, list[int]] = defaultdict(list)
        for index, ids in enumerate(encoded):
            by_length[len(ids)].append(index)
        results: dict[int, Any] = {}
        for length, indices in by_length.items():
            size = max(1, _TOKENS_PER_CALL // length)
            for part in (indices[start : start + size] for start in range(0, len(indices), size)):
                batch = np.array([encoded[index] for index in part], np.int32)
                results.update(
                    zip(part, self._session.run([output], {"ids": batch})[0], strict=True)
                )
        return [results[index] for index in range(len(encoded))]
