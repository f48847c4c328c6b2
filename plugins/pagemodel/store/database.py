"""Connections: Postgres, brought up to date, or a scratch SQLite file for a run that saves nothing."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import sqlalchemy as sa
import tenacity
from sqlalchemy.dialects import postgresql, sqlite

from pagemodel.errors import UsageError
from pagemodel.store import tables

P = ParamSpec("P")
R = TypeVar("R")

RECONNECT_SECONDS = 90


def connect(url: str | sa.URL) -> sa.Engine:
    from pagemodel.store.migrations import upgrade

    try:
        parsed = sa.make_url(url)
    except sa.exc.ArgumentError:
        raise UsageError("the database URL is not like postgresql://user:password@host/name") from None
    if not parsed.drivername.startswith("postgres"):
        raise UsageError(f"the database must be Postgres, not {parsed.drivername}")
    engine = sa.create_engine(parsed.set(drivername="postgresql+psycopg"), hide_parameters=True, max_overflow=20)
    upgrade(engine)
    return engine


def scratch(folder: Path) -> sa.Engine:
    engine = sa.create_engine(
        f"sqlite:///{folder / 'ledger.db'}",
        execution_options={"schema_translate_map": {tables.SCHEMA: None}},
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def need_not_survive_a_crash(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")

    tables.metadata.create_all(engine, [tables.runs, tables.archive_parts, *tables.LEDGER], checkfirst=False)
    return engine


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """An INSERT that has ON CONFLICT, in the connection's dialect."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


def reconnecting(transaction: Callable[P, R]) -> Callable[P, R]:
    """Run a transaction again after a restart of Postgres or a deadlock. It must be safe to repeat."""
    return tenacity.retry(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, sa.exc.OperationalError) and "sqlite" not in type(error.orig).__module__
        ),
        wait=tenacity.wait_random_exponential(0.1, 3),
        stop=tenacity.stop_after_delay(RECONNECT_SECONDS),
        reraise=True,
    )(transaction)
