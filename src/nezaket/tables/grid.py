"""Turns rows of cells, from a text file or a sheet, into a table with a header."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from nezaket.errors import InputError
from nezaket.tables.cells import as_text
from nezaket.tables.header import filled, find_header
from nezaket.tables.table import CellBatch, Layout, ReadOptions, Table, cell_table, in_batches

Row = tuple[int, list[Any]]
"""A line number and the cells that start there."""


def grid_table(
    name: str,
    layout: Layout,
    first_rows: Sequence[Row],
    rows: Iterator[Row],
    options: ReadOptions,
    *,
    live: bool = False,
    hint: str = "",
) -> Table:
    """`first_rows` is a preview of `rows`; neither has empty rows."""
    if not first_rows:
        raise InputError("it is empty; expected a header and rows")
    titles = skipped = 0
    if options.header:
        titles = find_header([cells for _, cells in first_rows], options.column)
        columns, skipped = [as_text(cell) for cell in first_rows[titles][1]], titles + 1
    else:
        columns = [f"column_{number}" for number, _ in enumerate(first_rows[0][1], 1)]
    width = len(columns)

    def body() -> Iterator[tuple[int, list[Any], int]]:
        for line, cells in islice(rows, skipped, None):
            if len(cells) != width:
                # Cells may be left out only under empty header cells at the end of the row.
                if filled(cells[width:]) or filled(columns[len(cells) :]):
                    raise InputError(
                        f"line {line} has {len(cells)} cells, and the header has {width}; "
                        f"the row is malformed or the file is cut short{hint}"
                    )
                cells = list(islice(chain(cells, [""] * width), width))
            yield line, cells, sum([len(cell) for cell in cells if type(cell) is str]) + 10 * width

    sample = [row for row in first_rows[skipped:] if len(row[1]) == width]
    notes = [f"{name}: left out {titles} title row(s) above the header"] if titles else []
    return cell_table(
        name,
        replace(layout, columns=columns),
        in_batches(body(), CellBatch, live),
        CellBatch([cells for _, cells in sample], [line for line, _ in sample]),
        notes,
    )
