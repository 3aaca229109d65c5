"""JSON and JSON Lines. Records keep their keys, their nesting and every digit."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import reduce
from itertools import chain
from operator import getitem
from typing import Any, BinaryIO

import simplejson

from nezaket.errors import InputError
from nezaket.tables.cells import to_json
from nezaket.tables.columns import unique
from nezaket.tables.header import names_text
from nezaket.tables.output import Added, Output, Write
from nezaket.tables.source import MAX_LINE_CHARACTERS, Source
from nezaket.tables.table import Batch, Field, Layout, ReadOptions, Table, in_batches

MAX_DEPTH = 100
MAX_KEYS = 10_000
MAX_WRAPPED_CHARACTERS = 100_000_000
"""An object around the list of records is read whole, so it has a limit."""

_DECODER = simplejson.JSONDecoder(parse_float=Decimal, allow_nan=True)
_SPACE = re.compile(r"\s*")
_SAMPLE_RECORDS = 200

Record = tuple[int, dict[str, Any], int]
"""Its number or line, its content, and its size in characters."""


class RecordBatch(Batch):
    """Rows that are JSON objects."""

    def values(self, field: Field) -> list[Any]:
        values = self.rows
        for key in field:
            values = [value.get(key) if isinstance(value, dict) else None for value in values]
        return list(values)

    def cells(self, columns: Sequence[str]) -> list[list[Any]]:
        known = set(columns)
        for line, row in zip(self.lines, self.rows, strict=True):
            if not row.keys() <= known:
                raise InputError(
                    f"record {line} has the key {min(row.keys() - known)!r}, which the first "
                    "lacks; write JSON Lines, or read from a file in place of a pipe"
                )
        return [[row.get(column) for column in columns] for row in self.rows]

    def records(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        return list(self.rows)


def _record(value: Any, number: int, size: int) -> Record:
    if isinstance(value, str):
        return number, {"text": value}, size
    if not isinstance(value, dict):
        raise InputError(f"record {number} should be an object or a string, found {value!r:.40}")
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (v for each in level for v in (each.values() if type(each) is dict else each))
        if not (level := [each for each in inner if type(each) in (dict, list)]):
            return number, value, size
    raise InputError(f"record {number} is nested more than {MAX_DEPTH} deep")


@contextmanager
def _as_input_error(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{place} is nested more than {MAX_DEPTH} deep") from None
    except (ValueError, ArithmeticError) as error:
        reason = getattr(error, "msg", "a number is too large")
        raise InputError(f"{place} is malformed JSON or cut short ({reason})") from None


def _lines(source: Source) -> Iterator[Record]:
    for number, line in enumerate(source.pieces(), 1):
        if not line.isspace() and line:
            try:
                value = _DECODER.decode(line)
            except Exception:
                with _as_input_error(f"line {number}"):
                    raise
            yield _record(value, number, len(line))


def _array(source: Source) -> Iterator[Record]:
    """The items of a top-level list, one at a time, holding only a window of the text."""
    pieces = source.pieces(2**20)
    text, position, number = "", 0, 0

    def read_more() -> bool:
        nonlocal text, position
        piece = next(pieces, "")
        text, position = text[position:] + piece, 0
        return bool(piece)

    def next_mark() -> str:
        nonlocal position
        while True:
            position += len(_SPACE.match(text, position)[0])  # type: ignore[index]
            if position < len(text) or not read_more():
                return text[position : position + 1]

    mark = next_mark()
    while mark in ("[", ","):
        position += 1
        if next_mark() == "]" and mark == "[":
            mark = "]"
            break
        number += 1
        with _as_input_error(f"record {number}"):
            while True:
                try:
                    value, end = _DECODER.raw_decode(text, position)
                    break
                except simplejson.JSONDecodeError:
                    if len(text) - position > MAX_LINE_CHARACTERS or not read_more():
                        raise
        yield _record(value, number, end - position)
        position = end
        mark = next_mark().replace("[", "")
    position += 1
    if mark != "]" or next_mark():
        raise InputError(f"the JSON is malformed or cut short after record {number}")


def _wrapped(source: Source, column: str | None, notes: list[str]) -> Iterator[Record]:
    """The one list of records in an object, as chat exports have it; else the object itself."""
    pieces = []
    for count, piece in enumerate(source.pieces(10**6), 1):
        if count * 10**6 > MAX_WRAPPED_CHARACTERS:
            raise InputError(
                f"a JSON object may have {MAX_WRAPPED_CHARACTERS:,} characters; "
                "save its records as a list or as JSON Lines"
            )
        pieces.append(piece)
    with _as_input_error("it"):
        whole = _record(_DECODER.decode("".join(pieces)), 1, 0)[1]
    lists = (
        {}
        if names_text([k for k, v in whole.items() if isinstance(v, str)], column)
        else dict(_lists(whole))
    )
    if len(lists) > 1:
        lists = {
            name: items for name, items in lists.items() if isinstance(items[0], dict)
        } or lists
    if len(lists) > 1:
        raise InputError(
            f"it has several lists of records ({', '.join(lists)}); save one by itself"
        )
    name, values = next(iter(lists.items()), ("", [whole]))
    if lists:
        notes.append(f"read the list {name!r}, and left out the rest of the object")
    for number, value in enumerate(values, 1):
        yield _record(value, number, 0)


def _lists(whole: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for path in _leaves(whole):
        value: Any = reduce(getitem, path, whole)
        if isinstance(value, list) and value and isinstance(value[0], dict | str):
            yield ".".join(path), value


def _first_record(source: Source) -> Any:
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(source.head_text.lstrip().partition("\n")[0])
    return None


def sniff(source: Source) -> str | None:
    """json or jsonl, if text of no stated format starts like one."""
    if isinstance(_first_record(source), dict):
        return "jsonl"
    return "json" if re.match(r'\s*(\[\s*\{|\{)\s*"', source.head_text) else None


def _records(source: Source, format: str, column: str | None, notes: list[str]) -> Iterator[Record]:
    head = source.head_text.strip()
    if head.startswith("["):
        return _array(source)
    is_lines = format == "jsonl" or not head or ("\n" in head and _first_record(source) is not None)
    return _lines(source) if is_lines else _wrapped(source, column, notes)


def _leaves(record: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in record.items():
        yield from _leaves(value, (*path, key)) if isinstance(value, dict) else [(*path, key)]


def _survey(records: Iterable[Record]) -> tuple[dict[str, set[type]], RecordBatch]:
    """The types under every top-level key, and the first records."""
    types: dict[str, set[type]] = {}
    sample = RecordBatch([], [])
    for number, record, _ in records:
        for key, value in record.items():
            kind = type(value)
            # What 64 bits cannot hold exactly has to stay text.
            if (kind is int and abs(value) >= 2**63) or (kind is Decimal and len(str(value)) > 19):
                kind = str
            types.setdefault(key, set()).add(kind)
        if len(types) > MAX_KEYS:
            raise InputError(f"its records have more than {MAX_KEYS:,} different keys")
        if len(sample.lines) < _SAMPLE_RECORDS:
            sample.rows.append(record)
            sample.lines.append(number)
    return types, sample


def _column_type(kinds: set[type]) -> type:
    only = {frozenset([bool]): bool, frozenset([int]): int, frozenset([Decimal]): float}
    return only.get(frozenset(kinds - {type(None)}), str)


def read(name: str, source: Source, format: str, options: ReadOptions) -> Table:
    notes: list[str] = []
    records = _records(source, format, options.column, notes)
    if source.live:
        first = [each for each in [next(records, None)] if each]
        (types, sample), records = _survey(first), chain(first, records)
    else:  # Any record may bring a new key, so a file is read twice.
        with source.reopened() as again:
            types, sample = _survey(_records(again, format, options.column, notes))
    types = types or {options.column or "text": set()}
    paths = [*chain.from_iterable(map(_leaves, sample.rows))]
    paths += [(key,) for key, kinds in types.items() if dict not in kinds]
    fields: list[tuple[str, Field]] = [(".".join(path), path) for path in dict.fromkeys(paths)]
    column_types = None if source.live else list(map(_column_type, types.values()))
    layout = Layout(format, list(types), column_types)
    return Table(
        name,
        layout,
        in_batches(records, RecordBatch, source.live),
        fields,
        sample,
        [f"{name}: {note}" for note in notes],
    )


@contextmanager
def writer(file: BinaryIO, output: Output) -> Iterator[Write]:
    keys, names = unique(output.layout.columns), list(output.added)
    as_list, written = output.format == "json", 0

    def write(batch: Batch, added: Added) -> None:
        nonlocal written
        lines = []
        for line, record, *more in zip(
            batch.lines, batch.records(keys), *added.values(), strict=True
        ):
            merged = {**record, **dict(zip(names, more, strict=True))}
            if len(merged) < len(record) + len(names):
                raise InputError(
                    f"record {line} has a key that the results use too ({', '.join(names)}); "
                    "read from a file in place of a pipe"
                )
            before = (",\n" if written else "\n") if as_list else ""
            lines.append(before + to_json(merged) + ("" if as_list else "\n"))
            written += 1
        file.write("".join(lines).encode(errors="backslashreplace"))

    file.write(b"[" if as_list else b"")
    yield write
    file.write(b"\n]\n" if as_list else b"")
