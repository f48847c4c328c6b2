"""Starts a run in the ledger, and reads its plan back."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.plan import Plan
from pagemodel.crawl.secrets import Secrets
from pagemodel.crawl.watermarks import as_column, told_in
from pagemodel.errors import UsageError
from pagemodel.model import Model, parse_model
from pagemodel.model.definition import whole_text
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.archived_secrets import sealed_digests
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.rows import Rows
from pagemodel.store.tables import archive_parts, runs

# The rules by which pages are read have a version, so that a better reading is not taken for a change on the site.
FIRST_FORMAT = 1
FORMAT_VERSION = 4

_NO_STAGE = -1  # has been assigned its branches yet
_BRANCHES_AT_ONCE = 5000


def start_run(
    engine: sa.Engine,
    plan: Plan,
    first_branches: Iterable[Branch],
    seal: Seal,
    *,
    own_inputs: bool,
    as_of: datetime | None = None,
    dag_id: str | None = None,
    dag_run_id: str | None = None,
    request: str | None = None,
    secrets: Secrets | None = None,
) -> None:
    """Write a run's row and its first branches, in one transaction.

    `own_inputs` is false where the run was given inputs in place of the model's.
    """
    model = plan.model
    as_of = as_of or plan.started
    with engine.begin() as connection:
        if connection.dialect.name == "postgresql":
            as_of = _free_moment(connection, model.name, as_of)
        row = {
            "id": plan.run,
            "model": model.name,
            "model_file": model.file,
            "model_text": model.text,
            "model_parts": model.shared_files or None,
            "status": RunStatus.RUNNING.value,
            "as_of": as_of,
            "started_at": plan.started,
            "took": 0,
            "engine": plan.engine,
            "day": plan.day,
            "origins": plan.origins,
            "record_limit": plan.limit,
            "watermarks": as_column(plan.watermarks),
            "own_inputs": own_inputs,
            "stage": _NO_STAGE,
            "stop_requested": False,
            "dag_id": dag_id,
            "dag_run_id": dag_run_id,
            "request": request,
            "format_version": FORMAT_VERSION,
        }
        connection.execute(runs.insert().values(worked_at=sa.func.now()), row)
        archived_inputs = _write_branches(connection, plan, first_branches, seal)
        if plan.records_archive:
            given: dict[str, Any] = {"inputs": archived_inputs, "own_inputs": own_inputs}
            if secrets:
                given["secrets"] = sealed_digests(model, secrets, seal)
            _begin_archive(connection, plan, as_of, given)


def _write_branches(connection: sa.Connection, plan: Plan, branches: Iterable[Branch], seal: Seal) -> list[Any]:
    """Gives the inputs among them, if the run's archive needs those."""
    inputs: list[Any] = []
    remaining = iter(branches)
    folds = plan.quota(has_history=connection.dialect.name == "postgresql") is not None
    while chunk := list(islice(remaining, _BRANCHES_AT_ONCE)):
        if plan.records_archive:
            # The others are links that failed in earlier runs.
            inputs += [branch.variables["input"] for branch in chunk if len(branch.order) == 1]
        rows = Rows(plan.run, seal, set(), folds=folds)
        rows.list_pending(chunk, None)
        rows.write(connection)
    return inputs


def _begin_archive(connection: sa.Connection, plan: Plan, as_of: datetime, given: dict[str, Any]) -> None:
    from pagemodel.page.archive.recorder import Recorder

    recorder = Recorder()
    recorder.describe_run({"run": plan.run, "as_of": as_of.isoformat(), "day": plan.day.isoformat(), **given})
    connection.execute(archive_parts.insert().values(run=plan.run, content=recorder.take()))


def _free_moment(connection: sa.Connection, model: str, moment: datetime) -> datetime:
    """Of two runs for the same time, the one that starts later is newer, by a microsecond."""
    connection.execute(
        sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(f"pagemodel start {model}", 0)))
    )
    near = runs.c.as_of.between(moment, moment + timedelta(seconds=1))
    others = connection.scalars(sa.select(runs.c.as_of).where(runs.c.model == model, near))
    taken = {other.astimezone(UTC) for other in others}
    moment = moment.astimezone(UTC)
    while moment in taken:
        moment += timedelta(microseconds=1)
    return moment


def read_run(connection: sa.Connection, run: str) -> sa.Row[Any]:
    if (row := connection.execute(sa.select(runs).where(runs.c.id == run)).first()) is None:
        raise UsageError(f"there is no run `{run}`; `pagemodel runs` lists them")
    return row


def find_run(connection: sa.Connection, start: str) -> sa.Row[Any]:
    """A run by its id, or by a start of it that no other has."""
    query = sa.select(runs.c.id).where(runs.c.id.startswith(start, autoescape=True)).order_by(runs.c.id).limit(5)
    found = list(connection.scalars(query))
    if not (start and found) or start in found:
        return read_run(connection, start)
    if len(found) > 1:
        raise UsageError(f"several runs start with `{start}`, such as {', '.join(found)}; give more of the id")
    return read_run(connection, found[0])


def latest_runs(connection: sa.Connection, model: str | None, count: int) -> Sequence[sa.Row[Any]]:
    """Those of one model or of all, the latest first."""
    query = sa.select(runs).order_by(runs.c.started_at.desc()).limit(count)
    if model:
        query = query.where(runs.c.model == model)
    return connection.execute(query).all()


def read_plan(engine: sa.Engine, run: str) -> Plan:
    """A run's plan, with the model as it was when the run began."""
    with engine.connect() as connection:
        return plan_of(read_run(connection, run))


def model_of(row: sa.Row[Any]) -> Model:
    """The model as a run has kept it. No file is read."""
    return parse_model(row.model_text, row.model_file, row.model_parts)


def whole_text_of(row: sa.Row[Any]) -> str:
    """The `whole_text` of a run's model."""
    return whole_text(row.model_text, row.model_parts)


def plan_of(row: sa.Row[Any]) -> Plan:
    """The plan that a run's row holds."""
    return Plan(
        run=row.id,
        model=model_of(row),
        engine=row.engine,
        day=row.day,
        started=row.started_at.replace(tzinfo=row.started_at.tzinfo or UTC),  # SQLite keeps no zone
        origins=tuple(row.origins),
        limit=row.record_limit,
        watermarks=told_in(row.watermarks),
    )
