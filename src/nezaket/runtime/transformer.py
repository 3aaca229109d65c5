"""The second stage: an int8 transformer in ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from nezaket.runtime.logits import Floats
from nezaket.runtime.onnx_session import open_session


class Transformer:
    def __init__(self, tokenizer: bytes, graph: bytes) -> None:
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._session = open_session(graph)

    def logits(self, normalised: Sequence[str]) -> Floats:
        # One text a call: dynamic quantisation takes its scale from all that a call holds,
        # so in a batch a text's score would depend on its neighbours.
        return np.array([self._logit(text) for text in normalised], np.float64)

    def _logit(self, text: str) -> float:
        ids = np.array([self._tokenizer.encode(text).ids], np.int32)
        return float(self._session.run(["logit"], {"ids": ids})[0].item())
