"""What has been worked out about the nodes of a snapshot that is kept by changes, and still holds."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from selectolax.lexbor import LexborNode

Result = TypeVar("Result")
Work = Callable[[LexborNode], Result]


class _Results(dict[LexborNode, Any]):
    """What one function gives, by node. A result is worked out when it is first asked for."""

    def __init__(self, work: Work[Any]) -> None:
        self._work = work

    def __missing__(self, node: LexborNode) -> Any:
        result = self[node] = self._work(node)
        return result


class Memory:
    """The results that outlast a change of a snapshot. A node that has moved is another node."""

    def __init__(self) -> None:
        self._results: dict[Hashable, _Results] = {}
        self._carried: dict[Hashable, Any] = {}
        self._resumed: dict[Hashable, tuple[list[Any], Any]] = {}  # the inputs, and what has taken them
        # By tree and selector: the matches, and how many of the restated nodes were searched for them.
        self._matches: dict[tuple[Hashable, str], tuple[dict[int, LexborNode], int]] = {}
        self._restated: defaultdict[Hashable, list[LexborNode]] = defaultdict(list)

    def remembering(self, work: Work[Result], name: Hashable = None) -> Work[Result]:
        """The function, run once for a node until that changes. It may read only the markup of the node itself."""
        name = name or work
        if name not in self._results:
            self._results[name] = _Results(work)
        return self._results[name].__getitem__

    def forget(self, changed: Iterable[LexborNode]) -> None:
        for node in changed:
            for results in self._results.values():
                results.pop(node, None)

    def note_restated(self, tree: Hashable, node: LexborNode) -> None:
        """Of a node that has other attributes, or is new with all that is in it."""
        self._restated[tree].append(node)

    def matching(self, tree: Hashable, css: str) -> dict[int, LexborNode]:
        """The nodes whose own tag and attributes match, those that are gone too. Only what changed is searched."""
        restated = self._restated[tree]
        found, searched = self._matches.get((tree, css), ({}, 0))
        for node in restated[searched:]:
            found.pop(node.mem_id, None)
            found.update((match.mem_id, match) for match in node.css(css))
        self._matches[tree, css] = found, len(restated)
        return found

    def carried(self, name: Hashable, make: Callable[[], Result]) -> Result:
        """An object that is made once, and that its user brings up to date."""
        if name not in self._carried:
            self._carried[name] = make()
        found: Result = self._carried[name]
        return found

    def resumed(self, name: Hashable, inputs: list[Any], make: Callable[[], Result]) -> tuple[Result, int]:
        """An object that takes inputs in turn, and how many of these it has had. It is new unless they only grew."""
        earlier, taker = self._resumed.get(name, ([], None))
        if taker is None or inputs[: len(earlier)] != earlier:
            earlier = []
            taker = make()
        self._resumed[name] = inputs, taker
        return taker, len(earlier)
