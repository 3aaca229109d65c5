"""The choices that `train` takes. docs/training.md describes each."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from nezaket.bundle.manifest import Kind
from nezaket.errors import InputError
from nezaket.text.normalise import Preprocessing
from nezaket.training.encoder_names import BERTURK, MINILM

RECURRENT: tuple[Kind, ...] = ("cnn-lstm", "bilstm-attention")
_DEFAULT_ENCODERS = {"cascade": MINILM, "transformer": BERTURK, "ensemble": BERTURK}


@dataclass(frozen=True)
class Settings:
    kind: Kind = "cascade"
    encoder: str | None = None
    vectors: str | Path | None = None
    train_vectors: bool = False
    preprocessing: Preprocessing = "nezaket"
    downsample: bool = False
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    frozen_layers: int = 0

    def __post_init__(self) -> None:
        for value, choices in ((self.kind, Kind), (self.preprocessing, Preprocessing)):
            if value not in get_args(choices):
                raise InputError(f"expected one of {', '.join(get_args(choices))}; found {value!r}")
        if self.encoder and self.kind not in _DEFAULT_ENCODERS:
            raise InputError(f"{self.kind} has no encoder; leave out --encoder or change --model")
        if self.vectors and self.kind not in (*RECURRENT, "ensemble"):
            raise InputError(f"{self.kind} has no word vectors; leave them out or change --model")
        if self.vectors and not Path(self.vectors).is_file():
            raise InputError(f"{self.vectors} does not exist; make it with nezaket word2vec")
        for name, number in (("epochs", self.epochs), ("learning rate", self.learning_rate)):
            if number is not None and not number > 0:
                raise InputError(f"the {name} should be above 0, found {number}")

    @property
    def encoder_name(self) -> str | None:
        return self.encoder or _DEFAULT_ENCODERS.get(self.kind)
