import json

import sqlalchemy as sa

from databases import History, database, empty_url, items, postgres  # noqa: F401
from pagemodel.store import migrations
from pagemodel.store.database import connect
from pagemodel.store.labels import list_pages

TABLES = ("runs", "records", "changes")


def rows_of(history, table):
    query = f"select to_jsonb(t) from pagemodel.{table} t where model = :model order by t::text"
    return [row for (row,) in history.sql(query)]


def copy_rows(source, target, table):
    """Today's code cannot write to an earlier schema, so its rows are copied in the columns that the schema has."""
    rows = f"jsonb_populate_recordset(null::pagemodel.{table}, cast(:rows as jsonb))"
    insert = f"insert into pagemodel.{table} overriding system value select * from {rows}"
    target.sql(insert, rows=json.dumps(rows_of(source, table)))


def test_a_database_from_before_the_labels_keeps_all_its_data(database, empty_url, monkeypatch):  # noqa: F811
    source = History(database)
    source.run(items(1, 2))
    source.run(items(2, 3, price=5))
    with monkeypatch.context() as earlier:
        earlier.setattr(migrations, "HEAD", "0001")
        old = History(connect(empty_url), source.name)
    assert "block_labels" not in sa.inspect(old.engine).get_table_names("pagemodel")
    for table in TABLES:
        copy_rows(source, old, table)
    before = {table: rows_of(old, table) for table in TABLES}

    new = History(connect(empty_url), source.name)
    for table, rows in before.items():
        assert rows
        assert [{column: row[column] for column in rows[0]} for row in rows_of(new, table)] == rows
    assert list_pages(new.engine) == []
    old.engine.dispose()
    new.engine.dispose()
