"""A network in ONNX Runtime: a transformer, or one of the recurrent kinds."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from nezaket.runtime.encoding import Encoded
from nezaket.runtime.logits import Floats
from nezaket.runtime.onnx_session import open_session

_TOKENS_PER_CALL = 256  # Enough to pay for reading the weights, and still within the cache.


class Network:
    def __init__(self, tokenizer: bytes, graph: bytes) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._session = open_session(graph)

    def logits(self, normalised: Sequence[str]) -> Floats:
        """[texts, 1 + classes]: the positive label's logit, then those of the classes."""
        return self._run(normalised, "logit")

    def pooled(self, normalised: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width]: the vectors that the logits are read from."""
        return self._run(normalised, "pooled").astype(np.float32)

    def _run(self, normalised: Sequence[str], output: str) -> NDArray[Any]:
        """Texts of equal length share a call, so there is no padding to change their scores."""
        encoded = Encoded.of(map(self._tokenizer.encode, normalised))
        by_length: dict[int, list[int]] = defaultdict(list)
        for index, ids in enumerate(encoded.parts):
            by_length[len(ids)].append(index)
        order, results = [], []
        for length, indices in by_length.items():
            size = max(1, _TOKENS_PER_CALL // length)
            order += indices
            for start in range(0, len(indices), size):
                batch = np.array([encoded.parts[index] for index in indices[start : start + size]])
                results += self._session.run([output], {"ids": batch})
        return encoded.mean_for_each_text(np.concatenate(results)[np.argsort(order)])
