"""A run's records as they stand in the ledger: in page order, the first of each key, up to the limit."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.tables import staged


def ranked(run: str) -> sa.Subquery:
    """The staged records, each with its `rank` within its key and the data of that key's `winner`."""
    in_key: dict[str, Any] = {"partition_by": staged.c.key, "order_by": (staged.c.position, staged.c.number)}
    rank, winner = sa.func.row_number().over(**in_key), sa.func.first_value(staged.c.data).over(**in_key)
    return sa.select(staged, rank.label("rank"), winner.label("winner")).where(staged.c.run == run).subquery()


def winners(plan: Plan) -> sa.Select[Any]:
    if plan.model.key:
        rows = ranked(plan.run)
        query = sa.select(rows.c.position, rows.c.data, rows.c.key, rows.c.input, rows.c.number).where(rows.c.rank == 1)
    else:
        query = sa.select(staged.c.position, staged.c.data, staged.c.key, staged.c.input, staged.c.number)
        query = query.where(staged.c.run == plan.run)
    columns = query.selected_columns
    return query.order_by(columns.position, columns.number).limit(plan.limit)


def cutoff(connection: sa.Connection, plan: Plan) -> bytes | None:
    """The position of the last record that `limit` wants, once there are enough."""
    return connection.scalar(winners(plan).limit(1).offset(plan.limit - 1)) if plan.limit else None


def run_records(engine: sa.Engine, plan: Plan) -> Iterator[dict[str, Any]]:
    with engine.connect().execution_options(yield_per=1000) as connection:
        for row in connection.execute(winners(plan)):
            yield json.loads(row.data)
