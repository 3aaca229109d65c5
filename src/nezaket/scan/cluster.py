"""Scans on Ray Data: tasks read the inputs, and one worker for each core scores the pieces."""

import logging
import pickle
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nezaket.atomic import remove_leftovers
from nezaket.errors import InputError, NezaketError
from nezaket.runtime.detector import Detector
from nezaket.scan.job import Job, Piece, check
from nezaket.scan.journal import journal, score_or_recall
from nezaket.scan.ray_session import ray_session
from nezaket.scan.sink import Scored, write_all, write_file
from nezaket.scan.summary import Progress, Summary

FINISHED_MARK = "_SUCCESS"

# A piece travels pickled as one Ray row, so that Ray infers no types for the user's cells.
Row = dict[str, Any]
_BLOCK_BYTES = 500_000


def _read(number: int, job: Job) -> Iterator[Row]:
    try:
        for piece in job.pieces(job.inputs[number]):
            yield {"input": number, "content": pickle.dumps(piece)}
    except NezaketError as error:
        yield {"input": number, "content": pickle.dumps(error)}


class _Worker:
    def __init__(self, job: Job, detector: bytes) -> None:
        self._job, self._detector = job, pickle.loads(detector)

    def __call__(self, row: Row) -> Row:
        piece = pickle.loads(row["content"])
        try:
            result = piece if isinstance(piece, NezaketError) else self._score(row["input"], piece)
        except NezaketError as error:
            result = error
        return {"content": pickle.dumps(result)}

    def _score(self, input_number: int, piece: Piece) -> tuple[Summary, Scored | None]:
        job = self._job
        scored = piece, score_or_recall(job, self._detector, piece.texts)
        summary = Summary.of(*scored)
        if job.to_folder and piece.number:
            # Named by its place in the input, so a worker's second try replaces the first.
            name = f"part-{input_number:05}-{piece.number:06}.{job.output_for(piece.layout).format}"
            write_file(job, job.output / name, [scored], summary.notes)
        return summary, None if job.to_folder else scored


def _results(job: Job, detector: Detector) -> Iterator[tuple[Summary, Scored | None]]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = _BLOCK_BYTES
    context.execution_options.preserve_order = not job.to_folder
    cores = max(1, int(ray.cluster_resources().get("CPU", 1)))
    readers, workers = ray.data.TaskPoolStrategy(size=cores), ray.data.ActorPoolStrategy(size=cores)
    # Reading is a small share of the work, so it reserves no core.
    inputs = ray.data.from_items(
        [{"id": n} for n in range(len(job.inputs))], override_num_blocks=len(job.inputs)
    )
    pieces = inputs.flat_map(lambda row: _read(row["id"], job), compute=readers, num_cpus=0)
    arguments = [job, pickle.dumps(detector.with_settings(threads=1))]
    for row in pieces.map(
        _Worker, fn_constructor_args=arguments, compute=workers, num_cpus=1
    ).iter_rows():
        result = pickle.loads(row["content"])
        if isinstance(result, NezaketError):
            raise result
        yield result


def _clear_for_parts(folder: Path, resume: bool) -> None:
    """Parts of another scan would pass for this one's."""
    names = [each.name for each in folder.glob("[!.]*")]
    unfinished = all(name.startswith("part-") for name in names)
    if names and not (resume and unfinished):
        remedy = "give --resume to go on with it" if unfinished else "choose an empty folder"
        raise InputError(f"{folder} already holds {min(names)}; {remedy}")
    for name in names:
        (folder / name).unlink()


def scan(
    job: Job, detector: Detector, address: str | None, progress: Progress = lambda rows, share: None
) -> Summary:
    """Workers write the parts of an output folder; a single output file is written here."""
    if not all(each.is_file() for each in job.inputs):
        raise InputError("Ray's workers cannot read a pipe; give files, or use --engine local")
    if address:
        output = job.output if str(job.output) == "-" else job.output.absolute()
        job = replace(job, inputs=[each.absolute() for each in job.inputs], output=output)
    check(job)
    if job.to_folder:
        _clear_for_parts(job.output, job.resume)
    summary = Summary()

    def scored() -> Iterator[Scored]:
        for part, piece in _results(job, detector):
            summary.add(part)
            progress(summary.rows, None)
            if piece:
                yield piece

    with journal(job), ray_session(address, detector.threads):
        write_all(job, scored(), summary.notes)
    if job.to_folder:
        remove_leftovers(job.output)  # A worker may have been killed while it wrote.
        (job.output / FINISHED_MARK).touch()
    return summary
