"""nezaket train"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, show_training_log, tell


def train(
    file: Annotated[str, typer.Argument(help="Texts labelled as offensive or not.")],
    output: options.NewBundle,
    start: Annotated[
        str | None, typer.Option("--from", help="'shipped' or a bundle, to adapt it.")
    ] = None,
    label_column: options.LabelColumn = None,
    positive: options.Positive = None,
    cache: options.Cache = options.DEFAULT_CACHE,
    column: options.Column = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
    sheet: options.Sheet = None,
    header: options.Header = True,
) -> None:
    """Make a bundle from your own labels, or adapt one to them."""
    from nezaket.bundle.folder import SHIPPED
    from nezaket.tables.table import ReadOptions
    from nezaket.training.recipe import LabelledSource, Recipe
    from nezaket.training.sources import read_examples

    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    source = LabelledSource(
        [file], reading=reading, label_column=label_column, positive=positive or []
    )
    if start:
        with needs_extra("train"):
            from nezaket.training.adapt import adapt
        print(adapt(SHIPPED if start == "shipped" else Path(start), read_examples(source), output))
    else:
        with needs_extra("train"):
            from nezaket.training.distill import distill
        show_training_log()
        distill(Recipe(output.resolve().name, [source]), output, cache)
    tell(f"Saved {output}. Use it with --model.")
