"""nezaket evaluate"""

import json
from pathlib import Path
from typing import Annotated

import typer

from nezaket import load
from nezaket.cli import options
from nezaket.cli.terminal import printable, until_the_pipe_closes


def evaluate(
    file: Annotated[Path, typer.Argument(help="Texts with their labels.")],
    gold: Annotated[Path | None, typer.Option(help="A file of ids and labels to join.")] = None,
    label_column: options.LabelColumn = None,
    positive: options.Positive = None,
    precision: Annotated[
        float | None, typer.Option(min=0, max=1, help="Find the threshold for this.")
    ] = None,
    recall: Annotated[
        float | None, typer.Option(min=0, max=1, help="Find the threshold for this.")
    ] = None,
    compare: Annotated[
        str | None, typer.Option(help="A bundle, or 'shipped', to test against.")
    ] = None,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Add retyped texts and identity terms.")
    ] = False,
    as_json: options.Json = False,
    report: options.Report = None,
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
    """Measure the model against labelled texts."""
    from nezaket.evaluation import evaluate as evaluation
    from nezaket.evaluation.report import tables, write_report
    from nezaket.tables.files import check_target
    from nezaket.tables.labelled import read_labelled
    from nezaket.tables.table import ReadOptions

    if report:
        check_target(report, [file, gold or file])
    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    rows = read_labelled(
        file, reading, label_column=label_column, gold=gold, positive=positive or ()
    )
    detector = load(
        model, profile=profile.value, threshold=threshold, policy=policy, threads=threads
    )
    other = None
    if compare:
        bundle = None if compare == "shipped" else compare
        other = load(bundle, profile=profile.value, policy=policy, threads=threads)
    result = evaluation.evaluate(
        detector,
        rows,
        precision=precision,
        recall=recall,
        compare=other,
        with_robustness=robustness,
    )
    if report:
        write_report(report, file.name, result)
    with until_the_pipe_closes():
        if as_json:
            print(json.dumps(result.figures, ensure_ascii=False))
            return
        for title, names, body in tables(result.figures):
            lines = [[title, *names[1:]], *body]
            widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
            for cells in lines:
                line = printable("  ".join(map(str.ljust, cells, widths)).rstrip())
                typer.secho(line, bold=cells is lines[0])
            print()
