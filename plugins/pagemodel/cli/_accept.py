"""`pagemodel accept`."""

from collections.abc import Callable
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
    from pagemodel.store.delivery.courier import check_destinations
    from pagemodel.store.delivery.notifications import check_recipients
    from pagemodel.store.ledger.runs import find_run, plan_of

    with ExitStack() as stack:
        database = local.open_database(stack)
        with database.connect() as connection:
            held = find_run(connection, run)
        model = plan_of(held).model
        recipients = partial(local.recipient, model)
        # The recipients and destinations of a run under Airflow are its connections, which this command cannot read.
        missing_address = _refusal_of(lambda: check_recipients(model, recipients))
        is_left_to_airflow = held.dag_id and _refusal_of(lambda: check_destinations(model, local.destination))
        ending = control.accept(
            database,
            held,
            recipients=None if missing_address else recipients,
            destinations=None if is_left_to_airflow else local.destination,
            on_published=lambda verdict: say(f"run {held.id} is published: {verdict.message}"),
        )
    if missing_address:
        say(f"warning: no message was sent. {missing_address}")
    if is_left_to_airflow:
        say("its destinations are not set up here, so Airflow delivers it within a few minutes")
    for line in (*ending.remarks, *ending.problems):
        say(line)
    if ending.problems:
        raise typer.Exit(1)


def _refusal_of(check: Callable[[], None]) -> UsageError | None:
    try:
        check()
    except UsageError as error:
        return error
    return None
