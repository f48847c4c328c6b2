"""A run, as each of its tasks holds it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import sqlalchemy as sa

from pagemodel.crawl.branches.program import Program
from pagemodel.crawl.plan import Plan
from pagemodel.store.database import reconnecting
from pagemodel.store.ledger.runs import read_plan
from pagemodel.store.ledger.sql_ledger import SqlLedger
from pagemodel.store.ledger.stages import Batch, deal, take_up
from pagemodel_operator import _connections


@dataclass
class Run:
    database: sa.Engine
    plan: Plan

    @classmethod
    def open(cls, run: str) -> Self:
        database = _connections.open_records()
        take_up(database, run)
        return cls(database, reconnecting(read_plan)(database, run))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.dispose()

    @cached_property
    def ledger(self) -> SqlLedger:
        return SqlLedger(self.database, self.plan, _connections.seal())

    @cached_property
    def stages(self) -> int:
        """Of the model as the run began with it. The DAG follows the file, which may have changed since."""
        return len(Program(self.plan.model).stages())

    def deal(self, stage: int) -> list[Batch]:
        return deal(self.database, self.plan, stage, last_stage=stage + 1 >= self.stages)
