"""Decides which texts get a second opinion, and blends the two."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from nezaket.bundle.manifest import GateSettings
from nezaket.runtime.logits import Floats, logit


class Gate:
    def __init__(self, settings: GateSettings, thresholds: Iterable[float]) -> None:
        self._settings = settings
        self._centres = logit(sorted(set(thresholds)))[:, None]

    def unsure(self, first: Floats, lengths: NDArray[np.intp]) -> NDArray[np.intp]:
        """The indices of the logits that lie near any threshold in force.

        The band is wider for a short text, which gives n-grams little and costs little to read.
        """
        settings = self._settings
        widening = np.clip(settings.short_length / (lengths + 1e-9), 1, settings.most_widening)
        distances = (first - self._centres) / widening
        return np.flatnonzero(
            ((-settings.below <= distances) & (distances <= settings.above)).any(axis=0)
        )

    def blend(self, first: Floats, second: Floats) -> Floats:
        return self._settings.bias + self._settings.first * first + self._settings.second * second
