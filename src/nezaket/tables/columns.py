"""Finds the column that holds the texts."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from nezaket.errors import InputError
from nezaket.tables.header import TEXT_NAMES, could_be_header, plain
from nezaket.tables.table import Field, Table

_PROSE = re.compile(r"[^\W\d_]{2}\W* +\W*[^\W\d_]{2}")
_NUMBER = re.compile(r"\d[\d.,:/-]*")


def describe(table: Table) -> str:
    names = [f"{name[:40]!r}" for name, _ in table.fields]
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")


def find_named(table: Table, name: str) -> Field:
    """The column with this name or, failing that, this number."""
    found = [field for each, field in table.fields if each == name]
    found = found or [field for each, field in table.fields if plain(each) == plain(name) != ""]
    if len(found) == 1:
        return found[0]
    if name.isdecimal() and 1 <= int(name) <= len(table.fields):
        return table.fields[int(name) - 1][1]
    problem = f"has {len(found)} columns named" if found else "has no column"
    raise InputError(
        f"{table.name} {problem} {name!r}; its columns are {describe(table)}. "
        "Give one's name, or its number from 1"
    )


def find_usual(table: Table, names: Collection[str]) -> list[Field]:
    """The least nested fields that have one of the usual `names`."""
    found = [
        field
        for name, field in table.fields
        if plain(name if len(field) == 1 else field[-1]) in names
    ]
    return [field for field in found if len(field) == min(map(len, found))]


def find_text(table: Table, column: str | None) -> Field:
    """The column asked for, or the evident one: by its name, or as the only one with prose."""
    if column is not None:
        return find_named(table, column)
    usual = find_usual(table, TEXT_NAMES)
    named = [field for field in usual if not _is_numbers(table.sample.values(field))]
    if len(named) == 1:
        return named[0]
    prose = [each for each in table.fields if _is_prose(table.sample.values(each[1]))]
    guesses = prose or [each for each in table.fields if each[1] in usual]
    if len(table.fields) == 1 and not _is_numbers(table.sample.values(table.fields[0][1])):
        guesses = table.fields
    if not named and len(guesses) == 1 and not _may_lack_header(table, guesses[0][0]):
        table.notes.append(f"{table.name}: took the column {guesses[0][0]!r} for the texts")
        return guesses[0][1]
    raise InputError(
        f"cannot tell which column of {table.name} holds the texts; its columns are "
        f"{describe(table)}. Name one with --column, or give --no-header if those are data"
    )


def _is_prose(values: Sequence[Any]) -> bool:
    prose = sum(isinstance(value, str) and bool(_PROSE.search(value[:500])) for value in values)
    return prose > 0.3 * len(values)


def _is_numbers(values: Sequence[Any]) -> bool:
    return bool(values) and all(_NUMBER.fullmatch(str(value)) for value in values)


def _may_lack_header(table: Table, name: str) -> bool:
    """Taking a file's first text for its header would leave that text unscored."""
    is_grid = table.layout.format in ("csv", "tsv", "xlsx")
    return is_grid and (_is_prose([name]) or not could_be_header(table.layout.columns))


def unique(names: Sequence[str]) -> list[str]:
    """The names, numbered where they repeat, for formats that cannot hold a name twice."""
    taken, result = set(names), dict[str, None]()
    for position, name in enumerate(names, 1):
        while name in result:
            name = f"{name}_{position}"
            name += "_" * (name in taken)
        result[name] = None
    return list(result)
