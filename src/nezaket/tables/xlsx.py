"""Excel workbooks."""

import datetime
import math
import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from typing import Any, BinaryIO

import openpyxl
import xlsxwriter
from openpyxl.utils.escape import unescape

from nezaket.errors import InputError
from nezaket.tables.cells import as_text, encodable
from nezaket.tables.grid import Row, grid_table
from nezaket.tables.header import TITLE_ROWS, filled, names_text, plain
from nezaket.tables.output import Added, Output, Write
from nezaket.tables.source import MAX_UNPACKED_BYTES, Source
from nezaket.tables.table import Batch, Layout, ReadOptions, Table

MAX_ROWS = 1_048_575
"""Below the header."""
_MAX_COLUMNS = 16_384
_MAX_CELL_CHARACTERS = 32_767
_EXACT_DIGITS = 15
_ZERO_PADDED = re.compile(r"0[0 ()\\-]*0")
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of zip, XML and its own checks through.
        raise InputError(f"it is not a whole xlsx workbook, or has a password ({error})") from None


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return unescape(value) if "_x" in value else value
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format):
        padded = str(value).zfill(cell.number_format.count("0"))
        return value if padded == str(value) else padded
    if type(value) is datetime.datetime and value.time() == datetime.time():
        return value if "h" in cell.number_format.lower() else value.date()
    return value


def _sheets(source: Source, *, results: bool) -> list[Any]:
    """openpyxl gives either the formulas or their stored results."""
    with warnings.catch_warnings(action="ignore"):
        sheets = openpyxl.load_workbook(source.file, read_only=True, data_only=results).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs store a size that is too small.
    return list(sheets)


def _rows(source: Source, sheet: Any, width: int = 0) -> Iterator[Row]:
    results = None
    with _as_input_error():
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells = list(map(_value, row))
            if any(cell.data_type == "f" for cell in row):
                if results is None:
                    twin = next(s for s in _sheets(source, results=True) if s.title == sheet.title)
                    results = enumerate(twin.iter_rows(), 1)
                stored = next(each for place, each in results if place == number)
                # A text that starts with = is often saved as a formula that was never worked out.
                cells = [
                    cell if result.value is None and result.data_type == "n" else _value(result)
                    for cell, result in zip(cells, stored, strict=True)
                ]
            while cells and cells[-1] is None:
                cells.pop()
            if filled(cells):
                yield number, cells + [None] * (width - len(cells))


def _choose_sheet(source: Source, sheets: list[Any], options: ReadOptions) -> Any:
    if options.sheet is not None:
        found = [sheet for sheet in sheets if sheet.title == options.sheet]
        found = found or [sheet for sheet in sheets if plain(sheet.title) == plain(options.sheet)]
        found = found or [sheet for n, sheet in enumerate(sheets, 1) if str(n) == options.sheet]
    else:
        previews = {sheet: list(islice(_rows(source, sheet), TITLE_ROWS)) for sheet in sheets}
        named = [
            s for s, rows in previews.items() if any(names_text(r, options.column) for _, r in rows)
        ]
        found = named or [sheet for sheet, rows in previews.items() if rows] or sheets[:1]
    if len(found) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise InputError(f"its sheets are {titles}; name one of them with --sheet")
    return found[0]


def read(name: str, source: Source, format: str, options: ReadOptions) -> Table:
    with _as_input_error():
        with zipfile.ZipFile(source.file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError("it unpacks to more than 1 GiB; save it as CSV")
        sheets = _sheets(source, results=False)
    sheet = _choose_sheet(source, sheets, options)
    width = max((len(cells) for _, cells in islice(_rows(source, sheet), 200)), default=0)
    preview = list(islice(_rows(source, sheet, width), 200))
    table = grid_table(
        name, Layout(format, [], from_excel=True), preview, _rows(source, sheet, width), options
    )
    if len(sheets) > 1:
        table.notes.append(f"{name}: read only the sheet {sheet.title!r}")
    return table


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"an xlsx sheet holds {MAX_ROWS:,} rows, and there are more; write CSV or Parquet"
        )


def _fits_a_number_cell(value: Any) -> bool:
    if type(value) is float:
        return math.isfinite(value)
    return (
        type(value) in (int, Decimal)
        and sum(map(str.isdigit, str(value))) <= _EXACT_DIGITS
        and math.isfinite(value)
    )


@contextmanager
def writer(file: BinaryIO, output: Output) -> Iterator[Write]:
    if len(output.columns) > _MAX_COLUMNS:
        raise InputError(f"an xlsx sheet holds {_MAX_COLUMNS:,} columns; write CSV or Parquet")
    written = 0

    def write_row(cells: Iterable[Any], line: int) -> None:
        nonlocal written
        check_row_count(written)
        for column, value in enumerate(cells):
            if value is None or value == "":
                continue
            if type(value) is bool:
                sheet.write_boolean(written, column, value)
            elif _fits_a_number_cell(value):
                sheet.write_number(written, column, value)
            elif (
                type(value) in times
                and not getattr(value, "tzinfo", None)
                and getattr(value, "year", 1901) > 1900
            ):
                sheet.write_datetime(written, column, value, times[type(value)])
            else:
                write_text(column, encodable(as_text(value)), line)
        written += 1

    def write_text(column: int, text: str, line: int) -> None:
        if len(text) > _MAX_CELL_CHARACTERS:
            raise InputError(
                f"the row at line {line} has a cell of {len(text):,} characters, and xlsx holds "
                f"{_MAX_CELL_CHARACTERS:,}; write CSV or Parquet"
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
            sheet.write_rich_string(written, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(written, column, text)

    def write(batch: Batch, added: Added) -> None:
        for cells, line in zip(output.rows(batch, added), batch.lines, strict=True):
            write_row(cells, line)

    with tempfile.TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        times = {
            kind: book.add_format({"num_format": each}) for kind, each in _TIME_FORMATS.items()
        }
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        write_row(output.columns, 1)
        yield write
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
