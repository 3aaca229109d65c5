"""Reads a recipe's texts, and keeps the validation split out of all that is learned from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nezaket.errors import InputError
from nezaket.tables.files import expand
from nezaket.tables.labelled import category_of, read_by_id, read_columns, read_labelled
from nezaket.tables.table import ReadOptions
from nezaket.tables.texts import stream_texts
from nezaket.text.normalise import normalise
from nezaket.text.windows import windows
from nezaket.training.examples import Examples, duplicate_keys, folds
from nezaket.training.recipe import LabelledSource, Recipe

_FEWEST_OF_A_LABEL = 5


@dataclass(frozen=True)
class Sources:
    labelled: list[Examples]
    """One for each labelled source of the recipe."""
    validation: Examples
    unlabelled: list[str]
    """Normalised, and no longer than a window."""
    vocabulary_texts: list[str]


def read_texts(patterns: Sequence[str]) -> list[str]:
    return list(stream_texts(expand(patterns), ReadOptions()))


def read_examples(source: LabelledSource) -> Examples:
    parts = []
    for path in expand(source.files):
        rows = read_labelled(
            path, source.reading, label_column=source.label_column, positive=source.positive
        )
        categories = rows.categories
        if source.categories:
            by_id = read_by_id(Path(source.categories))
            ids = read_columns(path, source.reading, "id")[1]
            categories = [category_of(by_id.get(each, "")) for each in ids]
        parts.append(Examples.of(rows.texts, rows.offensive, categories))
    return Examples.join(parts).weighted(source.ngram_weight)


def load_sources(recipe: Recipe) -> Sources:
    if not recipe.labelled:
        raise InputError("a model needs labelled texts to be calibrated on; give --labelled FILE")
    main, *others = map(read_examples, recipe.labelled)
    held_out = folds(main.texts) == 0
    validation = main[held_out]
    offensive = int(validation.targets.sum())
    if min(offensive, len(validation) - offensive) < _FEWEST_OF_A_LABEL:
        raise InputError(
            f"the validation tenth of the first labelled file needs {_FEWEST_OF_A_LABEL} texts of "
            f"each label, and has {offensive} OFF and {len(validation) - offensive} NOT; add rows"
        )
    barred = set(duplicate_keys(validation.texts + read_texts(recipe.exclude)))

    def allowed(texts: Sequence[str]) -> NDArray[np.intp]:
        return np.flatnonzero([key not in barred for key in duplicate_keys(texts)])

    training, raw = main[~held_out], read_texts(recipe.unlabelled.files)
    pieces = [text[start:end] for text in normalise(raw) for start, end in windows(text)]
    pieces = list(dict(zip(duplicate_keys(pieces), pieces, strict=True)).values())
    return Sources(
        labelled=[each[allowed(each.texts)] for each in (training, *others)],
        validation=validation,
        unlabelled=[pieces[index] for index in allowed(pieces)],
        vocabulary_texts=training.texts + raw + read_texts(recipe.unlabelled.vocabulary_files),
    )
