"""nezaket fill-mask"""

from dataclasses import asdict
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, print_json, printable, until_the_pipe_closes


def fill_mask(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Texts with [MASK].")],
    encoder: options.Encoder = None,
    top: Annotated[int, typer.Option(min=1, help="Guesses for each mask.")] = 5,
    as_json: options.Json = False,
) -> None:
    """Guess the masked words."""
    with needs_extra("train"):
        from nezaket.encoders.masks import MaskFiller, check_has_mask

        for text in texts:
            check_has_mask(text)
        filler = MaskFiller(encoder) if encoder else MaskFiller()
    with until_the_pipe_closes():
        for text in texts:
            masks = filler.fill(text, top)
            if as_json:
                print_json({"text": text, "masks": [list(map(asdict, each)) for each in masks]})
                continue
            typer.secho(printable(text), bold=True)
            for guesses in masks:
                print(" ", ", ".join(f"{printable(g.piece)} {g.score:.2f}" for g in guesses))
