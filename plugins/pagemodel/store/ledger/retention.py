"""Clears out the ledger. History, and each run's row with its account, are kept."""

import time
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from pagemodel.settings import settings
from pagemodel.store.database import reconnecting
from pagemodel.store.tables import LEDGER, retries, runs, staged, workers

_ABANDONED_AFTER = timedelta(days=7)


def keep_time() -> timedelta:
    return timedelta(days=settings.keep_days)


def compact(connection: sa.Connection, run: str) -> None:
    """A whole run has nothing to resume or replay. Its records stay for `export --run`."""
    for table in LEDGER:
        if table is not staged:
            connection.execute(table.delete().where(table.c.run == run))
    connection.execute(runs.update().where(runs.c.id == run).values(compacted_at=sa.func.now()))


@reconnecting
def prune(engine: sa.Engine) -> int:
    """Forget the branches, evidence and staged records of old runs. Gives the number of those runs."""
    keep, now = keep_time(), datetime.now(UTC)
    at_work = sa.exists().where(workers.c.run == runs.c.id, workers.c.alive_until > time.time())
    abandoned = sa.and_(runs.c.status == "running", runs.c.started_at < now - max(keep, _ABANDONED_AFTER))
    old = sa.select(runs.c.id).where(runs.c.pruned_at.is_(None), (runs.c.finished_at < now - keep) | abandoned)
    old = old.where(~at_work, ~sa.exists().where(retries.c.run == runs.c.id))
    count = 0
    while True:
        with engine.begin() as connection:
            if (run := connection.scalar(old.limit(1).with_for_update(skip_locked=True))) is None:
                return count
            for table in LEDGER:
                connection.execute(table.delete().where(table.c.run == run))
            this = runs.update().where(runs.c.id == run)
            unfinished = {"status": "failed", "message": "it was never finished", "finished_at": now}
            connection.execute(this.where(runs.c.status == "running").values(unfinished))
            connection.execute(this.values(pruned_at=now))
        count += 1
