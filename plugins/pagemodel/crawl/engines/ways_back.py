"""What a worker learns of the ways from an item back to its list."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.program import Node, Program
from pagemodel.model import steps
from pagemodel.model.step import ActionStep

_MOST_MISSES = 3  # of a shortcut that has not worked yet
_MUCH_REPLAY = 20  # moves


class Way(Enum):
    """How a tab gets back to a page that it has shown."""

    MEMORY = auto()  # outside a browser, a page is no more than its snapshot
    CONTROL = auto()  # the site's own, which `back` names
    HISTORY = auto()


class Retreat(NamedTuple):
    """One kind of going back. Each is proved by itself, since a way that keeps a list's first page may lose others."""

    way: Way
    kept: frozenset[int]  # the steps whose moves led to the page
    undone: tuple[int, ...]  # those whose moves came after it, in order

    @classmethod
    def along(cls, route: Route, moves: int, way: Way) -> "Retreat":
        """From the end of a route to the page after that many of its moves."""
        nodes = [move.node for move in route.moves]
        return cls(way, frozenset(nodes[:moves]), tuple(dict.fromkeys(nodes[moves:])))


class WaysBack:
    """Which ways back have proved right on a site, and what the others have cost."""

    def __init__(self) -> None:
        self.proven: set[Retreat] = set()
        self.proven_turns: set[tuple[Retreat, int]] = set()  # with the pager that went on rightly after it
        self._misses: Counter[Retreat] = Counter()
        self._deceptive: set[tuple[Way, int]] = set()  # with the first step that it only seems to undo
        self._link_credit: Counter[int] = Counter()  # by step: the clicks that only opened a link, less the others
        self._lists: dict[int, list[steps.Each]] = {}
        self._faults: dict[int, str] = {}  # by step: what was last wrong with its `back`
        self._replayed: Counter[int] = Counter()  # by step: moves

    def lists_before(self, node: int, program: Program) -> list[steps.Each]:
        """The lists on whose items this step makes the first move, the innermost first."""
        if node not in self._lists:
            self._lists[node] = list(_lists_before(program.nodes[node], program))
        return self._lists[node]

    def is_worth_trying(self, retreat: Retreat) -> bool:
        if (retreat.way, retreat.undone[0]) in self._deceptive:
            return False
        return retreat in self.proven or self._misses[retreat] < _MOST_MISSES

    def has_missed(self, retreat: Retreat) -> bool:
        return self._misses[retreat] > 0

    def note_miss(self, retreat: Retreat, fault: str) -> None:
        """It did not lead to the page as it was."""
        self._misses[retreat] += 1
        if retreat.way is Way.CONTROL:
            self._faults[retreat.undone[0]] = fault

    def note_deception(self, retreat: Retreat) -> None:
        """The page looked as it had, but acted otherwise."""
        self._deceptive.add((retreat.way, retreat.undone[0]))
        self.note_miss(retreat, "leaves a list that looks the same but acts otherwise")

    def may_hold_links(self, node: int) -> bool:
        return self._link_credit[node] > -_MOST_MISSES

    def note_link(self, node: int, *, is_plain: bool) -> None:
        self._link_credit[node] += 1 if is_plain else -1

    def advice_on_replay(self, node: int, moves: int, program: Program) -> str | None:
        """Counts moves that are replayed to undo this step's. Now and then gives a warning that names the repair."""
        lists = self.lists_before(node, program)
        self._replayed[node] += moves
        if not lists or self._replayed[node] < _MUCH_REPLAY:
            return None
        self._replayed[node] = 0
        cost = "the way to this list is replayed for each item"
        if step := next((step for step in lists if step.back), None):
            fault = self._faults.get(node, "matches nothing that is visible on an item's page")
            return f"line {step.line}: {cost}, since `back` {fault}"
        return f"line {lists[0].line}: {cost}; if the site has its own way back, name it on `each` as `back: LOCATOR`"


def _lists_before(node: Node, program: Program) -> Iterator[steps.Each]:
    if node.step.turns_pages:
        return
    waiting = [node]
    met = {node}
    for later in waiting:
        for earlier in program.nodes:
            if earlier in met or not (later in earlier.successors or later in earlier.paths):
                continue
            met.add(earlier)
            if isinstance(earlier.step, steps.Each):
                yield earlier.step
            if _may_make_no_move(earlier.step):
                waiting.append(earlier)


def _may_make_no_move(step: steps.Step) -> bool:
    if step.opens_page or step.turns_pages:
        return False
    return not step.acts or bool(step.inner_steps) or (isinstance(step, ActionStep) and step.optional)
