"""`pagemodel debug`."""

from pathlib import Path
from typing import Annotated

import typer


def debug(
    run: Annotated[str, typer.Argument(help="The run's id, or the start of it.")],
    branch: Annotated[str, typer.Argument(help="The branch's id, or the start of it.")],
    model: Annotated[Path | None, typer.Option(help="An edited model to try in place of the run's.")] = None,
) -> None:
    """Replay one branch of a saved run in a browser, step by step. The run stays as it is."""
    from pagemodel.cli._branch_replay import replay_branch

    raise typer.Exit(replay_branch(run, branch, model))
