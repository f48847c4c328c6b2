"""How a run went."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from pagemodel.crawl.plan import Plan
from pagemodel.store.judging.checks import check_records, fill_shares
from pagemodel.store.judging.report import Report, read_report
from pagemodel.store.kinds import RunStatus

Status = Literal["success", "failed", "held"]  # the values of `RunStatus` that a finished run can have


@dataclass(frozen=True)
class Verdict:
    """The judgement of a finished run: its status, the reasons for it, its report, and what it published."""

    status: Status
    message: str
    report: Report
    published: bool = False
    added: int = 0
    changed: int = 0
    removed: int = 0


def judge_unsaved(engine: sa.Engine, plan: Plan, stopped: str | None = None) -> Verdict:
    """The verdict by the checks that need no history. It publishes nothing."""
    with engine.connect() as connection:
        report = read_report(connection, plan)
        fill = fill_shares(connection, plan)
    problems = faults_of(plan, report, stopped) + check_records(plan, report, fill, earlier_fill={})
    if problems:
        return Verdict(RunStatus.FAILED.value, "; ".join(problems), report)
    return Verdict(RunStatus.SUCCESS.value, "", report)


def faults_of(plan: Plan, report: Report, stopped: str | None) -> list[str]:
    """Why the crawl is not good. `stopped` says why it ended early, if it did."""
    faults = report.faults(plan)
    if stopped:
        faults.insert(0, stopped)
    return faults


def summary(plan: Plan, verdict: Verdict) -> dict[str, Any]:
    """What consumers are told of a run."""
    return {
        "model": plan.model.name,
        "run": plan.run,
        "status": str(verdict.status),  # a webhook message's id is a digest, which would tell an enum from its value
        "published": verdict.published,
        "records": verdict.report.records,
        "added": verdict.added,
        "changed": verdict.changed,
        "removed": verdict.removed,
    }
