"""Picks what an export holds."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.errors import UsageError
from pagemodel.store.history.published import Record, current_records, fields_of, newest_run, run_changes
from pagemodel.store.ledger.runs import find_run, plan_of
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import runs


class Export(NamedTuple):
    rows: Iterator[Record]
    columns: list[str]
    remarks: list[str]  # what its reader might wrongly take for granted


def select_export(connection: sa.Connection, model: str, run_id: str | None, *, changes: bool) -> Export:
    if run_id is None:
        run = newest_run(connection, model)
    elif (run := find_run(connection, run_id)).model != model:
        raise UsageError(f"the run {run.id} is of the model `{run.model}`, not `{model}`")
    remarks = [] if run.status == "success" else [_state_of(run)]
    if run_id is None and (latest := _latest_finished(connection, run)) and latest.id != run.id:
        remarks.append(f"{_state_of(latest)}; it published nothing")
        run = latest if changes else run  # an earlier run's changes would be delivered a second time
    if changes:
        return Export(run_changes(connection, run), ["change", "key", "before", "after"], remarks)
    if run_id is None:
        return Export(current_records(connection, model), list(fields_of(run)), remarks)
    if run.pruned_at:
        raise UsageError(f"the records of the run {run.id} were pruned; --changes still gives what it changed")
    texts = connection.execute(winners(plan_of(run)).execution_options(yield_per=1000))
    return Export((json.loads(row.data) for row in texts), list(fields_of(run)), remarks)


def _latest_finished(connection: sa.Connection, run: sa.Row[Any]) -> sa.Row[Any] | None:
    query = sa.select(runs).where(runs.c.model == run.model, runs.c.as_of >= run.as_of, runs.c.status != "running")
    return connection.execute(query.order_by(runs.c.as_of.desc()).limit(1)).first()


def _state_of(run: sa.Row[Any]) -> str:
    state = {"failed": "failed", "held": "is held", "running": "has not finished"}[run.status]
    return f"warning: run {run.id} {state}" + (f" ({run.message})" if run.message else "")
