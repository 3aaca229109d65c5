"""nezaket scan"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nezaket import InputError, load
from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, tell, until_the_pipe_closes


class Engine(StrEnum):
    local = "local"
    ray = "ray"


@contextmanager
def _progress_bar(shown: bool) -> Iterator[Callable[[int, float | None], None]]:
    from rich import console, progress

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    terminal = console.Console(stderr=True)
    with progress.Progress(
        *columns, console=terminal, transient=True, disable=not shown, redirect_stdout=False
    ) as bar:
        task = bar.add_task("scanning", total=None)
        yield lambda rows, share: bar.update(
            task, description=f"{rows:,} rows", completed=share, total=share and 1
        )


def scan(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files, folders, patterns or -.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", help="A file, a folder/ or -.")] = "-",
    to: Annotated[
        str | None, typer.Option(help="The output format, if its name does not say.")
    ] = None,
    spans: Annotated[bool, typer.Option("--spans", help="Add a spans column.")] = False,
    mask: Annotated[bool, typer.Option("--mask", help="Add a column of masked texts.")] = False,
    only_offensive: Annotated[
        bool, typer.Option("--only-offensive", help="Leave out harmless rows.")
    ] = False,
    keep_formulas: Annotated[
        bool,
        typer.Option(
            "--keep-formulas", help="Put no ' before CSV cells that a spreadsheet would run."
        ),
    ] = False,
    report: options.Report = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with a scan that was killed.")
    ] = False,
    engine: Annotated[Engine, typer.Option(help="Where the work runs.")] = Engine.local,
    ray_address: Annotated[str | None, typer.Option(help="A Ray cluster to join.")] = None,
    column: options.Column = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
    sheet: options.Sheet = None,
    header: options.Header = True,
    model: options.Model = None,
    profile: options.Profile = options.ProfileName.balanced,
    threshold: options.Threshold = None,
    policy: options.Policy = None,
    threads: options.Threads = None,
) -> None:
    """Write every row of the files again, with its verdict."""
    from nezaket.scan import cluster, local
    from nezaket.scan.job import Job
    from nezaket.tables.files import check_target, expand
    from nezaket.tables.table import ReadOptions

    started, inputs, target = (
        time.monotonic(),
        expand(files, leaving_out=Path(output)),
        Path(output),
    )
    on_ray = engine is Engine.ray or ray_address is not None
    to_folder = (
        output.endswith(("/", os.sep))
        or target.is_dir()
        or (
            (on_ray or len(inputs) > 1)
            and output != "-"
            and not target.suffix
            and not target.exists()
        )
    )
    job = Job(
        inputs,
        target,
        ReadOptions(column, format, encoding, separator, quotes, sheet, header),
        to_folder=to_folder,
        output_format=to,
        spans=spans,
        mask=mask,
        action=policy is not None,
        traced=on_ray if to_folder else len(inputs) > 1,
        only_offensive=only_offensive,
        keep_formulas=keep_formulas,
        resume=resume,
    )
    if report:
        check_target(report, inputs)
        if report.resolve() == target.resolve():
            raise InputError(f"the report and the output are both {report}; choose another name")
    detector = load(
        model, profile=profile.value, threshold=threshold, policy=policy, threads=threads
    )

    shown = sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty())
    with until_the_pipe_closes(), _progress_bar(shown) as progress:
        if on_ray:
            with needs_extra("ray"):
                summary = cluster.scan(job, detector, ray_address, progress)
        else:
            summary = local.scan(job, detector, progress)
    if report:
        summary.write_report(report, detector)
    for note in dict.fromkeys(summary.notes):
        tell(note)
    tell(f"{summary} in {time.monotonic() - started:.1f} s, model {detector.version}")
