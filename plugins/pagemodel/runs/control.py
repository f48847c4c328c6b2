"""What is done to a run from outside: accepting, stopping, retrying and giving it up."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from pagemodel.errors import UsageError
from pagemodel.page import WebDriver
from pagemodel.runs.acceptance import Effect, accept_run
from pagemodel.runs.ending import Ending
from pagemodel.runs.finish import release, send_out
from pagemodel.store.delivery.destinations import FindDestination
from pagemodel.store.delivery.notifications import Recipients
from pagemodel.store.judging.verdict import Verdict
from pagemodel.store.ledger.runs import plan_of
from pagemodel.store.ledger.stages import abandon
from pagemodel.store.tables import runs


class CannotRetry(UsageError):
    """The run has no tasks, or no branches, to try again."""


def accept(
    database: sa.Engine,
    run: sa.Row[Any],
    *,
    recipients: Recipients | None,
    destinations: FindDestination | None,
    on_published: Callable[[Verdict], None],
    expected: Effect | None = None,
) -> Ending:
    """Publish a run that a check held back, and then deliver it and notify, which may take a while."""
    plan = plan_of(run)
    verdict = accept_run(database, plan, expected)
    on_published(verdict)
    return send_out(database, plan, verdict, recipients=recipients, destinations=destinations)


def request_stop(database: sa.Engine, run_id: str) -> None:
    """Its workers learn of it when they next save."""
    with database.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == run_id).values(stop_requested=True))


def retry(run: sa.Row[Any], clear_failed_tasks: Callable[[str, str], None]) -> None:
    """Have the failed branches run again, by clearing the failed tasks of a DAG and a DAG run."""
    if run.dag_id is None:
        raise CannotRetry("This run was started from the command line. Start a new run instead.")
    if run.pruned_at or run.compacted_at:
        raise CannotRetry("This run has no branches left to retry. Start a new run instead.")
    clear_failed_tasks(run.dag_id, run.dag_run_id)


def give_up(database: sa.Engine, run_id: str, why: str, webdriver: Callable[[], WebDriver]) -> None:
    """End a run that no task is going to finish. It goes on if one comes after all."""
    abandon(database, run_id, why)
    release(database, run_id, webdriver)
