"""How long a run has been at work. The time in which it lay stopped, interrupted or held does not count."""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from pagemodel.store.tables import runs

# Workers are heard from every few seconds, and one task follows another well within this.
_LONGEST_SILENCE = timedelta(minutes=2)

_NOW = sa.func.clock_timestamp()
_SILENCE = _NOW - runs.c.worked_at  # null while the clock is stopped


def seconds_taken(run: sa.Row[Any]) -> float | None:
    """None for a run that has not ended, and for an accepted one from before there was a clock."""
    if run.finished_at is None:
        return None
    if run.took is not None:
        return float(run.took)
    if run.accepted_at:
        return None
    return float((run.finished_at - run.started_at).total_seconds())


def note_work(connection: sa.Connection, run: str) -> None:
    """Count the time since the run was last heard from. A stopped clock starts.

    It waits for nobody who has locked the run, since the next call makes up for this one.
    """
    is_at_work = _SILENCE.between(timedelta(), _LONGEST_SILENCE)
    counted = sa.case((is_at_work, sa.extract("epoch", _SILENCE)), else_=0)
    unfinished = sa.select(runs.c.id).where(runs.c.id == run, runs.c.compacted_at.is_(None))
    unlocked = unfinished.with_for_update(key_share=True, skip_locked=True).correlate(None)
    connection.execute(runs.update().where(runs.c.id.in_(unlocked)).values(took=runs.c.took + counted, worked_at=_NOW))


def restart_clock(connection: sa.Connection, run: str) -> None:
    """Go on from now, after an interruption."""
    connection.execute(runs.update().where(runs.c.id == run).values(worked_at=_NOW))


def stop_clock(connection: sa.Connection, run: str) -> None:
    """Count all the time since `note_work`, however long, and no more."""
    counted = sa.func.coalesce(sa.extract("epoch", _SILENCE), 0)
    connection.execute(runs.update().where(runs.c.id == run).values(took=runs.c.took + counted, worked_at=None))
