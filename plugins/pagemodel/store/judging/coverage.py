"""How fully a run covered each of its inputs, which decides whether a missing record is gone."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.plan import Plan
from pagemodel.store.bulk import copy_rows
from pagemodel.store.judging.report import Account, short_lists
from pagemodel.store.tables import branches, notes, run_inputs, runs, staged

# These hide no known record: it is delivered already, or the model itself rules the link out.
_HARMLESS_SKIPS = ("seen before", "limit", "excluded")
_FOREIGN = ("other host", "not http", "private address")


@dataclass
class Coverage:
    records: dict[str, int]  # for every input, its distinct records
    broken: set[str]  # inputs with a failed or unfinished branch, or a list shorter than its `total`
    skips: dict[str, set[str]]
    hidden: set[str]  # inputs with a skip that may hide a known record
    unsteady: dict[str, str]  # inputs with a list that may have hidden a record by moving, and how
    partial: str | None  # why the run as a whole removes nothing

    @property
    def is_whole(self) -> bool:
        return not (self.partial or self.hidden or self.unsteady)


def read_coverage(connection: sa.Connection, plan: Plan, run: sa.Row[Any], account: Account) -> Coverage:
    here = branches.c.run == plan.run
    records = dict.fromkeys(connection.scalars(sa.select(branches.c.input).where(here, branches.c.parent.is_(None))), 0)
    count = sa.func.count(staged.c.key.distinct()) if account.repeats else sa.func.count()
    counted = sa.select(staged.c.input, count).where(staged.c.run == plan.run).group_by(staged.c.input)
    records.update((name, number) for name, number in connection.execute(counted))
    unfinished = sa.select(branches.c.input).where(here, branches.c.state.not_in(["done", "skipped"])).distinct()
    broken = {*connection.scalars(unfinished), *(name for name, _ in short_lists(connection, plan.run))}
    skips, hidden = _read_skips(connection, run)
    unsteady = _read_unsteady(connection, plan)
    return Coverage(records, broken, skips, hidden, unsteady, _why_partial(connection, plan, account))


def _read_unsteady(connection: sa.Connection, plan: Plan) -> dict[str, str]:
    query = sa.select(notes.c.input, sa.func.min(notes.c.text)).where(
        notes.c.run == plan.run, notes.c.kind == "unsteady"
    )
    return {name: reason for name, reason in connection.execute(query.group_by(notes.c.input))}  # noqa: C416


def _why_partial(connection: sa.Connection, plan: Plan, account: Account) -> str | None:
    if plan.limit and account.records >= plan.limit:
        return "`limit` cut the run short"
    if account.failed or account.unfinished or account.short_lists:
        return "the run is incomplete"
    if connection.scalar(sa.select(sa.exists().where(notes.c.run == plan.run, notes.c.kind == "cut"))):
        return "a list was cut short"
    return None


def _read_skips(connection: sa.Connection, run: sa.Row[Any]) -> tuple[dict[str, set[str]], set[str]]:
    skips: dict[str, set[str]] = {}
    hidden = set()
    query = sa.select(branches.c.input, branches.c.label, branches.c.reason, branches.c.parent, branches.c.engine)
    query = query.where(branches.c.run == run.id, branches.c.state == "skipped")
    for name, label, reason, parent, opened in connection.execute(
        query.where(branches.c.reason.not_in(_HARMLESS_SKIPS))
    ):
        if parent is None:
            hidden.add(name)  # nothing of this input was seen
        # A link to another site never gave a record, but a page that now redirects there may have.
        if opened or reason not in _FOREIGN:
            skips.setdefault(name, set()).add(digest(label.rpartition(" › ")[2], reason))  # on whichever page
    previous = sa.select(run_inputs.c.skips).where(
        run_inputs.c.model == run.model, run_inputs.c.input == sa.bindparam("name"), run_inputs.c.as_of < run.as_of
    )
    previous = previous.order_by(run_inputs.c.as_of.desc()).limit(1)
    for name, links in skips.items():
        if (before := connection.execute(previous, {"name": name}).first()) and links - set(before.skips or ()):
            hidden.add(name)
    return skips, hidden


def write_coverage(connection: sa.Connection, plan: Plan, run: sa.Row[Any], coverage: Coverage) -> None:
    connection.execute(run_inputs.delete().where(run_inputs.c.run == run.id))
    removes = plan.model.removes_missing and not coverage.partial

    def row(name: str) -> tuple[Any, ...]:
        is_complete = removes and name not in coverage.hidden
        releases = is_complete and name not in coverage.unsteady
        unsteady = is_complete and name in coverage.unsteady
        skips = sorted(coverage.skips.get(name, ())) or None
        return run.model, name, run.as_of, run.id, coverage.records[name], releases, unsteady, skips

    columns = ("model", "input", "as_of", "run", "records", "releases", "unsteady", "skips")
    copy_rows(connection, run_inputs.fullname, columns, map(row, coverage.records))
    ending = {"drops_inputs": removes and run.own_inputs, "unsteady": bool(coverage.unsteady)}
    connection.execute(runs.update().where(runs.c.id == run.id).values(ending))
