"""nezaket train"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, print_tables, show_training_log, tell
from nezaket.errors import InputError


class KindName(StrEnum):
    cascade = "cascade"
    ngram = "ngram"
    cnn_lstm = "cnn-lstm"
    bilstm_attention = "bilstm-attention"
    transformer = "transformer"
    ensemble = "ensemble"


def train(
    file: Annotated[str, typer.Argument(help="Texts with their labels.")],
    output: options.NewBundle,
    kind: Annotated[
        KindName, typer.Option("--model", metavar="KIND", help=f"{', '.join(KindName)}.")
    ] = KindName.cascade,
    start: Annotated[
        str | None, typer.Option("--from", help="'shipped' or a bundle, to adapt it.")
    ] = None,
    encoder: options.Encoder = None,
    vectors: Annotated[Path | None, typer.Option(help="A word2vec-format file.")] = None,
    train_vectors: Annotated[
        bool, typer.Option("--train-vectors", help="Do not freeze the vectors.")
    ] = False,
    preprocessing: options.Preprocessing = options.PreprocessingName.nezaket,
    downsample: Annotated[
        bool, typer.Option("--downsample", help="Drop 40% of the commonest label.")
    ] = False,
    epochs: Annotated[int | None, typer.Option(help="At most this many.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="In place of the kind's.")] = None,
    frozen_layers: options.FrozenLayers = 0,
    seed: options.Seed = 0,
    cache: options.Cache = options.DEFAULT_CACHE,
    label_column: options.LabelColumn = None,
    positive: options.Positive = None,
    column: options.Column = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    quotes: options.Quotes = None,
    sheet: options.Sheet = None,
    header: options.Header = True,
) -> None:
    """Make a bundle from your own labels, or adapt one to them."""
    from nezaket.evaluation.report import tables
    from nezaket.tables.table import ReadOptions
    from nezaket.training.settings import Settings

    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    settings = Settings(
        kind.value,
        encoder,
        vectors,
        train_vectors,
        preprocessing.value,
        downsample,
        epochs,
        learning_rate,
        seed,
        frozen_layers,
    )
    if start and settings != Settings(seed=seed):
        raise InputError("--from keeps the design of its bundle; leave out the model's options")
    show_training_log()
    with needs_extra("train"):
        from nezaket.training.adapt import adapt
        from nezaket.training.train import train as build

        labels: dict[str, Any] = {
            "reading": reading,
            "label_column": label_column,
            "positive": positive or (),
        }
        if start:
            print(adapt(file, output, start, **labels))
        else:
            figures = build(file, output, settings, cache=cache, **labels)
            print_tables(tables(figures, "validation"))
    tell(f"Saved {output}. Use it with --model.")
