"""Decides which texts get a second opinion, and blends the two."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from nezaket.bundle.manifest import GateSettings
from nezaket.runtime.logits import Floats, logit


class Gate:
    def __init__(self, settings: GateSettings, thresholds: Iterable[float]) -> None:
        self._settings = settings
        centres = logit(sorted(set(thresholds)))[:, None]
        self._lows, self._highs = centres - settings.below, centres + settings.above

    def unsure(self, first: Floats) -> NDArray[np.intp]:
        """The indices of the logits that lie near any threshold in force."""
        return np.flatnonzero(((self._lows <= first) & (first <= self._highs)).any(axis=0))

    def blend(self, first: Floats, second: Floats) -> Floats:
        return self._settings.bias + self._settings.first * first + self._settings.second * second
