"""Writes scored pieces where the job wants them."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from nezaket.errors import InputError
from nezaket.scan.job import Job, Piece, check_alike
from nezaket.scan.scoring import Verdicts
from nezaket.tables.files import create_table
from nezaket.tables.output import Output, Write

Scored = tuple[Piece, Verdicts]


def _write_piece(job: Job, output: Output, write: Write, piece: Piece, verdicts: Verdicts) -> None:
    batch = piece.batch
    columns = {
        **verdicts,
        "source_file": [str(piece.source)] * len(batch),
        "source_line": batch.lines,
    }
    added = [columns[name] for name in job.added]
    if job.only_offensive:  # A row that could not be scored is not known to be harmless.
        kept = [
            row for row, offensive in enumerate(verdicts["offensive"]) if offensive is not False
        ]
        batch, added = batch.take(kept), [[values[row] for row in kept] for values in added]
    write(batch, dict(zip(output.added, added, strict=True)))


def write_file(job: Job, target: Path, scored: Iterable[Scored], notes: list[str]) -> None:
    """All of `scored`, of which there is at least one, into one file."""
    try:
        with ExitStack() as closing:
            output = None
            for piece, verdicts in scored:
                if output is None:
                    output = replace(job.output_for(piece.layout), on_note=notes.append)
                    if job.to_folder:
                        target.parent.mkdir(parents=True, exist_ok=True)
                    write = closing.enter_context(create_table(target, output))
                elif piece.number == 0:
                    check_alike(output, job.output_for(piece.layout), piece.source)
                _write_piece(job, output, write, piece, verdicts)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from None


def write_all(job: Job, scored: Iterable[Scored], notes: list[str]) -> None:
    def target_of(item: Scored) -> Path:
        return job.target_for(item[0].source, job.output_for(item[0].layout).format)

    for target, group in groupby(scored, target_of):
        write_file(job, target, group, notes)
