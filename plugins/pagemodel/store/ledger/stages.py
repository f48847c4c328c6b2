"""Deals a run's branches out to the tasks of a stage."""

import math
import time
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.ledger import Assignment
from pagemodel.crawl.plan import Plan
from pagemodel.store.database import reconnecting, upsert
from pagemodel.store.ledger.sql_ledger import ALIVE_SECONDS
from pagemodel.store.tables import branches, runs, workers

HANDFUL = 4  # up to so many branches have a task each
_PAGES_WORTH_A_TASK = 8  # a task and its browser cost about as much as these pages
_LIMIT_WORTH_HELPERS = 200


class Batch(NamedTuple):
    task: str
    size: int
    first: str | None  # the labels at its ends
    last: str | None


def batch_count(size: int, concurrency: int, *, last_stage: bool) -> int:
    if size <= HANDFUL:
        return size
    # Before the last stage, any one branch may hold a large part of the site.
    return max(2, min(concurrency, math.ceil(size / _PAGES_WORTH_A_TASK) if last_stage else size))


@reconnecting
def deal(engine: sa.Engine, plan: Plan, stage: int, *, last_stage: bool) -> list[Batch]:
    """Give the unassigned branches up to this stage to its tasks. Gives every batch of it that has work left."""
    here = branches.c.run == plan.run
    free = sa.and_(here, branches.c.task.is_(None), sa.true() if last_stage else branches.c.stage <= stage)
    concurrency = plan.model.site.concurrency
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == plan.run, runs.c.stage < stage).values(stage=stage))
        is_pending, in_a_crawl = branches.c.state == "pending", branches.c.level > 0
        counts = sa.select(sa.func.count().filter(is_pending), sa.func.count().filter(in_a_crawl))
        pending, crawling = connection.execute(counts.where(free, is_pending | (branches.c.state == "waiting"))).one()
        if pending:
            count = concurrency if crawling else batch_count(pending, concurrency, last_stage=last_stage)
            share = sa.func.ntile(count).over(order_by=branches.c.position).label("share")
            shares = sa.select(branches.c.id, share).where(free, is_pending).subquery()
            task = sa.func.concat(f"{stage + 1}.", shares.c.share)
            connection.execute(branches.update().where(free, branches.c.id == shares.c.id).values(task=task))
        batches = {batch.task: batch for batch in _unfinished(connection, plan.run, stage)}
        # A crawl's next level, and what lies under a `limit`, are shared through the ledger as they are found.
        if crawling or (pending and not last_stage and (plan.limit or 0) >= _LIMIT_WORTH_HELPERS):
            team = [f"{stage + 1}.{number}" for number in range(1, concurrency + 1)]
            batches = {name: Batch(name, 0, None, None) for name in team} | batches
            _expect(connection, plan.run, team)
    return sorted(batches.values(), key=lambda batch: int(batch.task.partition(".")[2]))


def _expect(connection: sa.Connection, run: str, tasks: list[str]) -> None:
    """An idle worker leaves its slot to a task that has not started. These all fit, so they wait for each other."""
    expected = {"run": run, "alive_until": time.time() + ALIVE_SECONDS, "sessions": [], "branches": 0}
    connection.execute(upsert(connection, workers).on_conflict_do_nothing(), [expected | {"task": t} for t in tasks])


def _left_of(run: str) -> sa.ColumnElement[bool]:
    return (branches.c.run == run) & branches.c.state.in_(["pending", "failed"])


def _unfinished(connection: sa.Connection, run: str, stage: int) -> list[Batch]:
    def label(order: sa.UnaryExpression[bytes]) -> sa.ColumnElement[str]:
        return sa.func.first_value(branches.c.label).over(partition_by=branches.c.task, order_by=order)

    size = sa.func.count().over(partition_by=branches.c.task)
    query = sa.select(branches.c.task, size, label(branches.c.position.asc()), label(branches.c.position.desc()))
    rows = connection.execute(query.where(_left_of(run), branches.c.task.startswith(f"{stage + 1}.")).distinct())
    return [Batch(*row) for row in rows]


@reconnecting
def sealed_branches(engine: sa.Engine, run: str, task: str) -> list[bytes]:
    query = sa.select(branches.c.payload).where(_left_of(run), branches.c.task == task).order_by(branches.c.position)
    with engine.connect() as connection:
        return list(connection.scalars(query))


@reconnecting
def assignment_of(engine: sa.Engine, plan: Plan, task: str, *, last_stage: bool) -> Assignment:
    """Once the next stage has its batches, nothing more reaches it, so a task that runs again finishes its subtree."""
    stage = int(task.partition(".")[0]) - 1
    with engine.connect() as connection:
        dealt = connection.scalar(sa.select(runs.c.stage).where(runs.c.id == plan.run))
    return Assignment(task, stage, hands_off=not last_stage and dealt == stage and not plan.limit)


@reconnecting
def take_open_sessions(engine: sa.Engine, run: str) -> list[str]:
    """The browser sessions that the run's workers never closed. They are forgotten here."""
    theirs = workers.c.run == run
    with engine.begin() as connection:
        sessions = [
            session for row in connection.scalars(sa.select(workers.c.sessions).where(theirs)) for session in row
        ]
        connection.execute(workers.update().where(theirs).values(sessions=[]))
    return sessions


@reconnecting
def unjudged_runs(engine: sa.Engine, model: str, dag_id: str, dag_run_id: str) -> list[str]:
    query = sa.select(runs.c.id).where(runs.c.model == model, runs.c.dag_id == dag_id, runs.c.dag_run_id == dag_run_id)
    with engine.connect() as connection:
        return list(connection.scalars(query.where(runs.c.status == "running").order_by(runs.c.started_at)))


@reconnecting
def abandon(engine: sa.Engine, run: str, why: str) -> None:
    """End a run that no task is going to judge."""
    ending = {"status": "failed", "message": why, "finished_at": datetime.now(UTC)}
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == run, runs.c.status == "running").values(ending))


@reconnecting
def take_up(engine: sa.Engine, run: str) -> None:
    """Undo `abandon`, as a task has come to the run after all."""
    is_abandoned = (runs.c.status == "failed") & runs.c.account.is_(None) & runs.c.pruned_at.is_(None)
    going_on = {"status": "running", "message": None, "finished_at": None}
    with engine.begin() as connection:
        connection.execute(runs.update().where(runs.c.id == run, is_abandoned).values(going_on))


def is_at_work(engine: sa.Engine, run: str) -> bool:
    alive = sa.exists().where(workers.c.run == run, workers.c.alive_until > time.time())
    with engine.connect() as connection:
        return bool(connection.scalar(sa.select(alive)))
