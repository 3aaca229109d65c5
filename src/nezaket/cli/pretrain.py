"""nezaket pretrain"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, show_training_log, tell

Name = str | None


def pretrain(
    corpus: options.Corpus,
    output: Annotated[Path, typer.Option("--output", "-o", help="The encoder folder to make.")],
    size: Annotated[Name, typer.Option(help="tiny, mini, small, medium or base.")] = None,
    start: Annotated[Name, typer.Option("--from", help="An encoder to train further.")] = None,
    teacher: Annotated[Name, typer.Option(help="A larger encoder to distil.")] = None,
    tokenizer: Annotated[Name, typer.Option(help="An encoder whose pieces to reuse.")] = None,
    steps: Annotated[int | None, typer.Option(help="By default, three passes' worth.")] = None,
    batch: Annotated[int, typer.Option(help="Sequences in a step, over all processes.")] = 128,
    length: Annotated[int, typer.Option(help="Tokens in a sequence.")] = 128,
    learning_rate: Annotated[float, typer.Option(help="Adam's, at its peak.")] = 1e-4,
    dropout: Annotated[float, typer.Option(help="0 is faster, and suits short runs.")] = 0.1,
    fewest_words: Annotated[int, typer.Option(min=1, help="Shorter texts are left out.")] = 5,
    seed: options.Seed = 0,
    cache: options.Cache = options.DEFAULT_CACHE,
    column: options.Column = None,
    encoding: options.Encoding = None,
) -> None:
    """Pre-train a Turkish BERT encoder on your own text, or distil one."""
    from nezaket.tables.table import ReadOptions
    from nezaket.training.pretraining.settings import PretrainSettings

    sources = (size, start, teacher, tokenizer)
    settings = PretrainSettings(
        *sources, steps, batch, length, learning_rate, dropout, fewest_words, seed
    )
    with needs_extra("train"):
        from nezaket.training.pretraining.pretrain import pretrain as build

    show_training_log()
    build(corpus, output, settings, reading=ReadOptions(column, encoding=encoding), cache=cache)
    tell(f"Saved {output}. Use it with --encoder.")
