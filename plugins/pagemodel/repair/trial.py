"""Runs a model on a few pages of each step, with its own engine and politeness, and saves nothing."""

import asyncio
from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.outcome import BranchState, Failure, Outcome, Record, Sample
from pagemodel.crawl.branches.patience import ShortPatience
from pagemodel.crawl.branches.samples import Sampler
from pagemodel.crawl.context import Surroundings
from pagemodel.crawl.plan import Input, Terms
from pagemodel.crawl.session import Session
from pagemodel.store.ledger.samples import MOST_PER_STEP

TURNS_PER_STEP = 12


@dataclass
class Trial:
    """What a model gave on a few of its pages."""

    records: list[dict[str, Any]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    whole: bool = True  # it left out no branch


class Differences(NamedTuple):
    """How many of a trial's records are as in the good run, and how many are not."""

    same: int
    changed: int
    new: int


def count_differences(compared: Sequence[tuple[object, object]]) -> Differences:
    """Counts pairs of an old record, or None, and the trial's."""
    same = sum(old == now for old, now in compared)
    new = sum(old is None for old, _ in compared)
    return Differences(same=same, changed=len(compared) - same - new, new=new)


class BranchQueue:
    """The branches that a trial has yet to run: a few for each step, and each link to a known URL."""

    def __init__(self, known_urls: Collection[str]) -> None:
        self.left_out_any = False
        self._unmet_urls = set(known_urls)
        self._admitted: set[str] = set()
        self._turns: Counter[int | None] = Counter()  # by step
        self._waiting: deque[Branch] = deque()

    def offer(self, branches: Iterable[Branch]) -> None:
        for branch in branches:
            if branch.id in self._admitted:
                continue
            if branch.link in self._unmet_urls:
                self._unmet_urls.remove(branch.link)
            elif self._turns[branch.node] < TURNS_PER_STEP:
                self._turns[branch.node] += 1
            else:
                self.left_out_any = True
                continue
            self._admitted.add(branch.id)
            self._waiting.append(branch)

    def take(self, most: int) -> list[Branch]:
        count = min(most, len(self._waiting))
        return [self._waiting.popleft() for _ in range(count)]


async def run_trial(terms: Terms, inputs: Sequence[Input], surroundings: Surroundings, known: Collection[str]) -> Trial:
    """Runs the trial. Links to the `known` URLs are always followed: only there can old and new be compared."""
    pages = terms.model.site.concurrency
    queue = BranchQueue(known)
    outcomes: list[Outcome] = []
    async with Session(terms, surroundings, pages=pages) as session:
        context = session.context
        context.sampler = Sampler(context.program, context.secrets.redact, TURNS_PER_STEP + MOST_PER_STEP)
        context.patience = ShortPatience()
        queue.offer(session.first_branches(inputs))
        while wave := queue.take(pages):
            for outcome in await _run_side_by_side(session, wave):
                outcomes.append(outcome)
                queue.offer(entry.branch for entry in outcome.children if entry.state in BranchState.unfinished())
    return _summed_up(outcomes, whole=not queue.left_out_any)


async def _run_side_by_side(session: Session, branches: list[Branch]) -> list[Outcome]:
    tasks = [asyncio.create_task(session.run_with_retries(branch)) for branch in branches]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _summed_up(outcomes: list[Outcome], *, whole: bool) -> Trial:
    trial = Trial(whole=whole)
    records: list[Record] = []
    for outcome in outcomes:
        records += outcome.records
        trial.samples += outcome.samples
        trial.failures += [entry.failure for entry in (outcome.entry, *outcome.children) if entry.failure]
    records.sort(key=lambda record: (record.order, record.number))
    trial.records = [record.data for record in records]
    return trial
