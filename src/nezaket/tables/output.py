"""What every writer is given: the input's layout and the columns to add."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nezaket.tables.table import Batch, Layout

Added = Mapping[str, list[Any]]
"""The values of each added column, in the order of `Output.added`."""

Write = Callable[[Batch, Added], None]


@dataclass(frozen=True)
class Output:
    format: str
    layout: Layout
    added: Mapping[str, type]
    """The name and type of each column that is added to the input's."""
    keep_formulas: bool = False
    to_pipe: bool = False
    on_note: Callable[[str], None] = lambda note: None

    @property
    def columns(self) -> list[str]:
        return [*self.layout.columns, *self.added]

    def rows(self, batch: Batch, added: Added) -> Iterator[list[Any]]:
        cells = batch.cells(self.layout.columns)
        return ([*row, *more] for row, *more in zip(cells, *added.values(), strict=True))
