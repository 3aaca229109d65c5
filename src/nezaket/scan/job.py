"""What a scan reads and writes, checked before any work starts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nezaket.errors import InputError
from nezaket.tables.columns import find_text, plain
from nezaket.tables.files import check_is_no_input, check_target, format_of, open_table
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

    def target_for(self, source: Path, format: str) -> Path:
        """In an output folder, each input keeps its place below the inputs' common folder."""
        if not self.to_folder:
            return self.output
        root = os.path.commonpath([os.path.abspath(each.parent) for each in self.inputs])  # noqa: PTH100
        target = self.output / os.path.relpath(source, root)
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
    outputs = {
        source: job.output_for(next(job.pieces(source)).layout)
        for source in files
        if len(job.inputs) > 1 or job.to_folder
    }
    targets = [job.target_for(source, output.format) for source, output in outputs.items()]
    for target in dict.fromkeys(targets):
        check_is_no_input(target, job.inputs)
    if job.to_folder and len(set(targets)) < len(targets):
        raise InputError(f"two inputs would get the same name in {job.output}; scan them apart")
    for source, output in outputs.items() if not job.to_folder else ():
        check_alike(outputs[files[0]], output, source)

    into_a_sheet = (job.output_format or format_of(job.output)) == "xlsx"
    if into_a_sheet and not job.only_offensive and not job.to_folder:
        from nezaket.tables.xlsx import check_row_count

        rows = 0
        for piece in (
            each for source in files if format_of(source) != "xlsx" for each in job.pieces(source)
        ):
            check_row_count(rows := rows + len(piece.batch))


def check_alike(first: Output, other: Output, source: Path) -> None:
    """Inputs can share one output only if their rows fit its columns."""
    as_records = first.format in ("json", "jsonl") and first.added == other.added
    typed = first.format == "parquet"
    if (first.columns != other.columns and not as_records) or (
        typed and first.layout.types != other.layout.types
    ):
        raise InputError(
            f"{source} has other columns than the first input ({', '.join(other.layout.columns)} "
            f"against {', '.join(first.layout.columns)}) or other types; "
            "write to a folder, as in -o results/"
        )
