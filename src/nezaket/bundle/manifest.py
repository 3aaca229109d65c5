"""What `manifest.json` holds. docs/architecture.md describes each field."""

import dataclasses
import json
from dataclasses import dataclass
from typing import Literal

from nezaket.errors import BundleError
from nezaket.schema import build
from nezaket.text.normalise import NORMALISER_VERSION, Preprocessing

FORMAT_VERSION = 2
"""Version 1 held two-label cascades alone; the fields that it lacks have fitting defaults."""

Kind = Literal["cascade", "ngram", "cnn-lstm", "bilstm-attention", "transformer", "ensemble"]


@dataclass(frozen=True)
class NgramSettings:
    """The cheap stage's calibrated logit is `bias + total * sum + peak * strongest word`."""

    bias: float
    total: float
    peak: float
    rude_word: float
    """The evidence from which a word is marked as a span."""


@dataclass(frozen=True)
class GateSettings:
    """The unsure band, in logits around the threshold, and the calibrated blend inside it."""

    below: float
    above: float
    bias: float
    first: float
    second: float
    short_length: int = 70
    most_widening: float = 1.8
    second_category: float = 0.0
    """The weight of the transformer's category logits, beside the n-grams' at 1."""


@dataclass(frozen=True)
class Manifest:
    name: str
    labels: list[str]
    """Of two, the positive one is last."""
    categories: list[str]
    kind: Kind = "cascade"
    preprocessing: Preprocessing = "nezaket"
    threshold: float = 0.5
    window_penalty: float | None = None
    """None for a model that reads a long text whole."""
    ngrams: NgramSettings | None = None
    gate: GateSettings | None = None
    checksums: dict[str, str] = dataclasses.field(default_factory=dict)
    format_version: int = FORMAT_VERSION
    normaliser_version: int = NORMALISER_VERSION

    def to_json(self) -> str:
        return as_json(dataclasses.asdict(self))


def as_json(fields: object) -> str:
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def parse_manifest(content: bytes) -> Manifest:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise BundleError(f"manifest.json is not valid JSON ({error})") from None
    # Versions come first: a newer manifest may lack any of today's fields.
    for name, known in (("format", FORMAT_VERSION), ("normaliser", NORMALISER_VERSION)):
        found = fields.get(f"{name}_version") if isinstance(fields, dict) else None
        if isinstance(found, int) and found > known:
            raise BundleError(
                f"it has {name} version {found}, newer than the {known} that this release reads; "
                "upgrade Nezaket"
            )
        if found not in range(1, known + 1):
            raise BundleError(f"manifest.json should have {name}_version {known}, found {found!r}")
    manifest = build(Manifest, fields, "manifest.json")
    if len(set(manifest.labels)) < max(2, len(manifest.labels)) or not 0 <= manifest.threshold <= 1:
        raise BundleError(
            "manifest.json should have two labels or more, and a threshold from 0 to 1"
        )
    if manifest.kind == "cascade" and not manifest.gate:
        raise BundleError("manifest.json lacks gate")
    if manifest.kind in ("cascade", "ngram") and len(manifest.labels) == 2 and not manifest.ngrams:
        raise BundleError("manifest.json lacks ngrams")
    return manifest
