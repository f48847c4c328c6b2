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
    rank = sa.func.row_number().over(**in_key).label("rank")
    winner = sa.func.first_value(staged.c.data).over(**in_key).label("winner")
    return sa.select(staged, rank, winner).where(staged.c.run == run).subquery()


def winners(plan: Plan) -> sa.Select[Any]:
    """The query for the records that the run delivers. Its first column is their `position`."""
    names = ("position", "data", "key", "input", "number")
    if plan.model.key:
        rows = ranked(plan.run)
        query = sa.select(*rows.c[names]).where(rows.c.rank == 1)
    else:
        query = sa.select(*staged.c[names]).where(staged.c.run == plan.run)
    columns = query.selected_columns
    return query.order_by(columns.position, columns.number).limit(plan.limit)


def cutoff(connection: sa.Connection, plan: Plan) -> bytes | None:
    """The position of the last record that `limit` wants, once there are enough."""
    if not plan.limit:
        return None
    position: bytes | None = connection.scalar(winners(plan).limit(1).offset(plan.limit - 1))
    return position


def run_records(engine: sa.Engine, plan: Plan) -> Iterator[dict[str, Any]]:
    with engine.connect().execution_options(yield_per=1000) as connection:
        for row in connection.execute(winners(plan)):
            yield json.loads(row.data)
