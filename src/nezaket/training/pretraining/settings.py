"""The choices that `pretrain` takes. docs/encoders.md describes each."""

from dataclasses import dataclass

from nezaket.errors import InputError
from nezaket.training.encoder_names import SIZES

POSITIONS = 512


@dataclass(frozen=True)
class PretrainSettings:
    """The rate, batch, dropout and word filter are those of Kesgin, Yüce and Amasyali (2023)."""

    size: str | None = None
    start: str | None = None
    teacher: str | None = None
    tokenizer: str | None = None
    steps: int | None = None
    batch: int = 128
    length: int = 128
    learning_rate: float = 1e-4
    dropout: float = 0.1
    fewest_words: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        if (self.size is None) == (self.start is None):
            raise InputError("expected either --size for a new encoder or --from, and not both")
        if self.size and self.size not in SIZES:
            raise InputError(f"expected a size among {', '.join(SIZES)}; found {self.size!r}")
        if self.tokenizer and (self.start or self.teacher):
            raise InputError("--from and --teacher bring their own pieces; leave out --tokenizer")
        for name, is_right, expected in (
            ("steps", (self.steps or 0) >= 0, "0 or more"),
            ("batch", self.batch >= 1, "1 or more"),
            ("length", 8 <= self.length <= POSITIONS, f"from 8 to {POSITIONS}"),
            ("learning_rate", 0 < self.learning_rate < 1, "between 0 and 1"),
            ("dropout", 0 <= self.dropout < 1, "from 0 to under 1"),
        ):
            if not is_right:
                raise InputError(f"{name} should be {expected}, found {getattr(self, name)}")
