"""The sizes and short names of the published Turkish encoders, and the casing that they need."""

from dataclasses import dataclass
from pathlib import Path

from tokenizers import normalizers

BERTURK = "dbmdz/bert-base-turkish-cased"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Size:
    width: int
    heads: int
    layers: int


SIZES = {
    "tiny": Size(128, 2, 2),
    "mini": Size(256, 4, 4),
    "small": Size(512, 8, 4),
    "medium": Size(512, 8, 8),
    "base": Size(768, 12, 12),
}
"""Those of Kesgin, Yüce and Amasyali (2023)."""

_SHORT_NAMES = {"berturk": BERTURK} | {
    size: f"ytu-ce-cosmos/turkish-{size}-bert-uncased" for size in SIZES
}


def full_name(name: str) -> str:
    """A folder wins over a short name."""
    return name if Path(name).is_dir() else _SHORT_NAMES.get(name.lower(), name)


def needs_turkish_lowering(name: str) -> bool:
    last = Path(full_name(name)).name.lower()
    return "turkish" in last and "uncased" in last


def turkish_lowering() -> normalizers.Normalizer:
    """BERT's own lower-casing would turn I into i, and strip ç, ğ, ö, ş and ü."""
    return normalizers.Sequence(
        [
            normalizers.NFC(),
            normalizers.Replace("I", "ı"),
            normalizers.Replace("İ", "i"),
            normalizers.BertNormalizer(lowercase=True, strip_accents=False),
        ]
    )


def change_times(name: str) -> list[float]:
    """For cache keys, since a folder can get another model under the same name."""
    return sorted(each.stat().st_mtime for each in Path(name).glob("*"))
