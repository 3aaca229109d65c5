"""Parquet. From Parquet to Parquet, columns pass through as Arrow data with their types."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import pyarrow
import pyarrow.parquet

from nezaket.errors import InputError
from nezaket.tables.cells import as_text, encodable
from nezaket.tables.columns import unique
from nezaket.tables.output import Added, Output, Write
from nezaket.tables.source import Source
from nezaket.tables.table import (
    BATCH_CHARACTERS,
    BATCH_ROWS,
    Batch,
    Field,
    Layout,
    ReadOptions,
    Table,
)

_ARROW_TYPES = {bool: pyarrow.bool_(), int: pyarrow.int64(), float: pyarrow.float64()}


class ArrowBatch(Batch):
    """Rows in an Arrow record batch."""

    def values(self, field: Field) -> list[Any]:
        column = self.rows.column(field[0])
        for key in field[1:]:
            column = column.flatten()[column.type.get_field_index(key)]
        return _python_values(column)

    def cells(self, columns: Sequence[str]) -> list[list[Any]]:
        return list(map(list, zip(*map(_python_values, self.rows.columns), strict=True)))

    def _take_rows(self, indices: Sequence[int]) -> Any:
        # Slices work for every type, which `take` does not.
        return pyarrow.concat_batches([self.rows[:0], *(self.rows.slice(i, 1) for i in indices)])


def _python_values(column: Any) -> list[Any]:
    try:
        if getattr(column.type, "unit", None) == "ns":  # Python's times end at microseconds.
            column = column.cast(pyarrow.string())
        return list(column.to_pylist())
    except (ValueError, OverflowError, pyarrow.ArrowException) as error:
        raise InputError(
            f"cannot convert a column of {column.type} ({error}); write Parquet"
        ) from None


def _fields(name: str, kind: Any, path: Field) -> Iterator[tuple[str, Field]]:
    if not pyarrow.types.is_struct(kind):
        yield name, path
        return
    for child in kind:
        yield from _fields(f"{name}.{child.name}", child.type, (*path, child.name))


def _batches(file: Any, rows: int) -> Iterator[Batch]:
    start = 1
    with _as_input_error():
        for each in file.iter_batches(rows, use_threads=False):
            yield ArrowBatch(each, list(range(start, start + len(each))))
            start += len(each)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"it is not a whole Parquet file ({error})") from None


def read(name: str, source: Source, format: str, options: ReadOptions) -> Table:
    with _as_input_error():
        file = pyarrow.parquet.ParquetFile(source.path, buffer_size=2**20, pre_buffer=False)
    schema, about = file.schema_arrow, file.metadata
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    rows = max(1, min(BATCH_ROWS, BATCH_CHARACTERS * about.num_rows // (size + 1)))
    fields = [f for i, each in enumerate(schema) for f in _fields(each.name, each.type, (i,))]
    empty = ArrowBatch(pyarrow.RecordBatch.from_pylist([], schema), [])
    sample = next(_batches(file, min(rows, 200)), empty)
    return Table(
        name,
        Layout(format, schema.names, list(schema)),
        _batches(file, rows),
        fields,
        sample,
        [],
        lambda line: line / about.num_rows,
    )


def _array(values: Sequence[Any], kind: Any) -> Any:
    if kind == pyarrow.string():
        values = [None if value is None else encodable(as_text(value)) for value in values]
    elif kind == pyarrow.float64():
        values = [None if value is None else float(value) for value in values]
    return pyarrow.array(values, kind)


@contextmanager
def writer(file: BinaryIO, output: Output) -> Iterator[Write]:
    layout = output.layout
    kinds = [*(layout.types or [str] * len(layout.columns)), *output.added.values()]
    schema = pyarrow.schema(
        kind
        if isinstance(kind, pyarrow.Field)
        else (name, _ARROW_TYPES.get(kind, pyarrow.string()))
        for name, kind in zip(unique(list(map(encodable, output.columns))), kinds, strict=True)
    )

    def write(batch: Batch, added: Added) -> None:
        if not len(batch):
            return
        kept = batch.rows.columns if isinstance(batch, ArrowBatch) else []
        columns = [] if kept else list(zip(*batch.cells(layout.columns), strict=True))
        made = map(_array, [*columns, *added.values()], schema.types[len(kept) :])
        parquet.write_batch(pyarrow.record_batch([*kept, *made], schema=schema))

    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as parquet:
        yield write
