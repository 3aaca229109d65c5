"""Nezaket finds offensive language in Turkish text."""

from nezaket.errors import BundleError, InputError, NezaketError
from nezaket.runtime.detector import Detector, load
from nezaket.runtime.policy import Policy
from nezaket.runtime.prediction import Prediction, Span

__version__ = "0.2.0"

__all__ = [
    "BundleError",
    "Detector",
    "InputError",
    "NezaketError",
    "Policy",
    "Prediction",
    "Span",
    "load",
]
