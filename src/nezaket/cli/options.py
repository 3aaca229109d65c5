"""The options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class ProfileName(StrEnum):
    fast = "fast"
    balanced = "balanced"
    accurate = "accurate"


class PreprocessingName(StrEnum):
    nezaket = "nezaket"
    paper = "paper"


def _model(help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Model", **more)


def _reading(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Reading files")


Model = Annotated[Path | None, _model("A bundle folder, in place of the shipped model.")]
Profile = Annotated[ProfileName, _model("Trades speed for accuracy.")]
Threshold = Annotated[float | None, _model("The score from which a text is OFF.")]
Policy = Annotated[Path | None, _model("A TOML file with a site's own rules.")]
Threads = Annotated[int | None, _model("A cap on cores.")]

Column = Annotated[str | None, _reading("The text column's name, dotted name or number.")]
Format = Annotated[str | None, _reading("csv, tsv, json, jsonl, parquet, xlsx or text.")]
Encoding = Annotated[str | None, _reading("Such as utf-8, utf-16 or cp1254.")]
Separator = Annotated[str | None, _reading("One character, or 'tab'.")]
Quotes = Annotated[bool | None, _reading("Whether quotation marks enclose cells.")]
Sheet = Annotated[str | None, _reading("A workbook's sheet, by name or number.")]
Header = Annotated[bool, _reading("Whether the table has a header row.")]

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Report = Annotated[
    Path | None, typer.Option(help="Also write an HTML report here.", dir_okay=False)
]
Data = Annotated[Path | None, typer.Option(envvar="NEZAKET_DATA", help="The data folder.")]
LabelColumn = Annotated[str | None, _reading("The label column's name.")]
Positive = Annotated[list[str] | None, _reading("A label that is positive, or means offensive.")]
NewBundle = Annotated[Path, typer.Option("--output", "-o", help="The bundle folder to make.")]
Cache = Annotated[Path, typer.Option(help="Keeps scores and checkpoints, to resume from.")]
DEFAULT_CACHE = Path(".cache/nezaket")
DEFAULT_DATA = Path("nezaket-data")
Corpus = Annotated[
    list[str], typer.Argument(metavar="CORPUS...", help="Files, folders or patterns.")
]
Encoder = Annotated[str | None, typer.Option(help="A name on the Hugging Face hub, or a folder.")]
Preprocessing = Annotated[PreprocessingName, typer.Option(help="How texts are normalised.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Makes a run repeatable.")]
FrozenLayers = Annotated[int, typer.Option(min=0, help="Leave this many low layers untrained.")]
Int8 = Annotated[bool, typer.Option("--int8/--float32", help="int8 is faster, and nearly exact.")]
