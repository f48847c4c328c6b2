"""The checks on a run's records. Each gives a sentence on what looks wrong."""

import json
from statistics import median_high
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.judging.coverage import Coverage
from pagemodel.store.judging.report import Account
from pagemodel.store.ledger.staged_records import winners
from pagemodel.store.tables import branches, run_inputs, runs

RECENT_RUNS = 5
_USUAL_DROP, _USUAL_FROM = 0.5, 20
_EMPTY: tuple[object, ...] = (None, "", [], {})


def fill_shares(connection: sa.Connection, plan: Plan) -> dict[str, float]:
    """For each field of `min_fill`, the share of the records that have a value in it."""
    filled = dict.fromkeys(plan.model.checks.min_fill, 0)
    if not filled:
        return {}
    total = 0
    for text in connection.scalars(sa.select(winners(plan).subquery().c.data).execution_options(yield_per=5000)):
        record, total = json.loads(text), total + 1
        for name in filled:
            filled[name] += record.get(name) not in _EMPTY
    return {name: count / total for name, count in filled.items()} if total else {}


def check_records(plan: Plan, account: Account, fill: dict[str, float], earlier_fill: dict[str, float]) -> list[str]:
    """`min_records` and `min_fill`, which need no history."""
    model, doubts = plan.model, []
    if account.records < min(model.min_records, plan.limit or model.min_records):
        found = "1 record is" if account.records == 1 else f"{account.records:,} records are"
        doubts.append(f"{found} fewer than `min_records` ({model.min_records:,})")
    for name, share in fill.items():
        if share < (least := model.checks.min_fill[name]):
            story = f"{name} is filled in {_percent(share)} of records"
            if name in earlier_fill:
                story = f"{name} was filled in {_percent(earlier_fill[name])} of records, now {_percent(share)}"
            doubts.append(f"{story} (`min_fill` is {least * 100:g}%)")
    return doubts


def _percent(share: float) -> str:
    """Rounded down, so that a near miss does not read as a pass."""
    return f"{int(share * 100 + 1e-9)}%"


def _good_runs(run: sa.Row[Any]) -> sa.ColumnElement[bool]:
    return sa.and_(
        runs.c.model == run.model, runs.c.as_of < run.as_of, runs.c.status == "success", runs.c.record_limit.is_(None)
    )


def earlier_fill(connection: sa.Connection, run: sa.Row[Any]) -> dict[str, float]:
    query = sa.select(runs.c.fill).where(_good_runs(run), runs.c.fill.is_not(None))
    return connection.scalar(query.order_by(runs.c.as_of.desc()).limit(1)) or {}


def check_drop(connection: sa.Connection, plan: Plan, run: sa.Row[Any], coverage: Coverage, *, red: bool) -> list[str]:
    """`max_drop`, over the inputs that earlier good runs had too. In a red run, failures explain their own inputs."""
    if plan.limit or (plan.model.checks.max_drop is None and plan.model.incremental):
        return []
    usual = _usual_counts(connection, run)
    compared = [name for name in usual if not (red and name in coverage.broken)]
    before, now = sum(usual[name] for name in compared), sum(coverage.records[name] for name in compared)
    return _doubt_drop(
        plan, before, now, f"recent runs had {before:,} records for the same inputs, this one has {now:,}"
    )


def check_shrinking(plan: Plan, run: sa.Row[Any], before: int, after: int) -> list[str]:
    """`max_drop`, over the model's stored records before and after a publish, whatever became of the inputs."""
    before -= (run.added or 0) - (run.removed or 0)  # what the run has published in part already
    return _doubt_drop(plan, before, after, f"it would shrink the stored records from {before:,} to {after:,}")


def _doubt_drop(plan: Plan, before: int, after: int, story: str) -> list[str]:
    most = plan.model.checks.max_drop
    if most is None and before < _USUAL_FROM:
        return []
    most = _USUAL_DROP if most is None else most
    if after >= before or before - after <= most * before + 1e-9:
        return []
    return [f"{story} (`max_drop` is {most * 100:g}%)"]


def _usual_counts(connection: sa.Connection, run: sa.Row[Any]) -> dict[str, int]:
    """For each input of the run, the median of its recent good runs. An accepted run starts the count anew."""
    roots = (
        sa.select(branches.c.input).where(branches.c.run == run.id, branches.c.parent.is_(None)).distinct().subquery()
    )
    recent = (
        sa.select(run_inputs.c.records, run_inputs.c.as_of, runs.c.accepted_at)
        .join(runs, runs.c.id == run_inputs.c.run)
        .where(run_inputs.c.model == run.model, run_inputs.c.input == roots.c.input, _good_runs(run))
        .order_by(run_inputs.c.as_of.desc())
        .limit(RECENT_RUNS)
        .lateral()
    )
    counts: dict[str, list[int]] = {}
    query = sa.select(roots.c.input, recent.c.records, recent.c.accepted_at).join(recent, sa.true())
    for name, count, accepted in connection.execute(query.order_by(recent.c.as_of)):
        counts[name] = [count] if accepted else [*counts.get(name, ()), count]
    return {name: median_high(recent_counts) for name, recent_counts in counts.items()}
