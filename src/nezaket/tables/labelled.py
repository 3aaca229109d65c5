"""Reads texts with their labels, for evaluating and training."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nezaket.errors import InputError
from nezaket.tables.cells import as_text
from nezaket.tables.columns import describe, find_named, find_text, find_usual
from nezaket.tables.files import expand, open_table
from nezaket.tables.header import plain
from nezaket.tables.table import Field, ReadOptions, Table
from nezaket.text.alphabet import lower

_WHOLE_NUMBER = re.compile(r"^(-?\d+)[.,]0$")
_LABEL_NAMES = "label labels etiket sinif class subtaska gold target tag offensive".split()
_HARMLESS = "not 0 false no none hayir temiz zararsiz normal notoffensive nonoffensive".split()
_OFFENCES = "off offensive saldirgan hate nefret hakaret kufur toxic".split()
_AFFIRMATIVE = "1 true yes evet".split()
_CATEGORIES = {"prof": "profanity", "ind": "individual", "grp": "group", "oth": "other"}


@dataclass(frozen=True)
class Labelled:
    texts: list[str]
    offensive: list[bool]
    categories: list[str | None]
    """Known where the label itself is a category."""


def _read(table: Table, fields: Sequence[Field]) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in fields]
    for batch in table.batches:
        lines += batch.lines
        for column, field in zip(columns, fields, strict=True):
            column += map(as_text, batch.values(field))
    return lines, columns


def read_columns(path: Path, options: ReadOptions, *others: str) -> list[list[str]]:
    """The texts of a file, then each of the `others` columns."""
    with open_table(path, options) as table:
        named = [find_named(table, name) for name in others]
        return _read(table, [find_text(table, options.column), *named])[1]


def read_by_id(path: Path) -> dict[str, str]:
    """A file of ids and values, with or without a header."""
    with open_table(path, ReadOptions(header=False)) as table:
        if len(table.fields) != 2:
            raise InputError(
                f"{path} should have an id and a label in each row; "
                f"found {len(table.fields)} columns"
            )
        lines, (ids, values) = _read(table, [field for _, field in table.fields])
    found: dict[str, str] = {}
    for line, key, value in zip(lines, ids, values, strict=True):
        if found.setdefault(key.strip(), value) != value:
            raise InputError(f"{path}, line {line}: the id {key!r} has two different labels")
    return found


def category_of(label: str) -> str | None:
    name = plain(label)
    return name if name in _CATEGORIES.values() else _CATEGORIES.get(name)


def _key(label: str) -> str:
    label = label.strip().removesuffix(".0").removesuffix(",0")
    return plain(label) if label[:1].isalpha() else label


def is_offence_name(label: str) -> bool:
    return _key(label) in _OFFENCES or category_of(label) is not None


def is_offensive_label(label: str) -> bool:
    return _key(label) in _AFFIRMATIVE or is_offence_name(label)


def is_harmless_label(label: str) -> bool:
    return _key(label) in _HARMLESS


def label_identity(label: str) -> str:
    """Equal for labels that differ only in case or spaces, or as 1 does from 1.0."""
    joined = "".join(unicodedata.normalize("NFC", label).split())
    return lower(_WHOLE_NUMBER.sub(r"\1", joined)).replace("ı", "i")


def _label_field(table: Table, label_column: str | None) -> Field:
    found = [find_named(table, label_column)] if label_column else find_usual(table, _LABEL_NAMES)
    if len(found) != 1:
        raise InputError(
            f"cannot tell which column of {table.name} holds the labels; its columns are "
            f"{describe(table)}. Name one with --label-column, or give a file of labels with --gold"
        )
    return found[0]


@dataclass(frozen=True)
class LabelledRows:
    """Texts, with their labels as the file has them. None of those is empty."""

    name: str
    texts: list[str]
    labels: list[str]
    places: list[tuple[str, int]]
    """The file and line of each row."""

    def place_of(self, label: str) -> str:
        return "{}, line {}".format(*self.places[self.labels.index(label)])

    def some_labels(self) -> str:
        return ", ".join(map(repr, list(dict.fromkeys(self.labels))[:8]))


def read_rows(
    path: Path, options: ReadOptions, label_column: str | None = None, gold: Path | None = None
) -> LabelledRows:
    """With `gold`, labels are joined by id."""
    with open_table(path, options) as table:
        text = find_text(table, options.column)
        second = find_named(table, "id") if gold else _label_field(table, label_column)
        lines, (texts, labels) = _read(table, [text, second])
    if not texts:
        raise InputError(f"{table.name} has no rows")
    if gold:
        by_id = read_by_id(gold)
        labels = [by_id.get(each.strip(), "") for each in labels]
    rows = LabelledRows(table.name, texts, labels, [(table.name, line) for line in lines])
    if blank := [label for label in dict.fromkeys(labels) if not label.strip()]:
        raise InputError(
            f"{rows.place_of(blank[0])}: the row has no label{f' in {gold}' if gold else ''}; "
            "add one or remove the row"
        )
    return rows


def read_all_rows(pattern: str, options: ReadOptions, label_column: str | None) -> LabelledRows:
    """The rows of a file, or of all the files in a folder or a pattern."""
    parts = [read_rows(path, options, label_column) for path in expand([pattern])]
    return LabelledRows(
        pattern,
        [text for part in parts for text in part.texts],
        [label for part in parts for label in part.labels],
        [place for part in parts for place in part.places],
    )


def as_offences(rows: LabelledRows, positive: Sequence[str] = ()) -> Labelled:
    """With `positive`, all other labels are harmless."""
    keys = {label: _key(label) for label in dict.fromkeys(rows.labels)}
    wanted = set(map(_key, positive))
    if wanted and not wanted & set(keys.values()):
        raise InputError(
            f"no row of {rows.name} has the label {positive[0]!r}; found {rows.some_labels()}"
        )
    categories = {label: category_of(label) for label in keys}
    offensive = {}
    for label, key in keys.items():
        offensive[label] = key in wanted if wanted else is_offensive_label(label)
        if not (wanted or offensive[label] or is_harmless_label(label)):
            raise InputError(
                f"{rows.place_of(label)}: expected a label such as OFF, NOT, 1 or 0, found "
                f"{label!r}; name the offensive ones among {rows.some_labels()} with --positive"
            )
    return Labelled(
        rows.texts,
        [offensive[each] for each in rows.labels],
        [categories[each] for each in rows.labels],
    )


def read_labelled(
    path: Path,
    options: ReadOptions,
    *,
    label_column: str | None = None,
    gold: Path | None = None,
    positive: Sequence[str] = (),
) -> Labelled:
    return as_offences(read_rows(path, options, label_column, gold), positive)
