"""`pagemodel repair`."""

from typing import Annotated

import typer


def repair(
    name: Annotated[str, typer.Argument(help="The model's name, or its file.")],
    apply: Annotated[bool, typer.Option("--apply", help="Write the sure repairs to the model's file.")] = False,
    unsure: Annotated[bool, typer.Option("--unsure", help="Put the unsure candidates in the diff too.")] = False,
    good: Annotated[str | None, typer.Option(metavar="RUN", help="The good run to compare with.")] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", "-i", help="Replaces the model's input in the trial; repeatable.")
    ] = None,
) -> None:
    """Propose new selectors after a redesign, from what good saved runs remember."""
    from pagemodel.cli._repair_report import repair_model

    raise typer.Exit(repair_model(name, inputs, good, apply=apply, unsure=unsure))
