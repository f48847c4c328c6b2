"""The scopes in which a locator was asked, before and after, and which of them show the same thing."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pagemodel.crawl.branches.branch import place_from
from pagemodel.crawl.branches.identity import resolve
from pagemodel.crawl.branches.outcome import Sample
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, elements_after
from pagemodel.page.errors import PageError
from pagemodel.page.nodes import ancestors, children
from pagemodel.page.parser import parse_response
from pagemodel.repair.slots import Slot
from pagemodel.selectors.candidates import elements, selectors_for
from pagemodel.selectors.looks import kind, tokens

_MOST_SCOPES = 200


class Pages:
    """Samples, parsed when they are first needed."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self.samples = list(samples)
        self._documents: dict[tuple[str, str], Document] = {}

    def scopes(self, step: int, within: str | None) -> list[Element]:
        found: dict[tuple[str, frozenset[str]], Element] = {}
        for sample in (sample for sample in self.samples if sample.step == step):
            for places in json.loads(sample.scopes):
                place = [] if within == "page" else places.get(within or "")
                if place is not None and (scope := self._scope(sample, place)):
                    found.setdefault((sample.url, tokens(scope)), scope)
        return list(found.values())[:_MOST_SCOPES]

    def _scope(self, sample: Sample, place: object) -> Element | None:
        if (key := (sample.url, sample.html)) not in self._documents:
            self._documents[key] = parse_response(sample.url, "text/html; charset=utf-8", sample.html.encode())
        try:
            scope = resolve(self._documents[key], place_from(place))
        except PageError:  # it lay in a frame or a shadow root
            return None
        return scope.root if isinstance(scope, Document) else scope if isinstance(scope, Element) else None


@dataclass
class Case:
    """One locator: where it worked, and where it is asked now."""

    slot: Slot
    was: Selector  # in the good run
    old: list[Element]
    new: list[Element]
    tried: Selector | None = None  # an earlier proposal, which stands unless another is better

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The positions of an old and a new scope that show the same page or item."""
        old_urls, new_urls = _alone_on_a_page(self.old), _alone_on_a_page(self.new)
        by_url = [(old_urls[url], new_urls[url]) for url in old_urls if url in new_urls]
        if by_url and len(old_urls) == len(self.old) and len(new_urls) == len(self.new):
            return by_url
        return _by_content([tokens(scope) for scope in self.old], [tokens(scope) for scope in self.new])

    def contenders(self, costs: dict[Selector, float]) -> dict[Selector, float]:
        """Of those that match the same elements, the cheapest. The model's own selector wins every tie."""
        costs = costs | ({self.tried: costs.get(self.tried, 20) - 0.5} if self.tried else {}) | {self.slot.selector: -1}
        cheapest: dict[object, Selector] = {}
        for selector in sorted(costs, key=costs.__getitem__):
            matched = tuple(tuple(match.node.mem_id for match in elements(scope, selector)) for scope in self.new)
            cheapest.setdefault(matched, selector)
        return {selector: costs[selector] for selector in cheapest.values()}


class Offers:
    """Gathers the selectors for several elements. Those that sit alike in their pages would give the same ones."""

    def __init__(self, *, many: bool = False, hint: str = "", by_text: bool = False) -> None:
        self.costs: dict[Selector, float] = {}
        self._many, self._hint, self._by_text = many, hint, by_text
        self._seats: set[object] = set()

    def add(self, element: Element, scope: Element, surcharge: float = 0) -> None:
        node = element.node
        siblings = () if self._many or node.parent is None else tuple(map(kind, children(node.parent)))
        rank = 0 if self._many else sum(1 for _ in elements_after(node))
        if (seat := (siblings, rank, *map(kind, (node, *ancestors(node))))) not in self._seats:
            self._seats.add(seat)
            found = selectors_for(element, scope, many=self._many, hint=self._hint, by_text=self._by_text)
            self.costs = {selector: cost + surcharge for selector, cost in found.items()} | self.costs


class Reading(NamedTuple):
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


def _alone_on_a_page(scopes: Sequence[Element]) -> dict[str, int]:
    counts = Counter(scope.document.url for scope in scopes)
    return {scope.document.url: n for n, scope in enumerate(scopes) if counts[scope.document.url] == 1}


def distinctive(contents: Sequence[frozenset[str]]) -> list[frozenset[str]]:
    """Of each, what none of the others has. Exact twins count as one."""
    counts = Counter(token for content in set(contents) for token in content)
    return [frozenset(token for token in content if counts[token] == 1) for content in contents]


def _by_content(old: Sequence[frozenset[str]], new: Sequence[frozenset[str]]) -> list[tuple[int, int]]:
    owners = {token: n for n, own in enumerate(distinctive(new)) for token in own}
    pairs: dict[int, int] = {}
    for position, own in enumerate(distinctive(old)):
        for match, shared in Counter(owners[token] for token in own if token in owners).most_common(1):
            # One shared token may be a price that another item happens to have.
            if shared >= max(min(2, len(own)), 0.4 * len(own)):
                pairs.setdefault(match, position)
    return [(position, match) for match, position in pairs.items()]
