"""A worker: runs its share of a run's branches side by side, and saves what they give as it goes."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from pagemodel.crawl.branches.branch import Branch, order_bytes
from pagemodel.crawl.branches.outcome import Entry, Outcome
from pagemodel.crawl.branches.retries import Retrier
from pagemodel.crawl.context import Context, Surroundings
from pagemodel.crawl.engines.dispatcher import Engines
from pagemodel.crawl.ledger import Assignment, Ledger, News
from pagemodel.crawl.plan import Plan
from pagemodel.crawl.strategy import Frontier

Result = TypeVar("Result")

_SAVE_SECONDS = 0.5  # the most work that a crash can lose
_BRANCHES_PER_PAGE = 32  # held in memory for each page in flight; the rest wait in the ledger, for any worker
_MOST_UNSAVED = 2000

log = logging.getLogger("pagemodel")


class RunStopped(Exception):
    """The run went past one of its limits, or was told to stop. Its unfinished branches stay pending."""


@dataclass
class Progress:
    """Of this worker alone."""

    done: int = 0
    failed: int = 0
    skipped: int = 0
    waiting: int = 0
    records: int = 0


class Worker:
    def __init__(
        self,
        plan: Plan,
        ledger: Ledger,
        surroundings: Surroundings,
        assignment: Assignment,
        on_outcome: Callable[[Outcome], None] = lambda _: None,
    ) -> None:
        self._plan, self._ledger, self._surroundings, self._assignment = plan, ledger, surroundings, assignment
        self._on_outcome = on_outcome
        self._pages = surroundings.pages or plan.model.site.concurrency
        self._window = self._pages * _BRANCHES_PER_PAGE
        self._thread = ThreadPoolExecutor(1, "ledger")
        self._frontier = Frontier(surroundings.strategy)
        self._running: set[asyncio.Task[None]] = set()
        self._unsaved: list[Outcome] = []
        self._held: set[str] = set()
        self._known: dict[str, tuple[int, ...]] = {}  # a crawl's pages, with the first order each was offered in
        self._news = News()
        self._reported_distrust: set[str] = set()
        self.progress = Progress()
        self.sessions: set[str] = set()  # WebDriver's, for whoever has to close them from outside

    async def _call(self, function: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        return await asyncio.wrap_future(self._thread.submit(function, *arguments, **options))

    async def _seen(self, keys: Sequence[str]) -> set[str]:
        return await self._call(self._ledger.seen, keys)

    async def run(self) -> None:
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(self._thread.shutdown)
            context = Context(self._plan, self._surroundings, self._seen, records=self._plan.records_archive)
            context.has_history = self._ledger.has_history
            self._recorder = context.recorder
            stack.push_async_callback(context.close)
            for session in await self._call(self._ledger.enlist, self._assignment):
                await asyncio.to_thread(self._surroundings.webdriver().end_session, session)
            stack.push_async_callback(self._call, self._ledger.leave, self._assignment)
            self._engines = Engines(context, self._pages, self.sessions)
            self._retrier = Retrier(context, self._engines)
            stack.push_async_callback(self._save)
            stack.push_async_callback(self._engines.close)
            stack.push_async_callback(self._cancel_running)
            await self._work()

    async def _cancel_running(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _work(self) -> None:
        syncing: asyncio.Task[None] | None = None
        next_sync = 0.0
        self._wake = asyncio.Event()
        self._may_have_more = True
        try:
            while True:
                if syncing and syncing.done():
                    syncing.result()
                    syncing = None
                for task in [task for task in self._running if task.done()]:
                    self._running.discard(task)
                    task.result()
                # Once there may be enough records, the ledger has to say so before another branch starts.
                enough = self._plan.limit is not None and self.progress.records >= self._plan.limit
                eager = enough and bool(self._unsaved)
                hungry = self._may_have_more and len(self._frontier) < self._window // 2
                if syncing is None and (eager or hungry or time.monotonic() > next_sync):
                    syncing, next_sync = asyncio.create_task(self._sync()), time.monotonic() + _SAVE_SECONDS
                    syncing.add_done_callback(lambda _: self._wake.set())
                if not (enough and syncing) and len(self._unsaved) < _MOST_UNSAVED:
                    self._start_branches()
                if not (self._running or self._frontier or syncing) and not await self._find_work():
                    return
                if self._running or syncing:
                    timer = asyncio.get_running_loop().call_later(_SAVE_SECONDS, self._wake.set)
                    await self._wake.wait()
                    timer.cancel()
                    self._wake.clear()
        finally:
            if syncing:
                await asyncio.gather(syncing, return_exceptions=True)

    def _start_branches(self) -> None:
        limit, cutoff = self._plan.limit, self._news.cutoff
        room = self._engines.room
        routes = self._engines.open_routes if len(self._running) < room else []
        while self._frontier and len(self._running) < room:
            # Under a limit, the pages after those that are enough aren't walked ahead.
            branch = self._frontier.pop([] if limit and self.progress.waiting > limit else routes)
            if branch.route and routes:
                routes.remove(max(routes, key=branch.route.shared_moves))
            if cutoff is not None and order_bytes(branch.order) > cutoff:
                self._finish(Outcome(Entry(branch, "skipped", "limit")))
                continue
            task = asyncio.create_task(self._run(branch))
            task.add_done_callback(lambda _: self._wake.set())
            self._running.add(task)

    async def _run(self, branch: Branch) -> None:
        self._finish(await self._retrier.run(branch))

    def _finish(self, outcome: Outcome) -> None:
        self._held.discard(outcome.entry.branch.id)
        outcome.children = [entry for entry in outcome.children if self._is_news(entry)]
        for entry in outcome.children:
            if entry.state == "pending" and self._keeps(entry.branch):
                self._held.add(entry.branch.id)
                self._frontier.add(entry.branch)
        progress = self.progress
        for entry in (outcome.entry, *outcome.children):
            progress.done += entry.state == "done"
            progress.failed += entry.state == "failed"
            progress.skipped += entry.state == "skipped"
            progress.waiting += entry.state in ("pending", "waiting")
        progress.waiting = max(0, progress.waiting - 1)
        progress.records += len(outcome.records)
        self._unsaved.append(outcome)
        self._on_outcome(outcome)

    def _is_news(self, entry: Entry) -> bool:
        """Most links of a crawl have been offered before."""
        if not entry.level:
            return True
        branch = entry.branch
        if (order := self._known.get(branch.id)) is not None and order <= branch.order:
            return False
        self._known[branch.id] = branch.order
        return True

    def _keeps(self, branch: Branch) -> bool:
        assignment = self._assignment
        if assignment.hands_off and branch.stage > assignment.stage and not branch.tries:
            return False
        # One that needs its page back is cheap only here, where that page is open.
        if len(self._frontier) < self._window or branch.route is not None or "number" in (branch.choice or ()):
            return True
        self._may_have_more = True
        return False

    async def _save(self) -> None:
        outcomes, self._unsaved = self._unsaved, []
        distrusted = self._engines.distrusted - self._reported_distrust
        self._reported_distrust |= distrusted
        archived = self._recorder.take() if self._recorder else b""
        saving = self._call(
            self._ledger.save, self._assignment, outcomes, set(self._held), set(self.sessions), distrusted, archived
        )
        self._news = await asyncio.shield(saving)
        self._engines.distrusted |= self._news.distrusted

    async def _sync(self) -> None:
        hungry = self._may_have_more and len(self._frontier) < self._window // 2
        self._may_have_more &= not hungry
        await self._save()
        self._check_limits()
        if hungry or not self._frontier:
            count = self._window - len(self._frontier)
            branches = (await self._call(self._ledger.take, self._assignment, count, idle=False)).branches
            self._may_have_more |= len(branches) == count
            self._hold(branches)

    async def _find_work(self) -> bool:
        while True:
            await self._save()
            self._check_limits()
            refill = await self._call(self._ledger.take, self._assignment, self._window, idle=True)
            self._hold(refill.branches)
            self._may_have_more = len(refill.branches) == self._window
            if self._engines.distrusted:
                self._known.clear()  # what was taken back has to be offered again
            if refill.branches or not refill.more_to_come:
                return bool(refill.branches)
            await asyncio.sleep(0.25)

    def _hold(self, branches: list[Branch]) -> None:
        for branch in branches:
            self._held.add(branch.id)
            self._frontier.add(branch)

    def _check_limits(self) -> None:
        limits = self._plan.model.limits
        if self._news.stopped:
            raise RunStopped("the run was stopped")
        if self._news.branches > limits.branches:
            raise RunStopped(
                f"the run has more than {limits.branches:,} branches; narrow it, or raise `limits.branches`"
            )
        if (datetime.now(UTC) - self._plan.started).total_seconds() > limits.time:
            raise RunStopped(f"the run took more than {limits.time:g}s; narrow it, or raise `limits.time`")
