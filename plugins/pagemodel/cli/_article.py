"""`pagemodel article`."""

from pathlib import Path
from typing import Annotated

import typer

from pagemodel.cli._options import Output


def article(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Saved HTML files (.gz too), or folders.")],
    output: Output = None,
) -> None:
    """Read the title, text, date and author of saved pages, with no selectors."""
    from pagemodel.cli._article_files import COLUMNS, SavedPages
    from pagemodel.cli._report import say, write_output
    from pagemodel.formats.writers import check_output

    if output:
        check_output(output)
    pages = SavedPages(paths)
    count = write_output(pages.records(), output, COLUMNS)
    for problem in pages.problems:
        say(problem)
    if pages.passed_over:
        say(f"files passed over, since they are not HTML: {len(pages.passed_over):,}, such as {pages.passed_over[0]}")
    if output:
        say(f"{count:,} record{'s' * (count != 1)} written to {output}")
    if pages.problems:
        raise typer.Exit(1)
