"""A locator's case: the scopes in which it was asked, before and after, and what is found of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.masking import shortened
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, elements_after
from pagemodel.page.nodes import children
from pagemodel.repair.slots import Slot
from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.looks import kind, tokens
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import upwards

OWN_COST = -1  # of the model's own selector, which so wins every tie
MATCHES_NOTHING = "matches nothing"
RECOGNISABLE = 0.4  # the share of its distinctive content by which an item is known again

_TRIED_DISCOUNT = 0.5
_UNOFFERED_COST = 20


class Pair(NamedTuple):
    """The positions of an old and a new scope that show the same page or item."""

    old: int
    new: int


@dataclass
class Case:
    """One locator: where it worked, and where it is asked now."""

    slot: Slot
    was: Selector  # in the good run
    old: list[Element]
    new: list[Element]
    tried: Selector | None = None  # an earlier proposal, which stands unless another is better

    @cached_property
    def pairs(self) -> list[Pair]:
        return _by_url(self.old, self.new) or _by_content(self.old, self.new)

    def contenders(self, offers: dict[Selector, float]) -> dict[Selector, float]:
        """The offers, the earlier proposal and the model's own. Of those that match the same elements, the cheapest."""
        costs = dict(offers)
        if self.tried:
            costs[self.tried] = offers.get(self.tried, _UNOFFERED_COST) - _TRIED_DISCOUNT
        costs[self.slot.selector] = OWN_COST
        cheapest: dict[object, Selector] = {}
        for selector in sorted(costs, key=costs.__getitem__):
            matched = tuple(tuple(match.node.mem_id for match in elements(scope, selector)) for scope in self.new)
            cheapest.setdefault(matched, selector)
        return {selector: costs[selector] for selector in cheapest.values()}


class Offers:
    """Gathers the selectors for several elements. Those that sit alike in their pages would give the same ones."""

    def __init__(self, *, many: bool = False, hint: str = "", by_text: bool = False) -> None:
        self.costs: dict[Selector, float] = {}
        self._many = many
        self._hint = hint
        self._by_text = by_text
        self._seats: set[object] = set()

    def add(self, element: Element, scope: Element, surcharge: float = 0) -> None:
        seat = self._seat(element.node)
        if seat in self._seats:
            return
        self._seats.add(seat)
        found = selectors_for(element, scope, many=self._many, hint=self._hint, by_text=self._by_text)
        self.costs = {selector: cost + surcharge for selector, cost in found.items()} | self.costs

    def _seat(self, node: LexborNode) -> object:
        """All of its surroundings that its selectors depend on."""
        line = tuple(map(kind, upwards(node)))
        if self._many or node.parent is None:
            return line
        siblings = tuple(map(kind, children(node.parent)))
        following = sum(1 for _ in elements_after(node))
        return line, siblings, following


class Reading(NamedTuple):
    """What a locator read in the good run, beside what its candidate reads now."""

    before: str | None
    now: str | None


class Finding(NamedTuple):
    """A broken locator."""

    slot: Slot
    problem: str
    selector: Selector | None = None  # none: there is no good candidate
    evidence: str = ""
    doubt: str | None = None
    misleads: bool = False  # left as it is, it gives wrong or fewer records and fails nothing
    readings: tuple[Reading, ...] = ()

    @property
    def sure(self) -> bool:
        return self.selector is not None and self.doubt is None


def excerpt(text: str | None) -> str:
    """The start of a page's text, quoted for a finding."""
    return f"“{shortened(text or '', 40)}”"


def distinctive(contents: Sequence[frozenset[str]]) -> list[frozenset[str]]:
    """Of each, what none of the others has. Exact twins count as one."""
    counts = Counter(token for content in set(contents) for token in content)
    return [frozenset(token for token in content if counts[token] == 1) for content in contents]


def _by_url(old: Sequence[Element], new: Sequence[Element]) -> list[Pair]:
    """The pairs, if no page has two scopes."""
    before = {scope.document.url: n for n, scope in enumerate(old)}
    now = {scope.document.url: n for n, scope in enumerate(new)}
    if len(before) < len(old) or len(now) < len(new):
        return []
    return [Pair(before[url], now[url]) for url in before if url in now]


def _by_content(old: Sequence[Element], new: Sequence[Element]) -> list[Pair]:
    owners = {token: n for n, own in enumerate(distinctive(list(map(tokens, new)))) for token in own}
    pairs: dict[int, Pair] = {}
    for position, own in enumerate(distinctive(list(map(tokens, old)))):
        votes = Counter(owners[token] for token in own if token in owners)
        # One shared token may be a price that another item happens to have.
        needed = max(min(2, len(own)), RECOGNISABLE * len(own))
        for match, shared in votes.most_common(1):
            if shared >= needed:
                pairs.setdefault(match, Pair(position, match))
    return list(pairs.values())
