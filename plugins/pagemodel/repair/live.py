"""Proposes a repair with trials on the live site, within the budget that running crawls share."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input, Plan, origins_of
from pagemodel.crawl.secrets import Secrets
from pagemodel.model import Model
from pagemodel.repair.memory import Memory
from pagemodel.repair.proposals import Proposal, propose
from pagemodel.repair.trial import run_trial
from pagemodel.store.ledger.budget import SharedBudget, withdraw_pace


def trial_plan(model: Model, last: sa.Row[Any], inputs: Sequence[Input], secrets: Secrets) -> Plan:
    """`last` is the model's last run."""
    day = datetime.now(ZoneInfo(model.timezone)).date()
    engine = last.engine if last.model_text == model.text else model.engine
    return Plan(
        f"repair-{token_hex(6)}", model, engine, day, datetime.now(UTC), origins_of(model, inputs, day, secrets)
    )


async def propose_live(
    database: sa.Engine, plan: Plan, memory: Memory, inputs: Sequence[Input], surroundings: Surroundings
) -> Proposal:
    sharing = replace(surroundings, budget=lambda: SharedBudget(database, plan.run))
    try:
        return await propose(
            plan.model, memory, lambda tried: run_trial(replace(plan, model=tried), inputs, sharing, memory.urls)
        )
    finally:
        withdraw_pace(database, plan.run)
