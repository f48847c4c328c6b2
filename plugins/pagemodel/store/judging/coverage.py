"""How fully a run covered each of its inputs, which decides whether a missing record is gone."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from pagemodel.crawl.branches.branch import skip_digest
from pagemodel.crawl.branches.outcome import BranchState, NoteKind, SkipReason
from pagemodel.crawl.plan import Plan
from pagemodel.store._bulk import copy_rows
from pagemodel.store.judging._lists import short_lists
from pagemodel.store.judging.report import Report
from pagemodel.store.tables import branches, notes, run_inputs, runs, staged

# These hide no known record: it is delivered already, or the model itself rules the link out.
_HARMLESS_SKIPS = (SkipReason.SEEN_BEFORE, SkipReason.LIMIT, SkipReason.EXCLUDED)
_FOREIGN_SKIPS = (SkipReason.OTHER_HOST, SkipReason.NOT_HTTP, SkipReason.PRIVATE_ADDRESS)


class Shortfall(StrEnum):
    """Why a run as a whole removes nothing. The value goes into the run's message."""

    LIMIT_REACHED = "`limit` cut the run short"
    INCOMPLETE = "the run is incomplete"
    LIST_CUT = "a list was cut short"


class InputCoverage(StrEnum):
    """What a run tells of the records of one input that it did not find."""

    COMPLETE = "complete"  # they are gone
    UNSTEADY = "unsteady"  # they are gone once a second run misses them too
    INCOMPLETE = "incomplete"  # nothing


@dataclass
class Coverage:
    """What a run has seen of its inputs, and what it may have missed."""

    records: dict[str, int]  # for every input, its distinct records
    broken: set[str]  # inputs with a failed or unfinished branch, or a list shorter than its `total`
    skips: dict[str, set[str]]  # by input, digests of the links that it skipped
    hidden: set[str]  # inputs with a skip that may hide a known record
    unsteady: dict[str, str]  # inputs with a list that may have hidden a record by moving, and how
    partial: Shortfall | None

    @property
    def is_whole(self) -> bool:
        return not (self.partial or self.hidden or self.unsteady)

    def allows_removals(self, plan: Plan) -> bool:
        return plan.model.removes_missing and not self.partial

    def of_input(self, name: str) -> InputCoverage:
        if self.partial or name in self.hidden:
            return InputCoverage.INCOMPLETE
        if name in self.unsteady:
            return InputCoverage.UNSTEADY
        return InputCoverage.COMPLETE


class _Skips(NamedTuple):
    """What a run skipped that might have given a record."""

    links: dict[str, set[str]]  # by input, a digest of each
    inputs: set[str]  # those of which nothing was seen


class _RunInput(NamedTuple):
    """A row of `run_inputs`."""

    model: str
    input: str
    as_of: datetime
    run: str
    records: int
    releases: bool
    unsteady: bool
    skips: list[str] | None


def read_coverage(connection: sa.Connection, plan: Plan, run: sa.Row[Any], report: Report) -> Coverage:
    skips = _read_skips(connection, plan.run)
    return Coverage(
        records=_records_by_input(connection, plan.run, has_repeats=report.repeats > 0),
        broken=_broken_inputs(connection, plan.run),
        skips=skips.links,
        hidden=skips.inputs | _inputs_with_new_skips(connection, run, skips.links),
        unsteady=_unsteady_inputs(connection, plan.run),
        partial=_shortfall(connection, plan, report),
    )


def _records_by_input(connection: sa.Connection, run: str, *, has_repeats: bool) -> dict[str, int]:
    inputs = sa.select(branches.c.input).where(branches.c.run == run, branches.c.parent.is_(None))
    records = dict.fromkeys(connection.scalars(inputs), 0)
    count = sa.func.count(staged.c.key.distinct()) if has_repeats else sa.func.count()
    counted = sa.select(staged.c.input, count).where(staged.c.run == run).group_by(staged.c.input)
    records.update(connection.execute(counted).all())
    return records


