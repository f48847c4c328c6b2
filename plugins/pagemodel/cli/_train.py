"""`pagemodel train`."""

from pathlib import Path
from typing import Annotated

import typer

from pagemodel.extras import require_extra


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="Such as models/classifiers/NAME.npz.")],
    folders: Annotated[
        list[Path] | None, typer.Argument(help="Saved pages, each folder with its FOLDER.truth.json.")
    ] = None,
    labels: Annotated[bool, typer.Option("--labels", help="Use the studio's labels as well as the folders.")] = False,
    cache: Annotated[Path | None, typer.Option(help="A folder that keeps the saved pages' measurements.")] = None,
    credit: Annotated[str, typer.Option(help="The data's source and licence, kept in the file.")] = "",
) -> None:
    """Train a classifier for `blocks`, from the studio's labels or from saved pages."""
    require_extra("learning", "`pagemodel train`")
    from pagemodel.cli._training_examples import train_classifier

    raise typer.Exit(train_classifier(folders or [], output, cache, credit, labels=labels or not folders))
