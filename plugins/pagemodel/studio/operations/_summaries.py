"""A run in a few words, as lists show it."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from pagemodel.store.ledger.clock import seconds_taken
from pagemodel.store.tables import OWED, deliveries, runs

SUMMARY = sa.select(
    *runs.c["id", "model", "dag_run_id", "status", "message", "started_at", "finished_at"],
    *runs.c["took", "accepted_at"],
    *runs.c["added", "changed", "removed"],
    runs.c.account["records"].as_integer().label("records"),
    runs.c.account["failed"].as_integer().label("failed"),
    sa.and_(runs.c.own_inputs, runs.c.record_limit.is_(None)).label("whole"),
    sa.exists().where(deliveries.c.run == runs.c.id, OWED, deliveries.c.problem.is_not(None)).label("undelivered"),
)


class RunSummary(BaseModel):
    """A run as lists show it."""

    id: str
    model: str
    dag_run_id: str | None
    status: Literal["running", "success", "failed", "held"]
    message: str | None
    started_at: datetime
    finished_at: datetime | None
    accepted_at: datetime | None
    took: float | None = Field(description="Seconds at work, without the time that it lay stopped or held")
    records: int | None = Field(description="Null until the run has been judged")
    failed: int | None = Field(description="Branches")
    added: int | None = Field(description="Null unless the run has published; so are `changed` and `removed`")
    changed: int | None
    removed: int | None
    whole: bool = Field(description="Whether it ran the model's own inputs, with no limit")
    undelivered: bool = Field(description="Whether a delivery of it has failed, and is still owed")


class Unbegun(BaseModel):
    """A DAG run for which the ledger has no run."""

    dag_id: str
    dag_run_id: str
    state: str
    since: datetime


def summary_of(row: sa.Row[*tuple[Any, ...]]) -> RunSummary:
    return RunSummary.model_validate(row._asdict() | {"took": seconds_taken(row)})
