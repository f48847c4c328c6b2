"""Whether two elements were made from the same template."""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import ASIDE
from pagemodel.page.document import UNREAD, Document
from pagemodel.page.nodes import children, words_in
from pagemodel.selectors.candidates import STATE, UTILITY, class_cost

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARTS_COMPARED = 40
_DECORATION = UNREAD | {"br", "wbr", "path", "g", "use", "source", "circle", "rect", "line", "polygon", "polyline"}
_FOREIGN = ASIDE | {"ads", "advertisement", "promo", "banner", "newsletter", "adsbygoogle", "skeleton", "placeholder"}
_FILLER = {"header", "head", "heading", "headings", "footer", "spacer", "separator", "divider", "pagination", "pager"}


@lru_cache(maxsize=8192)
def _kinds(given: str) -> frozenset[str]:
    return frozenset(re.sub(r"\d+$", "", name) for name in given.split() if not STATE.fullmatch(name))


def kinds(node: LexborNode) -> frozenset[str]:
    """Its classes, without those that tell a state, and without the numbers of `post-17` or `row2`."""
    return _kinds(node.attrs.get("class") or "")


@lru_cache(maxsize=8192)
def meaningful(names: frozenset[str]) -> frozenset[str]:
    return frozenset(name for name in names if class_cost(name) < UTILITY and name[-1:].isalpha() and ":" not in name)


@lru_cache(maxsize=8192)
def _apartness(names: frozenset[str]) -> tuple[bool, bool]:
    said = words_in(" ".join(name for name in names if not name.startswith(("tag-", "category-", "with-", "no-"))))
    return bool(said & _FOREIGN), bool(said & _FILLER)


def is_advert(node: LexborNode) -> bool:
    return _apartness(kinds(node))[0]


def share(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


class Likeness:
    """Remembers what it has worked out about one snapshot."""

    def __init__(self) -> None:
        self._children: dict[int, list[LexborNode]] = {}
        self._parts: dict[int, frozenset[str]] = {}
        self._places: dict[int, int] = {}

    @staticmethod
    def of(document: Document) -> "Likeness":
        known: Likeness = document.cache.get("likeness") or document.cache.setdefault("likeness", Likeness())
        return known

    def children(self, node: LexborNode) -> list[LexborNode]:
        if node.mem_id not in self._children:
            self._children[node.mem_id] = children(node)
        return self._children[node.mem_id]

    def place(self, node: LexborNode) -> str:
        """Among its siblings of the same tag, as CSS says it."""
        if node.mem_id not in self._places:
            counts: Counter[str | None] = Counter()
            for sibling in node.parent.iter() if node.parent else [node]:
                counts[sibling.tag] += 1
                self._places[sibling.mem_id] = counts[sibling.tag]
        return f":nth-of-type({self._places[node.mem_id]})"

    def parts(self, node: LexborNode) -> frozenset[str]:
        """The tags and the leading classes of what it holds."""
        if node.mem_id not in self._parts:
            found = set()
            for part in islice(node.traverse(), 1, _PARTS_COMPARED):
                if (tag := part.tag) and tag not in _DECORATION and part.is_element_node:
                    found.add(tag)
                    found.add(_leading(tag, part.attrs.get("class") or ""))
            self._parts[node.mem_id] = frozenset(found)
        return self._parts[node.mem_id]

    def is_rich(self, node: LexborNode) -> bool:
        """More than a wrapper around one value."""
        return sum("." not in part for part in self.parts(node)) >= 2 and len(self.parts(node)) >= 3

    def twins(self, one: LexborNode, other: LexborNode) -> bool:
        """Two items of one list."""
        if one.tag != other.tag:
            return False
        mine, theirs = kinds(one), kinds(other)
        inner, other_inner = self.parts(one), self.parts(other)
        inside = share(inner, other_inner)
        if _apartness(mine)[1] != _apartness(theirs)[1] or (is_advert(one) != is_advert(other) and inside < 0.8):
            return False
        if one.tag == "tr" and not self._same_columns(one, other):
            return False
        if bool(inner) != bool(other_inner) and not (one.text(strip=True) and other.text(strip=True)):
            return False
        covered = len(inner & other_inner) / min(len(inner), len(other_inner)) if inner and other_inner else 1.0
        if self.is_rich(one) and self.is_rich(other) and _named_alike(mine, theirs):
            return inside >= 0.15
        if mine == theirs:
            if one.tag in ("li", "tr", "dt", "dd", "p", "option") or meaningful(mine):
                return inside >= 0.4 or covered >= 0.6
            return inside >= 0.55
        if not self.is_rich(one) and not self.is_rich(other):
            nested = mine <= theirs or theirs <= mine
            return inside >= 0.5 and (one.tag in ("li", "tr") or (nested and bool(meaningful(mine & theirs))))
        if meaningful(mine & theirs) or one.tag in ("li", "tr", "article"):
            return inside >= 0.5
        return inside >= (0.65 if mine & theirs else 0.8)

    def _same_columns(self, one: LexborNode, other: LexborNode) -> bool:
        cells, others = self.children(one), self.children(other)
        if any(cell.tag == "td" for cell in cells) != any(cell.tag == "td" for cell in others):
            return False
        # Cells that span rows leave the later rows short; a single cell across the table is a heading or a note.
        return len(cells) == len(others) or min(len(cells), len(others)) > max(1, max(len(cells), len(others)) / 2)


@lru_cache(maxsize=8192)
def _named_alike(mine: frozenset[str], theirs: frozenset[str]) -> bool:
    """A hashed class is no name to keep, but it does tell a template."""
    return share(mine, theirs) >= 0.6 and any(class_cost(name) != UTILITY for name in mine & theirs if ":" not in name)


@lru_cache(maxsize=8192)
def _leading(tag: str, given: str) -> str:
    first = next((name for name in given.split() if not STATE.fullmatch(name)), None)
    return f"{tag}.{first.rstrip('0123456789')}" if first else tag
