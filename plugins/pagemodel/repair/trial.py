"""Runs a model on a few pages of each step, with its own engine and manners, and saves nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.outcome import Failure, Record, Sample
from pagemodel.crawl.branches.retries import Retrier
from pagemodel.crawl.branches.samples import Sampler
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.plan import Input, Plan, first_branches
from pagemodel.store.ledger.samples import MOST_PER_STEP

TURNS_PER_STEP = 12


@dataclass
class Trial:
    records: list[dict[str, Any]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    whole: bool = True  # it left out no branch


async def _nothing_is_seen(_: Sequence[str]) -> set[str]:
    return set()


async def run_trial(plan: Plan, inputs: Sequence[Input], surroundings: Surroundings, known: Collection[str]) -> Trial:
    """Links to the `known` URLs are always followed: only there can old and new be compared."""
    context = Context(plan, surroundings, _nothing_is_seen)
    context.sampler = Sampler(context.program, context.secrets.redact, TURNS_PER_STEP + MOST_PER_STEP)
    pages = plan.model.site.concurrency
    engines = Engines(context, pages, set())
    retrier, trial, records = Retrier(context, engines), Trial(), list[Record]()
    waiting, met, turns = deque[Branch](), set[str](), Counter[int | None]()

    def offer(branch: Branch) -> None:
        is_known = (url := branch.link) in known and url not in met
        if branch.id in met or (turns[branch.node] >= TURNS_PER_STEP and not is_known):
            trial.whole &= branch.id in met
            return
        met.update((branch.id, url or ""))
        turns[branch.node] += not is_known
        waiting.append(branch)

    async with AsyncExitStack() as stack:
        stack.push_async_callback(context.close)
        stack.push_async_callback(engines.close)
        for branch in first_branches(plan.model, inputs, context.secrets):
            offer(branch)
        while waiting:
            wave = [waiting.popleft() for _ in range(min(pages, len(waiting)))]
            tasks = [asyncio.create_task(retrier.run(branch)) for branch in wave]
            try:
                outcomes = await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            for outcome in outcomes:
                records += outcome.records
                trial.samples += outcome.samples
                for entry in (outcome.entry, *outcome.children):
                    trial.failures += [entry.failure] if entry.failure else []
                    if entry.state in ("pending", "waiting"):
                        offer(entry.branch)
    trial.records = [record.data for record in sorted(records, key=lambda record: (record.order, record.number))]
    return trial
