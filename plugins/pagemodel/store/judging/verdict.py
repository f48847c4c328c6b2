"""How a run went."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.judging.checks import check_records, fill_shares
from pagemodel.store.judging.report import Account, read_account

Status = Literal["success", "failed", "held"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str
    account: Account
    published: bool = False
    added: int = 0
    changed: int = 0
    removed: int = 0


def judge_unsaved(engine: sa.Engine, plan: Plan, stopped: str | None = None) -> Verdict:
    """By the checks that need no history. It writes nothing."""
    with engine.connect() as connection:
        account = read_account(connection, plan)
        problems = [
            *faults_of(plan, account, stopped),
            *check_records(plan, account, fill_shares(connection, plan), {}),
        ]
    return Verdict("failed" if problems else "success", "; ".join(problems), account)


def faults_of(plan: Plan, account: Account, stopped: str | None) -> list[str]:
    return [*([stopped] if stopped else []), *account.faults(plan)]


def summary(plan: Plan, verdict: Verdict) -> dict[str, Any]:
    """What consumers are told of a run."""
    counts = {"added": verdict.added, "changed": verdict.changed, "removed": verdict.removed}
    run = {"model": plan.model.name, "run": plan.run, "status": verdict.status, "published": verdict.published}
    return run | {"records": verdict.account.records} | counts
