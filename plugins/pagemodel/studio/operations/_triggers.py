"""Starts a run, and follows its DAG run until the crawl has begun."""

import time
from datetime import UTC, datetime
from typing import Annotated, Any, Self
from urllib.parse import quote

import anyio
import sqlalchemy as sa
from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.concurrency import run_in_threadpool

from pagemodel.store.tables import runs
from pagemodel.studio._access import Database, ModelToRun, TheHost, TheUser
from pagemodel.studio._screens import root_of, screen
from pagemodel.studio.host import Host, Scheduled, User
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, summary_of
from pagemodel.studio.operations.folder import Folder

NEW_DAG_SECONDS = 55.0  # less than proxies usually wait
_NEW_TEXT_SECONDS = 15  # then the old DAG will do: tasks read the file, and `load` sees to stages that it lacks
_DUE_RUN_SECONDS = 10  # then the scheduler is taken to be busy, and a run is triggered after all
_POLL_SECONDS = 0.5
_POLLS_A_REMINDER = 10  # Airflow drops a request that comes in the middle of a parse

router = APIRouter(tags=["Runs"])


class RunRequest(BaseModel):
    """What a run is to do differently from its model."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    input: str | Annotated[list[str], Field(min_length=1)] | None = Field(None, description="In place of the model's")
    limit: int | None = Field(None, ge=1, lt=2**53, description="The most records to take")
    unless_begun: bool = Field(
        False, description="Whether a run that has begun since the model was saved, or is due, will do as well"
    )

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.unless_begun and (self.input or self.limit):
            raise ValueError("`unless_begun` goes with no `input` or `limit`, which the other run would not have")
        return self


class Started(BaseModel):
    """The DAG run that was triggered."""

    dag_run_id: str
    page: str = Field(description="A screen that waits for the run, and then shows it")


class DagRun(BaseModel):
    """A DAG run, with the runs that it has begun."""

    state: str = Field(description="Airflow's: `queued`, `running`, `success` or `failed`")
    model: str | None = Field(description="Null unless the DAG is a model's own")
    paused: bool
    runs: list[RunSummary] = Field(description="The newest of each model that it crawls; none until `plan` is done")
    dag_page: str
    plan_log: str | None = Field(description="Says why a DAG run ended with no run")


@router.post("/api/models/{model}/runs")
async def start_run(
    request: Request, model: ModelToRun, host: TheHost, user: TheUser, wish: RunRequest | None = None
) -> Started:
    """Waits until Airflow has read the model's present text, resumes its DAG if that is paused, and triggers it."""
    wish = wish or RunRequest()
    saved_at = await run_in_threadpool(_saved_at, host, model)
    dag = await _parsed(user, model, since=saved_at)
    if dag.paused:
        await run_in_threadpool(_resume, user, model)
    dag_run_id = None
    if wish.unless_begun:
        dag_run_id = await _begun_run(user, model, dag, since=saved_at)
    if dag_run_id is None:
        dag_run_id = await run_in_threadpool(_trigger, user, model, wish)
    page = f"{root_of(request)}/dags/{quote(host.dag_id(model))}/runs/{quote(dag_run_id, safe='')}"
    return Started(dag_run_id=dag_run_id, page=page)


def _saved_at(host: Host, model: str) -> datetime:
    folder = Folder.of(host)
    folder.load(model)
    return datetime.fromtimestamp(min(folder.file(model).stat().st_ctime, time.time()), UTC)


async def _parsed(user: User, model: str, since: datetime) -> Scheduled:
    """The model's DAG, once Airflow has parsed the file since that time."""
    began = time.monotonic()
    polls = 0
    while True:
        dags = await run_in_threadpool(user.scheduled)
        dag = dags.get(model)
        waited = time.monotonic() - began
        is_fresh = dag and dag.parsed_at and dag.parsed_at >= since
        if dag and (is_fresh or waited > _NEW_TEXT_SECONDS):
            return dag
        if waited > NEW_DAG_SECONDS:
            raise HTTPException(
                503,
                f"Airflow has not made a DAG of {model} yet. Try again in a moment. If this stays so, check that the "
                "DAG processor runs and reads the same models folder.",
            )
        if polls % _POLLS_A_REMINDER == 0:
            await run_in_threadpool(user.reparse, model)
        polls += 1
        await anyio.sleep(_POLL_SECONDS)


def _resume(user: User, model: str) -> None:
    if not user.may("edit", model):
        raise HTTPException(403, f"The model {model} is paused, and you may not resume it.")
    user.pause(model, paused=False)


async def _begun_run(user: User, model: str, dag: Scheduled, since: datetime) -> str | None:
    """The id of a DAG run that has begun since that time, or that the schedule begins just now.

    A new schedule may be due at once. A run that was triggered behind that one would find nothing new.
    """
    is_due = dag.next_run is not None and dag.next_run <= datetime.now(UTC)
    deadline = time.monotonic() + _DUE_RUN_SECONDS
    while True:
        latest = (await run_in_threadpool(user.latest_dag_runs, [model])).get(model)
        if latest and latest.since >= since:
            return latest.id
        if not is_due or time.monotonic() > deadline:
            return None
        await anyio.sleep(_POLL_SECONDS)


def _trigger(user: User, model: str, wish: RunRequest) -> str:
    inputs = [wish.input] if isinstance(wish.input, str) else wish.input
    return user.trigger(model, inputs, wish.limit)


def _dag_to_view(dag_id: Annotated[str, Path(pattern=r"^[\w.-]+$", max_length=250)], user: TheUser) -> str:
    if not user.may("view", None, dag_id):
        raise HTTPException(403, f"You may not see the DAG {dag_id}.")
    return dag_id


DagToView = Annotated[str, Depends(_dag_to_view)]
DagRunId = Annotated[str, Path(pattern=r"^[^\x00]+$", max_length=250)]


@router.get("/dags/{dag_id}/runs/{dag_run_id}", include_in_schema=False)
def dag_run_screen(request: Request, dag_id: DagToView, dag_run_id: DagRunId) -> Response:
    return screen(request, "operations/waiting", dag_id, dag=dag_id, dagRun=dag_run_id)


@router.get("/api/dags/{dag_id}/runs/{dag_run_id}")
def read_dag_run(dag_id: DagToView, dag_run_id: DagRunId, host: TheHost, user: TheUser, database: Database) -> DagRun:
    """Leads from a DAG run of Airflow's to the runs that it has begun."""
    # The state is read first: if it is an end, no run can begin after the query below.
    if (state := user.dag_run_state(dag_id, dag_run_id)) is None:
        raise HTTPException(404, "Airflow has no such DAG run. It may have been deleted.")
    prefix = host.dag_id("")
    model = dag_id.removeprefix(prefix) if dag_id.startswith(prefix) else None
    query = SUMMARY.where(runs.c.dag_id == dag_id, runs.c.dag_run_id == dag_run_id).order_by(runs.c.started_at)
    dag = None
    if model:
        query = query.where(runs.c.model == model)
        dag = user.scheduled().get(model)
    with database.connect() as connection:
        rows = connection.execute(query)
        newest: dict[str, sa.Row[Any]] = {row.model: row for row in rows}
    return DagRun(
        state=state,
        model=model,
        paused=bool(dag and dag.paused),
        runs=[summary_of(row) for row in newest.values()],
        dag_page=host.dag_page(dag_id, dag_run_id),
        plan_log=model and host.dag_page(dag_id, dag_run_id, "plan"),
    )
