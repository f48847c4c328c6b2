"""The ledger: what one run has done, and who works on the rest."""

import json
import time
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import NO_STATE, Branch
from pagemodel.crawl.branches.outcome import Outcome
from pagemodel.crawl.ledger import Assignment, News, Refill
from pagemodel.crawl.plan import Plan
from pagemodel.page.state import State
from pagemodel.store.database import reconnecting, upsert
from pagemodel.store.incremental.delivered import seen_among
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.rows import Rows
from pagemodel.store.ledger.staged_records import cutoff
from pagemodel.store.tables import (
    UNFINISHED,
    archive_parts,
    branches,
    distrusted,
    failures,
    notes,
    runs,
    staged,
    states,
    workers,
)

ALIVE_SECONDS = 30  # after its last word, a worker's branches are anyone's
SURPLUS = 100  # unstarted branches, from which an idle worker helps with those of other tasks

# Spelled as in the partial index, so that both databases use it.


class SqlLedger:
    def __init__(self, engine: sa.Engine, plan: Plan, seal: Seal) -> None:
        self._engine, self._plan, self._run, self._seal = engine, plan, plan.run, seal
        self._saved_states: set[str] = set()
        self._state_of = lru_cache(maxsize=256)(self._read_state)
        self._here = branches.c.run == plan.run
        self._pending = sa.and_(self._here, UNFINISHED, branches.c.state == "pending")

    @property
    def has_history(self) -> bool:
        return self._engine.dialect.name != "sqlite"

    @reconnecting
    def enlist(self, assignment: Assignment) -> list[str]:
        mine = self._here & (branches.c.task == assignment.task)
        worker = (workers.c.run == self._run) & (workers.c.task == assignment.task)
        with self._engine.begin() as connection:
            failed = sa.select(branches.c.id).where(mine, branches.c.state == "failed")
            connection.execute(failures.delete().where(failures.c.run == self._run, failures.c.branch.in_(failed)))
            unfinished = branches.c.state.in_(["pending", "failed"])
            connection.execute(branches.update().where(mine, unfinished).values(state="pending", held=False))
            left_open = connection.scalar(sa.select(workers.c.sessions).where(worker))
            self._report(connection, assignment, (), 0)
        return list(left_open or ())

    def _report(
        self, connection: sa.Connection, assignment: Assignment, sessions: Collection[str], listed: int
    ) -> None:
        values = {"alive_until": time.time() + ALIVE_SECONDS, "sessions": sorted(sessions)}
        insert = upsert(connection, workers).values(run=self._run, task=assignment.task, branches=listed, **values)
        changes = values | {"branches": workers.c.branches + listed}
        connection.execute(insert.on_conflict_do_update(index_elements=["run", "task"], set_=changes))

    @reconnecting
    def save(
        self,
        assignment: Assignment,
        outcomes: Sequence[Outcome],
        held: Collection[str],
        sessions: Collection[str],
        distrust: Collection[str],
        archived: bytes = b"",
    ) -> News:
        rows = Rows(self._run, self._seal, self._saved_states)
        rows.add(outcomes, assignment.task, held)
        with self._engine.begin() as connection:
            rows.write(connection)
            if archived:
                connection.execute(archive_parts.insert().values(run=self._run, content=archived))
            for proof in distrust:
                row = {"run": self._run, "proof": proof, "taken_back": 0}
                connection.execute(upsert(connection, distrusted).on_conflict_do_nothing(), row)
            self._report(connection, assignment, sessions, sum(1 + outcome.finished for outcome in outcomes))
            total = sa.select(sa.func.sum(workers.c.branches)).where(workers.c.run == self._run).scalar_subquery()
            stopped, count = connection.execute(
                sa.select(runs.c.stop_requested, total).where(runs.c.id == self._run)
            ).one()
            proofs = set(connection.scalars(sa.select(distrusted.c.proof).where(distrusted.c.run == self._run)))
            news = News(cutoff(connection, self._plan), proofs, int(count), stopped)
        if len(self._saved_states) > 10_000:
            self._saved_states.clear()
        self._saved_states.update(rows.states)
        return news

    @reconnecting
    def take(self, assignment: Assignment, count: int, *, idle: bool) -> Refill:
        stage = branches.c.stage <= assignment.stage if assignment.hands_off else sa.true()
        free = ~branches.c.held & ((branches.c.task == assignment.task) | (branches.c.task.is_(None) & stage))
        with self._engine.begin() as connection:
            if idle:  # whatever it still holds was lost with a commit
                connection.execute(self._release(assignment))
            payloads, more_to_come = self._hold(connection, assignment, free, count), False
            if idle and not payloads:
                payloads, more_to_come = self._find_more(connection, assignment, free, stage, count)
        return Refill([self.unseal(payload) for payload in payloads], more_to_come)

    def _hold(self, connection: sa.Connection, assignment: Assignment, which: Any, count: int) -> list[bytes]:
        first = sa.select(branches.c.id).where(self._pending, which).order_by(branches.c.position).limit(count)
        ids = list(connection.scalars(first.with_for_update(skip_locked=True)))
        taking = branches.update().where(self._here, branches.c.id.in_(ids)).values(task=assignment.task, held=True)
        return list(connection.scalars(taking.returning(branches.c.payload))) if ids else []

    def _find_more(
        self, connection: sa.Connection, assignment: Assignment, free: Any, stage: Any, count: int
    ) -> tuple[list[bytes], bool]:
        def exists(*conditions: Any) -> bool:
            return bool(connection.scalar(sa.select(sa.exists().where(*conditions))))

        # One idle worker at a time decides whether a level is over.
        connection.execute(sa.select(runs.c.id).where(runs.c.id == self._run).with_for_update())
        enlisted = sa.select(workers.c.task).where(workers.c.run == self._run)
        alive = branches.c.task.in_(enlisted.where(workers.c.alive_until > time.time()))
        if orphans := self._hold(connection, assignment, branches.c.held & ~alive, count):
            return orphans, True
        slots_in_use = len(connection.execute(enlisted.where(workers.c.alive_until > time.time())).all())
        unstarted_task = exists(self._pending, branches.c.task.is_not(None), branches.c.task.not_in(enlisted))
        if unstarted_task and slots_in_use >= self._plan.model.site.concurrency:
            return [], False  # that task needs this worker's slot
        if exists(self._pending, stage, alive):
            unstarted = sa.select(branches.c.id).where(self._pending, ~branches.c.held)
            surplus = connection.scalar(unstarted.offset(SURPLUS).limit(1)) is not None
            return (self._hold(connection, assignment, ~branches.c.held, count) if surplus else []), True
        if not exists(self._pending, branches.c.held):
            self._take_back(connection, assignment)
        if not exists(self._pending, stage):
            waiting = sa.and_(self._here, UNFINISHED, branches.c.state == "waiting", stage)
            level = connection.scalar(sa.select(sa.func.min(branches.c.level)).where(waiting))
            if level is not None:
                connection.execute(branches.update().where(waiting, branches.c.level == level).values(state="pending"))
        return self._hold(connection, assignment, free, count), False

    def _take_back(self, connection: sa.Connection, assignment: Assignment) -> None:
        """Reopen what was taken on a trust that an audit has broken, and forget all that came of it."""
        proofs = sa.select(distrusted.c.proof).where(distrusted.c.run == self._run)
        if connection.scalar(proofs.limit(1)) is None:
            return
        doubted = sa.select(branches.c.proof, sa.func.coalesce(branches.c.root, branches.c.id))
        rows = connection.execute(doubted.where(self._here, branches.c.proof.in_(proofs))).all()
        if not rows:
            return
        children: dict[str, list[str]] = {}
        for id_, parent in connection.execute(sa.select(branches.c.id, branches.c.parent).where(self._here)):
            children.setdefault(parent, []).append(id_)
        reopened = {root for _, root in rows}
        below = [child for root in reopened for child in children.pop(root, ())]
        for id_ in below:
            below += children.pop(id_, ())
        for table, column, ids in (
            (branches, branches.c.id, below),
            (failures, failures.c.branch, below),
            (staged, staged.c.source, [*below, *reopened]),
            (notes, notes.c.source, [*below, *reopened]),
        ):
            for start in range(0, len(ids), 10_000):
                connection.execute(
                    table.delete().where(table.c.run == self._run, column.in_(ids[start : start + 10_000]))
                )
        again = {"state": "pending", "task": assignment.task, "reason": None, "proof": None, "finished": 0}
        this = self._here & (branches.c.id == sa.bindparam("the_id"))
        connection.execute(branches.update().where(this).values(again), [{"the_id": id_} for id_ in reopened])
        connection.execute(branches.update().where(self._here, branches.c.reason == "limit").values(again))
        for proof in {proof for proof, _ in rows}:
            count = distrusted.c.taken_back + sum(other == proof for other, _ in rows)
            this_proof = (distrusted.c.run == self._run) & (distrusted.c.proof == proof)
            connection.execute(distrusted.update().where(this_proof).values(taken_back=count))

    def _release(self, assignment: Assignment) -> sa.Update:
        return (
            branches.update()
            .where(self._pending, branches.c.held, branches.c.task == assignment.task)
            .values(held=False)
        )

    @reconnecting
    def leave(self, assignment: Assignment) -> None:
        with self._engine.begin() as connection:
            connection.execute(self._release(assignment))
            worker = (workers.c.run == self._run) & (workers.c.task == assignment.task)
            connection.execute(workers.update().where(worker).values(alive_until=0))

    @reconnecting
    def seen(self, keys: Sequence[str]) -> set[str]:
        if not self.has_history:
            return set()
        with self._engine.connect() as connection:
            return seen_among(connection, self._plan, keys)

    def unseal(self, payload: bytes) -> Branch:
        return Branch.from_json(self._seal.open(payload), self._state_of)

    def _read_state(self, digest: str) -> State:
        if not digest:
            return NO_STATE
        with self._engine.connect() as connection:
            payload = connection.scalar(
                sa.select(states.c.payload).where(states.c.run == self._run, states.c.digest == digest)
            )
        assert payload is not None
        return State.from_json(json.loads(self._seal.open(payload)))
