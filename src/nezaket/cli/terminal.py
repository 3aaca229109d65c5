"""What commands share: safe printing, and the message for a missing extra."""

import json
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer

from nezaket.errors import InputError

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Control characters are spelled out, so that a text cannot steer the terminal."""
    return _CONTROLS.sub(lambda control: ascii(control[0])[1:-1], text)


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(fields: object) -> None:
    """JSON escapes only some control characters by itself."""
    line = json.dumps(fields, ensure_ascii=False)
    print(json.dumps(fields) if _CONTROLS.search(line) else line)


def show_training_log() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("nezaket").setLevel(logging.INFO)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, which comes with: pip install 'nezaket[{extra}]'"
        ) from None


@contextmanager
def until_the_pipe_closes() -> Iterator[None]:
    """A reader such as `head` may leave early, which is no error."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


def print_tables(tables: Iterable[tuple[str, list[str], list[list[str]]]]) -> None:
    with until_the_pipe_closes():
        for title, names, body in tables:
            if names[0]:
                typer.secho(printable(title), bold=True)
            lines = [
                list(map(printable, cells)) for cells in ([names[0] or title, *names[1:]], *body)
            ]
            widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
            for cells in lines:
                typer.secho(
                    "  ".join(map(str.ljust, cells, widths)).rstrip(), bold=cells is lines[0]
                )
            print()
