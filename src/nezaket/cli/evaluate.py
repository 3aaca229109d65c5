"""nezaket evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket import load
from nezaket.cli import options
from nezaket.cli.terminal import print_json, print_tables, until_the_pipe_closes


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
    from nezaket.tables.labelled import read_rows
    from nezaket.tables.table import ReadOptions

    if report:
        check_target(report, [file, gold or file])
    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    rows = read_rows(file, reading, label_column, gold)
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
        positive=positive or (),
        precision=precision,
        recall=recall,
        compare=other,
        with_robustness=robustness,
    )
    if report:
        write_report(report, file.name, result)
    if as_json:
        with until_the_pipe_closes():
            print_json(result.figures)
    else:
        print_tables(tables(result.figures))
