"""Reads what was published, as streams."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from pagemodel.errors import UsageError
from pagemodel.model.shape import suggestion
from pagemodel.model.usage import record_fields
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.ledger.runs import model_of
from pagemodel.store.tables import changes, records, runs

Record = dict[str, Any]


def newest_run(connection: sa.Connection, model: str) -> sa.Row[Any]:
    """The model's newest run of those that have published. Raises `UsageError` if none has."""
    published = runs.c.published_at.is_not(None)
    query = sa.select(runs).where(runs.c.model == model, published).order_by(runs.c.as_of.desc()).limit(1)
    if run := connection.execute(query).first():
        return run
    others = list(connection.scalars(sa.select(runs.c.model).distinct().order_by(runs.c.model)))
    message = f"the model `{model}` has published nothing. Run it first, with --save or in Airflow"
    if others and model not in others:
        message += f"; {suggestion(model, others)}"
    raise UsageError(message)


def fields_of(run: sa.Row[Any]) -> dict[str, str]:
    """The type of each field of a run's records, in the model's order."""
    return record_fields(model_of(run))


def _in_order(data: Record, fields: Sequence[str]) -> Record:
    """The record with its fields in this order, which JSONB forgets."""
    return {name: data[name] for name in fields if name in data} | data


def current_records(connection: sa.Connection, model: str) -> Iterator[Record]:
    """A model's records, in page order. Those that the newest run did not see come after its own."""
    fields = list(fields_of(newest_run(connection, model)))
    query = sa.select(records.c.data).where(records.c.model == model)
    query = query.order_by(records.c.last_seen.desc(), records.c.place, records.c.key)
    return (_in_order(data, fields) for data in connection.scalars(query.execution_options(yield_per=1000)))


def run_changes(connection: sa.Connection, run: sa.Row[Any]) -> Iterator[Record]:
    """What a run added, changed and removed. Only a change that an upgrade made has `upgrade`."""
    fields = list(fields_of(run))
    query = sa.select(*changes.c["change", "key", "before", "after", "upgrade"])
    query = query.where(changes.c.run == run.id, changes.c.change != ChangeKind.REKEYED).order_by(changes.c.id)
    for row in connection.execute(query.execution_options(yield_per=1000)):
        change = {
            "change": row.change,
            "key": row.key,
            "before": row.before and _in_order(row.before, fields),
            "after": row.after and _in_order(row.after, fields),
        }
        if row.upgrade:
            change["upgrade"] = True
        yield change
