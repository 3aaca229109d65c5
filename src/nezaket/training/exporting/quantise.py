"""Turns linear layers into 8-bit integers with fixed scales, from samples of their inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Without VNNI, x86 adds pairs of uint8 * int8 products in 16 bits. With weights up to 63 that
# cannot saturate (2 * 255 * 63 < 32,768); ONNX Runtime's guide calls this reduce_range.
WEIGHT_LIMIT = 63
_SMOOTHING = 0.6
_CLIPPED_TOKENS = 0.002
_DAMPING = 0.05


@dataclass(frozen=True)
class InputRange:
    """An input becomes `round(input / steps) + zero`, from 0 to 255."""

    steps: Array
    zero: int


def input_range(inputs: Array, weights: Array) -> InputRange:
    """A few channels are far larger than the rest, and would take the whole range.

    So each gets a step of its own, which moves into the weights (SmoothQuant, Xiao et al. 2023).
    """
    sizes = np.quantile(np.abs(inputs), 0.9995, axis=0) + 1e-2
    steps = sizes**_SMOOTHING / (np.abs(weights).max(axis=0) + 1e-6) ** (1 - _SMOOTHING)
    smoothed = inputs / steps
    low = min(-1e-3, np.quantile(smoothed.min(axis=1), _CLIPPED_TOKENS))
    high = max(1e-3, np.quantile(smoothed.max(axis=1), 1 - _CLIPPED_TOKENS))
    step = (high - low) / 255
    return InputRange((steps * step).astype(np.float32), round(float(-low / step)))


def row_scales(matrix: Array, limit: int) -> Array:
    return np.asarray(np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit, np.float32)


def round_weights(weights: Array, inputs: Array) -> tuple[Array, Array]:
    """[inputs, outputs] integers and each output's scale.

    The weights not yet rounded make up for each rounding error (GPTQ, Frantar et al. 2023).
    """
    scales = row_scales(weights, WEIGHT_LIMIT)
    moments = (inputs.T @ inputs).astype(np.float64)
    moments += np.eye(len(moments)) * (_DAMPING * np.median(moments.diagonal()) + 1e-6)
    spread = np.linalg.cholesky(np.linalg.inv(moments))
    wanted = (weights / scales[:, None]).T
    whole, errors = np.zeros(wanted.shape, np.int8), np.zeros(wanted.shape)
    for row in range(len(wanted)):
        corrected = wanted[row] - spread[row, :row] @ errors[:row]
        whole[row] = np.rint(corrected).clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        errors[row] = (corrected - whole[row]) / spread[row, row]
    return whole, scales
