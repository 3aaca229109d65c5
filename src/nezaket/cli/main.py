"""Gathers the commands, and turns a user's mistake into one message and exit status 2."""

import io
import sys
from typing import Annotated

import typer

from nezaket import __version__
from nezaket.cli import (
    check,
    data,
    distill,
    embed,
    evaluate,
    fill_mask,
    pretrain,
    probe,
    reproduce,
    scan,
    serve,
    train,
    word2vec,
    zero_shot,
)
from nezaket.cli.terminal import tell
from nezaket.errors import NezaketError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    check.check,
    scan.scan,
    evaluate.evaluate,
    serve.serve,
    train.train,
    distill.distill,
    word2vec.word2vec,
    pretrain.pretrain,
    embed.embed,
    fill_mask.fill_mask,
    zero_shot.zero_shot,
    probe.probe,
):
    app.command()(command)
app.add_typer(reproduce.app, name="reproduce")
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nezaket {__version__}")
        raise typer.Exit


@app.callback()
def _nezaket(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find offensive language in Turkish text."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="nezaket")
    except NezaketError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        tell(f"Error: {error.filename or 'cannot go on'}: {error.strerror or error}")
        sys.exit(2)
