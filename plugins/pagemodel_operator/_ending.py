"""Finishes a run with Airflow's connections, and logs how it went."""

import logging
from pathlib import Path

from pagemodel.errors import UsageError
from pagemodel.model import load_model
from pagemodel.runs.ending import Ending
from pagemodel.runs.finish import finish, notify_of_false_start
from pagemodel.runs.run import Run
from pagemodel.settings import settings
from pagemodel_operator import _connections
from pagemodel_operator._replay import log_failures
from pagemodel_operator._run import open_starter

_MOST_LOGGED_FAILURES = 10

log = logging.getLogger("pagemodel")


def publish(run: Run) -> Ending:
    """Finish the run, and log all that came of it."""
    ending = finish(
        run,
        webdriver=_connections.webdriver,
        recipients=_connections.recipient,
        destinations=_connections.destination,
        moves_archive=bool(settings.files_url),
    )
    verdict = ending.verdict
    if verdict.report.failed:
        log_failures(run, None, _MOST_LOGGED_FAILURES)
    log.info("Run %s: %s\n%s", run.id, verdict.message, "\n".join(verdict.report.lines()))
    if verdict.status == "held":
        log.warning("Nothing was published. If the records are right: pagemodel accept %s", run.id)
    if ending.archive:
        log.info("The archive is in %s", ending.archive)
    for remark in ending.remarks:
        log.info("%s", remark)
    for problem in ending.problems:
        log.error("%s", problem)
    return ending


def tell_of_false_start(file: Path, message: str) -> None:
    """Tell those in the model's `notify` that its run never began."""
    try:
        model = load_model(file)
        if not model.notify:
            return
        with open_starter() as starter:
            problems = notify_of_false_start(starter.database, model, message, _connections.recipient)
    except UsageError as error:
        problems = [str(error)]
    for problem in problems:
        log.error("A notification was not sent: %s", problem)
