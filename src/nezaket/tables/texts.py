"""Streams the texts of many files."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from nezaket.tables.cells import as_text
from nezaket.tables.columns import find_text
from nezaket.tables.files import open_table
from nezaket.tables.table import ReadOptions


def stream_texts(paths: Iterable[Path], options: ReadOptions) -> Iterator[str]:
    for path in paths:
        with open_table(path, options) as table:
            field = find_text(table, options.column)
            for batch in table.batches:
                yield from map(as_text, batch.values(field))


def in_batches(texts: Iterable[str], size: int = 2000) -> Iterator[list[str]]:
    remaining = iter(texts)
    while batch := list(islice(remaining, size)):
        yield batch
