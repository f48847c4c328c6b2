"""`pagemodel check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def check(models: Annotated[list[Path], typer.Argument(help="Model files, or folders of them.")]) -> None:
    """Validate models, and for a shared file those that use it. Nothing is fetched."""
    from pagemodel.model import load_model
    from pagemodel.model.dependents import models_among
    from pagemodel.model.loader import model_files

    if all(path.is_dir() and not model_files(path) for path in models):
        raise UsageError("there is no .yaml, .yml or .json file in there")
    files = models_among(models)
    if not files:
        print("no model draws on these shared files, so nothing was checked")
    status = 0
    for file in files:
        try:
            load_model(file)
        except UsageError as error:
            print(error, file=sys.stderr)
            status = 2
        else:
            print(f"{file}: ok")
    raise typer.Exit(status)
