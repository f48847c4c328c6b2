"""Looks things up in the history: records by their text, and what became of one."""

import json
import re
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from pagemodel.store.tables import REKEYED, changes, records

_VALUES = sa.text("""'strict $.** ? (@.type() == "string" || @.type() == "number" || @.type() == "boolean")'""")


def search_records(
    connection: sa.Connection, model: str, text: str, *, removed: bool, after: str | None, most: int
) -> list[sa.Row[Any]]:
    """Each `key`, `data` and `at`, where the values hold every word. By key, so a page ends the scan."""
    if removed:
        table, data, later = changes, changes.c.before, changes.alias()
        came_back = (later.c.model == model) & (later.c.key == changes.c.key) & (later.c.as_of > changes.c.as_of)
        query = sa.select(changes.c.key, data.label("data"), changes.c.as_of.label("at"))
        query = query.where(changes.c.change == "removed", ~sa.exists().where(came_back))
    else:
        table, data = records, records.c.data
        query = sa.select(records.c.key, data, records.c.last_seen.label("at"))
    query = query.where(table.c.model == model, *(_holds(data, word) for word in text.split()))
    query = query.where(table.c.key > after) if after is not None else query
    return list(connection.execute(query.order_by(table.c.key).limit(most)))


def _holds(data: sa.ColumnElement[Any], word: str) -> sa.ColumnElement[bool]:
    """The first test is the quick one, and the second rules out the names of fields."""
    # Both cases are spelled out, since what the database can fold depends on its locale.
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in word)
    pattern = "".join(f"(?:{'|'.join(re.escape(json.dumps(c, ensure_ascii=False)[1:-1]) for c in cs)})" for cs in cases)
    values = sa.func.jsonb_path_query_array(data, _VALUES)
    return sa.cast(data, sa.Text).regexp_match(pattern) & sa.cast(values, sa.Text).regexp_match(pattern)


def changes_of(model: str, key: str, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).where(changes.c.model == model, changes.c.key == key, changes.c.change != REKEYED)


def last_seen(connection: sa.Connection, model: str, key: str) -> datetime | None:
    """None for a record that is removed."""
    query = sa.select(records.c.last_seen).where(records.c.model == model, records.c.key == key)
    return connection.execute(query).scalar_one_or_none()


def number_fields(connection: sa.Connection, model: str, key: str) -> list[str]:
    """Those that have ever held a number."""
    each = sa.func.jsonb_each(changes.c.after).table_valued("key", "value", joins_implicitly=True)
    query = changes_of(model, key, each.c.key).where(sa.func.jsonb_typeof(each.c.value) == "number")
    return list(connection.scalars(query.select_from(changes).distinct().order_by(each.c.key)))


def number_series(connection: sa.Connection, model: str, key: str, field: str) -> list[tuple[datetime, float | None]]:
    """Each moment at which the number changed. It is None while the record is removed or the field holds none."""
    series: list[tuple[datetime, float | None]] = []
    query = changes_of(model, key, changes.c.as_of, changes.c.after[field]).order_by(changes.c.as_of)
    for moment, value in connection.execute(query):
        number = value if type(value) in (int, float) else None
        if not series or series[-1][1] != number:
            series.append((moment, number))
    return series
