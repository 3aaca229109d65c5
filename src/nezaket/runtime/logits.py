"""Between probabilities and logits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_LIMIT = 13.0  # A model's score stays short of 0 and 1, also when printed with six decimals.


def sigmoid(logits: ArrayLike) -> Floats:
    limited = np.minimum(np.maximum(logits, -_LIMIT), _LIMIT)  # np.clip takes thrice as long.
    probabilities: Floats = 1 / (1 + np.exp(-limited, dtype=np.float64))
    return probabilities


def logit(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, np.float64), 1e-9, 1 - 1e-9)
    logits: Floats = np.log(clipped / (1 - clipped))
    return logits


def softmax(logits: ArrayLike) -> Floats:
    """Along the last axis."""
    values = np.asarray(logits, np.float64)
    powers = np.exp(values - values.max(axis=-1, keepdims=True))
    probabilities: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities


def label_probabilities(logits: NDArray[Any], is_binary: bool) -> Floats:
    """A network's [texts, 1 + classes] logits as [texts, labels] probabilities."""
    return sigmoid(logits[:, :1] * [-1, 1]) if is_binary else softmax(logits[:, 1:])
