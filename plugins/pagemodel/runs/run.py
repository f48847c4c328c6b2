"""A run that has begun, as one process holds it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.branches.outcome import Failure
from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.ledger import Assignment
from pagemodel.crawl.plan import Plan
from pagemodel.store.judging.report import read_failures
from pagemodel.store.ledger.articles import complete_articles
from pagemodel.store.ledger.encryption import Seal
from pagemodel.store.ledger.sql_ledger import SqlLedger
from pagemodel.store.ledger.staged_records import run_records, winners
from pagemodel.store.ledger.stages import Batch, assign_batches, assignment_of


@dataclass(frozen=True, kw_only=True)
class Run:
    """A plan with the ledger that holds its branches. Whoever opened the database closes it."""

    plan: Plan
    database: sa.Engine
    seal: Seal
    is_saved: bool = True  # else the database is a scratch file

    @property
    def id(self) -> str:
        return self.plan.run

    @cached_property
    def ledger(self) -> SqlLedger:
        return SqlLedger(self.database, self.plan, self.seal)

    @cached_property
    def stages(self) -> int:
        """Their number in the model as the run began with it. The file may have changed since."""
        return len(Program(self.plan.model).stages())

    def assign(self, stage: int) -> list[Batch]:
        """Share out the waiting branches among the tasks of a stage, which is counted from 0."""
        return assign_batches(self.database, self.plan, stage, last_stage=stage + 1 >= self.stages)

    def assignment(self, task: str, *, alone: bool) -> Assignment:
        """The share of a task such as `2.5`, the fifth of the second stage. `alone`: no later task will come."""
        stage_number = int(task.partition(".")[0])
        return assignment_of(self.database, self.plan, task, last_stage=alone or stage_number >= self.stages)

    def complete_records(self) -> None:
        """Add what only the whole run tells. It is due when the work ends, for whoever reads them before a publish."""
        with self.database.begin() as connection:
            complete_articles(connection, self.plan)

    def records(self) -> Iterator[dict[str, Any]]:
        """Those found so far, in page order."""
        return run_records(self.database, self.plan)

    def has_records(self) -> bool:
        with self.database.connect() as connection:
            return connection.execute(winners(self.plan).limit(1)).first() is not None

    def failures(self, task: str | None = None) -> Iterator[tuple[str, Failure]]:
        """Each failed branch's id and failure, in page order."""
        return read_failures(self.database, self.plan, task)
