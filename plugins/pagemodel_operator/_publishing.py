"""The end of a run: tidies up after its workers, judges and publishes it, and says how it went."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pagemodel.crawl.plan import Plan
from pagemodel.errors import UsageError
from pagemodel.model import load_model
from pagemodel.runs.finish import finish_run
from pagemodel.settings import settings
from pagemodel.store.database import reconnecting
from pagemodel.store.delivery.webhooks import deliver
from pagemodel.store.judging.report import Account, read_account
from pagemodel.store.judging.verdict import Verdict, summary
from pagemodel.store.ledger.archives import move_archive
from pagemodel.store.ledger.budget import withdraw_pace
from pagemodel.store.ledger.retention import prune
from pagemodel.store.ledger.stages import take_open_sessions
from pagemodel.store.tables import runs
from pagemodel_operator import _connections
from pagemodel_operator._replaying import log_failures
from pagemodel_operator._run import Run

_MOST_LOGGED_FAILURES = 10

log = logging.getLogger("pagemodel")


def publish(run: Run) -> tuple[Verdict, dict[str, Any]]:
    """Gives the verdict, and what consumers are told of it."""
    plan = run.plan
    for session in take_open_sessions(run.database, plan.run):
        with suppress(UsageError):
            _connections.webdriver().end_session(session)
    withdraw_pace(run.database, plan.run)
    verdict = finish_run(run.database, plan, _take_stop(run))
    if verdict.account.failed:
        log_failures(run, None, _MOST_LOGGED_FAILURES)
    log.info("Run %s: %s\n%s", plan.run, verdict.message, "\n".join(verdict.account.lines()))
    if verdict.status == "held":
        log.warning("Nothing was published. If the records are right: pagemodel accept %s", plan.run)
    if plan.records_archive and settings.files_url:
        with _only_logged("The archive stays in Postgres"):
            log.info("The archive is in %s", move_archive(run.database, plan))
    _notify(run, verdict)
    with _only_logged("Old runs were not pruned"):
        prune(run.database)
    return verdict, summary(plan, verdict)


@reconnecting
def _take_stop(run: Run) -> str | None:
    """Why the run ended early, if it was stopped in time. The request is spent, so that cleared tasks can go on."""
    requested = runs.update().where(runs.c.id == run.plan.run, runs.c.stop_requested)
    with run.database.begin() as connection:
        was_requested = connection.execute(requested.values(stop_requested=False)).rowcount
        return "it was stopped" if was_requested and read_account(connection, run.plan).unfinished else None


def tell_of_false_start(file: Path, message: str) -> None:
    """A run that never began has no row and no id, but its webhook is there to hear of failures."""
    with _only_logged("No webhook was told"):
        if (model := load_model(file)).notify:
            now = datetime.now(UTC)
            with Run(_connections.open_records(), Plan("", model, model.engine, now.date(), now, ())) as run:
                _notify(run, Verdict("failed", message, Account()))


def _notify(run: Run, verdict: Verdict) -> None:
    with _only_logged("The webhook was not told"):
        deliver(run.database, run.plan, verdict, _connections.webhook)


@contextmanager
def _only_logged(what: str) -> Iterator[None]:
    """The colour of a run speaks of its records alone."""
    try:
        yield
    except UsageError as error:
        log.error("%s: %s", what, error)
