"""Finds the header row and the column that holds the texts."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from nezaket.errors import InputError
from nezaket.tables.table import Field, Table
from nezaket.text.alphabet import fold_character, without_turkish_letters

TEXT_NAMES = frozenset(
    "text texts tweet tweets comment comments message messages content body review post "
    "sentence fulltext tweettext commenttext messagetext reviewtext commentbody textoriginal "
    "metin metinler yorum yorumlar mesaj mesajlar icerik ileti gonderi cumle tivit yorummetni "
    "mesajmetni tweetmetni yorumicerigi mesajicerigi".split()
)
TITLE_ROWS = 20
"""The header is looked for in this many rows."""

_PROSE = re.compile(r"[^\W\d_]{2}\W* +\W*[^\W\d_]{2}")
_NUMBER = re.compile(r"\d[\d.,:/-]*")


def plain(name: object) -> str:
    """A name without its case, Turkish letters, spaces and punctuation."""
    folded = without_turkish_letters("".join(map(fold_character, str(name)[:200])))
    return "".join(filter(str.isalnum, folded))


def filled(row: Sequence[Any]) -> int:
    return sum(cell is not None and str(cell).strip() != "" for cell in row)


def names_text(row: Sequence[Any], column: str | None) -> bool:
    """Whether a row has the wanted column's name or, with none wanted, a usual one."""
    wanted = {plain(column)} if column else TEXT_NAMES
    return any(plain(cell) in wanted for cell in row if isinstance(cell, str) and cell)


def find_header(rows: Sequence[Sequence[Any]], column: str | None) -> int:
    """The index of the header among the first rows. A title has fewer cells than the header."""
    counts = [filled(row) for row in rows[:TITLE_ROWS]]
    widening = [i for i, count in enumerate(counts) if count > max(counts[:i], default=0)]
    named = [index for index in widening if names_text(rows[index], column)]
    if named:
        return next((index for index in named if counts[index] > 1), named[0])
    return next((index for index in widening if counts[index] > 1), 0)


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
    found = find_usual(table, TEXT_NAMES)
    if len(found) > 1:
        found = [field for field in found if not _is_numbers(table.sample.values(field))]
    if not found and not _has_data_for_header(table):
        found = [field for _, field in table.fields if _is_prose(table.sample.values(field))]
        found = found or [field for _, field in table.fields if len(table.fields) == 1]
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"cannot tell which column of {table.name} holds the texts; its columns are "
        f"{describe(table)}. Name one with --column, or give --no-header if those are data"
    )


def _is_prose(values: Sequence[Any]) -> bool:
    prose = sum(isinstance(value, str) and bool(_PROSE.search(value[:500])) for value in values)
    return prose > 0.3 * len(values)


def _is_numbers(values: Sequence[Any]) -> bool:
    return bool(values) and all(_NUMBER.fullmatch(str(value)) for value in values)


def _has_data_for_header(table: Table) -> bool:
    """Taking a file's first text for its header would leave that text unscored."""
    if table.layout.format not in ("csv", "tsv", "xlsx"):
        return False
    columns = table.layout.columns
    most_words = 1 if len(columns) == 1 else 2
    return any(len(name.split()) > most_words or _NUMBER.fullmatch(name) for name in columns)


def unique(names: Sequence[str]) -> list[str]:
    """The names, numbered where they repeat, for formats that cannot hold a name twice."""
    taken, result = set(names), dict[str, None]()
    for position, name in enumerate(names, 1):
        while name in result:
            name = f"{name}_{position}"
            name += "_" * (name in taken)
        result[name] = None
    return list(result)
