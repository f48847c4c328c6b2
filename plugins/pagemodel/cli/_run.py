"""`pagemodel run`."""

import gc
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pagemodel.cli._options import Output


def run(
    model: Annotated[Path, typer.Argument(help="The model file.")],
    inputs: Annotated[
        list[str] | None, typer.Option("--input", "-i", help="Replaces the model's input; repeatable.")
    ] = None,
    output: Output = None,
    engine: Annotated[str | None, typer.Option(help="auto, browser or http.")] = None,
    strategy: Annotated[
        str | None, typer.Option(help="The order of trying branches: depth_first, breadth_first or an installed one.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many records.")] = None,
    date: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The run's logical day.")] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Keep the run, its records and their history in Postgres.")
    ] = False,
    archive: Annotated[
        list[str] | None,
        typer.Option(help="Read this in place of the site: a run's id, WARC files, or commoncrawl:CRAWLS. Repeatable."),
    ] = None,
) -> None:
    """Run one model here, without Airflow."""
    gc.disable()  # modules are no garbage, and looking for some takes a tenth of their import
    try:
        from pagemodel.cli._shown_run import Request, run_model
    finally:
        gc.freeze()
        gc.enable()

    request = Request(
        model=model,
        inputs=inputs,
        output=output,
        engine=engine,
        limit=limit,
        day=date.date() if date else None,
        save=save,
        archives=archive or (),
        strategy=strategy,
    )
    raise typer.Exit(run_model(request))
