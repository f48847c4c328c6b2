"""Accepting a run that a check held back, and trying beforehand what that would do."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.errors import UsageError
from pagemodel.runs.publication import judge_locked, lock_run, stored_verdict
from pagemodel.store.database import reconnecting
from pagemodel.store.history.figures import record_count
from pagemodel.store.history.published import Record, newest_run
from pagemodel.store.history.publisher import lock_publishing
from pagemodel.store.judging.verdict import Verdict
from pagemodel.store.kinds import ChangeKind, RunStatus
from pagemodel.store.tables import changes, records

_SAMPLE_SIZE = 10


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What accepting a run does, in numbers of records."""

    added: int
    changed: int
    removed: int
    current_before: int
    current_after: int


@dataclass(frozen=True, kw_only=True)
class Trial:
    """An acceptance that was made and undone."""

    effect: Effect
    leaving: list[Record]  # a sample of the records that would no longer be current
    is_superseded: bool  # whether a newer run has published, which keeps the last word


class EffectDiffers(UsageError):
    """Accepting would no longer do what a trial has shown."""


def try_accepting(engine: sa.Engine, plan: Plan) -> Trial:
    """What a run does to the stored records is known only by doing it. Other publishes wait meanwhile."""
    with engine.connect() as connection:  # which rolls back
        _, effect = _accept(connection, plan)
        return Trial(
            effect=effect,
            leaving=_leaving(connection, plan),
            is_superseded=newest_run(connection, plan.model.name).id != plan.run,
        )


@reconnecting
def accept_run(engine: sa.Engine, plan: Plan, expected: Effect | None = None) -> Verdict:
    """Publish the run, unless that has another effect than the `expected` one."""
    with engine.begin() as connection:
        verdict, effect = _accept(connection, plan)
        if expected and effect != expected:
            raise EffectDiffers("The stored records have changed since you looked, so nothing was published.")
        return verdict


def _accept(connection: sa.Connection, plan: Plan) -> tuple[Verdict, Effect]:
    run = lock_run(connection, plan.run)
    _refuse_unless_held(run)  # under the lock, so that of two who accept at once only one goes on to notify
    lock_publishing(connection)
    before = record_count(connection, run.model)
    verdict = judge_locked(connection, plan, run, accept=True)
    effect = Effect(
        added=verdict.added,
        changed=verdict.changed,
        removed=verdict.removed,
        current_before=before,
        current_after=record_count(connection, run.model),
    )
    return verdict, effect


def _refuse_unless_held(run: sa.Row[Any]) -> None:
    if run.status == RunStatus.RUNNING:
        raise UsageError(f"the run {run.id} has not finished; only a run that a check held back can be accepted")
    if stored_verdict(run).published:
        raise UsageError(f"the run {run.id} is published already")
    if run.pruned_at:
        raise UsageError(f"the records of the run {run.id} were pruned; run the model again")


def _leaving(connection: sa.Connection, plan: Plan) -> list[Record]:
    is_removal = (changes.c.run == plan.run) & (changes.c.change == ChangeKind.REMOVED) & ~changes.c.upgrade
    is_current = sa.exists().where(records.c.model == changes.c.model, records.c.key == changes.c.key)
    query = sa.select(changes.c.before).where(is_removal, ~is_current)
    # From all over: the first by key would all be of one kind.
    return list(connection.scalars(query.order_by(sa.func.hashtext(changes.c.key)).limit(_SAMPLE_SIZE)))
