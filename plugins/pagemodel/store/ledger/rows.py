"""Outcomes as rows of the ledger's tables."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import order_bytes
from pagemodel.crawl.branches.outcome import Entry, Outcome, Sample
from pagemodel.store import tables
from pagemodel.store.bulk import copy_new_rows
from pagemodel.store.database import upsert
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.samples import write_samples

Row = dict[str, Any]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def storable(value: Any) -> Any:
    """Without what Postgres or JSON cannot hold: NUL, half a surrogate pair, NaN."""
    if isinstance(value, str):
        if value.isascii() and "\0" not in value:
            return value
        return _UNSTORABLE.sub(lambda match: "" if match[0] == "\0" else "\ufffd", value)
    if isinstance(value, dict):
        return {storable(key): storable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [storable(inner) for inner in value]
    return None if isinstance(value, float) and value - value != 0 else value


def record_json(data: dict[str, Any]) -> str:
    try:
        text = _ENCODER.encode(data)
        if "\\u0000" not in text and (text.isascii() or not _UNSTORABLE.search(text)):
            return text
    except ValueError:
        pass
    return _ENCODER.encode(storable(data))


@dataclass
class Rows:
    run: str
    seal: Seal
    known_states: set[str]
    listed: dict[str, Row] = field(default_factory=dict)
    offered: dict[str, Row] = field(default_factory=dict)  # a crawl's pages, which many may link to
    ended: list[Row] = field(default_factory=list)
    staged: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    failures: list[Row] = field(default_factory=list)
    states: dict[str, Row] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)

    def list_entry(self, entry: Entry, parent: str | None, task: str | None, *, held: bool = False) -> None:
        branch = entry.branch
        for state in branch.states:
            if state.digest and state.digest not in self.known_states and state.digest not in self.states:
                sealed = self.seal.close(json.dumps(state.to_json()))
                self.states[state.digest] = {"run": self.run, "digest": state.digest, "payload": sealed}
        (self.offered if entry.state == "waiting" else self.listed)[branch.id] = {
            "run": self.run,
            "id": branch.id,
            "position": order_bytes(branch.order),
            "state": entry.state,
            "reason": entry.reason,
            "input": storable(branch.input),
            "label": storable(branch.label),
            "payload": self.seal.close(branch.to_json()),
            "parent": parent,
            "root": entry.root,
            "stage": branch.stage,
            "level": entry.level,
            "task": task,
            "held": held,
            "finished": 0,
            "engine": None,
            "why": None,
            "proof": None,
        }
        self._add_failure(entry)

    def _add_failure(self, entry: Entry) -> None:
        if entry.failure:
            self.failures.append({"run": self.run, "branch": entry.branch.id, **storable(asdict(entry.failure))})

    def add(self, outcomes: Iterable[Outcome], task: str, held: Collection[str]) -> None:
        for outcome in outcomes:
            entry, source = outcome.entry, outcome.entry.branch.id
            ending: Row = {"state": entry.state, "reason": entry.reason, "task": task, "held": False}
            ending |= {
                "finished": outcome.finished,
                "engine": outcome.engine,
                "why": outcome.why,
                "proof": outcome.proof,
            }
            if source in self.listed:
                self.listed[source] |= ending
            else:
                self.ended.append({"the_id": source, **ending})
            self._add_failure(entry)
            for child in outcome.children:
                mine = child.branch.id in held
                self.list_entry(child, source, task if mine or child.state == "failed" else None, held=mine)
            shared = {"run": self.run, "source": source, "input": storable(entry.branch.input)}
            self.staged += [
                dict(
                    shared, branch=id_, number=n, position=order_bytes(order), key=storable(key), data=record_json(data)
                )
                for id_, n, order, key, data in outcome.records
            ]
            self.samples += [Sample(*storable(sample)) for sample in outcome.samples]
            self.notes += [
                shared | {"number": number, "kind": note.kind, "text": storable(note.text), "data": storable(note.data)}
                for number, note in enumerate(outcome.notes)
            ]

    def write(self, connection: sa.Connection) -> None:
        """Writing the same rows twice changes nothing, so a lost commit or a takeover repeats no record."""
        branches = tables.branches
        for table, rows in (
            (tables.states, list(self.states.values())),
            (branches, list(self.listed.values())),
            (tables.staged, self.staged),
            (tables.notes, self.notes),
            (tables.failures, self.failures),
        ):
            if rows and not copy_new_rows(connection, table, rows):
                connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)
        if connection.dialect.name == "postgresql":
            write_samples(connection, self.run, self.samples)
        if self.ended:
            this = (branches.c.run == self.run) & (branches.c.id == sa.bindparam("the_id"))
            connection.execute(branches.update().where(this), self.ended)
        if self.offered:
            insert = upsert(connection, branches)
            new = insert.excluded
            # A page belongs where it is first linked. A nearer link found late, after a retry, opens it again.
            earlier = ((branches.c.state == "waiting") & (new.position < branches.c.position)) | (
                (branches.c.state == "done") & (new.level < branches.c.level)
            )
            changes = {name: new[name] for name in ("position", "payload", "parent", "level", "state", "task")}
            rows = [self.offered[key] for key in sorted(self.offered)]  # in one order, against deadlocks
            connection.execute(
                insert.on_conflict_do_update(index_elements=["run", "id"], set_=changes, where=earlier), rows
            )
