"""nezaket word2vec"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, tell


def word2vec(
    corpus: options.Corpus,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Text, or binary if named .bin.", dir_okay=False)
    ],
    width: Annotated[int, typer.Option(min=1, max=4096, help="Numbers in a vector.")] = 300,
    window: Annotated[int, typer.Option(min=1, help="Words on each side.")] = 10,
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words get no vector.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 5,
    skip_gram: Annotated[bool, typer.Option("--skip-gram", help="In place of CBOW.")] = False,
    stem: Annotated[int | None, typer.Option(min=2, help="Cut words to this length.")] = None,
    preprocessing: options.Preprocessing = options.PreprocessingName.nezaket,
    seed: options.Seed = 0,
    threads: Annotated[int | None, typer.Option(min=1, help="1 gives repeatable vectors.")] = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Train word vectors for the recurrent models."""
    from nezaket.tables.table import ReadOptions

    with needs_extra("train"):
        from nezaket.training.word2vec import VectorSettings
        from nezaket.training.word2vec import word2vec as build

    settings = VectorSettings(
        width, window, min_count, epochs, skip_gram, stem, preprocessing.value, seed, threads
    )
    count = build(corpus, output, settings, ReadOptions(column, encoding=encoding))
    tell(f"Saved {count:,} vectors in {output}. Use them with train --vectors.")
