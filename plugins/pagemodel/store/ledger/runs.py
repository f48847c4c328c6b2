"""Starts a run in the ledger, and reads its plan back."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.outcome import Entry
from pagemodel.crawl.plan import Plan
from pagemodel.crawl.secrets import Secrets
from pagemodel.errors import UsageError
from pagemodel.model import parse_model
from pagemodel.store.ledger.archived_secrets import sealed_digests
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.rows import Rows
from pagemodel.store.tables import archive_parts, runs

# The rules by which pages are read have a version, so that a better reading is not taken for a change on the site.
FIRST_FORMAT = 1
FORMAT_VERSION = 2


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
    """`own_inputs` is false where the run was given inputs in place of the model's."""
    model = plan.model
    run = {"id": plan.run, "model": model.name, "model_file": model.file, "model_text": model.text}
    run_values: dict[str, Any] = run | {"status": "running", "as_of": as_of or plan.started, "started_at": plan.started}
    run_values |= {"engine": plan.engine, "day": plan.day, "origins": plan.origins, "record_limit": plan.limit}
    run_values |= {
        "own_inputs": own_inputs,
        "stage": -1,
        "stop_requested": False,
        "dag_id": dag_id,
        "dag_run_id": dag_run_id,
        "request": request,
        "format_version": FORMAT_VERSION,
    }
    remaining = iter(first_branches)
    with engine.begin() as connection:
        if connection.dialect.name == "postgresql":
            run_values["as_of"] = _free_moment(connection, model.name, run_values["as_of"])
        connection.execute(runs.insert(), run_values)
        inputs: list[Any] = []
        while chunk := list(islice(remaining, 5000)):
            inputs += [b.variables["input"] for b in chunk if plan.records_archive and len(b.order) == 1]
            rows = Rows(plan.run, seal, set())
            for branch in chunk:
                rows.list_entry(Entry(branch), None, None)
            rows.write(connection)
        if plan.records_archive:
            given: dict[str, Any] = {"inputs": inputs, "own_inputs": own_inputs}
            if secrets:
                given["secrets"] = sealed_digests(model, secrets, seal)
            _begin_archive(connection, plan, run_values["as_of"], given)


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
    """By its id, or by a start of it that no other has."""
    query = sa.select(runs.c.id).where(runs.c.id.startswith(start, autoescape=True)).order_by(runs.c.id).limit(5)
    found = list(connection.scalars(query)) if start else []
    if len(found) > 1 and start not in found:
        raise UsageError(f"several runs start with `{start}`, such as {', '.join(found)}; give more of the id")
    return read_run(connection, found[0] if found else start)


def read_plan(engine: sa.Engine, run: str) -> Plan:
    """With the model as it was when the run began."""
    with engine.connect() as connection:
        return plan_of(read_run(connection, run))


def plan_of(row: sa.Row[Any]) -> Plan:
    started = row.started_at.replace(tzinfo=row.started_at.tzinfo or UTC)
    model = parse_model(row.model_text, row.model_file)
    return Plan(row.id, model, row.engine, row.day, started, tuple(row.origins), row.record_limit)
