"""Takes back the results that were taken on a trust which an audit has since broken."""

from collections import Counter
from collections.abc import Collection

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import BranchState, SkipReason
from pagemodel.store.database import insert_new
from pagemodel.store.tables import branches, distrusted, failures, notes, staged

_IDS_PER_STATEMENT = 10_000


def distrust_proofs(connection: sa.Connection, run: str, proofs: Collection[str]) -> None:
    insert_new(connection, distrusted, [{"run": run, "proof": proof, "taken_back": 0} for proof in proofs])


def distrusted_proofs(connection: sa.Connection, run: str) -> set[str]:
    return set(connection.scalars(sa.select(distrusted.c.proof).where(distrusted.c.run == run)))


def take_back(connection: sa.Connection, run: str, task: str) -> None:
    """Reopen, for this task, each branch that rests on a distrusted proof, and forget all that came of it."""
    proofs = sa.select(distrusted.c.proof).where(distrusted.c.run == run)
    if connection.scalar(proofs.limit(1)) is None:
        return
    root = sa.func.coalesce(branches.c.root, branches.c.id).label("root")
    query = sa.select(branches.c.proof, root).where(branches.c.run == run, branches.c.proof.in_(proofs))
    doubted = connection.execute(query).all()
    if not doubted:
        return
    roots = {branch.root for branch in doubted}
    _forget_results(connection, run, roots)
    _reopen(connection, run, roots, task)
    for proof, count in Counter(branch.proof for branch in doubted).items():
        this_proof = distrusted.update().where(distrusted.c.run == run, distrusted.c.proof == proof)
        connection.execute(this_proof.values(taken_back=distrusted.c.taken_back + count))


def _forget_results(connection: sa.Connection, run: str, roots: Collection[str]) -> None:
    below = _descendants(connection, run, roots)
    _delete(connection, run, branches.c.id, below)
    _delete(connection, run, failures.c.branch, below)
    _delete(connection, run, staged.c.source, [*below, *roots])
    _delete(connection, run, notes.c.source, [*below, *roots])


def _descendants(connection: sa.Connection, run: str, roots: Collection[str]) -> list[str]:
    children: dict[str, list[str]] = {}
    for branch, parent in connection.execute(sa.select(branches.c.id, branches.c.parent).where(branches.c.run == run)):
        children.setdefault(parent, []).append(branch)
    descendants = []
    unvisited = list(roots)
    while unvisited:
        found = children.pop(unvisited.pop(), [])
        descendants += found
        unvisited += found
    return descendants


def _delete(connection: sa.Connection, run: str, column: sa.Column[str], ids: list[str]) -> None:
    """Delete the run's rows that have one of these ids in the column."""
    table = column.table
    for start in range(0, len(ids), _IDS_PER_STATEMENT):
        some = ids[start : start + _IDS_PER_STATEMENT]
        connection.execute(table.delete().where(table.c.run == run, column.in_(some)))


def _reopen(connection: sa.Connection, run: str, roots: Collection[str], task: str) -> None:
    reopen = branches.update().where(branches.c.run == run)
    reopen = reopen.values(state=BranchState.PENDING, task=task, reason=None, proof=None)
    reopen_root = reopen.where(branches.c.id == sa.bindparam("the_id")).values(finished=0)
    connection.execute(reopen_root, [{"the_id": root} for root in roots])
    # With records gone, the `limit` may want those that it left out.
    connection.execute(reopen.where(branches.c.reason == SkipReason.LIMIT))
