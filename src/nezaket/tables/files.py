"""Opens any supported file for reading or writing."""

import glob
import gzip
import importlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import BinaryIO, cast

from nezaket.atomic import atomic_file
from nezaket.errors import InputError
from nezaket.tables import delimited, json_records
from nezaket.tables.output import Added, Output, Write
from nezaket.tables.source import STANDARD_STREAM, Source
from nezaket.tables.table import Batch, ReadOptions, Table

_MODULES = {
    "csv": "delimited",
    "tsv": "delimited",
    "text": "delimited",
    "json": "json_records",
    "jsonl": "json_records",
    "parquet": "parquet",
    "xlsx": "xlsx",
}
_OTHER_SUFFIXES = {"txt": "text", "tab": "tsv", "ndjson": "jsonl", "pq": "parquet"}
_SIGNATURES = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}


def _module(format: str) -> ModuleType:
    """Imported on demand, since Arrow and openpyxl take long to load."""
    if format not in _MODULES:
        raise InputError(f"expected one of the formats {', '.join(_MODULES)}; found {format!r}")
    return importlib.import_module(f"nezaket.tables.{_MODULES[format]}")


def format_of(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return suffix if suffix in _MODULES else _OTHER_SUFFIXES.get(suffix)


def expand(names: Sequence[str], leaving_out: Path | None = None) -> list[Path]:
    """The files that these names, folders and glob patterns stand for, each once.

    A folder's files do not include those in its subfolder `leaving_out`.
    """
    found: list[Path] = []
    for name in names:
        path = Path(name)
        if path.is_dir():
            inside = (p for p in path.rglob("*") if p.is_file() and format_of(p))
            matches = [
                p for p in inside if not any(n[0] in ".~" for n in p.relative_to(path).parts)
            ]
            if leaving_out and path.resolve() in (skipped := leaving_out.resolve()).parents:
                matches = [p for p in matches if skipped not in p.resolve().parents]
        elif path == STANDARD_STREAM or path.exists():
            matches = [path]
        else:
            matches = [p for p in map(Path, glob.glob(name, recursive=True)) if p.is_file()]  # noqa: PTH207
        if not matches:
            problem = "holds no file of a known format" if path.is_dir() else "does not exist"
            raise InputError(f"{name} {problem}; give a file, a folder, a pattern or -")
        found += sorted(matches)
    return list(dict.fromkeys(found))


def _choose_format(source: Source, options: ReadOptions) -> str:
    if source.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old .xls workbook or has a password; save it as .xlsx or CSV")
    signed = [format for start, format in _SIGNATURES.items() if source.head.startswith(start)]
    format = options.format or next(iter(signed), format_of(source.path))
    if format in ("parquet", "xlsx"):
        if source.live:
            raise InputError(f"{format} cannot be read from a pipe; give the file's name")
        source.file.seek(0)
        return format
    source.check_is_text()
    if options.format or format not in ("text", None):
        return cast(str, format)
    if guessed := json_records.sniff(source):
        return guessed
    asked_for_columns = options.separator or options.column not in (None, "text", "1")
    return "csv" if asked_for_columns or delimited.looks_delimited(source) else "text"


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot read {name}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


@contextmanager
def open_table(path: Path, options: ReadOptions, name: str | None = None) -> Iterator[Table]:
    name = name or ("standard input" if path == STANDARD_STREAM else str(path))
    with ExitStack() as closing:
        with _naming(name):
            source = Source(path, options.encoding, closing)
            format = _choose_format(source, options)
            table: Table = _module(format).read(name, source, format, options)

        def batches() -> Iterator[Batch]:
            with _naming(name):
                yield from table.batches

        yield replace(table, batches=batches(), share_read=table.share_read or source.share_read)


def check_are_no_inputs(targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Under any name: through a link, or as a redirected standard stream."""

    def identity(path: Path, stream: int) -> tuple[int, int] | None:
        with suppress(OSError):
            about = os.fstat(stream) if path == STANDARD_STREAM else path.stat()
            return (about.st_dev, about.st_ino) if stat.S_ISREG(about.st_mode) else None
        return None

    read = {identity(each, 0) for each in inputs} - {None}
    for target in targets:
        if identity(target, 1) in read:
            raise InputError(f"the output {target} is also an input; choose another name")


def check_target(target: Path, inputs: Sequence[Path]) -> None:
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: the folder {target.parent} does not exist")
    check_are_no_inputs([target], inputs)


@contextmanager
def create_table(path: Path, output: Output) -> Iterator[Write]:
    """A file appears under its name only once it is whole."""
    module, to_pipe = _module(output.format), path == STANDARD_STREAM
    with ExitStack() as closing:
        file = sys.stdout.buffer if to_pipe else closing.enter_context(atomic_file(path))
        if path.suffix.lower() == ".gz":
            file = cast(BinaryIO, closing.enter_context(gzip.GzipFile("", "wb", 4, file)))
        write = closing.enter_context(module.writer(file, replace(output, to_pipe=to_pipe)))

        def write_and_flush(batch: Batch, added: Added) -> None:
            write(batch, added)
            file.flush()

        yield write_and_flush
