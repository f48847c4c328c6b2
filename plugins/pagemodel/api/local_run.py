"""One run on this machine, saved or not: `runs`, in the local surroundings."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

from pagemodel.api import local
from pagemodel.api.call import Call, Visit
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import ARCHIVE
from pagemodel.crawl.secrets import Secrets
from pagemodel.crawl.strategy import Strategy, strategy_named
from pagemodel.crawl.worker import Progress
from pagemodel.doctor.checks import check_before_run
from pagemodel.runs.ending import Ending
from pagemodel.runs.plan import Request, chosen_engine, plan_run
from pagemodel.runs.run import Run
from pagemodel.runs.unsaved import finish_unsaved, unsaved_run
from pagemodel.runs.work import Work
from pagemodel.store.ledger.clock import database_time


@dataclass(frozen=True, kw_only=True)
class LocalRun:
    """A run that has begun. Its caller lets it `work`, takes the records, and only then lets it `finish`.

    The records come first because a link that has been published as new is never given again.
    """

    run: Run
    surroundings: Surroundings
    strategy: Strategy

    def work(
        self, on_progress: Callable[[Progress], None] = lambda _: None, cancelled: threading.Event | None = None
    ) -> str | None:
        """Crawl, and complete the records. Gives the reason, if the run was stopped early."""
        work = Work(self.run, self.surroundings, strategy=self.strategy, on_progress=on_progress)
        try:
            stopped = work.do(cancelled)
        except KeyboardInterrupt:
            self.run.complete_records()  # those found so far are still written
            raise
        self.run.complete_records()
        return stopped

    def finish(self, stopped: str | None) -> Ending:
        if not self.run.is_saved:
            return finish_unsaved(self.run, stopped)
        from pagemodel.runs.finish import finish

        recipients = partial(local.recipient, self.run.plan.model)
        return finish(
            self.run,
            webdriver=self.surroundings.webdriver,
            recipients=recipients,
            destinations=local.destination,
            stopped=stopped,
        )


@contextmanager
def local_run(call: Call, visit: Visit, tell: Callable[[str], None]) -> Iterator[LocalRun]:
    """Begin a run, or resume it. Its browsers and its database are there until the block ends."""
    request = _request(call, visit)
    secrets = Secrets(request.model, visit.secrets)
    strategy = strategy_named(call.model.strategy) if call.strategy is None else call.strategy
    if call.model.archive and not visit.replay:
        from pagemodel.store.ledger.archives import archives_folder

        archives_folder()  # a store that does not answer must not cost a crawl its archive
    with ExitStack() as stack:
        surroundings = replace(local.surroundings(stack), secrets=visit.secrets, replay=visit.replay)
        installation = local.installation(stack, surroundings)
        check_before_run(installation, request.model, request.engine, is_saved=call.save, warn=tell)
        if call.save:
            run = _open_saved(stack, request, secrets, tell)
        else:
            run = _open_unsaved(stack, request, secrets)
        yield LocalRun(run=run, surroundings=surroundings, strategy=strategy)


def _request(call: Call, visit: Visit) -> Request:
    model = call.model
    if visit.replay:
        model = model.model_copy(update={"retries": 0})  # an archive gives the same answer every time
        engine = ARCHIVE
    else:
        engine = chosen_engine(model, call.engine)
    return Request(
        model=model,
        inputs=visit.inputs,
        own_inputs=visit.own_inputs,
        engine=engine,
        day=visit.day,
        limit=call.limit,
        as_of=visit.moment,
    )


def _starting_at(request: Request, started: datetime) -> Request:
    # No run is dated after its start, or it would outrank every run until then.
    as_of = min(request.as_of, started) if request.as_of else None
    return replace(request, started=started, as_of=as_of)


def _open_saved(stack: ExitStack, request: Request, secrets: Secrets, tell: Callable[[str], None]) -> Run:
    from pagemodel.runs.start import Starter
    from pagemodel.store.delivery.courier import check_destinations
    from pagemodel.store.delivery.notifications import check_recipients
    from pagemodel.store.ledger.retention import keep_time

    check_recipients(request.model, partial(local.recipient, request.model))
    check_destinations(request.model, local.destination)
    keep_time()  # a bad setting is refused before the crawl, not after it
    starter = Starter(database=local.open_database(stack), seal=local.seal(), tell=tell)
    request = _starting_at(request, database_time(starter.database))
    return stack.enter_context(starter.resume_or_begin(request, plan_run(request, secrets), secrets))


def _open_unsaved(stack: ExitStack, request: Request, secrets: Secrets) -> Run:
    request = _starting_at(request, datetime.now(UTC))
    plan = plan_run(request, secrets)
    # An archive holds sealed digests of the secrets, which its replay has to open.
    lasting_seal = local.seal() if plan.records_archive and secrets else None
    return stack.enter_context(unsaved_run(request, plan, secrets, lasting_seal))
