"""In which order branches are tried. The records keep page order whatever the strategy."""

import heapq
from collections.abc import Iterable
from typing import Any, Protocol

from pagemodel.crawl.branches.branch import Branch, Route
from pagemodel.errors import UsageError
from pagemodel.model.definition import STRATEGIES
from pagemodel.model.shape import suggestion

_MOVES_BACK = 3  # that an open page is worth going back by

_Heap = list[tuple[Any, str]]  # of priorities, each with its branch's id


class Strategy(Protocol):
    """An order of trying branches. It chooses among those that one worker holds."""

    def priority(self, branch: Branch) -> Any:
        """Any value that sorts. The lowest runs first."""


class DepthFirst:
    """Page order: all under one choice before the next choice."""

    def priority(self, branch: Branch) -> Any:
        return branch.order


class BreadthFirst:
    """Level by level: all choices of a step before anything under them."""

    def priority(self, branch: Branch) -> Any:
        return len(branch.order), branch.order


def strategy_named(name: str) -> Strategy:
    """A new one of those that are installed."""
    if name not in STRATEGIES:
        raise UsageError(f"unknown strategy `{name}`; {suggestion(name, STRATEGIES)}")
    return _checked(STRATEGIES[name]())


def chosen_strategy(given: Strategy | str | None) -> Strategy | None:
    """The strategy that a user passed or named, if any."""
    if given is None:
        return None
    if isinstance(given, str):
        return strategy_named(given)
    return _checked(given)


def _checked(strategy: Strategy) -> Strategy:
    if isinstance(strategy, type) or not callable(getattr(strategy, "priority", None)):
        raise UsageError(f"a strategy is an object with a method `priority(branch)`, not {strategy!r}")
    return strategy


class Frontier:
    """The branches that a worker holds and has not started."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._branches: dict[str, Branch] = {}
        self._all: _Heap = []
        self._by_route: dict[Route, _Heap] = {}

    def __len__(self) -> int:
        return len(self._branches)

    def add(self, branch: Branch) -> None:
        self._branches[branch.id] = branch
        entry = self._strategy.priority(branch), branch.id
        heapq.heappush(self._all, entry)
        if branch.route:
            heapq.heappush(self._by_route.setdefault(branch.route, []), entry)

    def pop(self, open_routes: Iterable[Route] = ()) -> Branch:
        """A branch that can go on from a page that is open, so that a list is walked once; else the first."""
        if not self._by_route:
            return self._remove(self._all)
        for route in open_routes:
            moves = len(route.moves)
            fewest_moves = max(0, moves - _MOVES_BACK)
            for count in range(moves, fewest_moves - 1, -1):
                if heap := self._by_route.get(route.first(count)):
                    return self._remove(heap)
        return self._remove(self._all)

    def _remove(self, heap: _Heap) -> Branch:
        _, branch_id = heap[0]
        branch = self._branches.pop(branch_id)
        self._drop_started(self._all)
        if branch.route:
            on_its_route = self._by_route[branch.route]
            self._drop_started(on_its_route)
            if not on_its_route:
                del self._by_route[branch.route]
        return branch

    def _drop_started(self, heap: _Heap) -> None:
        """A branch is in two heaps, and leaves each when it comes to the top."""
        while heap and heap[0][1] not in self._branches:
            heapq.heappop(heap)
