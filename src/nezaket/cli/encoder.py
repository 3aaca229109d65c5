"""What the encoder commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

from nezaket.cli.terminal import show_training_log

if TYPE_CHECKING:
    from nezaket.encoders import Encoder


def open_encoder(name: str | None, int8: bool, cache: Path) -> "Encoder":
    from nezaket.encoders import Encoder
    from nezaket.training.encoder_names import MINILM

    show_training_log()
    return Encoder(name or MINILM, int8=int8, cache=cache)
