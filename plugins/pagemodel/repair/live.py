"""Proposes a repair with trials on the live site, within the budget that running crawls share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input, Terms
from pagemodel.crawl.secrets import Secrets
from pagemodel.model import Model
from pagemodel.repair.memory import Memory
from pagemodel.repair.proposals import Proposal, propose
from pagemodel.repair.trial import Trial, run_trial
from pagemodel.store.ledger.runs import whole_text_of
from pagemodel.store.ledger.session_budget import SessionBudget


def trial_terms(model: Model, last_run: sa.Row[Any], inputs: Sequence[Input], secrets: Secrets) -> Terms:
    """Gives the terms of a model's trials. Unless it was edited since, they use the engine of its last run."""
    engine = last_run.engine if whole_text_of(last_run) == model.whole_text else model.engine
    return Terms.from_now(model, engine, inputs, secrets)


async def propose_live(
    database: sa.Engine, terms: Terms, memory: Memory, inputs: Sequence[Input], surroundings: Surroundings
) -> Proposal:
    sharing = replace(surroundings, budget=partial(SessionBudget, database))

    async def try_out(model: Model) -> Trial:
        return await run_trial(replace(terms, model=model), inputs, sharing, memory.urls)

    return await propose(terms.model, memory, try_out)
