"""Finds the cheapest CSS that matches a given set of elements and no others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element
from pagemodel.page.locators import by_css
from pagemodel.selectors import costs
from pagemodel.selectors._hints import Hint, Hints, Prospect
from pagemodel.selectors.spelling import ANY_TAG, is_name
from pagemodel.selectors.tree import ids, lineage, spread

_STARTS = 3  # names of the elements themselves, from each of which a search begins
_MOST_HINTS = 6
_TRIES = 6  # for one hint; three times as many while none has helped
_MOST_SEARCHES = 60  # of the page, after which a set that no selector fits is given up
_MOST_SHUNNED = 8  # in a sample of the strays
_ANCHOR_LEVELS = 6
_ANCHOR_TRIES = 3
_LIST_TAGS = ("li", "tr", "a", "tbody")  # every list has these, so they anchor none

_GOOD_START = 6.0  # the badness under which no other start is tried
_GOOD_STEP = 7.0  # the price up to which no other kind of hint is tried
_LEAST_HINT = 2  # what it costs at least to remove strays
_STRAY_PENALTY = 60
_SHUNNED_PENALTY = 1000


@dataclass
class Description:
    """A selector, with its cost and what it matches."""

    css: str
    cost: float
    matched: dict[int, LexborNode]
    hints: tuple[Hint, ...] = field(default=(), repr=False)


class _Step(NamedTuple):
    """A description with one more hint."""

    description: Description
    price: float  # the hint's cost, the higher the fewer strays it removed


def describe(scope: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode] = ()) -> Description:
    """A selector for all the nodes. It matches others only where nothing tells them apart, and the shunned last."""
    return _Search(scope, nodes, shunned).best()


class _Search:
    """A greedy search: it starts from a name that the wanted elements share, and adds hints until no stray is left."""

    def __init__(self, scope: Element, nodes: list[LexborNode], shunned: Sequence[LexborNode]) -> None:
        self._scope = scope
        self._wanted = ids(nodes)
        self._shunned = shunned
        self._hints = Hints(scope, nodes)
        self._tried: dict[str, dict[int, LexborNode]] = {}

    def best(self) -> Description:
        starts = self._starts()
        best = self._narrowed(next(starts))
        while self._badness(best) >= _GOOD_START and (start := next(starts, None)):
            at_least = start.cost + _LEAST_HINT * bool(self._stray_count(start))
            if at_least < self._badness(best):
                best = min(best, self._narrowed(start), key=self._badness)
        return self._anchored(best)

    def _starts(self) -> Iterator[Description]:
        """The best names of the wanted elements, and at last their bare tag."""
        own = self._hints.shared_marks(0)
        ranked = sorted(own, key=lambda css: own[css] + costs.of_length(css))
        named = (self._try_alone(css, own[css]) for css in ranked if own[css] < costs.FRAGILE)
        yield from islice(filter(None, named), _STARTS)
        if bare := self._try_alone(self._hints.tags[0], costs.PLAIN_TAG) or self._try_alone(ANY_TAG, costs.FRAGILE):
            yield bare

    def _stray_count(self, found: Description) -> int:
        return len(found.matched) - len(self._wanted)

    def _badness(self, found: Description) -> float:
        badness = found.cost + _SHUNNED_PENALTY * sum(node.mem_id in found.matched for node in self._shunned)
        if strays := self._stray_count(found):
            badness += _STRAY_PENALTY + _STRAY_PENALTY * strays / len(found.matched)
        return badness

    def _narrowed(self, found: Description) -> Description:
        for _ in range(_MOST_HINTS):
            if not self._stray_count(found) or len(self._tried) > _MOST_SEARCHES:
                break
            step = self._next_step(found)
            if step is None:
                break
            found = step.description
        return self._pruned(found)

    def _pruned(self, found: Description) -> Description:
        """Without the hints that later ones have made needless."""
        for hint in found.hints[1:-1]:
            shorter = self._try(tuple(other for other in found.hints if other != hint))
            if shorter and len(shorter.matched) == len(found.matched):
                found = shorter
        return found

    def _next_step(self, found: Description) -> _Step | None:
        """Adds the hint that removes most strays for its cost. A sample says which are worth a search."""
        strays = [node for key, node in found.matched.items() if key not in self._wanted]
        shunned = [node for node in self._shunned if node.mem_id in found.matched]
        lines = [lineage(node, self._scope.node) for node in (*shunned[:_MOST_SHUNNED], *spread(strays))]
        # An ancestor's name is the usual answer, and far cheaper to look for than the rest.
        by_anchor = self._best_of(self._hints.anchors(lines), found)
        if by_anchor and by_anchor.price <= _GOOD_STEP:
            return by_anchor
        return _cheaper(by_anchor, self._best_of(self._hints.differences(lines), found))

    def _best_of(self, prospects: Iterable[Prospect], found: Description) -> _Step | None:
        hopes = sorted((_price(hint, gain), hint) for hint, gain in prospects if gain)
        best: _Step | None = None
        for tries, (hope, hint) in enumerate(hopes[: 3 * _TRIES]):
            if best and (hope >= best.price or tries >= _TRIES):
                break
            best = _cheaper(best, self._step(found, hint))
        return best

    def _step(self, found: Description, hint: Hint) -> _Step | None:
        """None if the hint removes no stray, or one of the wanted."""
        tried = self._try((*found.hints, hint))
        if tried is None or len(tried.matched) >= len(found.matched):
            return None
        removed = len(found.matched) - len(tried.matched)
        return _Step(tried, _price(hint, removed / self._stray_count(found)))

    def _anchored(self, found: Description) -> Description:
        """Under an ancestor's name: a bare `li` that happens to be exact here would match more on the next page."""
        is_named = found.cost < costs.TELLING_TAG or any(is_name(hint.css) for hint in found.hints)
        if is_named or self._scope.node.tag != "html":
            return found
        anchors = sorted(self._new_anchors(found), key=lambda hint: hint.cost)
        tried = (self._try((*found.hints, hint)) for hint in anchors[:_ANCHOR_TRIES])
        return next(filter(None, tried), found)

    def _new_anchors(self, found: Description) -> Iterator[Hint]:
        useless = {*_LIST_TAGS, *(hint.css for hint in found.hints)}
        for level in range(1, min(len(self._hints.tags), _ANCHOR_LEVELS)):
            for css, cost in self._hints.shared_marks(level).items():
                if cost <= costs.TELLING_TAG and css not in useless:
                    yield Hint(level, css, cost + level / 2, joined=level)

    def _try_alone(self, css: str, cost: float) -> Description | None:
        return self._try((Hint(0, css, cost, joined=0),))

    def _try(self, hints: tuple[Hint, ...]) -> Description | None:
        """What the hints match together, or None if they miss one of the wanted."""
        css = self._hints.written(hints)
        if css not in self._tried:
            self._tried[css] = {match.node.mem_id: match.node for match in by_css(self._scope, css)}
        matched = self._tried[css]
        if not self._wanted <= matched.keys():
            return None
        return Description(css, sum(hint.cost for hint in hints), matched, hints)


def _price(hint: Hint, gain: float) -> float:
    return hint.cost / gain**2


def _cheaper(one: _Step | None, other: _Step | None) -> _Step | None:
    return min(filter(None, (one, other)), key=lambda step: step.price, default=None)
