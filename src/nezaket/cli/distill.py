"""nezaket distill"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from nezaket.cli import options
from nezaket.cli.terminal import needs_extra, show_training_log, tell

Names = list[str] | None


def distill(
    output: options.NewBundle,
    recipe: Annotated[
        Path | None, typer.Option(help="A TOML recipe; other options add to it.")
    ] = None,
    labelled: Annotated[Names, typer.Option(help="Texts with labels.")] = None,
    unlabelled: Annotated[Names, typer.Option(help="Texts for the teachers to label.")] = None,
    teacher: Annotated[
        Names, typer.Option(help="A bundle, 'shipped', a classifier or a file of scores.")
    ] = None,
    fine_tune: Annotated[
        Names, typer.Option(help="An encoder to fine-tune into a teacher.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(help="The encoder that the student starts from.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="In place of the recipe's.")] = None,
    cache: options.Cache = options.DEFAULT_CACHE,
    data: options.Data = None,
) -> None:
    """Make a small bundle from teachers, labelled texts and unlabelled texts."""
    from nezaket.training.recipe import FineTuning, LabelledSource, Recipe, read_recipe

    with needs_extra("train"):
        from nezaket.training.distill import distill as build

    base = read_recipe(recipe, data) if recipe else Recipe(output.resolve().name, labelled=[])
    plan = replace(
        base,
        labelled=[*base.labelled, *(LabelledSource([name]) for name in labelled or ())],
        unlabelled=replace(base.unlabelled, files=[*base.unlabelled.files, *(unlabelled or ())]),
        teachers=[*base.teachers, *(teacher or ())],
        fine_tuned_teachers=[*base.fine_tuned_teachers, *map(FineTuning, fine_tune or ())],
        student=replace(base.student, encoder=encoder or base.student.encoder),
        seed=base.seed if seed is None else seed,
    )
    show_training_log()
    build(plan, output, cache)
    tell(f"Saved {output}. Use it with --model.")
