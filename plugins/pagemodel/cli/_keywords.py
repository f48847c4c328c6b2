"""`pagemodel keywords`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from pagemodel.cli._options import Output


def keywords(
    name: Annotated[str, typer.Argument(help="The model's name: its file's, without the suffix.")],
    field: Annotated[str, typer.Option(help="The field that holds the text.")] = "text",
    top: Annotated[int, typer.Option(min=1, max=100, help="How many phrases at most.")] = 10,
    stop: Annotated[list[str] | None, typer.Option(help="A word or phrase to leave out; repeatable.")] = None,
    output: Output = None,
) -> None:
    """List the phrases that stand out in a model's recent records against its earlier ones."""
    from pagemodel.api import local
    from pagemodel.cli._report import say, write_output
    from pagemodel.formats.writers import check_output
    from pagemodel.model.input_sources import KeywordsSource
    from pagemodel.store.history.keywords import model_keywords

    if output:
        check_output(output)
    source = KeywordsSource(keywords=name, field=field, top=top, stop=tuple(stop or ()))
    with ExitStack() as stack:
        found = model_keywords(local.open_database(stack), source)
    write_output((keyword._asdict() for keyword in found), output, ["phrase", "score", "recent", "earlier"])
    if not found:
        say("no phrase stands out in the recent records")