def _broken_inputs(connection: sa.Connection, run: str) -> set[str]:
    is_left = branches.c.state.not_in([BranchState.DONE, BranchState.SKIPPED])
    broken = set(connection.scalars(sa.select(branches.c.input).where(branches.c.run == run, is_left).distinct()))
    return broken | {short.input for short in short_lists(connection, run)}


def _unsteady_inputs(connection: sa.Connection, run: str) -> dict[str, str]:
    query = (
        sa.select(notes.c.input, sa.func.min(notes.c.text).label("reason"))
        .where(notes.c.run == run, notes.c.kind == NoteKind.UNSTEADY)
        .group_by(notes.c.input)
    )
    return {row.input: row.reason for row in connection.execute(query)}


def _shortfall(connection: sa.Connection, plan: Plan, report: Report) -> Shortfall | None:
    if plan.limit and report.records >= plan.limit:
        return Shortfall.LIMIT_REACHED
    if report.failed or report.unfinished or report.short_lists:
        return Shortfall.INCOMPLETE
    has_cut_list = sa.exists().where(notes.c.run == plan.run, notes.c.kind == NoteKind.CUT)
    if connection.scalar(sa.select(has_cut_list)):
        return Shortfall.LIST_CUT
    return None


def _read_skips(connection: sa.Connection, run: str) -> _Skips:
    query = sa.select(*branches.c["input", "label", "reason", "parent", "engine"]).where(
        branches.c.run == run,
        branches.c.state == BranchState.SKIPPED,
        branches.c.reason.not_in(_HARMLESS_SKIPS),
    )
    skips = _Skips(links={}, inputs=set())
    for branch in connection.execute(query):
        if branch.parent is None:
            skips.inputs.add(branch.input)
        # A link to another site never gave a record, but a page that now redirects there may have.
        was_opened = bool(branch.engine)
        if was_opened or branch.reason not in _FOREIGN_SKIPS:
            skips.links.setdefault(branch.input, set()).add(skip_digest(branch.label, branch.reason))
    return skips


def _inputs_with_new_skips(connection: sa.Connection, run: sa.Row[Any], skipped: dict[str, set[str]]) -> set[str]:
    """Those that skipped a link which their previous run did not."""
    of_input = (run_inputs.c.model == run.model) & (run_inputs.c.input == sa.bindparam("name"))
    previous_run = (
        sa.select(run_inputs.c.skips)
        .where(of_input, run_inputs.c.as_of < run.as_of)
        .order_by(run_inputs.c.as_of.desc())
        .limit(1)
    )
    inputs = set()
    for name, links in skipped.items():
        previous = connection.execute(previous_run, {"name": name}).first()
        if previous and not links.issubset(previous.skips or ()):
            inputs.add(name)
    return inputs


def write_coverage(connection: sa.Connection, plan: Plan, run: sa.Row[Any], coverage: Coverage) -> None:
    """Note for each input, and for the run, whether it lets go of the records that it did not find."""
    removes = coverage.allows_removals(plan)

    def row_of(name: str) -> _RunInput:
        covered = coverage.of_input(name)
        return _RunInput(
            model=run.model,
            input=name,
            as_of=run.as_of,
            run=run.id,
            records=coverage.records[name],
            releases=removes and covered is InputCoverage.COMPLETE,
            unsteady=removes and covered is InputCoverage.UNSTEADY,
            skips=sorted(coverage.skips.get(name, ())) or None,
        )

    connection.execute(run_inputs.delete().where(run_inputs.c.run == run.id))
    copy_rows(connection, run_inputs.fullname, _RunInput._fields, map(row_of, coverage.records))
    this_run = runs.update().where(runs.c.id == run.id)
    connection.execute(this_run.values(drops_inputs=removes and run.own_inputs, unsteady=bool(coverage.unsteady)))
