"""The view of each model in `pagemodel_data`, with a typed column per field."""

from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg import sql

from pagemodel.crawl.branches.branch import digest
from pagemodel.store.history.published import fields_of, newest_run
from pagemodel.values import FIELD_TYPES, ColumnKind

VIEWS = "pagemodel_data"
_LONGEST_NAME = 63  # bytes; Postgres cuts a longer one short

# A value of another type, from before the field was retyped, reads as NULL and never fails the query.
_READERS = {
    ColumnKind.TEXT: "data ->> {0}",
    ColumnKind.BIGINT: (
        "CASE WHEN data ->> {0} ~ '^-?[0-9]{{1,19}}$' THEN CASE WHEN abs((data ->> {0})::numeric) < 2::numeric ^ 63 "
        "THEN (data ->> {0})::bigint END END"
    ),
    ColumnKind.NUMERIC: "CASE WHEN jsonb_typeof(data -> {0}) = 'number' THEN (data -> {0})::numeric END",
    ColumnKind.BOOLEAN: "CASE WHEN jsonb_typeof(data -> {0}) = 'boolean' THEN (data -> {0})::boolean END",
    ColumnKind.DATE: "pagemodel.date_or_null(data ->> {0})",
    ColumnKind.TIMESTAMPTZ: "pagemodel.time_or_null(data ->> {0})",
    ColumnKind.JSONB: "nullif(data -> {0}, 'null')",
}
_OTHER_FIELDS = """
    SELECT DISTINCT jsonb_object_keys(data - CAST(:known AS text[])) FROM pagemodel.records
    WHERE model = :model AND data - CAST(:known AS text[]) <> '{}' ORDER BY 1
"""
_SIGNATURE = (
    "SELECT obj_description(to_regclass(format('%I.%I', CAST(:schema AS text), CAST(:name AS text))), 'pg_class')"
)


def sql_name(name: str) -> str:
    if name and len(name.encode()) <= _LONGEST_NAME:
        return name
    ending = f"_{digest(name)[:8]}"
    start = name.encode()[: _LONGEST_NAME - len(ending)]
    return start.decode(errors="ignore") + ending


def refresh_view(connection: sa.Connection, model: str) -> list[str]:
    """Gives what to tell the user if the view had to stay as it was. That never holds the records back."""
    fields = fields_of(newest_run(connection, model))
    # A table's headings are known only from its records, and so is a field that the model has lost.
    others = connection.scalars(sa.text(_OTHER_FIELDS), {"model": model, "known": list(fields)})
    fields |= dict.fromkeys(others, "text")
    signature = f"The current records of a page model ({digest(fields)})"
    if connection.scalar(sa.text(_SIGNATURE), {"schema": VIEWS, "name": sql_name(model)}) == signature:
        return []
    view = sql.Identifier(VIEWS, sql_name(model))
    columns = [_column(name, type_name) for name, type_name in fields.items()]
    create = sql.SQL(
        "CREATE OR REPLACE VIEW {0} AS SELECT {1} FROM pagemodel.records WHERE model = {2}; COMMENT ON VIEW {0} IS {3}"
    )
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    try:
        _replace(driver, view, create.format(view, sql.SQL(", ").join(columns), model, signature))
    except psycopg.Error as error:
        if driver.broken:
            connection.invalidate(error)
            raise sa.exc.OperationalError("CREATE VIEW", None, error) from error
        return [f"the view {VIEWS}.{sql_name(model)} keeps its old columns: {error.diag.message_primary}"]
    return []


def _column(field: str, type_name: str) -> sql.Composed:
    reader = _READERS[FIELD_TYPES[type_name].column]
    return sql.SQL(reader + " AS {1}").format(sql.Literal(field), sql.Identifier(sql_name(field)))


def _replace(driver: psycopg.Connection[Any], view: sql.Identifier, create: sql.Composed) -> None:
    with driver.transaction():
        driver.execute("SET LOCAL lock_timeout = '5s'")  # a long query on the view must not hold up every publish
        try:
            with driver.transaction():
                driver.execute(create)
        except psycopg.errors.InvalidTableDefinition:
            grants = driver.execute(
                "SELECT nullif(grantee, 0)::regrole::text FROM pg_class, aclexplode(relacl) "
                "WHERE oid = %s::regclass AND privilege_type = 'SELECT'",
                [view.as_string(driver)],
            ).fetchall()
            driver.execute(sql.SQL("DROP VIEW {}").format(view))  # never CASCADE: the user's own views would go
            driver.execute(create)
            for (role,) in grants:
                driver.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(view, sql.SQL(role or "PUBLIC")))
        driver.execute("SET LOCAL lock_timeout = DEFAULT")
