"""The list of models, and one model with its runs."""

from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from pagemodel.store.tables import runs
from pagemodel.studio._access import Database, ModelToEdit, ModelToView, TheHost, TheUser
from pagemodel.studio._screens import screen
from pagemodel.studio.operations._overviews import ModelOverview, overviews
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, summary_of
from pagemodel.studio.operations.folder import Folder

_RUNS_A_PAGE = 25

router = APIRouter(tags=["Models"])


class Models(BaseModel):
    """The models that a user may see."""

    models: list[ModelOverview]
    may_create: bool
    why_read_only: str | None = Field(description="Set if the models come from a repository, and are changed there")


class Runs(BaseModel):
    """One page of a model's runs."""

    runs: list[RunSummary]
    has_more: bool


class Pause(BaseModel):
    """Whether a model's DAG is paused."""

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
    folder = Folder.of(host)
    with database.connect() as connection:
        names = {*folder.files, *connection.scalars(sa.select(runs.c.model).distinct())}
        models = overviews(user.permitted("view", names), folder, host, user, connection)
    return Models(models=models, may_create=user.may("edit", None), why_read_only=host.why_read_only())


@router.get("/api/models/{model}/overview")
def model_overview(model: ModelToView, host: TheHost, user: TheUser, database: Database) -> ModelOverview:
    """One entry of the list of models."""
    with database.connect() as connection:
        [overview] = overviews([model], Folder.of(host), host, user, connection)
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
