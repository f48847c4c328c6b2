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
    from pagemodel.runs.start import check_webhooks
    from pagemodel.store.ledger.runs import find_run, plan_of

    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            held = find_run(connection, run)
        model = plan_of(held).model
        webhook = partial(local.webhook, model)
        # The webhooks of a run under Airflow are its connections, which this command cannot read.
        missing_webhook = None
        try:
            check_webhooks(model, webhook)
        except UsageError as error:
            missing_webhook = error
        ending = control.accept(
            database,
            held,
            webhook=None if missing_webhook else webhook,
            on_published=lambda verdict: say(f"run {held.id} is published: {verdict.message}"),
        )
    if missing_webhook:
        say(f"warning: no message was sent. {missing_webhook}")
    if ending.problems:
        say("\n".join(ending.problems))
        raise typer.Exit(1)
