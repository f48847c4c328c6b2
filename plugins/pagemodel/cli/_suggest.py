"""`pagemodel suggest`."""

from pathlib import Path
from typing import Annotated

import typer


def suggest(
    url: Annotated[str, typer.Argument(help="A page that shows a list; with --news, a news site.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .yaml file; else it is printed.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    news: Annotated[bool, typer.Option("--news", help="Write a robot that reads the site's new articles.")] = False,
) -> None:
    """Write a model for a page's main list, its fields and its pager, or for a news site."""
    from pagemodel.cli._suggested_model import suggest_model

    raise typer.Exit(suggest_model(url, output, force=force, news=news))
