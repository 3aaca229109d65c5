"""Fits the few numbers that turn scores into calibrated logits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.optimize
from numpy.typing import NDArray
from scipy.special import log_softmax

from nezaket.runtime.logits import Floats

_PRIOR = 0.25  # Towards the plain mean of the scores; it tells only on a few dozen rows.
_LEAST_WEIGHT = 0.01  # However unlucky a small split, a score never counts backwards.


def fit_softmax(
    scores: Sequence[NDArray[Any]], labels: NDArray[Any], with_bias: bool = True
) -> tuple[Floats, Floats]:
    """A bias for each label, and a weight for each of the [texts, labels] `scores`."""
    stacked = np.stack(scores, axis=-1).astype(np.float64)
    count, truth = stacked.shape[1], np.eye(stacked.shape[1])[labels.astype(int)]
    start = np.append(np.zeros(count), np.full(len(scores), 1 / len(scores)))

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        logs = log_softmax(stacked @ point[count:] + point[:count], axis=1)
        errors, moved = np.exp(logs) - truth, point - start
        gradient = np.append(errors.sum(axis=0), np.tensordot(errors, stacked))
        return -np.sum(truth * logs) + _PRIOR * moved @ moved / 2, gradient + _PRIOR * moved

    bounds = [(None, None) if with_bias else (0, 0)] * count + [(_LEAST_WEIGHT, None)] * len(scores)
    point = scipy.optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds).x.round(4)
    return point[:count], point[count:]


def fit_logistic(columns: Sequence[NDArray[Any]], labels: NDArray[Any]) -> list[float]:
    """For two labels: the bias, then a weight for each column."""
    bias, weights = fit_softmax([each[:, None] * [0, 1] for each in columns], labels)
    return [round(float(bias[1] - bias[0]), 4), *weights.tolist()]
