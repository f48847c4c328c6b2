"""One run: how far it is, what it has found, and stopping it."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, get_args

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from pagemodel.runs import control
from pagemodel.runs.publication import stored_verdict
from pagemodel.store.delivery.outbox import DeliveryState, deliveries_of
from pagemodel.store.history.published import fields_of
from pagemodel.store.judging.report import Report, many, read_report
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.runs import model_of, plan_of
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import runs
from pagemodel.studio._access import Database, RunToControl, RunToInspect, TheHost, TheUser
from pagemodel.studio._screens import screen
from pagemodel.studio.host import Right, User
from pagemodel.studio.operations._lists import ListStanding, list_standings
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, summary_of

router = APIRouter(tags=["Runs"])


class Progress(BaseModel):
    """The branches by their state, and the records so far."""

    done: int
    waiting: int
    failed: int
    skipped: int
    records: int


class Delivery(BaseModel):
    """What the run has sent to one destination, or still owes it."""

    place: str
    state: DeliveryState
    problem: str | None = Field(description="Why the last try failed, if one has")


class Run(RunSummary):
    """A run in full, with what the user may do to it."""

    live: bool = Field(description="Whether it is at work, as a failed run is again while its tasks are retried")
    stopping: bool
    progress: Progress
    account: list[str] = Field(description="The lines that `pagemodel run` prints")
    lists: list[ListStanding] = Field(description="Why each counts as complete, or does not; none while it is at work")
    remarks: list[str] = Field(description="What was left out, and the warnings that `lists` does not have")
    limit: int | None
    published: bool
    acceptable: bool = Field(description="Whether a check keeps its records back, and it has some")
    pruned: bool = Field(description="Whether its records and failures have been cleared out")
    deliveries: list[Delivery]
    rights: list[Right]
    dag_page: str | None


class FirstRecords(BaseModel):
    """The start of a run's records."""

    columns: list[str]
    records: list[dict[str, Any]]


@router.get("/runs/{run}", include_in_schema=False)
def run_screen(request: Request, run: RunToInspect) -> Response:
    return screen(request, "operations/run", f"Run of {run.model}", run=run.id)


@router.get("/api/runs/{run}")
def read_run(run: RunToInspect, host: TheHost, user: TheUser, database: Database) -> Run:
    """Its progress, counted afresh while it is at work."""
    with database.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
        # Read again with the ledger, which the end of a run empties.
        this = runs.c.id == run.id
        run = connection.execute(sa.select(runs).where(this)).one()
        summary = connection.execute(SUMMARY.where(this)).one()
        live = is_live(run, user)
        report = _present_report(connection, run, live=live)
        lists = [] if live else list_standings(connection, run, model_of(run), report)
        deliveries = deliveries_of(connection, run.id)
    verdict = stored_verdict(run)
    is_kept_back = run.account is not None and not (live or verdict.published or run.pruned_at)
    return Run(
        **summary_of(summary).model_dump(),
        live=live,
        stopping=live and run.stop_requested,
        progress=_progress(report),
        account=report.lines(),
        lists=lists,
        remarks=list(_remarks(report, lists)),
        limit=run.record_limit,
        published=verdict.published,
        acceptable=is_kept_back and report.records > 0,
        pruned=run.pruned_at is not None,
        deliveries=[Delivery(place=one.place, state=one.state, problem=one.problem) for one in deliveries],
        rights=[right for right in get_args(Right) if user.may(right, run.model, run.dag_id)],
        dag_page=run.dag_id and host.dag_page(run.dag_id, run.dag_run_id),
    )


@router.get("/api/runs/{run}/records")
def first_records(
    run: RunToInspect, database: Database, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> FirstRecords:
    """The first that it has found so far, in page order."""
    query = winners(plan_of(run)).limit(min(limit, run.record_limit or limit))
    with database.connect() as connection:
        records = [json.loads(row.data) for row in connection.execute(query)]
    columns = dict.fromkeys(name for record in (fields_of(run), *records) for name in record)
    return FirstRecords(columns=list(columns), records=records)


@router.post("/api/runs/{run}/stop", status_code=204)
def stop_run(run: RunToControl, user: TheUser, database: Database) -> None:
    """Its workers save what they have and end. The run fails, publishes as a failed run does, and can be retried."""
    if not is_live(run, user):
        raise HTTPException(409, "This run has ended already.")
    control.request_stop(database, run.id)
    user.audit("stop", run.model, run=run.id)


def _present_report(connection: sa.Connection, run: sa.Row[Any], *, live: bool) -> Report:
    """Counted from the ledger while that says more than the run's row."""
    has_branches = not (run.compacted_at or run.pruned_at)
    if has_branches and (live or run.account is None):
        return read_report(connection, plan_of(run))
    return stored_verdict(run).report


def is_live(run: sa.Row[Any], user: User) -> bool:
    if run.status != RunStatus.FAILED or run.dag_id is None:
        return bool(run.status == RunStatus.RUNNING)
    return user.is_going_on(run.dag_id, run.dag_run_id)


def _remarks(report: Report, lists: list[ListStanding]) -> Iterator[str]:
    if report.repeats:
        repeats = many(report.repeats, "repeat", "repeats")
        yield f"Left out: {repeats} of an earlier record, {report.conflicts:,} of them with other values"
    for reason, count in report.skipped.items():
        yield f"Skipped: {count:,} ({reason})"
    of_lists = tuple(f"line {one.line}: " for one in lists)
    for warning in report.warnings:
        if not warning.startswith(of_lists):
            yield f"A warning: {warning}"


def _progress(report: Report) -> Progress:
    return Progress(
        done=report.done,
        waiting=report.unfinished,
        failed=report.failed,
        skipped=sum(report.skipped.values()),
        records=report.records,
    )
