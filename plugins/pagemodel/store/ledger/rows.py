"""Outcomes as rows of the ledger's tables."""

import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from pagemodel.crawl.branches.branch import Branch, order_bytes
from pagemodel.crawl.branches.bulk import Bulk
from pagemodel.crawl.branches.outcome import BranchState, Entry, Outcome, Sample
from pagemodel.store import tables
from pagemodel.store._bulk import copy_new_rows
from pagemodel.store.database import insert_new, upsert
from pagemodel.store.ledger._folds import FOLD, Folded, folded_in, with_folded
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.samples import write_samples

Row = dict[str, Any]

_LARGE = 2000  # characters of a variable, past which branches share one copy of it
_HALF_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def storable(value: Any) -> Any:
    """The value without what Postgres or JSON cannot hold: NUL, half a surrogate pair, NaN and infinity."""
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value
        return _HALF_SURROGATE.sub("\ufffd", value.replace("\0", ""))
    if isinstance(value, dict):
        return {storable(key): storable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [storable(inner) for inner in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def record_json(data: dict[str, Any]) -> str:
    """A record as storable JSON. Hardly any needs cleaning, so it is encoded first and looked at after."""
    try:
        text = to_json(data, inf_nan_mode="null").decode()  # four times as fast as the standard library
    except ValueError:  # half a surrogate pair, or very deep nesting
        return _ENCODER.encode(storable(data))
    if "\\u0000" in text:
        return _ENCODER.encode(storable(data))
    return text


@dataclass
class Rows:
    """The rows that one transaction writes to the ledger, gathered so that each table takes them in bulk."""

    run: str
    seal: Seal
    known_states: set[str]  # digests of those that the ledger has already
    folds: bool = False  # whether a long list of pending branches takes only a few rows
    listed: dict[str, Row] = field(default_factory=dict)  # new branches, by id
    offered: dict[str, Row] = field(default_factory=dict)  # a crawl's pages, which many may link to
    ended: list[Row] = field(default_factory=list)  # updates of branches that were listed earlier
    with_records: list[Outcome] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    failures: list[Row] = field(default_factory=list)
    states: dict[str, Row] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    _bulks: dict[int, tuple[Any, Bulk | None]] = field(default_factory=dict)  # by the `id` of a value, which is kept

    def list_entry(self, entry: Entry, parent: str | None, task: str | None, *, held: bool = False) -> None:
        """Add a new branch. Without a `task`, any may take it; a `held` one is in its worker's hands already."""
        row = self._row_of(self._folded(entry.branch), parent)
        row |= {
            "state": entry.state,
            "reason": entry.reason,
            "root": entry.root,
            "level": entry.level,
            "task": task,
            "held": held,
        }
        if entry.state == BranchState.WAITING:
            rival = self.offered.get(entry.branch.id, row)
            self.offered[entry.branch.id] = min(rival, row, key=itemgetter("position"))
        else:
            self.listed[entry.branch.id] = row
        self._add_failure(entry)

    def list_pending(self, branches: Sequence[Branch], parent: str | None) -> None:
        """Add new branches that any task may take."""
        pending = [self._folded(branch) for branch in branches]
        size = 1
        if self.folds and len(pending) > FOLD:
            size = FOLD
            pending.sort(key=lambda branch: tuple(branch.order))
        for start in range(0, len(pending), size):
            first, *others = pending[start : start + size]
            if others:
                first = first._replace(text=with_folded(first.text, others))
            self.listed[first.id] = self._row_of(first, parent) | {"finished": len(others)}

    def list_folded_in(self, payload: bytes, parent: str | None) -> None:
        for branch in folded_in(self.seal.open(payload)):
            self.listed[branch.id] = self._row_of(branch, parent)

    def _folded(self, branch: Branch) -> Folded:
        return Folded(branch.id, branch.order, branch.input, branch.label, branch.stage, self._json_of(branch))

    def _row_of(self, branch: Folded, parent: str | None) -> Row:
        return {
            "run": self.run,
            "id": branch.id,
            "position": order_bytes(tuple(branch.order)),
            "state": BranchState.PENDING,
            "reason": None,
            "input": storable(branch.input),
            "label": storable(branch.label),
            "payload": self.seal.close(branch.text),
            "parent": parent,
            "root": None,
            "stage": branch.stage,
            "level": 0,
            "task": None,
            "held": False,
            "finished": 0,
            "engine": None,
            "why": None,
            "proof": None,
        }

    def _json_of(self, branch: Branch) -> str:
        """What it shares with other branches is added to the states."""
        for state in branch.states:
            if state.digest and self._lacks(state.digest):
                self._share(state.digest, state.to_json())
        large = {name: bulk for name, value in branch.variables.items() if (bulk := self._as_bulk(value))}
        for bulk in (*large.values(), *branch.trail_parts):
            if self._lacks(bulk.digest):
                self._share(bulk.digest, bulk.value)
        return branch.to_json(large)

    def _as_bulk(self, value: Any) -> Bulk | None:
        """None for a small value. Siblings hold the same object, so that is measured once."""
        may_be_large = len(value) > _LARGE if isinstance(value, str) else isinstance(value, list | dict)
        if not may_be_large:
            return None
        if id(value) not in self._bulks:
            is_large = len(json.dumps(value)) > _LARGE
            self._bulks[id(value)] = value, Bulk.of(value) if is_large else None
        _, bulk = self._bulks[id(value)]
        return bulk

    def _lacks(self, digest: str) -> bool:
        return digest not in self.known_states and digest not in self.states

    def _share(self, digest: str, value: Any) -> None:
        self.states[digest] = {"run": self.run, "digest": digest, "payload": self.seal.close(json.dumps(value))}

    def add(self, outcomes: Sequence[Outcome], task: str, held: Collection[str]) -> None:
        """Add all that a task's outcomes hold. `held` has the ids of the children that it goes on with."""
        ended = {outcome.entry.branch.id for outcome in outcomes}
        for outcome in outcomes:
            self._end_branch(outcome, task)
            self._list_children(outcome, task, held, ended)
            self._add_findings(outcome)

    def _end_branch(self, outcome: Outcome, task: str) -> None:
        entry = outcome.entry
        ending = {
            "state": entry.state,
            "reason": entry.reason,
            "task": task,
            "held": False,
            "finished": outcome.finished,
            "engine": outcome.engine,
            "why": outcome.why,
            "proof": outcome.proof,
        }
        if entry.branch.id in self.listed:
            self.listed[entry.branch.id] |= ending
        else:
            self.ended.append({"the_id": entry.branch.id, **ending})
        self._add_failure(entry)

    def _list_children(self, outcome: Outcome, task: str, held: Collection[str], ended: Collection[str]) -> None:
        parent = outcome.entry.branch.id
        for_anyone = []
        for child in outcome.children:
            is_held = child.branch.id in held
            if is_held or child.state == BranchState.FAILED:
                self.list_entry(child, parent, task, held=is_held)
            elif self.folds and child.state == BranchState.PENDING and not (child.level or child.branch.id in ended):
                for_anyone.append(child.branch)
            else:
                self.list_entry(child, parent, task=None)
        self.list_pending(for_anyone, parent)

    def _add_failure(self, entry: Entry) -> None:
        if entry.failure:
            failure = storable(asdict(entry.failure)) | {"line": int(entry.failure.line)}
            self.failures.append({"run": self.run, "branch": entry.branch.id, **failure})

    def _add_findings(self, outcome: Outcome) -> None:
        """Add its records, notes and samples."""
        if outcome.records:
            self.with_records.append(outcome)
        origin = self._origin(outcome)
        self.notes += [
            {**origin, "number": number, "kind": note.kind, "text": storable(note.text), "data": storable(note.data)}
            for number, note in enumerate(outcome.notes)
        ]
        self.samples += [Sample(*storable(sample)) for sample in outcome.samples]

    def _origin(self, outcome: Outcome) -> Row:
        branch = outcome.entry.branch
        return {"run": self.run, "source": branch.id, "input": storable(branch.input)}

    def _staged(self) -> Iterator[Row]:
        """Each row is made as it is sent, so that Postgres stores the earlier ones meanwhile."""
        for outcome in self.with_records:
            origin = self._origin(outcome)
            for record in outcome.records:
                yield {
                    **origin,
                    "branch": record.branch,
                    "number": record.number,
                    "position": order_bytes(record.order),
                    "key": storable(record.key),
                    "data": record_json(record.data),
                }

    def write(self, connection: sa.Connection) -> None:
        """Write them all. Doing so twice changes nothing, so a lost commit or a takeover repeats no record."""
        _insert(connection, tables.states, list(self.states.values()))
        _insert(connection, tables.branches, list(self.listed.values()))
        if not copy_new_rows(connection, tables.staged, self._staged()):
            insert_new(connection, tables.staged, list(self._staged()))
        _insert(connection, tables.notes, self.notes)
        _insert(connection, tables.failures, self.failures)
        if connection.dialect.name == "postgresql":
            write_samples(connection, self.run, self.samples)
        if self.ended:
            self._write_ended(connection)
        if self.offered:
            self._write_offered(connection)

    def _write_ended(self, connection: sa.Connection) -> None:
        branches = tables.branches
        update = branches.update().where(branches.c.run == self.run, branches.c.id == sa.bindparam("the_id"))
        connection.execute(update, self.ended)

    def _write_offered(self, connection: sa.Connection) -> None:
        """A page belongs where it is first linked. A nearer link found late, after a retry, opens it again."""
        insert = upsert(connection, tables.branches)
        old = tables.branches.c
        new = insert.excluded
        is_linked_earlier = (old.state == BranchState.WAITING) & (new.position < old.position)
        is_linked_nearer = (old.state == BranchState.DONE) & (new.level < old.level)
        statement = insert.on_conflict_do_update(
            index_elements=["run", "id"],
            set_={name: new[name] for name in ("position", "payload", "parent", "level", "state", "task")},
            where=is_linked_earlier | is_linked_nearer,
        )
        rows = [self.offered[branch] for branch in sorted(self.offered)]  # in one order, against deadlocks
        connection.execute(statement, rows)


def _insert(connection: sa.Connection, table: sa.Table, rows: list[Row]) -> None:
    if not copy_new_rows(connection, table, rows):
        insert_new(connection, table, rows)
