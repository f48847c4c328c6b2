"""In which order branches are tried. The records keep page order whatever the strategy."""

import heapq
from collections.abc import Iterable
from typing import Any, Protocol

from pagemodel.crawl.branches.branch import Branch, Route

_MOVES_BACK = 3


class Strategy(Protocol):
    def priority(self, branch: Branch) -> Any:
        """Any value that sorts. The lowest runs first."""


class DepthFirst:
    def priority(self, branch: Branch) -> Any:
        return branch.order


class BreadthFirst:
    def priority(self, branch: Branch) -> Any:
        return len(branch.order), branch.order


class Frontier:
    """The branches that a worker holds and has not started."""

    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy
        self._branches: dict[str, Branch] = {}
        self._all: list[tuple[Any, str]] = []
        self._by_route: dict[Route, list[tuple[Any, str]]] = {}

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
        for route in open_routes:
            for count in range(len(route.moves), max(-1, len(route.moves) - _MOVES_BACK - 1), -1):
                if heap := self._by_route.get(route.first(count)):
                    return self._remove(heap)
        return self._remove(self._all)

    def _remove(self, heap: list[tuple[Any, str]]) -> Branch:
        branch = self._branches.pop(heap[0][1])
        for entries in (self._all, self._by_route.get(branch.route) if branch.route else None):
            while entries and entries[0][1] not in self._branches:
                heapq.heappop(entries)
        if branch.route and not self._by_route[branch.route]:
            del self._by_route[branch.route]
        return branch
