"""The checks on a run's records. Each gives its doubts: a sentence on each thing that looks wrong."""

import json
from statistics import median_high
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.judging.coverage import Coverage
from pagemodel.store.judging.report import Report
from pagemodel.store.kinds import RunStatus
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import branches, run_inputs, runs

RECENT_RUNS = 5
_DEFAULT_MAX_DROP = 0.5
_FEWEST_FOR_DEFAULT_DROP = 20  # records; fewer swing too widely
_ROUNDING_ERROR = 1e-9
_EMPTY: tuple[object, ...] = (None, "", [], {})


def fill_shares(connection: sa.Connection, plan: Plan) -> dict[str, float]:
    """For each field of `min_fill`, the share of the records that have a value in it."""
    filled = dict.fromkeys(plan.model.checks.min_fill, 0)
    if not filled:
        return {}
    total = 0
    texts = sa.select(winners(plan).subquery().c.data)
    for text in connection.scalars(texts.execution_options(yield_per=5000)):
        record = json.loads(text)
        total += 1
        for name in filled:
            if record.get(name) not in _EMPTY:
                filled[name] += 1
    if not total:
        return {}
    return {name: count / total for name, count in filled.items()}


def earlier_fill(connection: sa.Connection, run: sa.Row[Any]) -> dict[str, float]:
    """The `fill_shares` of the last good run that had any."""
    query = sa.select(runs.c.fill).where(_is_earlier_good_run(run), runs.c.fill.is_not(None))
    return connection.scalar(query.order_by(runs.c.as_of.desc()).limit(1)) or {}


def check_records(plan: Plan, report: Report, fill: dict[str, float], earlier_fill: dict[str, float]) -> list[str]:
    """The doubts of `min_records` and `min_fill`, which need no history."""
    return _check_count(plan, report.records) + _check_fill(plan, fill, earlier_fill)


def _check_count(plan: Plan, count: int) -> list[str]:
    least = plan.model.min_records
    if count >= min(least, plan.limit or least):
        return []
    found = "1 record is" if count == 1 else f"{count:,} records are"
    return [f"{found} fewer than `min_records` ({least:,})"]


def _check_fill(plan: Plan, fill: dict[str, float], earlier: dict[str, float]) -> list[str]:
    doubts = []
    for name, share in fill.items():
        least = plan.model.checks.min_fill[name]
        if share >= least:
            continue
        if name in earlier:
            finding = f"{name} was filled in {_percent(earlier[name])} of records, now {_percent(share)}"
        else:
            finding = f"{name} is filled in {_percent(share)} of records"
        doubts.append(f"{finding} (`min_fill` is {least * 100:g}%)")
    return doubts


def _percent(share: float) -> str:
    """The share rounded down, so that a near miss does not read as a pass."""
    return f"{int(share * 100 + _ROUNDING_ERROR)}%"


def check_drop(connection: sa.Connection, plan: Plan, run: sa.Row[Any], coverage: Coverage, *, red: bool) -> list[str]:
    """The doubts of `max_drop`, over the inputs that earlier good runs had too.

    In a `red` run, which has failed anyway, failures explain the drop of their own inputs.
    """
    if plan.limit:
        return []
    if plan.model.incremental and plan.model.checks.max_drop is None:
        return []
    usual = _usual_counts(connection, run)
    compared = set(usual)
    if red:
        compared -= coverage.broken
    before = sum(usual[name] for name in compared)
    now = sum(coverage.records[name] for name in compared)
    finding = f"recent runs had {before:,} records for the same inputs, this one has {now:,}"
    return _doubt_drop(plan, before, now, finding)


def check_shrinking(plan: Plan, run: sa.Row[Any], before: int, after: int) -> list[str]:
    """The doubts of `max_drop`, over the stored records before and after a publish, whatever became of the inputs."""
    published_already = (run.added or 0) - (run.removed or 0)  # by this run, before it was mended
    before -= published_already
    return _doubt_drop(plan, before, after, f"it would shrink the stored records from {before:,} to {after:,}")


def _doubt_drop(plan: Plan, before: int, after: int, finding: str) -> list[str]:
    max_drop = plan.model.checks.max_drop
    if max_drop is None:
        if before < _FEWEST_FOR_DEFAULT_DROP:
            return []
        max_drop = _DEFAULT_MAX_DROP
    drop = before - after
    if drop <= 0 or drop <= max_drop * before + _ROUNDING_ERROR:
        return []
    return [f"{finding} (`max_drop` is {max_drop * 100:g}%)"]


def _is_earlier_good_run(run: sa.Row[Any]) -> sa.ColumnElement[bool]:
    return sa.and_(
        runs.c.model == run.model,
        runs.c.as_of < run.as_of,
        runs.c.status == RunStatus.SUCCESS,
        runs.c.record_limit.is_(None),
    )


def _usual_counts(connection: sa.Connection, run: sa.Row[Any]) -> dict[str, int]:
    """For each input of the run, the median of its recent good runs. An accepted run starts the count anew."""
    is_first_branch = (branches.c.run == run.id) & branches.c.parent.is_(None)
    inputs = sa.select(branches.c.input).where(is_first_branch).distinct().subquery()
    recent = (
        sa.select(run_inputs.c.records, run_inputs.c.as_of, runs.c.accepted_at)
        .join(runs, runs.c.id == run_inputs.c.run)
        .where(run_inputs.c.model == run.model, run_inputs.c.input == inputs.c.input, _is_earlier_good_run(run))
        .order_by(run_inputs.c.as_of.desc())
        .limit(RECENT_RUNS)
        .lateral()
    )
    query = sa.select(inputs.c.input, recent.c.records, recent.c.accepted_at).join(recent, sa.true())
    counts: dict[str, list[int]] = {}
    for name, count, accepted_at in connection.execute(query.order_by(recent.c.as_of)):
        if accepted_at or name not in counts:
            counts[name] = []
        counts[name].append(count)
    return {name: median_high(recent_counts) for name, recent_counts in counts.items()}
