"""nezaket reproduce"""

from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, print_tables, show_training_log, tell

app = typer.Typer(no_args_is_help=True, help="Repeat the experiments of a paper.")

Output = Annotated[Path, typer.Option("--output", "-o", help="The HTML report.", dir_okay=False)]
Quick = Annotated[bool, typer.Option("--quick", help="Run the whole path on a few rows.")]


@app.command()
def offenseval(
    output: Output = Path("offenseval.html"),
    encoder: options.Encoder = None,
    frozen_layers: options.FrozenLayers = 0,
    quick: Quick = False,
    cache: options.Cache = options.DEFAULT_CACHE,
    data: options.Data = None,
) -> None:
    """The SU-NLP system: three models and their ensemble."""
    with needs_extra("train"):
        from nezaket.papers.offenseval import reproduce_offenseval
        from nezaket.papers.offenseval_report import tables
        from nezaket.training.encoder_names import BERTURK

    show_training_log()
    results = reproduce_offenseval(
        data or options.DEFAULT_DATA,
        output,
        encoder=encoder or BERTURK,
        frozen_layers=frozen_layers,
        quick=quick,
        cache=cache,
    )
    print_tables(tables(results))
    tell(f"Saved {output}.")


@app.command()
def encoders(
    names: Annotated[
        list[str] | None, typer.Option("--encoder", help="Repeat it; by default, the paper's five.")
    ] = None,
    output: Output = Path("encoders.html"),
    quick: Quick = False,
    cache: options.Cache = options.DEFAULT_CACHE,
    data: options.Data = None,
) -> None:
    """Tiny to base encoders: masks, the probe, zero-shot and speed."""
    with needs_extra("train"):
        from nezaket.papers.encoders import reproduce_encoders
        from nezaket.papers.encoders_report import tables
        from nezaket.training.encoder_names import SIZES

    show_training_log()
    results = reproduce_encoders(
        names or list(SIZES), data or options.DEFAULT_DATA, output, quick=quick, cache=cache
    )
    print_tables(tables(results))
    tell(f"Saved {output}.")
