"""A model at a glance: what its file, the ledger and the scheduler say of it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, get_args

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy.dialects.postgresql import ARRAY

from pagemodel.crawl.branches.outcome import BranchState
from pagemodel.errors import UsageError
from pagemodel.model import Model
from pagemodel.model.definition import After
from pagemodel.model.usage import record_fields
from pagemodel.store.kinds import RunStatus
from pagemodel.store.tables import OWED, branches, deliveries, failures, record_counts, runs
from pagemodel.studio.host import Host, LatestDagRun, Right, Scheduled, User
from pagemodel.studio.operations._concerns import Checkup, Concern, Row, broken, unparsed
from pagemodel.studio.operations._lists import Standing, overall_standing
from pagemodel.studio.operations._model_words import address_of, spelled_out
from pagemodel.studio.operations._summaries import SUMMARY, RunSummary, Unbegun, summary_of
from pagemodel.studio.operations.folder import Folder

_TREND_RUNS = 20
_RECENT_RUNS = 30
_LONGEST_CAUSE = 300
_BUSY = ("queued", "running")
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"))

_STATE_OF_FAILURE = sa.select(branches.c.state).where(
    branches.c.run == failures.c.run, branches.c.id == failures.c.branch
)
_ONE_CAUSE = (
    sa.select(sa.func.left(failures.c.cause, _LONGEST_CAUSE))
    .where(failures.c.run == runs.c.id, _STATE_OF_FAILURE.scalar_subquery() == BranchState.FAILED)
    .order_by(failures.c.branch)
    .limit(1)
)
_RUNS = SUMMARY.add_columns(
    _ONE_CAUSE.scalar_subquery().label("cause"),
    runs.c.fill,
    runs.c.pruned_at,
    runs.c.account["warnings"].label("warnings"),
    runs.c.account["extents"].label("extents"),
    sa.func.hashtext(sa.func.concat(*runs.c["model_text", "model_parts", "format_version"])).label("edition"),
)
_UNDELIVERED = sa.select(sa.func.min(deliveries.c.id)).where(OWED, deliveries.c.problem.is_not(None))
_OLDEST_UNDELIVERED = (
    sa.select(*deliveries.c["model", "run", "kind", "destination"], runs.c.published_at)
    .join(runs, runs.c.id == deliveries.c.run)
    .where(deliveries.c.id.in_(_UNDELIVERED.group_by(deliveries.c.model).correlate(None)))
)


class ModelOverview(BaseModel):
    """A model as the list of models shows it."""

    name: str
    state: Literal["active", "paused", "unparsed", "broken", "deleted"] = Field(
        description="`unparsed`: Airflow has no DAG for it yet. `deleted`: only its history is left"
    )
    problem: str | None = Field(None, description="Why it is broken, with file and line")
    description: str | None = None
    schedule: str | None = Field(None, description="In words; null if it runs only when asked")
    schedule_in_words: str | None = Field(None, description="The same, with cron and presets spelled out in full")
    address: str | None = Field(None, description="Where it starts, if its file says so")
    has_articles: bool = Field(False, description="Whether its records have a `text`")
    next_run: datetime | None = None
    last_run: RunSummary | None
    standing: Standing | None = Field(None, description="Of the last run's lists, if it was whole and had no failure")
    unbegun: Unbegun | None = Field(None, description="A later DAG run that has not begun to crawl, or never did")
    concerns: list[Concern] = Field([], description="Why it needs somebody, the gravest first")
    records: int | None = Field(description="The number of its current records; null until it has published")
    trend: list[int] = Field(description="The record counts of its recent whole runs, the oldest first")
    has_published: bool
    rights: list[Right] = Field(description="What this user may do with it")
    dag_page: str | None = None


@dataclass
class _Past:
    """What the store knows of one model."""

    runs: list[Row] = field(default_factory=list)  # the newest first
    records: int | None = None
    owed: Row | None = None


def overviews(
    names: Collection[str], folder: Folder, host: Host, user: User, connection: sa.Connection
) -> list[ModelOverview]:
    """An overview of each model, in the same few queries for any number of them."""
    pasts = _read_pasts(connection, names)
    dags = user.scheduled()
    dag_runs = user.latest_dag_runs(names)
    allowed = {right: user.permitted(right, names) for right in get_args(Right)}
    found = []
    for name in sorted(names, key=str.casefold):
        past = pasts[name]
        overview = ModelOverview(
            name=name,
            state="deleted",
            last_run=summary_of(past.runs[0]) if past.runs else None,
            standing=_standing(past.runs[0]) if past.runs else None,
            records=past.records,
            trend=_trend(past.runs[:_TREND_RUNS]),
            has_published=past.records is not None,
            rights=[right for right, models in allowed.items() if name in models],
        )
        if name in folder.files and (model := _add_file(overview, folder)):
            if name in dags:
                _add_dag(overview, model, host, dags[name], dag_runs.get(name), past)
            else:
                _add_missing_dag(overview, model, folder)
        found.append(overview)
    return found


def _standing(run: Row) -> Standing | None:
    if run.status != RunStatus.SUCCESS or run.failed or not run.whole:
        return None
    return overall_standing(run.extents or [], run.warnings or [])


def _trend(newest_first: list[Row]) -> list[int]:
    return [run.records for run in reversed(newest_first) if run.whole and run.records is not None]


def _add_file(overview: ModelOverview, folder: Folder) -> Model | None:
    try:
        model = folder.load(overview.name)
    except UsageError as error:
        overview.state = "broken"
        overview.problem = str(error)
        overview.concerns = [broken(overview.name, overview.problem, may_edit="edit" in overview.rights)]
        return None
    overview.description = model.description
    overview.address = address_of(model)
    overview.has_articles = "text" in record_fields(model)
    overview.schedule_in_words = _in_words(model, None)
    if isinstance(model.schedule, str):
        overview.schedule_in_words = spelled_out(model.schedule, model.timezone)
    return model


def _add_missing_dag(overview: ModelOverview, model: Model, folder: Folder) -> None:
    overview.state = "unparsed"
    overview.schedule = _in_words(model, None)
    with suppress(OSError):  # it has just been deleted
        saved_at = datetime.fromtimestamp(folder.file(overview.name).stat().st_ctime, UTC)
        overview.concerns = list(unparsed(saved_at, datetime.now(UTC)))


def _add_dag(
    overview: ModelOverview, model: Model, host: Host, dag: Scheduled, dag_run: LatestDagRun | None, past: _Past
) -> None:
    overview.schedule = _in_words(model, dag.cron_in_words)
    if dag.paused:
        overview.state = "paused"
    else:
        overview.state = "active"
        overview.next_run = dag.next_run
    dag_id = host.dag_id(overview.name)
    overview.dag_page = host.dag_page(dag_id)
    busy_since = None
    if dag_run:
        _add_what_the_ledger_lacks(overview, dag_id, dag_run)
        if dag_run.state in _BUSY:
            busy_since = dag_run.since
    overview.concerns = Checkup(
        model=model,
        dag=dag,
        dag_page=overview.dag_page,
        runs=past.runs,
        unbegun=overview.unbegun,
        busy_since=busy_since,
        owed=past.owed,
        may_inspect="inspect" in overview.rights,
        now=datetime.now(UTC),
    ).concerns()


def _add_what_the_ledger_lacks(overview: ModelOverview, dag_id: str, dag_run: LatestDagRun) -> None:
    """A DAG run that fails in `plan` leaves no run, and the green one before it must not stand as the last word."""
    last = overview.last_run
    if last and last.dag_run_id == dag_run.id:
        if last.status == "failed" and dag_run.state in _BUSY:
            last.status = "running"
    elif last is None or last.started_at < dag_run.since:
        overview.unbegun = Unbegun(dag_id=dag_id, dag_run_id=dag_run.id, state=dag_run.state, since=dag_run.since)


def _read_pasts(connection: sa.Connection, names: Collection[str]) -> dict[str, _Past]:
    pasts = {name: _Past() for name in names}
    wanted = sa.func.unnest(sa.literal(list(names), ARRAY(sa.Text))).table_valued("name").render_derived()
    its_own = runs.c.model == wanted.c.name

    latest = _RUNS.where(its_own).order_by(runs.c.started_at.desc()).limit(_RECENT_RUNS).lateral()
    recent = sa.select(latest).select_from(wanted.join(latest, sa.true())).order_by(latest.c.started_at.desc())
    for run in connection.execute(recent):
        pasts[run.model].runs.append(run)

    count = sa.select(record_counts.c.records).where(record_counts.c.model == wanted.c.name).scalar_subquery()
    has_published = sa.exists().where(its_own, runs.c.published_at.is_not(None))
    for name, records in connection.execute(sa.select(wanted.c.name, count).where(has_published)):
        pasts[name].records = records or 0

    for delivery in connection.execute(_OLDEST_UNDELIVERED.where(deliveries.c.model.in_(names))):
        pasts[delivery.model].owed = delivery
    return pasts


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
