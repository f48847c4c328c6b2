"""Picks what an export holds."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.errors import UsageError
from pagemodel.store.history.published import Record, current_records, fields_of, newest_run, run_changes
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.runs import find_run, plan_of
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import runs

_CHANGE_COLUMNS = ("change", "key", "before", "after")
_STATUS_IN_WORDS = {
    RunStatus.FAILED: "failed",
    RunStatus.HELD: "is held",
    RunStatus.RUNNING: "has not finished",
}


class Export(NamedTuple):
    """The rows of an export, as a stream that needs its connection open."""

    rows: Iterator[Record]
    columns: list[str]
    remarks: list[str]  # what its reader might wrongly take for granted


def select_export(connection: sa.Connection, model: str, run_id: str | None, *, changes: bool) -> Export:
    """A model's current records or latest `changes`, or else those of the run whose id starts with `run_id`."""
    if run_id is None:
        return _export_of_model(connection, model, changes=changes)
    return _export_of_run(connection, model, run_id, changes=changes)


def _export_of_model(connection: sa.Connection, model: str, *, changes: bool) -> Export:
    published = newest_run(connection, model)
    latest = _latest_finished(connection, published) or published
    remarks = _warnings_of(published)
    if latest.id != published.id:
        remarks.append(f"{_warning_of(latest)}; it published nothing")
    if changes:  # of the latest run, since an earlier run's would be delivered a second time
        return Export(run_changes(connection, latest), list(_CHANGE_COLUMNS), remarks)
    return Export(current_records(connection, model), list(fields_of(published)), remarks)


def _export_of_run(connection: sa.Connection, model: str, run_id: str, *, changes: bool) -> Export:
    run = find_run(connection, run_id)
    if run.model != model:
        raise UsageError(f"the run {run.id} is of the model `{run.model}`, not `{model}`")
    remarks = _warnings_of(run)
    if changes:
        return Export(run_changes(connection, run), list(_CHANGE_COLUMNS), remarks)
    if run.pruned_at:
        raise UsageError(f"the records of the run {run.id} were pruned; --changes still gives what it changed")
    rows = connection.execute(winners(plan_of(run)).execution_options(yield_per=1000))
    return Export((json.loads(row.data) for row in rows), list(fields_of(run)), remarks)


def _latest_finished(connection: sa.Connection, since: sa.Row[Any]) -> sa.Row[Any] | None:
    is_finished = runs.c.status != RunStatus.RUNNING
    query = sa.select(runs).where(runs.c.model == since.model, runs.c.as_of >= since.as_of, is_finished)
    return connection.execute(query.order_by(runs.c.as_of.desc()).limit(1)).first()


def _warnings_of(run: sa.Row[Any]) -> list[str]:
    if run.status == RunStatus.SUCCESS:
        return []
    return [_warning_of(run)]


def _warning_of(run: sa.Row[Any]) -> str:
    warning = f"warning: run {run.id} {_STATUS_IN_WORDS[run.status]}"
    if run.message:
        warning += f" ({run.message})"
    return warning
