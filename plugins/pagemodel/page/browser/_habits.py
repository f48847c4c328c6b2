"""What a site's pages do in the background, learned once and shared by a worker's browsers."""

import re
from collections import defaultdict
from collections.abc import Iterable

import regex

from pagemodel.page.browser._wire import Request


def shape_of(request: Request) -> str:
    """What requests to one endpoint have in common: the method, the path without ids, and the query's names."""
    path, _, query = request.url.partition("?")
    origin, path = re.findall(r"^(\w+://[^/]*)?(.*)", path)[0]
    names = sorted({pair.partition("=")[0] for pair in query.split("&") if "=" in pair})
    return f"{request.method} {origin}{re.sub(r'[^/]*[0-9][^/]*', '*', path)}?{'&'.join(names)}"


class Habits:
    """Which of a site's requests and timers are background, and so not worth waiting for."""

    def __init__(self, ignored: Iterable[str]) -> None:
        self._ignored = [regex.compile(pattern) for pattern in ignored]
        self._stalled: defaultdict[str, set[str]] = defaultdict(set)  # by shape: the URLs that outlasted a wait
        self._polled: set[str] = set()
        self._ordinary: set[str] = set()
        self.working: set[str] = set()
        self.clocks: set[str] = set()  # timers that set themselves again for ever

    def ignores(self, url: str) -> bool:
        return any(pattern.search(url, timeout=1) for pattern in self._ignored)

    def is_background(self, request: Request, shape: str) -> bool:
        # One slow answer says little about its endpoint; two URLs that never answer do.
        stalled = self._stalled.get(shape, ())
        return shape in self._polled or request.url in stalled or len(stalled) > 1

    def outlasted(self, request: Request, shape: str) -> None:
        if shape not in self._ordinary:
            self._stalled[shape].add(request.url)

    def never_rests(self, shape: str) -> None:
        if shape not in self._ordinary:
            self._polled.add(shape)

    def finished_for_good(self, shape: str) -> None:
        """A request that a settled page had waited for is always worth the wait."""
        self._ordinary.add(shape)
        self._stalled.pop(shape, None)
