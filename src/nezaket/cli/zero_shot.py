"""nezaket zero-shot"""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.encoder import open_encoder
from nezaket.cli.terminal import needs_extra, print_json, printable, until_the_pipe_closes
from nezaket.errors import InputError


def zero_shot(
    labels: Annotated[str, typer.Option(help="Turkish names, with commas between.")],
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]...")] = None,
    file: Annotated[str | None, typer.Option(help="A file of texts, in place of TEXT.")] = None,
    template: Annotated[
        str, typer.Option(help="A sentence with {} for the label; or topic, sentiment or news.")
    ] = "topic",
    encoder: options.Encoder = None,
    as_json: options.Json = False,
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
    """Choose among your labels, with no training."""
    from nezaket.tables.files import expand
    from nezaket.tables.table import ReadOptions

    if bool(texts) == bool(file):
        raise InputError("expected either texts or --file, and not both")
    if texts and "." in texts[0] and os.path.isfile(texts[0]):  # noqa: PTH113
        raise InputError(f"{texts[0]} is a file; give it with --file")
    reading = ReadOptions(column, format, encoding, separator, quotes, sheet, header)
    paths = expand([str(file)]) if file else []
    names = [name.strip() for name in labels.split(",") if name.strip()]
    with needs_extra("train"):
        from nezaket.encoders.vector_files import read_batches
        from nezaket.encoders.zero_shot import ZeroShot, filled_templates

        filled_templates(names, template)
        chooser = ZeroShot(names, template, open_encoder(encoder, int8, cache))
    with until_the_pipe_closes():
        for batch in [texts] if texts else read_batches(paths, reading):
            for text, choice in zip(batch, chooser.classify(batch), strict=True):
                if as_json:
                    print_json({"text": text, **asdict(choice)})
                else:
                    label = choice.label.ljust(max(map(len, names)))
                    print(printable(f"{label}  {choice.scores[choice.label]:.2f}  {text}"))
