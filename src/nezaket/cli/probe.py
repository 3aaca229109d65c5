"""nezaket probe"""

from dataclasses import asdict
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.encoder import open_encoder
from nezaket.cli.terminal import needs_extra, print_json, print_tables


def probe(
    file: Annotated[str, typer.Argument(help="Texts with their labels.")],
    encoder: options.Encoder = None,
    runs: Annotated[int, typer.Option(min=1, help="Each has its own split and seed.")] = 10,
    as_json: options.Json = False,
    int8: options.Int8 = True,
    cache: options.Cache = options.DEFAULT_CACHE,
    label_column: options.LabelColumn = None,
    column: options.Column = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
    sheet: options.Sheet = None,
    header: options.Header = True,
) -> None:
    """Measure how well an encoder's frozen vectors tell your labels apart."""
    from nezaket.evaluation.report import tables
    from nezaket.tables.labelled import read_all_rows
    from nezaket.tables.table import ReadOptions

    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    rows = read_all_rows(file, reading, label_column)
    with needs_extra("train"):
        from nezaket.encoders.probing import probe_rows

        figures = asdict(
            probe_rows(rows, lambda x: open_encoder(encoder, int8, cache).embed(x), runs)
        )
    if as_json:
        print_json(figures)
    else:
        print_tables(tables(figures, "probe"))
