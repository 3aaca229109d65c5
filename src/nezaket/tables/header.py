"""Tells a header from the titles above it and the data below it."""

import re
from collections.abc import Sequence
from typing import Any

from nezaket.tables.cells import as_text
from nezaket.text.alphabet import fold_character, without_turkish_letters

TEXT_NAMES = frozenset(
    "text texts tweet tweets comment comments message messages content body review post "
    "sentence fulltext tweettext commenttext messagetext reviewtext commentbody textoriginal "
    "metin metinler yorum yorumlar mesaj mesajlar icerik ileti gonderi cumle tivit yorummetni "
    "mesajmetni tweetmetni yorumicerigi mesajicerigi".split()
)
TITLE_ROWS = 20
"""The header is looked for in this many rows."""

_DATA = re.compile(r"^(\d[\d.,:/ -]*$| \S)|[.!?]$|(\S+\s+){3}\S")
"""A number, what follows a comma in prose, a sentence, or more than three words."""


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


def could_be_header(row: Sequence[Any]) -> bool:
    return not any(_DATA.search(as_text(cell)[:200]) for cell in row)


def find_header(rows: Sequence[Sequence[Any]], column: str | None) -> int:
    """The index of the header among the first rows. A title has fewer cells than the header."""
    counts = [filled(row) for row in rows[:TITLE_ROWS]]
    widening = [i for i, count in enumerate(counts) if count > max(counts[:i], default=0)]
    wide = [index for index in widening if counts[index] > 1]
    candidates = (
        *(index for index in wide if names_text(rows[index], column)),
        *(index for index in wide if could_be_header(rows[index]) and _is_followed(rows, index)),
        *(
            index
            for index, count in enumerate(counts)
            if count == 1 and names_text(rows[index], column)
        ),
    )
    return next(iter(candidates), 0)


def _is_followed(rows: Sequence[Sequence[Any]], index: int) -> bool:
    """Whether rows of the same width come next, with data in them."""
    below = rows[index + 1 : index + TITLE_ROWS]
    return all(len(row) == len(rows[index]) for row in below) and not all(
        map(could_be_header, below)
    )
