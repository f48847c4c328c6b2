"""`pagemodel check`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def check(models: Annotated[list[Path], typer.Argument(help="Model files, or folders of them.")]) -> None:
    """Validate models. Nothing is fetched."""
    from pagemodel.model import load_model
    from pagemodel.model.loader import model_files

    files: list[Path] = []
    for path in models:
        if path.is_dir():
            files += model_files(path)
        else:
            files.append(path)
    if not files:
        raise UsageError("there is no .yaml, .yml or .json file in there")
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
