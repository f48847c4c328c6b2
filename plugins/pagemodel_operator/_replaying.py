"""Runs a worker inside a task, and stops it when Airflow says so."""

import asyncio
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import islice

from pagemodel.crawl.branches.outcome import Outcome
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.worker import RunStopped, Worker
from pagemodel.errors import UsageError
from pagemodel.page import WebDriver
from pagemodel.settings import settings
from pagemodel.store.database import reconnecting
from pagemodel.store.files import DatabaseFiles, FolderFiles
from pagemodel.store.judging.report import read_failures
from pagemodel.store.ledger.budget import SharedBudget
from pagemodel.store.ledger.stages import assignment_of
from pagemodel_operator import _connections
from pagemodel_operator._links import failures_url
from pagemodel_operator._run import Run
from pagemodel_operator._trust import masked_secrets, private_networks, read_secret

_REPORT_SECONDS = 15
_GRACE_SECONDS = 2  # of the five between Airflow's SIGTERM and its SIGKILL
_MOST_LOGGED_FAILURES = 200

log = logging.getLogger("pagemodel")


class Interrupted(Exception):
    """A crash as far as Airflow is concerned, which tries the task again unless it was marked by hand."""


class Replay:
    def __init__(self, run: Run, task: str, *, pages: int | None, alone: bool, resumed: datetime | None) -> None:
        """`alone`: no later task takes anything over. `resumed`: when the DAG run was last started or cleared."""
        self._run, self._task = run, task
        masked_secrets(run.plan.model)
        files_url = settings.files_url
        self._driver: WebDriver | UsageError
        try:
            self._driver = _connections.webdriver()
        except UsageError as missing:  # which matters only once a browser is needed
            self._driver = missing
        surroundings = Surroundings(
            self._webdriver,
            FolderFiles(files_url) if files_url else DatabaseFiles(run.database),
            secrets=read_secret,
            private_networks=private_networks(),
            budget=lambda: SharedBudget(run.database, run.plan.run),
            pages=pages,
            waits_for_webdriver=True,
        )
        last_stage = alone or int(task.partition(".")[0]) >= run.stages
        assignment = assignment_of(run.database, run.plan, task, last_stage=last_stage)
        # `limits.time` starts again, or a task that is cleared the next day could never finish.
        plan = replace(run.plan, started=max(run.plan.started, resumed or run.plan.started))
        self._worker = Worker(plan, run.ledger, surroundings, assignment, self._note)
        self._report_at = time.monotonic() + _REPORT_SECONDS
        self._reported: tuple[int, ...] = ()
        self._loop = asyncio.new_event_loop()
        self._working: asyncio.Task[None] | None = None
        self._stopping, self._ended = False, threading.Event()

    def _webdriver(self) -> WebDriver:
        if isinstance(self._driver, UsageError):
            raise self._driver
        return self._driver

    def work(self) -> int:
        """Gives the number of failed branches, which it has logged."""
        # Airflow's timeout is an exception out of a signal handler. The main thread only waits, so it breaks nothing.
        thread = ThreadPoolExecutor(1, "worker")
        working = thread.submit(self._work_in_thread)
        thread.shutdown(wait=False)
        try:
            wait([working])
        finally:
            self.stop()
        self._report()
        failed = log_failures(self._run, self._task, _MOST_LOGGED_FAILURES)
        try:
            working.result()
        except RunStopped as stopped:
            raise UsageError(str(stopped)) from None
        except asyncio.CancelledError:
            raise Interrupted("the task was told to stop; its finished branches are kept") from None
        return failed

    def _work_in_thread(self) -> None:
        async def work() -> None:
            self._working = asyncio.current_task()
            await self._worker.run()

        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(work())
        finally:
            self._ended.set()

    def stop(self) -> None:
        """Have the worker save and close its browsers. Those that it is too slow to close are closed from here."""
        if not self._ended.is_set() and not self._stopping:
            self._stopping = True
            with suppress(RuntimeError):  # the loop has just closed
                self._loop.call_soon_threadsafe(lambda: self._working and self._working.cancel())
            self._ended.wait(_GRACE_SECONDS)
            for session in list(self._worker.sessions):
                self._webdriver().end_session(session)

    def _note(self, _: Outcome) -> None:
        if time.monotonic() > self._report_at:
            self._report()

    def _report(self) -> None:
        self._report_at, progress = time.monotonic() + _REPORT_SECONDS, self._worker.progress
        counts = progress.done, progress.failed, progress.skipped, progress.records
        if counts != self._reported:
            self._reported = counts
            log.info("%d branches done, %d failed, %d skipped; %d records", *counts)


@reconnecting
def log_failures(run: Run, task: str | None, most: int) -> int:
    plan, count = run.plan, 0
    failures = read_failures(run.database, plan, task)
    for branch, failure in islice(failures, most):
        log.error("%s\n  replay:  pagemodel debug %s %s", failure.describe(plan.model.file), plan.run, branch)
        count += 1
    if others := sum(1 for _ in failures):
        log.error("%d more branches failed. The page below lists them all.", others)
    if count:
        log.info("Screenshots and saved HTML: %s", failures_url(plan.run, task))
    return count + others
