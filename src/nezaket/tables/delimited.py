"""CSV, TSV and plain lines."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import Any, BinaryIO

from nezaket.errors import InputError
from nezaket.tables.cells import as_text, would_run_as_formula
from nezaket.tables.grid import Row, grid_table
from nezaket.tables.header import TITLE_ROWS, could_be_header, find_header, names_text
from nezaket.tables.output import Added, Output, Write
from nezaket.tables.source import MAX_LINE_CHARACTERS, Source
from nezaket.tables.table import (
    Batch,
    CellBatch,
    Layout,
    ReadOptions,
    Table,
    cell_table,
    in_batches,
)

_SEPARATORS = (",", ";", "\t", "|")
_PREVIEW_ROWS = 200


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quotes: bool

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE,
            strict=True,
        )
        start = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"the row at line {start} is malformed or cut short ({error}); "
                "if quotation marks in this file are plain text, give --no-quotes"
            ) from None

    def preview(self, head: str, count: int | None = _PREVIEW_ROWS) -> list[Row]:
        """The rows before any fault, which reading the file itself will report."""
        rows: list[Row] = []
        with suppress(InputError):
            rows.extend(islice(self.rows(io.StringIO(head, newline="")), count))
        return rows


def _head(source: Source) -> str:
    text = source.head_text
    return text if source.head_is_all else text[: max(map(text.rfind, "\r\n")) + 1] or text


def _fit(rows: Sequence[Row], options: ReadOptions) -> tuple[int, float, int]:
    """How well rows make a table: a named header first, then rows as wide as the header."""
    if not rows:
        return -1, 0, 0
    cells = [each for _, each in rows]
    header, *body = cells[find_header(cells, options.column) if options.header else 0 :]
    regular = (sum(len(row) == len(header) for row in body) + 1) / (len(body) + 1)
    wide, named = len(header) > 1, options.header and names_text(header, options.column)
    ranks = (
        wide and named,
        wide and regular == 1 and could_be_header(header),
        named,
        wide and regular > 0.5,
    )
    return (
        next((len(ranks) - place for place, met in enumerate(ranks) if met), 0),
        regular,
        len(header),
    )


def _has_quoting(head: str, options: ReadOptions) -> bool:
    """Many tab files have no quoting, and reading their stray marks as quotes merges rows."""
    literal, quoted = (_Dialect("\t", quotes).preview(head, None) for quotes in (False, True))
    _, regular, width = _fit(literal, options)
    if regular < 1 or width == 1:
        # Some rows span lines, unless reading with quotes breaks off early at a stray mark.
        return bool(quoted) and _fit(quoted, options)[1] >= regular and _reaches_end(quoted, head)
    marked = [cell for _, cells in literal for cell in cells if '"' in cell]
    return (
        len(quoted) == len(literal) and bool(marked) and all(c[0] == c[-1] == '"' for c in marked)
    )


def _reaches_end(rows: Sequence[Row], head: str) -> bool:
    line, cells = rows[-1]
    unread = head.rstrip().count("\n") + 1 - line - "".join(cells).count("\n")
    may_end_inside_a_cell = len(rows) > _PREVIEW_ROWS and unread < 100
    return unread <= 0 or may_end_inside_a_cell


def _with_first_quotes(source: Source, head: str) -> str:
    """A head with no quotation mark says nothing of quoting, so later lines are added to it."""
    if '"' in head or source.head_is_all or source.live:
        return head
    with source.reopened() as again:
        marked = dropwhile(lambda line: '"' not in line, again.pieces())
        return head + "".join(islice(marked, 10 * _PREVIEW_ROWS))


def _dialect(source: Source, head: str, format: str, options: ReadOptions) -> _Dialect:
    separator = {"tab": "\t", "\\t": "\t"}.get(options.separator or "", options.separator)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f"--separator should be one character or 'tab', found {separator!r}")

    def fit(candidate: str) -> tuple[Any, ...]:
        readings = (True, False) if candidate == "\t" else (True,)
        best = max(_fit(_Dialect(candidate, quotes).preview(head), options) for quotes in readings)
        return *best, (candidate == "\t") == (format == "tsv")

    separator = separator or max(_SEPARATORS, key=fit)
    if options.quotes is not None:
        return _Dialect(separator, options.quotes)
    return _Dialect(
        separator, separator != "\t" or _has_quoting(_with_first_quotes(source, head), options)
    )


def looks_delimited(source: Source) -> bool:
    """Whether text of no stated format starts with a header that names a text column."""
    for separator in _SEPARATORS:
        rows = [cells for _, cells in _Dialect(separator, True).preview(_head(source), TITLE_ROWS)]
        header, *body = rows[find_header(rows, None) :] or [[]]
        is_table = len(header) > 1 and all(len(row) == len(header) for row in body)
        if is_table and names_text(header, None) and could_be_header(header):
            return True
    return False


def read(name: str, source: Source, format: str, options: ReadOptions) -> Table:
    if format == "text":
        lines = ((n, [line.rstrip("\r\n")], len(line)) for n, line in enumerate(source.pieces(), 1))
        batches = in_batches(lines, CellBatch, source.live)
        return cell_table(name, Layout("text", ["text"]), batches, CellBatch([], []))
    head = _head(source)
    dialect = _dialect(source, head, format, options)
    preview, rows = dialect.preview(head), dialect.rows(source.pieces())
    if not preview:
        next(rows, None)  # Raises whatever fault left the preview empty.
    from_excel = source.from_excel or dialect.separator == ";"
    layout = Layout(format, [], separator=dialect.separator, from_excel=from_excel)
    hint = ". If the file was misread, give --separator, --quotes or --no-quotes"
    return grid_table(name, layout, preview, rows, options, live=source.live, hint=hint)


@contextmanager
def writer(file: BinaryIO, output: Output) -> Iterator[Write]:
    layout = output.layout
    kept = layout.separator if layout.format == "csv" and len(layout.columns) > 1 else None
    separator = (kept or ",") if output.format == "csv" else "\t"

    formulas = 0

    def marked(cell: str) -> str:
        nonlocal formulas
        formulas += 1
        return "'" + cell

    def write_rows(rows: Iterable[Sequence[Any]]) -> None:
        buffer = io.StringIO()
        texts = ([c if type(c) is str else as_text(c) for c in row] for row in rows)
        if not output.keep_formulas:
            texts = ([marked(c) if would_run_as_formula(c) else c for c in row] for row in texts)
        csv.writer(buffer, delimiter=separator).writerows(texts)
        file.write(buffer.getvalue().encode(errors="backslashreplace"))

    def write(batch: Batch, added: Added) -> None:
        write_rows(output.rows(batch, added))

    if layout.from_excel and not output.to_pipe:  # Without the mark, Excel garbles Turkish letters.
        file.write("\ufeff".encode())
    write_rows([output.columns])
    yield write
    if formulas:
        output.on_note(
            f"put ' before {formulas:,} cell(s) that a spreadsheet would run; "
            "--keep-formulas turns this off"
        )
