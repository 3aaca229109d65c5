"""What a scan reads and writes, checked before any work starts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from nezaket.errors import InputError
from nezaket.tables.columns import find_text
from nezaket.tables.files import check_are_no_inputs, check_target, format_of, open_table
from nezaket.tables.header import plain
from nezaket.tables.output import Output
from nezaket.tables.source import STANDARD_STREAM
from nezaket.tables.table import Batch, Field, Layout, ReadOptions


@dataclass(frozen=True)
class Piece:
    """A batch of one input, with all that is needed to score and write it anywhere."""

    source: Path
    number: int
    """Piece 0 of every input has no rows, so that even an empty table gets its header."""
    layout: Layout
    text_field: Field
    batch: Batch
    share_read: float | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def texts(self) -> list[object]:
        return self.batch.texts(self.text_field)


@dataclass(frozen=True)
class Job:
    inputs: list[Path]
    output: Path
    reading: ReadOptions = field(default_factory=ReadOptions)
    to_folder: bool = False
    output_format: str | None = None
    spans: bool = False
    mask: bool = False
    action: bool = False
    traced: bool = False
    """Whether each row gets the file and line that it came from."""
    only_offensive: bool = False
    keep_formulas: bool = False
    resume: bool = False

    @property
    def added(self) -> dict[str, type]:
        optional = {"action": self.action, "spans": self.spans, "masked": self.mask}
        return {
            **{"label": str, "score": float, "category": str},  # noqa: PIE800
            **{name: str for name, wanted in optional.items() if wanted},
            "error": str,
            **({"source_file": str, "source_line": int} if self.traced else {}),
        }

    def output_for(self, layout: Layout) -> Output:
        taken, added = set(map(plain, layout.columns)), {}
        for name, kind in self.added.items():
            while plain(name) in taken:
                name = f"nezaket_{name}"
            added[name] = kind
        format = self.output_format or (None if self.to_folder else format_of(self.output))
        if format is None:
            unfit = ("text", "xlsx", "parquet") if self.output == STANDARD_STREAM else ("text",)
            format = "csv" if layout.format in unfit else layout.format
        return Output(format, layout, added, self.keep_formulas)

    @cached_property
    def _common_folder(self) -> str:
        return os.path.commonpath(
            [os.path.normpath(each.parent.absolute()) for each in self.inputs]
        )

    def target_for(self, source: Path, format: str) -> Path:
        """In an output folder, each input keeps its place below the inputs' common folder."""
        if not self.to_folder:
            return self.output
        target = self.output / os.path.relpath(source, self._common_folder)
        return (
            target if format_of(target) == format else target.with_name(f"{target.name}.{format}")
        )

    def pieces(self, source: Path) -> Iterator[Piece]:
        with open_table(source, self.reading) as table:
            text = find_text(table, self.reading.column)
            yield Piece(
                source, 0, table.layout, text, table.sample.take([]), None, tuple(table.notes)
            )
            for number, batch in enumerate(table.batches, 1):
                share = table.share_read(batch.lines[-1]) if table.share_read else None
                yield Piece(source, number, table.layout, text, batch, share)


def check(job: Job) -> None:
    """Find what can be found wrong before the first row is scored."""
    named = job.output != STANDARD_STREAM and not job.to_folder
    if named and job.output.suffix and not (job.output_format or format_of(job.output)):
        raise InputError(
            f"cannot tell the format of {job.output}; end it in .csv, .tsv, .json, .jsonl, "
            ".parquet or .xlsx, or give --to"
        )
    if job.resume and job.output == STANDARD_STREAM:
        raise InputError("--resume needs an output file; give one with -o")
    if not job.to_folder:
        check_target(job.output, job.inputs)

    files = [source for source in job.inputs if source.is_file()]
    if job.to_folder:
        targets = [job.target_for(each, _output_of(job, each).format) for each in files]
        check_are_no_inputs(targets, job.inputs)
        if len(set(targets)) < len(targets):
            raise InputError(f"two inputs would get the same name in {job.output}; scan them apart")
        return
    if len(files) > 1:
        first = _output_of(job, files[0])
        for source in files[1:]:
            check_alike(first, _output_of(job, source), source)
    if (job.output_format or format_of(job.output)) == "xlsx" and not job.only_offensive:
        _check_fits_a_sheet(job, [each for each in files if format_of(each) != "xlsx"])


def _output_of(job: Job, source: Path) -> Output:
    return job.output_for(next(job.pieces(source)).layout)


def _check_fits_a_sheet(job: Job, files: list[Path]) -> None:
    from nezaket.tables.xlsx import check_row_count

    for rows in accumulate(len(piece.batch) for each in files for piece in job.pieces(each)):
        check_row_count(rows)


def check_alike(first: Output, other: Output, source: Path) -> None:
    """Inputs can share one output only if their rows fit its columns."""
    # From JSON to JSON each record brings its own keys.
    if {first.format, other.layout.format} <= {"json", "jsonl"}:
        alike = first.added == other.added
    else:
        same_types = first.format != "parquet" or first.layout.types == other.layout.types
        alike = first.columns == other.columns and same_types
    if not alike:
        raise InputError(
            f"{source} has other columns than the first input ({', '.join(other.layout.columns)} "
            f"against {', '.join(first.layout.columns)}) or other types; "
            "write to a folder, as in -o results/"
        )
