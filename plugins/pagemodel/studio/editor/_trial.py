"""Runs a draft over more pages as a run would, so that no item comes twice and a list's end is judged."""

from collections import Counter
from collections.abc import Awaitable, Callable
from enum import IntEnum

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.choices import PageOfList
from pagemodel.crawl.branches.cursor import Skipped
from pagemodel.crawl.branches.interpreter import BranchFailed
from pagemodel.crawl.branches.outcome import BranchState
from pagemodel.page.errors import BrowserLost
from pagemodel.studio.editor._reading import Harvest, with_one_yield
from pagemodel.studio.editor._walker import Stop, Walk, Walker

Progress = Callable[[str], Awaitable[None]]

MOST_OPENED = 20  # links and clicked items, however far the list is walked


class Turn(IntEnum):
    """What a branch does with its turn. A list is walked first, since leaving it may take a replay to undo."""

    PAGE = 0
    OPENING = 1

    @classmethod
    def of(cls, branch: Branch) -> "Turn":
        return cls.PAGE if isinstance(branch.choice, PageOfList) else cls.OPENING


class Trial:
    """The steps of a walk, run for other choices than its own. It can be stopped, and go on later."""

    def __init__(self, walker: Walker, walk: Walk) -> None:
        self._walker = walker
        self.harvest = Harvest()
        self.turns = Counter[Turn]()
        self.is_broken = False  # whether a page of a list has failed, so that those after it are unknown
        start, sequence = walk.from_first_choice()
        first = start.branch.copy()
        first.node = walker.stage.context.program.add(*with_one_yield(sequence)).id
        self._start: Stop | None = Stop(first, start.view)
        self._waiting: list[Branch] = []
        self._listed: set[str] = set()

    def waiting(self, turn: Turn) -> int:
        return sum(Turn.of(branch) is turn for branch in self._waiting)

    @property
    def can_go_on(self) -> bool:
        return self._next(pages=max(self.turns.values(), default=0) + 1) is not None

    async def go_on(self, pages: int, progress: Progress) -> None:
        """Until that many pages of lists have been read, and as many links."""
        if self._start:
            await self._run(self._start)
            self._start = None
        while branch := self._next(pages):
            await progress(f"Reading page {self.turns.total() + 1:,}. Records so far: {len(self.harvest.records):,}")
            await self._run(Stop(branch))
            self._waiting.remove(branch)
            self.turns[Turn.of(branch)] += 1

    def _next(self, pages: int) -> Branch | None:
        """The first link of every page comes before the second of any."""
        most = {Turn.PAGE: pages, Turn.OPENING: min(pages, MOST_OPENED)}
        allowed = [branch for branch in self._waiting if self.turns[Turn.of(branch)] < most[Turn.of(branch)]]
        return min(allowed, key=lambda branch: (Turn.of(branch), branch.order[-1:], branch.order), default=None)

    async def _run(self, stop: Stop) -> None:
        cursor = self._walker.cursor_at(stop)
        try:
            await self._walker.stage.advance(cursor)
        except Skipped:
            return
        except BranchFailed as failed:
            if isinstance(failed.error, BrowserLost):
                raise failed.error from None
            self.harvest.failures[stop.branch.order] = failed.failure
            self.is_broken |= Turn.of(stop.branch) is Turn.PAGE
            return
        self.harvest.add(cursor.outcome)
        for entry in cursor.outcome.children:
            if entry.state in BranchState.unfinished() and entry.branch.id not in self._listed:
                self._listed.add(entry.branch.id)
                self._waiting.append(entry.branch)
