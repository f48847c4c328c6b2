"""The list of models, and one model with its runs."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal, get_args

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.dialects.postgresql import ARRAY

from pagemodel._errors import UsageError
from pagemodel.model import Model
from pagemodel.model._model import After
from pagemodel.store._tables import runs
from pagemodel.studio._access import Database, ModelToEdit, ModelToView, TheHost, TheUser
from pagemodel.studio._host import Host, Right, User
from pagemodel.studio._screens import screen
from pagemodel.studio.operations._folder import Folder
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, summary_of

_TREND_RUNS = 20
_RUNS_A_PAGE = 25
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"))

router = APIRouter(tags=["Models"])


class ModelOverview(BaseModel):
    name: str
    state: Literal["active", "paused", "unparsed", "broken", "deleted"] = Field(
        description="`unparsed`: Airflow has no DAG for it yet. `deleted`: only its history is left"
    )
    problem: str | None = Field(None, description="Why it is broken, with file and line")
    description: str | None = None
    schedule: str | None = Field(None, description="In words; null if it runs only when asked")
    next_run: datetime | None = None
    last_run: RunSummary | None
    trend: list[int] = Field(description="The record counts of its recent whole runs, the oldest first")
    has_published: bool
    rights: list[Right] = Field(description="What this user may do with it")
    dag_page: str | None = None


class Models(BaseModel):
    models: list[ModelOverview]
    may_create: bool


class Runs(BaseModel):
    runs: list[RunSummary]
    has_more: bool


class Pause(BaseModel):
    paused: bool


@router.get("/", include_in_schema=False)
def models_screen(request: Request) -> Response:
    return screen(request, "operations/models", "Models")


@router.get("/models/{model}", include_in_schema=False)
def model_screen(request: Request, model: ModelToView) -> Response:
    return screen(request, "operations/model", model, model=model)


@router.get("/api/models")
def list_models(host: TheHost, user: TheUser, database: Database) -> Models:
    """Those that the user may see, with the deleted ones that have a history."""
    folder = Folder(host.models_folder())
    with database.connect() as connection:
        names = {*folder.files, *connection.scalars(sa.select(runs.c.model).distinct())}
        models = _overviews(user.permitted("view", names), folder, host, user, connection)
    return Models(models=models, may_create=user.may("edit", None))


@router.get("/api/models/{model}/overview")
def model_overview(model: ModelToView, host: TheHost, user: TheUser, database: Database) -> ModelOverview:
    """One entry of the list of models."""
    with database.connect() as connection:
        [overview] = _overviews([model], Folder(host.models_folder()), host, user, connection)
    if overview.state == "deleted" and overview.last_run is None:
        raise HTTPException(404, f"There is no model named {model}.")
    return overview


@router.get("/api/models/{model}/runs")
def list_runs(model: ModelToView, database: Database, offset: Annotated[int, Query(ge=0, le=10**9)] = 0) -> Runs:
    """The newest first, 25 at a time."""
    query = SUMMARY.where(runs.c.model == model).order_by(runs.c.started_at.desc(), runs.c.id)
    with database.connect() as connection:
        rows = connection.execute(query.offset(offset).limit(_RUNS_A_PAGE + 1)).all()
    return Runs(runs=[summary_of(row) for row in rows[:_RUNS_A_PAGE]], has_more=len(rows) > _RUNS_A_PAGE)


@router.put("/api/models/{model}/paused")
def pause_model(model: ModelToEdit, wish: Pause, user: TheUser) -> Pause:
    """Pauses or resumes the model's DAG."""
    user.pause(model, paused=wish.paused)
    return wish


def _overviews(
    names: Collection[str], folder: Folder, host: Host, user: User, connection: sa.Connection
) -> list[ModelOverview]:
    """In the same few queries for any number of models."""
    recent, published = _recent_runs(connection, names)
    scheduled, allowed = user.scheduled(), {right: user.permitted(right, names) for right in get_args(Right)}
    overviews = []
    for name in sorted(names, key=str.casefold):
        overview = ModelOverview(
            name=name,
            state="deleted",
            last_run=next(iter(recent[name]), None),
            trend=[run.records for run in reversed(recent[name]) if run.whole and run.records is not None],
            has_published=name in published,
            rights=[right for right, models in allowed.items() if name in models],
        )
        overviews.append(overview)
        if name not in folder.files:
            continue
        try:
            model = folder.load(name)
        except UsageError as error:
            overview.state, overview.problem = "broken", str(error)
            continue
        overview.state, overview.description, overview.schedule = "unparsed", model.description, _in_words(model)
        if dag := scheduled.get(name):
            overview.state, overview.next_run = ("paused", None) if dag.paused else ("active", dag.next_run)
            overview.dag_page = host.dag_page(host.dag_id(name))
    return overviews


def _recent_runs(connection: sa.Connection, names: Collection[str]) -> tuple[dict[str, list[RunSummary]], set[str]]:
    """Each model's, the newest first, and the models that have ever published."""
    wanted = sa.func.unnest(sa.literal(list(names), ARRAY(sa.Text))).table_valued("name").render_derived()
    its_own = runs.c.model == wanted.c.name
    latest = SUMMARY.where(its_own).order_by(runs.c.started_at.desc()).limit(_TREND_RUNS).lateral()
    query = sa.select(latest).select_from(wanted.join(latest, sa.true())).order_by(latest.c.started_at.desc())
    recent = defaultdict(list)
    for row in connection.execute(query):
        recent[row.model].append(summary_of(row))
    has_published = sa.exists().where(its_own, runs.c.published_at.is_not(None))
    return recent, set(connection.scalars(sa.select(wanted.c.name).where(has_published)))


def _in_words(model: Model) -> str | None:
    match model.schedule:
        case After(after=other):
            return f"after {other}"
        case float(seconds):
            length, unit = next((each for each in _UNITS if seconds % each[0] == 0), (1, "s"))
            return f"every {seconds / length:g} {unit}"
        case str(cron):
            return f"{cron} ({model.timezone})"
    return None
