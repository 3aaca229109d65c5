"""A recipe says how a bundle is made. docs/training.md describes each field."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from nezaket.errors import InputError
from nezaket.schema import build
from nezaket.tables.table import ReadOptions
from nezaket.training.encoder_names import MINILM


@dataclass(frozen=True)
class LabelledSource:
    files: list[str]
    label_weight: float = 0.5
    """The label's share of a row's target; the teachers' score is the rest."""
    ngram_weight: float = 1.0
    """Below 1 for a source unlike the first, which would pull a linear model its own way."""
    categories: str | None = None
    """A file of ids and categories."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    label_column: str | None = None
    positive: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Unlabelled:
    files: list[str] = field(default_factory=list)
    count: int = 20_000
    """How many texts the teachers label."""
    ngram_weight: float = 1.0
    remixes: int = 0
    """How many cuts and splices of real texts the teachers label besides."""
    vocabulary_files: list[str] = field(default_factory=list)
    """More text that only helps to choose the vocabulary."""


@dataclass(frozen=True)
class FineTuning:
    encoder: str
    epochs: int = 3
    harmless_share: float = 0.4
    """The share of the NOT rows in each epoch; epochs take them in turn."""
    learning_rate: float = 2e-5
    batch_tokens: int = 896
    frozen_layers: int = 0


@dataclass(frozen=True)
class Student:
    encoder: str = MINILM
    layers: int = 8
    inner_width: int | None = None
    """How many of each layer's feed-forward units are kept."""
    new_pieces: int = 0
    epochs: int = 4
    learning_rate: float = 1.5e-4
    batch_tokens: int = 1536


@dataclass(frozen=True)
class Recipe:
    name: str
    labelled: list[LabelledSource]
    """The first gives the validation split."""
    unlabelled: Unlabelled = field(default_factory=Unlabelled)
    teachers: list[str] = field(default_factory=list)
    """Bundles, classifiers on the hub or in folders, and files of stored scores."""
    fine_tuned_teachers: list[FineTuning] = field(default_factory=list)
    """They learn from the labels, and from the scores of the other teachers."""
    student: Student = field(default_factory=Student)
    exclude: list[str] = field(default_factory=list)
    """Files whose texts must not be learned from."""
    gate_share: float = 0.25
    """The most validation texts that may go on to the transformer."""
    card: str | None = None
    seed: int = 0


def read_recipe(path: Path, data: Path | None) -> Recipe:
    """In a recipe's file names, {data} is the data folder and {here} is the recipe's own."""

    def resolved(value: object) -> object:
        if isinstance(value, dict):
            return {key: resolved(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(resolved, value))
        if not isinstance(value, str):
            return value
        if "{data}" in value and data is None:
            raise InputError(f"{path} needs the data folder; give --data or set NEZAKET_DATA")
        return value.replace("{data}", str(data)).replace("{here}", str(path.parent))

    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a TOML recipe ({error})") from None
    return build(Recipe, resolved(settings), str(path))
