"""nezaket check"""

from typing import Annotated

import typer

from nezaket import Prediction, load
from nezaket.cli import options
from nezaket.cli.terminal import print_json, printable, until_the_pipe_closes


def _line(text: str, prediction: Prediction) -> str:
    colour = {"allow": "green", "review": "yellow", "block": "red"}.get(prediction.action or "")
    shown, position = "", 0
    for span in prediction.spans:
        rude = typer.style(printable(text[span.start : span.end]), "red", bold=True, underline=True)
        shown += printable(text[position : span.start]) + rude
        position = span.end
    verdict = typer.style(f"{printable(prediction.label)}  {prediction.score:.2f}", colour)
    return f"{verdict}  {prediction.category or '-':<10}  {shown}{printable(text[position:])}"


def check(
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", help="One or more texts.")],
    as_json: options.Json = False,
    mask: Annotated[bool, typer.Option("--mask", help="Star out what is offensive.")] = False,
    model: options.Model = None,
    profile: options.Profile = options.ProfileName.balanced,
    threshold: options.Threshold = None,
    policy: options.Policy = None,
    threads: options.Threads = None,
) -> None:
    """Print a verdict for each text."""
    detector = load(
        model, profile=profile.value, threshold=threshold, policy=policy, threads=threads
    )
    with until_the_pipe_closes():
        for text, prediction in zip(texts, detector.predict(texts, spans=True), strict=True):
            shown = prediction.mask(text) if mask else text
            if as_json:
                print_json({"text": shown, **prediction.to_dict(), "model": detector.version})
            else:
                typer.echo(_line(shown, prediction))
