"""Logistic regression with soft labels, an offset, and a prior of its own for each weight."""

from typing import Any

import numpy as np
import scipy.optimize
from numpy.typing import NDArray
from scipy.special import expit

from nezaket.runtime.logits import Floats
from nezaket.training.examples import Examples


def fit_linear(
    matrix: Any,
    examples: Examples,
    deviations: NDArray[Any],
    *,
    offsets: Floats | None = None,
) -> tuple[Floats, float]:
    """The weights and the bias. `deviations` are the standard deviations of the weights' priors.

    With `offsets` the result corrects those logits, and has no bias.
    """

    targets, weights = examples.targets, examples.weights

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        free, base = point[:-1], point[-1] if offsets is None else offsets
        logits = (matrix @ (free * deviations).astype(np.float32)).astype(np.float64) + base
        errors = ((expit(logits) - targets) * weights).astype(np.float32)
        loss = (np.logaddexp(0, logits) - targets * logits) @ weights + free @ free / 2
        return loss, np.append(
            matrix.T @ errors * deviations + free, errors.sum() * (offsets is None)
        )

    start, options = np.zeros(matrix.shape[1] + 1), {"maxiter": 100, "maxcor": 6}
    point = scipy.optimize.minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options
    ).x
    return point[:-1] * deviations, float(point[-1])
