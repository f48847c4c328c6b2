"""Options that several verbs have."""

from pathlib import Path
from typing import Annotated

import typer

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help=".jsonl, .json, .csv, .xlsx or .parquet; else JSON Lines are printed."),
]
