"""The second stage: an int8 transformer in ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from nezaket.runtime.logits import Floats
from nezaket.runtime.onnx_session import open_session


class Transformer:
    def __init__(self, tokenizer: bytes, graph: bytes) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._session = open_session(graph)

    def logits(self, normalised: Sequence[str]) -> Floats:
        return np.array([self._run(text, "logit").item() for text in normalised], np.float64)

    def pooled(self, normalised: Sequence[str]) -> NDArray[np.float32]:
        """[texts, width]: the vectors that the logits are read from."""
        return np.concatenate([self._run(text, "pooled") for text in normalised])

    def _run(self, text: str, output: str) -> NDArray[np.float32]:
        # One text a call: dynamic quantisation takes its scale from all that a call holds,
        # so in a batch a text's score would depend on its neighbours.
        ids = np.array([self._tokenizer.encode(text).ids], np.int32)
        return np.asarray(self._session.run([output], {"ids": ids})[0])
