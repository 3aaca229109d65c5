"""nezaket data"""

from dataclasses import replace
from typing import Annotated

import typer

from nezaket import InputError
from nezaket.cli import options
from nezaket.cli.terminal import tell

app = typer.Typer(help="Public corpora.", no_args_is_help=True)


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(help="offenseval-tr")],
    data: options.Data = None,
    url: Annotated[str | None, typer.Option(help="A mirror of the same file.")] = None,
) -> None:
    """Download a corpus from its makers, verify its checksum, and print its folder."""
    from nezaket.data import fetch as corpora

    if name not in corpora.CORPORA:
        raise InputError(f"expected the corpus {' or '.join(corpora.CORPORA)}, found {name!r}")
    corpus = corpora.CORPORA[name]
    print(corpora.fetch(replace(corpus, url=url or corpus.url), data or options.DEFAULT_DATA))
    tell(corpus.credit)
