"""`pagemodel suggest`."""

from pathlib import Path
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def suggest(
    url: Annotated[str | None, typer.Argument(help="A page that shows a list; with --news, a news site.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .yaml file; else it is printed.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    news: Annotated[bool, typer.Option("--news", help="Write a robot that reads the site's new articles.")] = False,
    faster: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="Write the model that requests the JSON behind this model's pages."),
    ] = None,
    start: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Log in by this model; without a URL, go where its steps lead."),
    ] = None,
    inputs: Annotated[
        list[str] | None, typer.Option("--input", "-i", help="Replaces that model's input; repeatable.")
    ] = None,
) -> None:
    """Write a model for a page's main list, its fields and its pager, for a news site, or for a page's own API."""
    from pagemodel.cli._suggested_model import suggest_faster, suggest_model, suggest_news

    if faster and not (url or news or start):
        raise typer.Exit(suggest_faster(faster, inputs, output, force=force))
    if news and url and not (faster or start or inputs):
        raise typer.Exit(suggest_news(url, output, force=force))
    if (start or (url and not inputs)) and not (faster or news):
        raise typer.Exit(suggest_model(url, start, inputs, output, force=force))
    raise UsageError("give either a URL, or --from MODEL or --faster MODEL with any --input")
