"""nezaket embed"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.encoder import open_encoder
from nezaket.cli.terminal import needs_extra, tell


def embed(
    corpus: options.Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .npy or .parquet file.")],
    encoder: options.Encoder = None,
    int8: options.Int8 = True,
    cache: options.Cache = options.DEFAULT_CACHE,
    column: options.Column = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
    sheet: options.Sheet = None,
    header: options.Header = True,
) -> None:
    """Write a mean-pooled vector for each text."""
    from nezaket.tables.table import ReadOptions

    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    with needs_extra("train"):
        from nezaket.encoders.vector_files import check_files, embed_files

        check_files(corpus, output)
        rows = embed_files(corpus, output, open_encoder(encoder, int8, cache), reading)
    tell(f"Saved {rows:,} vectors in {output}.")
