"""Decides which texts get a second opinion, and blends the two."""

from collections.abc import Iterable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nezaket.bundle.manifest import GateSettings
from nezaket.runtime.logits import Floats, logit, sigmoid


class Gate(Protocol):
    def unsure(self, first: Floats, lengths: NDArray[np.intp]) -> NDArray[np.intp]:
        """The indices of the first stage's logits that need a second opinion."""

    def blend(self, first: Floats, second: Floats) -> Floats: ...


class BandGate:
    """A cascade's rule: the transformer is asked about logits near any threshold in force."""

    def __init__(self, settings: GateSettings, thresholds: Iterable[float]) -> None:
        self._settings = settings
        self._centres = logit(sorted(set(thresholds)))[:, None]

    def unsure(self, first: Floats, lengths: NDArray[np.intp]) -> NDArray[np.intp]:
        """The band is wider for a short text, which gives n-grams little and is cheap to read."""
        settings = self._settings
        widening = np.maximum(settings.short_length / (lengths + 1e-9), 1)
        distances = (first - self._centres) / np.minimum(widening, settings.most_widening)
        inside = (-settings.below <= distances) & (distances <= settings.above)
        return np.asarray(inside.any(axis=0)).nonzero()[0]

    def blend(self, first: Floats, second: Floats) -> Floats:
        return self._settings.bias + self._settings.first * first + self._settings.second * second


class VoteGate:
    """The SU-NLP rule: the less sure BERT is, the more say the recurrent models' mean has."""

    @staticmethod
    def _sureness(logits: Floats) -> Floats:
        return np.abs(sigmoid(logits) - 0.5).round(9)  # Rounded, so that the ends are included.

    def unsure(self, first: Floats, lengths: NDArray[np.intp] | None = None) -> NDArray[np.intp]:
        return np.flatnonzero(self._sureness(first) <= 0.35)

    def blend(self, first: Floats, second: Floats) -> Floats:
        share = np.where(self._sureness(first) < 0.2, 0.4, 0.6)
        return logit(share * sigmoid(first) + (1 - share) * sigmoid(second))


def margins(class_logits: Floats) -> Floats:
    """How far each text's best class leads its next."""
    leads: Floats = np.ptp(np.sort(class_logits, axis=1)[:, -2:], axis=1)
    return leads
