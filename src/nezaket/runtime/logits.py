"""Between probabilities and logits."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

_LIMIT = 13.0  # A model's score stays short of 0 and 1, also when printed with six decimals.


def sigmoid(logits: ArrayLike) -> Floats:
    probabilities: Floats = 1 / (1 + np.exp(-np.clip(logits, -_LIMIT, _LIMIT), dtype=np.float64))
    return probabilities


def logit(probabilities: ArrayLike) -> Floats:
    clipped = np.clip(np.asarray(probabilities, np.float64), 1e-9, 1 - 1e-9)
    logits: Floats = np.log(clipped / (1 - clipped))
    return logits
