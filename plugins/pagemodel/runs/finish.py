"""Ends a run: judges it from the ledger, and publishes it in one transaction."""

import json
from collections.abc import Collection
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.plan import ARCHIVE, Plan
from pagemodel.errors import UsageError
from pagemodel.store.database import reconnecting
from pagemodel.store.history.incoming import Publication
from pagemodel.store.history.key_change import OutdatedKey
from pagemodel.store.history.publisher import publish
from pagemodel.store.history.views import refresh_view
from pagemodel.store.incremental.delivered import note_delivered
from pagemodel.store.judging.checks import check_drop, check_records, earlier_fill, fill_shares
from pagemodel.store.judging.coverage import Coverage, read_coverage
from pagemodel.store.judging.report import Account, read_account
from pagemodel.store.judging.verdict import Verdict as Verdict
from pagemodel.store.judging.verdict import faults_of, summary
from pagemodel.store.ledger.retention import compact
from pagemodel.store.ledger.runs import read_run
from pagemodel.store.ledger.samples import forget_old_samples
from pagemodel.store.tables import runs

CHANNEL = "pagemodel"


def finish_run(engine: sa.Engine, plan: Plan, stopped: str | None = None) -> Verdict:
    """Safe to call again, also after failed branches were mended. `stopped` says why the crawl ended early."""
    return _finish(engine, plan, stopped, accept=False)


def accept_run(engine: sa.Engine, plan: Plan) -> Verdict:
    """Publish a run that a check held back."""
    with engine.connect() as connection:
        run = read_run(connection, plan.run)
    if run.status == "running":
        raise UsageError(f"the run {run.id} has not finished; only a run that a check held back can be accepted")
    if stored_verdict(run).published:
        raise UsageError(f"the run {run.id} is published already")
    if run.pruned_at:
        raise UsageError(f"the records of the run {run.id} were pruned; run the model again")
    return _finish(engine, plan, None, accept=True)


def stored_verdict(run: sa.Row[Any]) -> Verdict:
    # A run that published in part, and was held once it was mended, has finished since it published.
    published = run.published_at is not None and run.published_at == run.finished_at
    counts = (run.added or 0, run.changed or 0, run.removed or 0) if published else ()
    return Verdict(run.status, run.message or "", Account(**run.account or {}), published, *counts)


@reconnecting
def _finish(engine: sa.Engine, plan: Plan, stopped: str | None, *, accept: bool) -> Verdict:
    this = runs.c.id == plan.run
    with engine.begin() as connection:
        connection.execute(sa.text("SET LOCAL work_mem = '128MB'; SET LOCAL jit = off"))
        connection.execute(sa.select(runs.c.id).where(this).with_for_update())
        run = read_run(connection, plan.run)
        if run.compacted_at or run.pruned_at:
            return stored_verdict(run)
        account = read_account(connection, plan)
        if run.status != "running" and _is_judged_as(run, account) and stored_verdict(run).published:
            return stored_verdict(run)
        values = _judge_and_publish(connection, plan, run, account, faults_of(plan, account, stopped), accept=accept)
        connection.execute(
            runs.update().where(this).values(**values, account=asdict(account), finished_at=sa.func.now())
        )
        forget_old_samples(connection, plan.model.name)
        verdict = stored_verdict(read_run(connection, plan.run))
        connection.execute(sa.select(sa.func.pg_notify(CHANNEL, json.dumps(summary(plan, verdict)))))
        return verdict


def _judge_and_publish(
    connection: sa.Connection, plan: Plan, run: sa.Row[Any], account: Account, faults: list[str], *, accept: bool
) -> dict[str, Any]:
    """Gives the run's new values."""
    coverage, fill = read_coverage(connection, plan, run, account), fill_shares(connection, plan)
    doubts = check_records(plan, account, fill, earlier_fill(connection, run))
    doubts += check_drop(connection, plan, run, coverage, red=bool(faults))
    accepted = accept or (run.accepted_at is not None and _is_judged_as(run, account))
    if doubts and not accepted:
        return _withheld(faults, doubts)
    try:
        # What a run would do to the stored records is known only by doing it.
        with connection.begin_nested() as trial:
            done = publish(Publication(connection, plan, run), account, coverage)
            if done.doubts and not accepted:
                trial.rollback()
                return _withheld(faults, done.doubts)
    except OutdatedKey as error:
        if accept:
            raise
        return _withheld([*faults, str(error)], [])
    remarks = [*_why_kept(plan, coverage), *done.remarks, *refresh_view(connection, run.model)]
    remarks += note_delivered(connection, plan) if plan.model.incremental and plan.engine != ARCHIVE else []
    if not (faults or account.failed):
        compact(connection, plan.run)
    counts = f"{done.added:,} added, {done.changed:,} changed, {done.removed:,} removed"
    return {
        "status": "failed" if faults else "success",
        "message": "; ".join([*faults, counts, *remarks]),
        "added": done.added,
        "changed": done.changed,
        "removed": done.removed,
        "fill": fill or None,
        "published_at": sa.func.now(),
        "accepted_at": sa.func.now() if accept else run.accepted_at,
    }


def _is_judged_as(run: sa.Row[Any], account: Account) -> bool:
    return run.account is not None and Account(**run.account) == account


def _withheld(faults: list[str], doubts: list[str]) -> dict[str, Any]:
    return {"status": "failed" if faults else "held", "message": "; ".join(faults + doubts)}


def _why_kept(plan: Plan, coverage: Coverage) -> list[str]:
    if not plan.model.removes_missing:
        return []
    if coverage.partial:
        return [f"missing records are kept, as {coverage.partial}"]
    reasons = []
    if coverage.hidden:
        reasons.append(f"missing records of {_inputs(coverage.hidden)} are kept, as skipped links may hide them")
    if coverage.unsteady:
        kept = f"missing records of {_inputs(coverage.unsteady)} are kept until a second run misses them"
        reasons.append(f"{kept}, as they may have slid past the crawl ({min(coverage.unsteady.values())})")
    return reasons


def _inputs(names: Collection[str]) -> str:
    return f"{len(names):,} input{'s' * (len(names) > 1)}"
