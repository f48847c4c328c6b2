"""`pagemodel accept`."""

from contextlib import ExitStack
from typing import Annotated

import typer

from pagemodel.errors import UsageError


def accept(run: Annotated[str, typer.Argument(help="The run's id, or the start of it.")]) -> None:
    """Publish a run that a check held back."""
    from pagemodel.cli import local
    from pagemodel.cli.report import say
    from pagemodel.cli.saving import notify, webhooks_of
    from pagemodel.runs.finish import accept_run
    from pagemodel.store.ledger.runs import find_run, plan_of

    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            plan = plan_of(find_run(connection, run))
        verdict = accept_run(database, plan)
        say(f"run {plan.run} is published: {verdict.message}")
        try:
            webhooks = webhooks_of(plan.model)
        except UsageError as error:
            say(f"warning: no message was sent. {error}")
            return
        raise typer.Exit(int(not notify(database, plan, verdict, webhooks)))
