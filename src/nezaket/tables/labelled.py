"""Reads texts with their labels, for evaluating and training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nezaket.errors import InputError
from nezaket.tables.cells import as_text
from nezaket.tables.columns import describe, find_named, find_text, find_usual
from nezaket.tables.files import open_table
from nezaket.tables.header import plain
from nezaket.tables.table import Field, ReadOptions, Table

_LABEL_NAMES = "label labels etiket sinif class subtaska gold target tag offensive".split()
_HARMLESS = "not 0 false no none hayir temiz zararsiz normal notoffensive nonoffensive".split()
_OFFENSIVE = "off 1 true yes evet offensive saldirgan hate nefret hakaret kufur toxic".split()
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


def is_offensive_label(label: str) -> bool:
    return _key(label) in _OFFENSIVE or category_of(label) is not None


def _label_field(table: Table, label_column: str | None) -> Field:
    found = [find_named(table, label_column)] if label_column else find_usual(table, _LABEL_NAMES)
    if len(found) != 1:
        raise InputError(
            f"cannot tell which column of {table.name} holds the labels; its columns are "
            f"{describe(table)}. Name one with --label-column, or give a file of labels with --gold"
        )
    return found[0]


def read_labelled(
    path: Path,
    options: ReadOptions,
    *,
    label_column: str | None = None,
    gold: Path | None = None,
    positive: Sequence[str] = (),
) -> Labelled:
    """With `gold`, labels are joined by id. With `positive`, all other labels are harmless."""
    with open_table(path, options) as table:
        text = find_text(table, options.column)
        second = find_named(table, "id") if gold else _label_field(table, label_column)
        lines, (texts, labels) = _read(table, [text, second])
    if not texts:
        raise InputError(f"{table.name} has no rows")
    if gold:
        by_id = read_by_id(gold)
        labels = [by_id.get(each.strip(), "") for each in labels]

    keys = {label: _key(label) for label in dict.fromkeys(labels)}
    wanted = set(map(_key, positive))
    seen = ", ".join(repr(label) for label in list(keys)[:8])
    if wanted and not wanted & set(keys.values()):
        raise InputError(f"no row of {table.name} has the label {positive[0]!r}; found {seen}")
    categories = {label: category_of(label) for label in keys}
    offensive = {}
    for label, key in keys.items():
        offensive[label] = key in wanted if wanted else is_offensive_label(label)
        if not key or not (wanted or offensive[label] or key in _HARMLESS):
            place = f"{table.name}, line {lines[labels.index(label)]}"
            raise InputError(
                f"{place}: expected a label such as OFF, NOT, 1 or 0, found {label!r}; name the "
                f"offensive ones among {seen} with --positive"
                if key
                else f"{place}: the row has no label{f' in {gold}' if gold else ''}; "
                "add one or remove the row"
            )
    return Labelled(
        texts, [offensive[each] for each in labels], [categories[each] for each in labels]
    )
