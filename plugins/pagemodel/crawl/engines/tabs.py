"""A worker's tabs of one engine. Another is started only while all are busy."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.engines.tab import Tab

_KEPT_SECONDS = 0.05


class _Nearness(NamedTuple):
    """How well a tab suits a route. The greater is the better: most moves in common, then the least to lose."""

    shared_moves: int  # -1 where they start from different pages
    cheapness: int


_BLANK = _Nearness(shared_moves=-1, cheapness=1)  # a tab on no route has nothing to lose


class Tabs:
    """A pool of tabs, which hands out the one that is nearest to the route wanted."""

    def __init__(self, new_tab: Callable[[], Tab], most: int) -> None:
        self._new_tab = new_tab
        self._most = most
        self._all: list[Tab] = []
        self._idle: list[Tab] = []  # the longest idle first
        self._starting: dict[Tab, asyncio.Task[None]] = {}
        self._waiters: list[asyncio.Future[Tab]] = []

    @property
    def open_routes(self) -> list[Route]:
        return [tab.route for tab in reversed(self._idle) if tab.route]

    async def take(self, route: Route | None, *, patience: float = 0) -> Tab:
        """An idle tab. `patience` is the seconds to wait for a busy one before another is started."""
        nearest = max(self._idle, key=lambda tab: _nearness(route, tab.route), default=None)
        if nearest and (not self._waiters or _nearness(route, nearest.route).shared_moves >= 0):
            self._idle.remove(nearest)
            return nearest
        # Whichever comes first: a full Grid may keep a new session waiting until one of ours closes.
        loop = asyncio.get_running_loop()
        waiter: asyncio.Future[Tab] = loop.create_future()
        self._waiters.append(waiter)
        loop.call_later(_KEPT_SECONDS, self._serve_waiters)
        try:
            if patience and self._all:
                await asyncio.wait([waiter], timeout=patience)
            if not waiter.done():
                self._start_more()
            return await waiter
        finally:
            if waiter in self._waiters:
                self._waiters.remove(waiter)

    def _start_more(self) -> None:
        if len(self._all) < self._most and len(self._starting) < len(self._waiters):
            tab = self._new_tab()
            self._all.append(tab)
            self._starting[tab] = asyncio.create_task(self._start(tab))

    async def _start(self, tab: Tab) -> None:
        tab.context.work_on(tab)  # a browser's requests are let through by tasks that this one starts
        try:
            await tab.page.start()
        except Exception as error:
            self._all.remove(tab)
            if self._all:
                self._most = len(self._all)  # go on with the browsers that there are
                return
            for waiter in self._waiters:
                if not waiter.done():
                    waiter.set_exception(error)
        else:
            self.give_back(tab)
        finally:
            del self._starting[tab]

    def give_back(self, tab: Tab, *, wanted_again: bool = False) -> None:
        """Makes a tab idle. One whose page another branch goes on from is kept for that branch, for a moment."""
        self._idle.append(tab)
        if wanted_again and self._waiters:
            asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._serve_waiters)
        else:
            self._serve_waiters()

    def _serve_waiters(self) -> None:
        while self._idle and self._waiters:
            waiter = self._waiters.pop(0)
            if not waiter.done():
                waiter.set_result(self._idle.pop())

    async def close(self) -> None:
        starting = list(self._starting.values())
        for task in starting:
            task.cancel()
        await asyncio.gather(*starting, *(tab.page.close() for tab in self._all), return_exceptions=True)


def _nearness(wanted: Route | None, shown: Route | None) -> _Nearness:
    if shown is None:
        return _BLANK
    shared = wanted.shared_moves(shown) if wanted else -1
    return _Nearness(shared, -len(shown.moves))
