"""`pagemodel accept`."""

from contextlib import ExitStack
from functools import partial
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def accept(run: Annotated[str, typer.Argument(help="The run's id, or the start of it.")]) -> None:
    """Publish a run that a check held back."""
    from pagemodel.api import local
    from pagemodel.cli._report import say
    from pagemodel.runs import control
    from pagemodel.store.delivery.notifications import check_recipients
    from pagemodel.store.ledger.runs import find_run, plan_of

    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            held = find_run(connection, run)
        model = plan_of(held).model
        recipients = partial(local.recipient, model)
        # The recipients of a run under Airflow are its connections, which this command cannot read.
        missing_address = None
        try:
            check_recipients(model, recipients)
        except UsageError as error:
            missing_address = error
        ending = control.accept(
            database,
            held,
            recipients=None if missing_address else recipients,
            on_published=lambda verdict: say(f"run {held.id} is published: {verdict.message}"),
        )
    if missing_address:
        say(f"warning: no message was sent. {missing_address}")
    if ending.problems:
        say("\n".join(ending.problems))
        raise typer.Exit(1)
