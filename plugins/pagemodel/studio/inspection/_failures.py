"""Why a run's branches failed, and another try at them."""

import re
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from pagemodel.model import Model
from pagemodel.model.key_lines import line_of_failure
from pagemodel.model.lines import inclusion_of, number_of
from pagemodel.runs import control
from pagemodel.store.judging.causes import Cause, read_causes, read_details
from pagemodel.store.ledger.runs import model_of
from pagemodel.studio._access import Database, RunToControl, RunToInspect, TheHost, TheUser
from pagemodel.studio._screens import screen

CAUSES_PER_PAGE = 50
BRANCHES_PER_PAGE = 20
_LINES_AROUND = 3
_LONGEST_LINE = 500
_LINE_END = re.compile(r"\r\n?|\n")

Task = Annotated[str | None, Query(pattern=r"^[\w.]+$", description="Only the branches of this task.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to leave out at the start.")]

router = APIRouter(tags=["Failures"])


class ModelLine(BaseModel):
    """A line of a model's text."""

    number: int
    text: str


class FailureGroup(BaseModel):
    """The branches that failed at one step, for one cause."""

    id: str
    cause: str = Field(description="As its first branch words it.")
    varies: bool = Field(description="Whether other branches name another URL, number or value.")
    count: int
    step: str
    line: int
    shared_file: str | None = Field(description="The file that has the step, unless that is the model's own.")
    where: str = Field(description="Its line in words, with each `use` that led there.")
    source: list[ModelLine] = Field(description="The lines around the step, in the model as the run had it.")


class Failures(BaseModel):
    """One page of a run's groups of failures."""

    run: str
    model: str
    status: str
    message: str | None
    started_at: datetime
    pruned: bool
    dag_run_page: str | None
    may_retry: bool
    may_edit: bool
    total: int = Field(description="Failed branches.")
    total_groups: int
    groups: list[FailureGroup] = Field(description=f"The largest first, {CAUSES_PER_PAGE} at most.")


class FailedBranch(BaseModel):
    """One failed branch, with links to its evidence."""

    branch: str
    cause: str
    url: str | None
    choices: list[str]
    ends_a_list: bool = Field(description="Whether the pages after it are unknown.")
    screenshot: str | None = Field(description="Its path, like `html` and `log`.")
    html: str | None
    log: str | None
    debug: str = Field(description="The command that replays it.")


class FailedBranches(BaseModel):
    """One page of a group's branches."""

    total: int
    branches: list[FailedBranch] = Field(description=f"In page order, {BRANCHES_PER_PAGE} at most.")


class Retried(BaseModel):
    """Where to watch a run that is tried again."""

    page: str = Field(description="The run's page.")


@router.get("/runs/{run}/failures", include_in_schema=False)
def failures_screen(request: Request, run: RunToInspect, task: Task = None) -> Response:
    return screen(request, "inspection/failures", f"Failures of {run.model}", run=run.id, task=task)


@router.get("/api/runs/{run}/failures")
def failure_groups(
    run: RunToInspect, database: Database, host: TheHost, user: TheUser, task: Task = None, offset: Offset = 0
) -> Failures:
    """The failed branches, grouped by step and cause."""
    with database.connect() as connection:
        causes = read_causes(connection, run, task)
    model = model_of(run)
    return Failures(
        run=run.id,
        model=run.model,
        status=run.status,
        message=run.message,
        started_at=run.started_at,
        pruned=run.pruned_at is not None,
        dag_run_page=run.dag_id and host.dag_page(run.dag_id, run.dag_run_id),
        may_retry=run.dag_id is not None and user.may("run", run.model, run.dag_id),
        may_edit=user.may("edit", run.model),
        total=sum(len(cause.branches) for cause in causes),
        total_groups=len(causes),
        groups=[_group(cause, model) for cause in causes[offset : offset + CAUSES_PER_PAGE]],
    )


def _group(cause: Cause, model: Model) -> FailureGroup:
    inclusion = inclusion_of(cause.line)
    text = inclusion.text if inclusion else model.text
    lines = _LINE_END.split(text.rstrip())
    place = line_of_failure(model, cause.line, cause.example)
    line = number_of(place)
    first = max(line - _LINES_AROUND, 1)
    last = min(line + _LINES_AROUND, len(lines))
    numbers = range(first, last + 1)
    return FailureGroup(
        id=cause.id,
        cause=cause.example,
        varies=cause.varies,
        count=len(cause.branches),
        step=cause.step,
        line=line,
        shared_file=inclusion.path if inclusion else None,
        where=f"line {place}",
        source=[ModelLine(number=number, text=lines[number - 1][:_LONGEST_LINE]) for number in numbers],
    )


@router.get("/api/runs/{run}/failures/{group}")
def failed_branches(
    request: Request,
    group: str,
    run: RunToInspect,
    database: Database,
    host: TheHost,
    task: Task = None,
    offset: Offset = 0,
) -> FailedBranches:
    """The branches of one group. It is empty once they have all been mended."""
    with database.connect() as connection:
        ids = next((cause.branches for cause in read_causes(connection, run, task) if cause.id == group), [])
        rows = read_details(connection, run.id, ids[offset : offset + BRANCHES_PER_PAGE])
    evidence = f"{request.scope.get('root_path', '')}/runs/{run.id}/branches"
    branches = [
        FailedBranch(
            branch=row.branch,
            cause=row.cause,
            url=row.url,
            choices=row.choices,
            ends_a_list=row.ends_a_list,
            screenshot=f"{evidence}/{row.branch}/screenshot" if row.has_screenshot else None,
            html=f"{evidence}/{row.branch}/html" if row.has_html else None,
            log=run.dag_id and host.dag_page(run.dag_id, run.dag_run_id, row.task),
            debug=f"pagemodel debug {run.id} {row.branch}",
        )
        for row in rows
    ]
    return FailedBranches(total=len(ids), branches=branches)


@router.post("/api/runs/{run}/retry")
def retry(request: Request, run: RunToControl, user: TheUser) -> Retried:
    """Clears the DAG run's failed tasks. They run only their failed branches, with the model as the run had it."""
    try:
        control.retry(run, user.retry)
    except control.CannotRetry as refusal:
        raise HTTPException(409, str(refusal)) from None
    return Retried(page=f"{request.scope.get('root_path', '')}/runs/{run.id}")
