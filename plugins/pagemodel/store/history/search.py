"""Looks things up in the history: records by their text, and what became of one."""

import json
import re
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from pagemodel.store.history._search_blocks import candidates, has_blocks
from pagemodel.store.kinds import ChangeKind
from pagemodel.store.tables import IS_REMOVAL, changes, records

_VALUES = sa.text("""'strict $.** ? (@.type() == "string" || @.type() == "number" || @.type() == "boolean")'""")
_FIRST_RECORDS_PER_MATCH = 50  # a word in fewer than one of so many is looked up in the blocks
# Statistics lag behind a publish, and a plan that sorts its matches would test every record first.
_STOP_EARLY = sa.text("SET LOCAL enable_sort = off; SET LOCAL jit = off")


def search_records(
    connection: sa.Connection, model: str, text: str, *, removed: bool, after: str | None, most: int
) -> list[sa.Row[Any]]:
    """The `key`, `data` and `at` of the records whose values hold every word. By key, so a page ends the scan."""
    searched = _removed_records(model) if removed else _current_records(model)
    key = searched.selected_columns["key"]
    if after is not None:
        searched = searched.where(key > after)
    words = text.split()

    def matches(among: sa.Select[Any]) -> list[sa.Row[Any]]:
        rows = among.subquery()
        query = sa.select(rows).where(*(_holds(rows.c.data, word) for word in words))
        return list(connection.execute(query.order_by(rows.c["key"]).limit(most)))

    connection.execute(_STOP_EARLY)
    if not words or not has_blocks(connection, model):
        return matches(searched)
    # Common words fill the page from the first records, sooner than all their candidates could be listed.
    found = matches(searched.order_by(key).limit(most * _FIRST_RECORDS_PER_MATCH))
    if len(found) == most:
        return found
    candidate = candidates(model, words).subquery()
    record = searched.where(key == candidate.c["key"]).limit(1).lateral()  # the limit has it looked up, not joined
    return matches(sa.select(candidate.c["key"], record.c.data, record.c.at).join_from(candidate, record, sa.true()))


def _current_records(model: str) -> sa.Select[Any]:
    return sa.select(records.c.key, records.c.data, records.c.last_seen.label("at")).where(records.c.model == model)


def _removed_records(model: str) -> sa.Select[Any]:
    later = changes.alias()
    came_back = sa.exists().where(later.c.model == model, later.c.key == changes.c.key, later.c.as_of > changes.c.as_of)
    query = sa.select(changes.c.key, changes.c.before.label("data"), changes.c.as_of.label("at"))
    return query.where(changes.c.model == model, IS_REMOVAL, ~came_back)


def _holds(data: sa.ColumnElement[Any], word: str) -> sa.ColumnElement[bool]:
    """Whether a value holds the word. The first test is the quick one, and the second rules out the names of fields."""
    pattern = "".join(map(_in_either_case, word))
    values = sa.func.jsonb_path_query_array(data, _VALUES)
    return sa.cast(data, sa.Text).regexp_match(pattern) & sa.cast(values, sa.Text).regexp_match(pattern)


def _in_either_case(letter: str) -> str:
    """A pattern for the letter within JSON. It spells out the cases, as what Postgres folds depends on its locale."""
    cases = sorted({letter, letter.lower(), letter.upper()})
    spellings = [re.escape(json.dumps(case, ensure_ascii=False)[1:-1]) for case in cases]
    return f"(?:{'|'.join(spellings)})"


def changes_of(model: str, key: str, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    """The query for these columns of one record's history."""
    return sa.select(*columns).where(
        changes.c.model == model, changes.c.key == key, changes.c.change != ChangeKind.REKEYED
    )


def last_seen(connection: sa.Connection, model: str, key: str) -> datetime | None:
    """When a run last found the record, or None if it is removed."""
    query = sa.select(records.c.last_seen).where(records.c.model == model, records.c.key == key)
    return connection.execute(query).scalar_one_or_none()


def number_fields(connection: sa.Connection, model: str, key: str) -> list[str]:
    """The record's fields that have ever held a number."""
    each = sa.func.jsonb_each(changes.c.after).table_valued("key", "value", joins_implicitly=True)
    query = changes_of(model, key, each.c.key).where(sa.func.jsonb_typeof(each.c.value) == "number")
    return list(connection.scalars(query.select_from(changes).distinct().order_by(each.c.key)))


def number_series(connection: sa.Connection, model: str, key: str, field: str) -> list[tuple[datetime, float | None]]:
    """Each moment at which the number changed. It is None while the record is removed or the field holds none."""
    series: list[tuple[datetime, float | None]] = []
    last_number = None
    query = changes_of(model, key, changes.c.as_of, changes.c.after[field]).order_by(changes.c.as_of)
    for moment, value in connection.execute(query):
        number = value if type(value) in (int, float) else None
        if not series or number != last_number:
            series.append((moment, number))
        last_number = number
    return series
