"""What every reader gives: columns, and rows in batches."""

import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from nezaket.tables.cells import as_text

BATCH_ROWS = 8192
BATCH_CHARACTERS = 4_000_000

Field = tuple[int | str, ...]
"""The way to a value: a column's position or a record's key, then any nested keys."""

T = TypeVar("T")


@dataclass(frozen=True)
class ReadOptions:
    """Settles what a file leaves in doubt."""

    column: str | None = None
    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quotes: bool | None = None
    sheet: str | None = None
    header: bool = True


@dataclass(frozen=True)
class Batch(ABC):
    rows: Any
    lines: list[int]
    """Where each row starts in its file: a line, or the number of a row or record."""

    def __len__(self) -> int:
        return len(self.lines)

    @abstractmethod
    def values(self, field: Field) -> list[Any]: ...

    def texts(self, field: Field) -> list[Any]:
        """The values as strings, unless the format says that one is something else."""
        return self.values(field)

    @abstractmethod
    def cells(self, columns: Sequence[str]) -> list[list[Any]]:
        """Each row with one value for each column."""

    def records(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        return [dict(zip(keys, row, strict=True)) for row in self.cells(keys)]

    def take(self, indices: Sequence[int]) -> Self:
        lines = [self.lines[index] for index in indices]
        return replace(self, rows=self._take_rows(indices), lines=lines)

    def _take_rows(self, indices: Sequence[int]) -> Any:
        return [self.rows[index] for index in indices]


class CellBatch(Batch):
    """Rows that are lists of cells."""

    def values(self, field: Field) -> list[Any]:
        return [row[field[0]] for row in self.rows]

    def texts(self, field: Field) -> list[Any]:
        return list(map(as_text, self.values(field)))

    def cells(self, columns: Sequence[str]) -> list[list[Any]]:
        return list(self.rows)


@dataclass(frozen=True)
class Layout:
    """All that a writer needs to know of a table."""

    format: str
    columns: list[str]
    """As in the file, so some may be empty or repeated."""
    types: list[Any] | None = None
    """An Arrow field or a Python type for each column, where the format has types."""
    separator: str | None = None
    from_excel: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    layout: Layout
    batches: Iterator[Batch]
    """Can be read once."""
    fields: list[tuple[str, Field]]
    """Every value that can be chosen by name; nested ones have dotted names."""
    sample: Batch
    """The first rows, which `batches` gives too."""
    notes: list[str] = field(default_factory=list)
    """What the reader passed over."""
    share_read: Callable[[int], float | None] | None = None
    """How much of the file has been read by this line, from 0 to 1, if that is known."""


def cell_table(
    name: str, layout: Layout, batches: Iterator[Batch], sample: Batch, notes: Sequence[str] = ()
) -> Table:
    fields: list[tuple[str, Field]] = [(each, (i,)) for i, each in enumerate(layout.columns)]
    return Table(name, layout, batches, fields, sample, list(notes))


def in_batches(
    rows: Iterable[tuple[int, Any, int]], kind: type[Batch], live: bool = False
) -> Iterator[Batch]:
    """Groups (line, row, size in characters). With `live`, no row waits for later ones."""
    batch, characters = kind([], []), 0
    for item in _with_pauses(rows) if live else rows:
        if item is not None:
            batch.lines.append(item[0])
            batch.rows.append(item[1])
            characters += item[2]
            if len(batch.lines) < BATCH_ROWS and characters < BATCH_CHARACTERS:
                continue
        if batch.lines:
            yield batch
            batch, characters = kind([], []), 0
    if batch.lines:
        yield batch


def _with_pauses(items: Iterable[tuple[int, T, int]]) -> Iterator[tuple[int, T, int] | None]:
    """The items, with None wherever the next one has yet to arrive."""
    arrived: queue.SimpleQueue[tuple[int, T, int] | Exception] = queue.SimpleQueue()
    drained = threading.Event()

    def read_ahead() -> None:
        try:
            characters = 0
            for item in items:
                arrived.put(item)
                characters += item[2] + 100
                if characters >= BATCH_CHARACTERS:
                    drained.clear()
                    if not arrived.empty():
                        drained.wait()
                    characters = 0
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read_ahead, daemon=True).start()
    while True:
        if arrived.empty():
            drained.set()
            yield None
        item = arrived.get()
        if isinstance(item, StopIteration):
            return
        if isinstance(item, Exception):
            raise item
        yield item
