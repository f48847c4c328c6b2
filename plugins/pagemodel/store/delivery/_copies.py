"""Copies a delivery's rows into the outbox, inside Postgres."""

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import owed_rows

_CURRENT = """
    SELECT :delivery, row_number() OVER (ORDER BY last_seen DESC, place, key), data
    FROM pagemodel.records WHERE model = :model
"""
# By id and not by run: a late run writes later runs' changes again, so that a reader ends with the current values.
_CHANGES = """
    SELECT :delivery, id, json_build_object(
        'id', id, 'change', change, 'key', key, 'before', before, 'after', after,
        'run', run, 'as_of', as_of, 'upgrade', upgrade
    )
    FROM pagemodel.changes WHERE model = :model AND id > :after_change
"""
_DIFFERENCES = """
    SELECT :delivery, row_number() OVER (), json_build_object('key', touched.key, 'after', data)
    FROM (SELECT DISTINCT key FROM pagemodel.changes WHERE model = :model AND id > :after_change) touched
    LEFT JOIN pagemodel.records ON model = :model AND records.key = touched.key
"""


def copy_run(connection: sa.Connection, delivery: int, plan: Plan) -> None:
    """The run's records, in page order."""
    found = winners(plan).subquery()
    number = sa.func.row_number().over(order_by=(found.c.position, found.c.number))
    rows = sa.select(sa.literal(delivery, sa.BigInteger), number, found.c.data)
    connection.execute(owed_rows.insert().from_select(["delivery", "number", "data"], rows))


def copy_current(connection: sa.Connection, delivery: int, model: str) -> None:
    """The model's records, in the order of an export."""
    _copy(connection, _CURRENT, delivery=delivery, model=model)


def copy_changes(connection: sa.Connection, delivery: int, model: str, after_change: int) -> None:
    _copy(connection, _CHANGES, delivery=delivery, model=model, after_change=after_change)


def copy_differences(connection: sa.Connection, delivery: int, model: str, after_change: int) -> None:
    """Each `key` that has changed since, once. `after` is its record, or null if it has none any more."""
    _copy(connection, _DIFFERENCES, delivery=delivery, model=model, after_change=after_change)


def _copy(connection: sa.Connection, query: str, **values: object) -> None:
    connection.execute(sa.text(f"INSERT INTO pagemodel.owed_rows (delivery, number, data) {query}"), values)
