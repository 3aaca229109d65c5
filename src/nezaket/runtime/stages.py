"""Opens the models in a bundle, and says which reads first and which gives a second opinion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from nezaket.bundle import folder
from nezaket.runtime.logits import Floats, logit, sigmoid
from nezaket.runtime.ngrams import Ngrams

Profile = Literal["fast", "balanced", "accurate"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

Stage = Callable[[Sequence[str]], Floats]
"""From normalised texts to [texts, 1 + classes] logits."""


@dataclass(frozen=True)
class Stages:
    first: Ngrams | Stage
    second: Stage | None = None
    asks_always: bool = False


def _network(bundle: folder.Bundle, kind: str) -> Stage:
    # Imported here so that n-grams alone never load ONNX Runtime.
    from nezaket.runtime.network import Network

    tokenizer, graph = (bundle.files[name] for name in folder.FILES[kind])
    return Network(tokenizer, graph).logits


def _mean_of(*stages: Stage) -> Stage:
    return lambda texts: logit(np.mean([sigmoid(stage(texts)) for stage in stages], axis=0))


def open_stages(bundle: folder.Bundle, profile: Profile) -> Stages:
    """Only a cascade has profiles; every other kind has one way to run."""
    kind = bundle.manifest.kind
    if kind == "ensemble":
        voters = (_network(bundle, each) for each in ("cnn-lstm", "bilstm-attention"))
        return Stages(_network(bundle, "transformer"), _mean_of(*voters))
    if kind not in ("cascade", "ngram"):
        return Stages(_network(bundle, kind))
    ngrams = Ngrams.from_bytes(bundle.files[folder.NGRAMS])
    if kind == "ngram" or profile == "fast":
        return Stages(ngrams)
    return Stages(ngrams, _network(bundle, "transformer"), asks_always=profile == "accurate")
