"""A site's own rules: terms to allow and block, thresholds, and the band for review."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from pathlib import Path

from nezaket.errors import InputError
from nezaket.text.normalise import normalise


@dataclass(frozen=True)
class Policy:
    allow: Sequence[str] = ()
    """Terms that the model does not get to see."""
    block: Sequence[str] = ()
    """Terms that make a text OFF whatever the model says."""
    threshold: float | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """By category, in place of `threshold`."""
    review: float = 0.1
    """A score this near its threshold gets the action `review`."""

    def __post_init__(self) -> None:
        both = _checked_terms("allow", self.allow) & _checked_terms("block", self.block)
        if both:
            raise InputError(f"{min(both)!r} is in both allow and block; keep it in one")
        if not isinstance(self.thresholds, Mapping):
            raise InputError("thresholds should be a table with a number for each category")
        if self.threshold is not None:
            _check_probability("threshold", self.threshold)
        _check_probability("review", self.review)
        for category, threshold in self.thresholds.items():
            _check_probability(f"the threshold for {category}", threshold)


def _check_probability(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} should be a number from 0 to 1, found {value!r}")


def _checked_terms(name: str, terms: Sequence[str]) -> set[str]:
    if not isinstance(terms, list | tuple) or not all(isinstance(term, str) for term in terms):
        raise InputError(
            f'{name} should be a list of texts such as ["bir", "iki"], found {terms!r}'
        )
    normalised = normalise(terms)
    for term, readable in zip(terms, normalised, strict=True):
        if not readable.strip("*"):
            raise InputError(
                f"the {name} term {term!r} can never match, because handles, links and markup "
                "are not read; remove it"
            )
    return set(normalised)


def read_policy(path: str | os.PathLike[str]) -> Policy:
    try:
        settings = tomllib.loads(Path(path).read_text("utf-8-sig"))
        known = [each.name for each in fields(Policy)]
        if unknown := settings.keys() - known:
            raise InputError(f"expected the keys {', '.join(known)}; found {min(unknown)!r}")
        return Policy(**settings)
    except OSError as error:
        raise InputError(f"cannot read the policy {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the policy {path} is not UTF-8, as TOML must be; save it so") from None
    except (tomllib.TOMLDecodeError, InputError) as error:
        raise InputError(f"cannot use the policy {path}: {error}") from None
