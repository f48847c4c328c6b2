"""A model at a glance: what its file, the ledger and the scheduler say of it."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy.dialects.postgresql import ARRAY

from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.definition import After
from pagemodel.store.tables import runs
from pagemodel.studio.host import Host, LatestDagRun, Right, Scheduled, User
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, summary_of
from pagemodel.studio.operations.folder import Folder

_TREND_RUNS = 20
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"))


class Unbegun(BaseModel):
    """A DAG run for which the ledger has no run."""

    dag_id: str
    dag_run_id: str
    state: str
    since: datetime


class ModelOverview(BaseModel):
    """A model as the list of models shows it."""

    name: str
    state: Literal["active", "paused", "unparsed", "broken", "deleted"] = Field(
        description="`unparsed`: Airflow has no DAG for it yet. `deleted`: only its history is left"
    )
    problem: str | None = Field(None, description="Why it is broken, with file and line")
    description: str | None = None
    schedule: str | None = Field(None, description="In words; null if it runs only when asked")
    next_run: datetime | None = None
    last_run: RunSummary | None
    unbegun: Unbegun | None = Field(None, description="A later DAG run that has not begun to crawl, or never did")
    trend: list[int] = Field(description="The record counts of its recent whole runs, the oldest first")
    has_published: bool
    rights: list[Right] = Field(description="What this user may do with it")
    dag_page: str | None = None


def overviews(
    names: Collection[str], folder: Folder, host: Host, user: User, connection: sa.Connection
) -> list[ModelOverview]:
    """An overview of each model, in the same few queries for any number of them."""
    recent, published = _recent_runs(connection, names)
    dags = user.scheduled()
    dag_runs = user.latest_dag_runs(names)
    allowed = {right: user.permitted(right, names) for right in get_args(Right)}
    found = []
    for name in sorted(names, key=str.casefold):
        overview = ModelOverview(
            name=name,
            state="deleted",
            last_run=next(iter(recent[name]), None),
            trend=_trend(recent[name]),
            has_published=name in published,
            rights=[right for right, models in allowed.items() if name in models],
        )
        if name in folder.files:
            _add_file_and_dag(overview, folder, host, dags.get(name), dag_runs.get(name))
        found.append(overview)
    return found


def _trend(newest_first: list[RunSummary]) -> list[int]:
    return [run.records for run in reversed(newest_first) if run.whole and run.records is not None]


def _add_file_and_dag(
    overview: ModelOverview, folder: Folder, host: Host, dag: Scheduled | None, dag_run: LatestDagRun | None
) -> None:
    try:
        model = folder.load(overview.name)
    except UsageError as error:
        overview.state = "broken"
        overview.problem = str(error)
        return
    overview.description = model.description
    if dag is None:
        overview.state = "unparsed"
        overview.schedule = _in_words(model, None)
        return
    overview.schedule = _in_words(model, dag.cron_in_words)
    if dag.paused:
        overview.state = "paused"
    else:
        overview.state = "active"
        overview.next_run = dag.next_run
    dag_id = host.dag_id(overview.name)
    overview.dag_page = host.dag_page(dag_id)
    if dag_run:
        _add_what_the_ledger_lacks(overview, dag_id, dag_run)


def _add_what_the_ledger_lacks(overview: ModelOverview, dag_id: str, dag_run: LatestDagRun) -> None:
    """A DAG run that fails in `plan` leaves no run, and the green one before it must not stand as the last word."""
    last = overview.last_run
    if last and last.dag_run_id == dag_run.id:
        if last.status == "failed" and dag_run.state in ("queued", "running"):
            last.status = "running"
    elif last is None or last.started_at < dag_run.since:
        overview.unbegun = Unbegun(dag_id=dag_id, dag_run_id=dag_run.id, state=dag_run.state, since=dag_run.since)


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


def _in_words(model: Model, cron_in_words: str | None) -> str | None:
    match model.schedule:
        case After(after=other):
            return f"After {other}"
        case float(seconds):
            for length, unit in _UNITS:
                if seconds % length == 0:
                    return f"Every {seconds / length:g} {unit}"
            return f"Every {seconds:g} s"
        case str(cron):
            return f"{cron_in_words or cron} ({model.timezone})"
    return None
