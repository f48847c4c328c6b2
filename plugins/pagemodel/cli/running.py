"""Takes a model through a whole run on the command line: plan, crawl, judge, write."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from pagemodel.cli import local
from pagemodel.cli.output import Output
from pagemodel.cli.report import progress_bar, report_failures, say, show_warnings
from pagemodel.cli.visit import Visit
from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.ledger import Assignment, Ledger
from pagemodel.crawl.plan import ARCHIVE, Plan, first_branches, origins_of
from pagemodel.crawl.secrets import Secrets
from pagemodel.crawl.worker import RunStopped, Worker
from pagemodel.errors import UsageError
from pagemodel.formats.writers import check_output
from pagemodel.model import Model, ModelError, load_model
from pagemodel.model.definition import ENGINES
from pagemodel.model.rules import browser_only
from pagemodel.runs.inputs import read_inputs
from pagemodel.store.database import scratch
from pagemodel.store.judging.report import read_failures
from pagemodel.store.judging.verdict import Verdict, judge_unsaved
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.runs import start_run
from pagemodel.store.ledger.sql_ledger import SqlLedger

_INTERRUPTED = "it was interrupted"


class Request(NamedTuple):
    model: Path
    inputs: list[str] | None
    output: Path | None
    engine: str | None
    limit: int | None
    day: date | None
    save: bool
    archives: Sequence[str] = ()
    prints: bool = True


def run_model(request: Request) -> int:
    """Gives the exit status."""
    show_warnings()
    model = load_model(request.model)
    if request.output:
        check_output(request.output)
    with ExitStack() as stack:
        surroundings = local.surroundings(stack)
        if request.archives:
            return _run_over_archive(stack, request, model, surroundings)
        Secrets(model, surroundings.secrets)  # a missing one is told before the inputs are read
        inputs = request.inputs or read_inputs(model, local.LocalSources(model, stack))
        day = request.day or datetime.now(ZoneInfo(model.timezone)).date()
        return _run(request, model, surroundings, Visit(inputs, not request.inputs, day))


def _run_over_archive(stack: ExitStack, request: Request, model: Model, surroundings: Surroundings) -> int:
    """With --save, every visit that the archive holds is a run. The output is that of the last."""
    from pagemodel.cli.archives import open_archive, visits_in

    if request.engine:
        raise UsageError("--archive takes no --engine: it reads pages as they were captured")
    captures = open_archive(request.archives, stack)
    found = visits_in(captures, model, request.inputs, stack)
    visits = [visit for visit in found if request.day is None or visit.day <= request.day]
    if not visits:
        raise UsageError(f"the archive's first visit is of {found[0].day}, which is after --date")
    if request.save and not (visits[-1].replay and visits[-1].replay.is_dated):
        raise UsageError("the archive has no capture of the model's first page, by which a saved run is dated")
    damage = getattr(captures, "damage", [])
    for problem in damage:
        say(problem)
    chosen = visits if request.save and request.day is None else visits[-1:]
    if len(chosen) < len(found):
        say(f"the archive has {len(found)} visits, from {found[0].day} to {found[-1].day}; --date picks one")
    model, status = model.model_copy(update={"retries": 0}), int(bool(damage))
    for visit in chosen:
        say(f"reading the archive as of {visit.day}")
        asked = request if visit is chosen[-1] else request._replace(prints=False, output=None)
        status |= _run(asked, model, replace(surroundings, secrets=visit.secrets, replay=visit.replay), visit)
    return status


def _run(request: Request, model: Model, surroundings: Surroundings, visit: Visit) -> int:
    secrets, engine = Secrets(model, surroundings.secrets), ARCHIVE if visit.replay else _engine(request, model)
    origins = origins_of(model, visit.inputs, visit.day, secrets)
    plan = Plan(local.new_run_id(), model, engine, visit.day, datetime.now(UTC), origins, request.limit)
    first = first_branches(model, visit.inputs, secrets)
    if plan.records_archive:
        from pagemodel.store.ledger.archives import archives_folder

        archives_folder()  # a store that does not answer must not cost a crawl its archive
    with ExitStack() as stack:
        if request.save:
            return _run_saved(stack, request, plan, surroundings, visit, list(first))
        database = scratch(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(database.dispose)
        seal_outlasts_run = plan.records_archive and secrets
        seal = local.seal() if seal_outlasts_run else Seal([os.urandom(32).hex()])
        as_of = _as_of(request, plan, visit)
        start_run(database, plan, first, seal, own_inputs=visit.own_inputs, as_of=as_of, secrets=secrets)
        output = Output(database, plan, request.output, wanted=request.prints)
        stopped = _crawl_and_write(request, plan, database, seal, surroundings, output)
        _move_archive(database, plan)
        return _conclude(plan, judge_unsaved(database, plan, stopped), output, saved=False)


def _as_of(request: Request, plan: Plan, visit: Visit) -> datetime | None:
    """A backfill stands at the end of its day. A day to come does not, or it would outrank every run until then."""
    if visit.replay:
        return min(visit.replay.moment, plan.started)
    end_of_day = datetime.combine(plan.day, time(23, 59, 59), ZoneInfo(plan.model.timezone))
    return min(plan.started, end_of_day) if request.day else None


def _move_archive(database: sa.Engine, plan: Plan) -> None:
    if plan.records_archive:
        from pagemodel.store.ledger.archives import move_archive

        say(f"the archive is in {move_archive(database, plan)}; read it with --archive {plan.run}")


def _run_saved(
    stack: ExitStack, request: Request, plan: Plan, surroundings: Surroundings, visit: Visit, first: list[Branch]
) -> int:
    from pagemodel.cli.saving import SavedRun

    saved = SavedRun(stack, plan.model, Secrets(plan.model, surroundings.secrets))
    plan = saved.begin(plan, visit.inputs, first, own_inputs=visit.own_inputs, as_of=_as_of(request, plan, visit))
    surroundings.budget = lambda: saved.budget(plan)
    # The output comes first: once published, a new link is never given again.
    output = Output(saved.database, plan, request.output, wanted=request.prints)
    stopped = _crawl_and_write(request, plan, saved.database, saved.seal, surroundings, output)
    if stopped == _INTERRUPTED:
        output.finish(succeeded=False)
        say(f"run {plan.run} was interrupted, and nothing is published. The same command resumes it.")
        raise SystemExit(1)
    _move_archive(saved.database, plan)
    verdict = saved.finish(plan, stopped)
    status = _conclude(plan, verdict, output, saved=True)
    return status if saved.follow_up(plan, verdict) else 1


def _conclude(plan: Plan, verdict: Verdict, output: Output, *, saved: bool) -> int:
    output.finish(succeeded=verdict.status == "success")
    say("\n".join(verdict.account.lines()))
    if saved or verdict.status != "success":
        ending = {"success": "is published", "failed": "failed", "held": "is held"}[verdict.status]
        say(f"{f'run {plan.run}' if saved else 'the run'} {ending}: {verdict.message}")
    if saved and not verdict.published:
        say(f"nothing was published. If the records are right: pagemodel accept {plan.run}")
    return int(verdict.status != "success" or output.has_failed)


def _engine(request: Request, model: Model) -> str:
    engine = (request.engine or model.engine).lower()
    if engine not in ENGINES:
        raise UsageError(f"--engine takes {', '.join(ENGINES)}, not `{engine}`")
    if engine == "http" and (problems := [(int(line), text) for line, text in browser_only(model)]):
        raise ModelError(model.file, problems)
    return engine


def _crawl_and_write(
    request: Request, plan: Plan, database: sa.Engine, seal: Seal, surroundings: Surroundings, output: Output
) -> str | None:
    stopped = crawl(plan, SqlLedger(database, plan, seal), surroundings)
    output.write_found()
    report_failures(plan, read_failures(database, plan), saved=request.save)
    return stopped


def crawl(plan: Plan, ledger: Ledger, surroundings: Surroundings) -> str | None:
    """Work through the whole run. Gives the reason, if it was stopped early."""
    with progress_bar(plan.model.name) as show:
        worker: Worker = Worker(plan, ledger, surroundings, Assignment(), lambda _: show(worker.progress))

        async def work() -> bool:
            await worker.run()
            return True

        try:
            return None if local.until_stopped(work()) else _INTERRUPTED
        except RunStopped as stopped:
            return str(stopped)
