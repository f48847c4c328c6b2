"""A site's budget: pages in flight, the time between them, and pauses that the site asked for."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import NamedTuple, Protocol

from pagemodel.page.errors import Hopeless

_MAX_PAUSE_SECONDS = 900


def refuse_long_pause(seconds: float, url: str | None = None) -> None:
    """A pause that is too long to sit out is a block, also for those who were already waiting for their turn."""
    if seconds > _MAX_PAUSE_SECONDS:
        raise Hopeless(f"the site blocks this crawl for another {seconds / 60:.0f} minutes (Retry-After)", url)


class Pace(NamedTuple):
    """How hard a crawl may press a site."""

    concurrency: int
    interval: float  # seconds from one page to the next


class Budget(Protocol):
    """The keeper of turns at sites, for one worker alone or shared between all."""

    def turn(self, site: str, pace: Pace, *, spaced: bool, alone: bool = False) -> AbstractAsyncContextManager[None]:
        """Hold one of the site's slots (all, if `alone`), once its rate (if `spaced`) and any pause allow."""

    async def pause(self, site: str, seconds: float) -> None: ...

    async def close(self) -> None: ...


class LocalBudget:
    """A budget in memory, for a run that has the site to itself."""

    def __init__(self) -> None:
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._doors: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._next: defaultdict[str, float] = defaultdict(float)
        self._resume: defaultdict[str, float] = defaultdict(float)

    @asynccontextmanager
    async def turn(self, site: str, pace: Pace, *, spaced: bool, alone: bool = False) -> AsyncIterator[None]:
        if site not in self._slots:
            self._slots[site] = asyncio.Semaphore(pace.concurrency)
        slots = self._all_slots(site, pace) if alone else self._slots[site]
        async with slots:
            async with self._queues[site]:
                while (wait := self._seconds_to_wait(site, spaced=spaced)) > 0.001:
                    refuse_long_pause(self._resume[site] - time.monotonic())
                    await asyncio.sleep(wait)
                if spaced:
                    self._next[site] = max(self._next[site], time.monotonic()) + pace.interval
            yield

    def _seconds_to_wait(self, site: str, *, spaced: bool) -> float:
        start = self._resume[site]
        if spaced:
            start = max(start, self._next[site])
        return start - time.monotonic()

    @asynccontextmanager
    async def _all_slots(self, site: str, pace: Pace) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            async with self._doors[site]:  # two that each hold some of the slots would wait for ever
                for _ in range(pace.concurrency):
                    await held.enter_async_context(self._slots[site])
            yield

    async def pause(self, site: str, seconds: float) -> None:
        self._resume[site] = max(self._resume[site], time.monotonic() + seconds)

    async def close(self) -> None:
        self._slots.clear()
