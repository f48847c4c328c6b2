"""A run's account: what became of every branch, why each list ended, and what is wrong."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import Failure
from pagemodel.crawl.engines.precedents import FIRST_LOOK
from pagemodel.crawl.plan import Plan
from pagemodel.store.ledger.staged_records import cutoff, ranked, winners
from pagemodel.store.tables import branches, distrusted, failures, notes

_MOST_ENDINGS = 10
_ALL_STATED = re.compile(r"\b([\d,]+) of \1( pages)? stated")


def _many(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


@dataclass
class Account:
    """Branches add up: `done`, `failed`, `unfinished` and `skipped` are all there were."""

    records: int = 0
    repeats: int = 0  # records whose key an earlier one had
    conflicts: int = 0  # those of them that differed from it
    done: int = 0
    failed: int = 0
    unfinished: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    lists: dict[str, int] = field(default_factory=dict)  # why they ended
    broken_lists: int = 0
    short_lists: list[str] = field(default_factory=list)
    engines: dict[str, int] = field(default_factory=dict)
    trusted: int = 0
    taken_back: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def branches(self) -> int:
        return self.done + self.failed + self.unfinished + sum(self.skipped.values())

    def faults(self, plan: Plan) -> list[str]:
        """Why the crawl itself is not good. The checks on its records come on top."""
        most = plan.model.checks.max_failed
        allowed = most if isinstance(most, int) else most * self.branches
        faults = [f"{_many(self.unfinished, 'branch is', 'branches are')} unfinished"] if self.unfinished else []
        if self.failed > allowed:
            faults.append(f"{_many(self.failed, 'branch', 'branches')} failed")
        elif self.broken_lists:
            faults.append(f"{_many(self.broken_lists, 'list')} broke off at a failed page")
        return faults + self.short_lists

    def lines(self) -> list[str]:
        parts = [f"{self.done:,} done", f"{self.failed:,} failed"]
        parts += [f"{self.unfinished:,} unfinished"] if self.unfinished else []
        parts += [f"{count:,} skipped ({reason})" for reason, count in self.skipped.items()]
        repeats = f"; {_many(self.repeats, 'repeated key')} left out, {self.conflicts:,} with other values"
        lines = [
            _many(self.records, "record") + (repeats if self.repeats else ""),
            f"{_many(self.branches, 'branch', 'branches')}: {', '.join(parts)}",
        ]
        lines += [f"{_many(count, 'list')} ended at {reason}" for reason, count in self.lists.items()]
        if self.engines:
            lines.append("engines: " + ", ".join(f"{count:,} by {how}" for how, count in self.engines.items()))
        if self.taken_back:
            lines.append(f"an audit failed, so {_many(self.taken_back, 'page')} taken on trust went to the browser")
        return lines + [f"warning: {warning}" for warning in self.warnings]


def read_account(connection: sa.Connection, plan: Plan) -> Account:
    account, here = Account(), branches.c.run == plan.run
    skipped: Counter[str] = Counter()
    engines: Counter[str] = Counter()
    last = cutoff(connection, plan)
    wanted = branches.c.position <= last if last is not None else branches.c.run == plan.run
    proofs = sa.select(distrusted.c.proof).where(distrusted.c.run == plan.run)
    doubted = sa.func.coalesce(branches.c.proof, "").in_(proofs)
    rows = sa.select(branches, wanted.label("wanted"), doubted.label("doubted")).where(here).subquery()
    kinds = [rows.c[name] for name in ("state", "reason", "engine", "why", "wanted", "doubted")]
    tally: Any = sa.select(*kinds, sa.func.count(), sa.func.sum(rows.c.finished)).group_by(*kinds).order_by(*kinds)
    for state, reason, engine, why, is_wanted, is_doubted, count, finished in connection.execute(tally):
        account.done += finished
        if state == "done" and not is_doubted:
            account.done += count
        elif state == "skipped" or not is_wanted:
            skipped[reason or "limit"] += count
        elif state == "failed":
            account.failed += count
        else:
            account.unfinished += count
        if engine:
            engines[f"{engine} ({why})" if why else engine] += count
            account.trusted += count if why == "on trust" else 0
    account.skipped, account.engines = dict(skipped), dict(engines)
    taken_back = sa.select(sa.func.sum(distrusted.c.taken_back)).where(distrusted.c.run == plan.run)
    taken_back = taken_back.where(~distrusted.c.proof.startswith(FIRST_LOOK))
    account.taken_back = connection.scalar(taken_back) or 0
    broken = _failed(plan, last).where(failures.c.ends_a_list).subquery()
    account.broken_lists = connection.scalar(sa.select(sa.func.count()).select_from(broken)) or 0
    _count_records(connection, plan, account)
    _read_notes(connection, plan, account, limited=last is not None)
    return account


def _count_records(connection: sa.Connection, plan: Plan, account: Account) -> None:
    if plan.model.key:
        rows = ranked(plan.run)
        counts = (
            sa.func.count().filter(test) for test in (rows.c.rank == 1, rows.c.rank > 1, rows.c.data != rows.c.winner)
        )
        account.records, account.repeats, account.conflicts = connection.execute(sa.select(*counts)).all()[0][:3]
        account.records = min(account.records, plan.limit or account.records)
    else:
        account.records = connection.scalar(sa.select(sa.func.count()).select_from(winners(plan).subquery())) or 0


def _read_notes(connection: sa.Connection, plan: Plan, account: Account, *, limited: bool) -> None:
    here = notes.c.run == plan.run
    counted = sa.select(notes.c.text, sa.func.count()).where(here).group_by(notes.c.text).order_by(notes.c.text)
    account.lists = _endings(connection.execute(counted.where(notes.c.kind == "list")).all())
    account.warnings = list(connection.scalars(counted.where(notes.c.kind == "warning").limit(20)))
    if not limited:
        account.short_lists = [message for _, message in short_lists(connection, plan.run)][:20]


def _endings(counted: Sequence[Any]) -> dict[str, int]:
    """Where there are many lists, those that differ only in their counts go together."""
    endings: Counter[str] = Counter()
    for text, count in counted:
        endings[text if len(counted) <= _MOST_ENDINGS else _ALL_STATED.sub(r"all\2 stated", text)] += count
    return dict(endings.most_common(_MOST_ENDINGS * 5) if len(endings) > _MOST_ENDINGS * 5 else endings)


def short_lists(connection: sa.Connection, run: str) -> Iterator[tuple[str, str]]:
    """The lists with fewer items than their `total`: the input of each, and what to say of it."""
    query = sa.select(notes).where(notes.c.run == run, notes.c.kind.in_(["total", "items", "cut"]))
    for _, group in groupby(connection.execute(query.order_by(notes.c.text)), lambda note: note.text):
        items: set[str] = set()
        others: dict[str, Any] = {}
        for note in group:
            items.update(note.data if note.kind == "items" else ())
            others[note.kind] = note
        if "total" in others and "cut" not in others:
            stated, line, labels = others["total"].data
            where = f" ({' › '.join(labels)})" if labels else ""
            if len(items) < stated:
                message = f"line {line}: the site states a total of {stated:,} items, but the list had {len(items):,}"
                yield others["total"].input, message + where


def _failed(plan: Plan, last: bytes | None) -> sa.Select[Any]:
    of_branch = (branches.c.run == failures.c.run) & (branches.c.id == failures.c.branch)
    query = (
        sa.select(failures).join(branches, of_branch).where(failures.c.run == plan.run, branches.c.state == "failed")
    )
    return query if last is None else query.where(branches.c.position <= last)


def read_failures(engine: sa.Engine, plan: Plan, task: str | None = None) -> Iterator[tuple[str, Failure]]:
    """Each failed branch's id and failure, in page order."""
    with engine.connect() as connection:
        query = _failed(plan, cutoff(connection, plan)).order_by(branches.c.position)
        query = query.where(branches.c.task == task) if task else query
        for row in connection.execute(query.execution_options(yield_per=20)):
            where = row.line, row.step, row.url, tuple(row.choices)
            yield row.branch, Failure(*where, row.cause, row.ends_a_list, row.screenshot, row.html)
