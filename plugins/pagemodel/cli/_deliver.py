"""`pagemodel deliver`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def deliver(
    name: Annotated[str | None, typer.Argument(help="A model's name. Without it, every model's.")] = None,
    show: Annotated[bool, typer.Option("--list", help="Show what is owed, and send nothing.")] = False,
    give_up: Annotated[
        str | None, typer.Option(metavar="DESTINATION", help="Never send what the model owes this folder or warehouse.")
    ] = None,
) -> None:
    """Make up for the deliveries that failed or were cut off."""
    from pagemodel.api import local
    from pagemodel.cli._report import say
    from pagemodel.store.delivery import outbox
    from pagemodel.store.delivery.courier import deliver_owed
    from pagemodel.store.history.published import newest_run

    if give_up and (show or not name):
        raise UsageError("--give-up takes a model's name and no --list: pagemodel deliver MODEL --give-up DESTINATION")
    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.begin() as connection:
            if name:
                newest_run(connection, name)  # a misspelt name must not look as if nothing were owed
            if name and give_up:
                owed = outbox.give_up(connection, name, give_up)
            else:
                owed = outbox.owed(connection, name)
        if give_up and not owed:
            say(f"{name} owes nothing to a destination named {give_up}; see: pagemodel deliver {name} --list")
            return
        if not owed:
            say("nothing is owed")
            return
        if give_up:
            say("\n".join(f"gave up: {delivery}" for delivery in owed))
            return
        if show:
            for delivery in owed:
                print(f"{delivery} ({delivery.problem or 'not tried yet'})")
            return
        sent = deliver_owed(database, owed, local.destination)
    for line in (*sent.remarks, *sent.problems):
        say(line)
    if sent.problems:
        raise typer.Exit(1)
