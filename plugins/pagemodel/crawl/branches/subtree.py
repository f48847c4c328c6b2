"""Runs a branch and all that it leads to within one turn, as `collect` needs."""

import contextlib
from typing import Any

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.branches.cursor import Cursor, Skipped
from pagemodel.crawl.branches.outcome import BranchState, Entry, NoteKind, Outcome
from pagemodel.crawl.strategy import Frontier
from pagemodel.page.errors import Hopeless

MAX_COLLECTED = 100_000


class Subtree:
    """The branches under one, run one after the other. It does for them what the ledger does for a run."""

    def __init__(self, outer: Cursor, root: Branch) -> None:
        self._outer = outer
        self._root = root
        self._outcome = Outcome(Entry(root))
        self._frontier = Frontier(outer.context.surroundings.strategy)
        self._waiting: dict[str, Entry] = {}  # the later levels of a crawl
        self._known = {root.id}

    async def records(self) -> list[dict[str, Any]]:
        """Run them all, and give their records in page order."""
        self._frontier.add(self._root)
        while self._frontier:
            await self._run_next()
            self._take_children()
            if not self._frontier:
                self._start_next_level()
            if len(self._known) + len(self._outcome.records) > MAX_COLLECTED:
                raise Hopeless(f"`collect` takes {MAX_COLLECTED:,} branches and records at most")
        # A `max_pages` in here shortens one field, not the run.
        self._outer.outcome.notes += [note for note in self._outcome.notes if note.kind != NoteKind.CUT]
        in_order = sorted(self._outcome.records, key=lambda record: (record.order, record.number))
        return [record.data for record in in_order]

    async def _run_next(self) -> None:
        runner = self._outer.runner
        branch = self._frontier.pop(runner.open_routes)
        view = self._outer.view if branch is self._root else None
        with contextlib.suppress(Skipped):
            await runner.advance(Cursor(runner, branch.copy(), self._outcome, view, nested=True))

    def _take_children(self) -> None:
        for entry in self._outcome.children:
            id_ = entry.branch.id
            if entry.state == BranchState.WAITING:
                rival = self._waiting.get(id_, entry)
                self._waiting[id_] = min(rival, entry, key=lambda offer: offer.branch.order)
                continue
            if entry.state == BranchState.SKIPPED and id_ not in self._known:
                self._outer.outcome.children.append(entry)
            elif entry.state == BranchState.PENDING:
                self._frontier.add(entry.branch)
            self._known.add(id_)
        self._outcome.children.clear()

    def _start_next_level(self) -> None:
        self._waiting = {id_: entry for id_, entry in self._waiting.items() if id_ not in self._known}
        level = min((entry.level for entry in self._waiting.values()), default=0)
        for id_, entry in self._waiting.items():
            if entry.level == level:
                self._known.add(id_)
                self._frontier.add(entry.branch)
