"""Loads the archive of a run into a corpus, as `pagemodel corpus load` does."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from pagemodel.corpus.corpus import Corpus
from pagemodel.corpus.sources import run_source
from pagemodel.errors import UsageError
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.archives import has_archive, run_files
from pagemodel.store.tables import runs
from pagemodel.studio._access import Database, TheUser, find_run, require
from pagemodel.studio._rights import EDITING, SEEING
from pagemodel.studio.jobs import Job, JobKind, run_job

if TYPE_CHECKING:
    from pagemodel.corpus.reading import Tally

MOST_RUNS = 200
LOADING = JobKind(
    name="corpus loading",
    most_at_once=1,
    most_minutes=60,
    busy="Another run is being loaded. Try again when it is done.",
    too_long="Loading took more than an hour. Use `pagemodel corpus load`, or the DAG pagemodel-corpus-load.",
)


router = APIRouter(tags=["corpora"], dependencies=SEEING)


class ArchivedRun(BaseModel):
    """A finished run that has an archive."""

    id: str
    model: str
    status: RunStatus
    started_at: datetime


class ArchivedRuns(BaseModel):
    """The newest of them, and whether the user may load one."""

    runs: list[ArchivedRun]
    may_load: bool


class RunToLoad(BaseModel):
    """The run whose pages are added."""

    run: str = Field(max_length=200)
    with_earlier: bool = Field(False, description="Whether the earlier runs of its model are added too.")


class Loaded(BaseModel):
    """What a load came to."""

    pages: int
    summary: str
    troubles: list[str] = Field(description="What was lost; of each file's damaged records, the first few.")
    different_pages: int = Field(description="In the whole corpus now. `pages` counts copies and error pages too.")


def _can_be_loaded() -> sa.ColumnElement[bool]:
    return (runs.c.status != RunStatus.RUNNING) & has_archive()


@router.get("/api/archived-runs")
def archived_runs(user: TheUser, database: Database) -> ArchivedRuns:
    columns = (runs.c.id, runs.c.model, runs.c.status, runs.c.started_at)
    finished = sa.select(*columns).where(_can_be_loaded())
    with database.connect() as connection:
        rows = connection.execute(finished.order_by(runs.c.started_at.desc()).limit(MOST_RUNS)).mappings()
        return ArchivedRuns(runs=[ArchivedRun(**row) for row in rows], may_load=user.may("edit", None))


@router.post("/api/corpora/{corpus}/runs", dependencies=EDITING, response_model=Loaded)
async def load_run(corpus: str, wanted: RunToLoad, request: Request, user: TheUser, database: Database) -> Response:
    """Adds a run's pages to the corpus, which is made if need be."""

    def work(job: Job) -> Loaded:
        Corpus(corpus)  # checks the name, and that the extra which the loader imports is installed
        run = find_run(database, wanted.run)
        chosen = [run]
        if wanted.with_earlier:
            chosen = [*_earlier_runs(database, run), run]
        for dag_id in {one.dag_id for one in chosen}:
            require(user, "inspect", run.model, dag_id)
        if run.status == RunStatus.RUNNING:
            raise HTTPException(409, "This run is still at work. Load it when it has ended.")
        user.audit("load_corpus", run.model, corpus=corpus, run=run.id)
        return _load(job, database, corpus, chosen)

    return await run_job(request, database, LOADING, work)


def _earlier_runs(database: sa.Engine, run: sa.Row[Any]) -> list[sa.Row[Any]]:
    """Those of its model that can be loaded, the oldest first."""
    query = sa.select(*runs.c["id", "model", "dag_id"])
    query = query.where(runs.c.model == run.model, runs.c.started_at < run.started_at, _can_be_loaded())
    with database.connect() as connection:
        return list(connection.execute(query.order_by(runs.c.started_at)))


def _load(job: Job, database: sa.Engine, corpus: str, chosen: list[sa.Row[Any]]) -> Loaded:
    """The bar shows the bytes of a run's file, or else the runs."""
    from pagemodel.corpus.loader import Outcome, load_file, summary

    outcomes: list[Outcome] = []
    earlier_pages = 0

    def tell(earlier_runs: int, size: int, tally: "Tally", bytes_read: int) -> None:
        text = f"Pages read: {earlier_pages + tally.pages:,}"
        if len(chosen) == 1:
            job.tell(text, done=bytes_read, total=size)
        else:
            job.tell(text, done=earlier_runs, total=len(chosen))

    job.tell("Fetching the archive")
    for number, run in enumerate(chosen):
        with run_files(database, run.model, run.id) as files:
            if not files:
                raise UsageError(f"The run {run.id} has no archive.")
            for file in files:
                watcher = partial(tell, number, Path(file).stat().st_size)
                outcomes.append(load_file(corpus, run_source(file), watcher))
                earlier_pages += outcomes[-1].tally.pages
    return Loaded(
        pages=earlier_pages,
        summary=summary(outcomes),
        troubles=[trouble for outcome in outcomes for trouble in outcome.troubles()],
        different_pages=_different_pages(corpus),
    )


def _different_pages(corpus: str) -> int:
    from pagemodel.corpus.analysis.pages import count_pages

    with Corpus(corpus).connect() as connection:
        return count_pages(connection)
