"""`pagemodel export`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer


def export(
    name: Annotated[str, typer.Argument(help="The model's name: its file's, without the suffix.")],
    run: Annotated[str | None, typer.Option(help="That run's records, in place of the current ones.")] = None,
    changes: Annotated[bool, typer.Option("--changes", help="What the latest run, or --run, changed.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help=".jsonl, .json, .csv, .xlsx, .parquet, or .warc.gz for its archive."),
    ] = None,
) -> None:
    """Write a model's saved records, or their changes, to a file."""
    from pagemodel.api import local
    from pagemodel.cli._report import say, write_output
    from pagemodel.formats.writers import check_output
    from pagemodel.store.delivery.exports import select_export

    if output and output.name.endswith(".warc.gz"):
        from pagemodel.api.archives import export_archive

        export_archive(run or name, output)
        say(f"the archive is written to {output}")
        return
    if output:
        check_output(output)
    with ExitStack() as stack, local.open_database(stack).connect() as connection:
        selection = select_export(connection, name, run, changes=changes)
        count = write_output(selection.rows, output, selection.columns)
    for remark in selection.remarks:
        say(remark)
    if output:
        noun = "change" if changes else "record"
        plural = "" if count == 1 else "s"
        say(f"{count:,} {noun}{plural} written to {output}")
