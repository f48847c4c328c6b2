"""Whether two elements were made from the same template."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import ASIDE
from pagemodel.page.document import UNREAD, Document
from pagemodel.page.nodes import children, words_in
from pagemodel.selectors.names import ClassKind, class_kind, is_meaningful, is_state
from pagemodel.selectors.spelling import at_position
from pagemodel.selectors.tree import first_parts

ITEM_TAGS = ("li", "tr", "article")
_ENTRY_TAGS = ("li", "tr", "dt", "dd", "p", "option")
_PARTS_COMPARED = 40
_DECORATION = UNREAD | {"br", "wbr", "path", "g", "use", "source", "circle", "rect", "line", "polygon", "polyline"}
_FOREIGN = ASIDE | {"ads", "advertisement", "promo", "banner", "newsletter", "adsbygoogle", "skeleton", "placeholder"}
_FILLER = {"header", "head", "heading", "headings", "footer", "spacer", "separator", "divider", "pagination", "pager"}

# The share of their parts that twins need to have in common. The less their names agree, the more it takes.
_IF_RICH_AND_NAMED_ALIKE = 0.15
_IF_EQUALLY_NAMED = 0.4
_IF_RELATED = 0.5
_IF_EQUALLY_UNNAMED = 0.55
_IF_SHARING_A_LOOK = 0.65
_IF_STRANGERS = 0.8

_MOSTLY = 0.6


class _Apartness(NamedTuple):
    """What an element's classes say that sets it apart from the items around it."""

    is_advert: bool
    is_filler: bool


def kinds(node: LexborNode) -> frozenset[str]:
    """Its classes, without those that tell a state, and without the numbers of `post-17` or `row2`."""
    return _kinds(node.attrs.get("class") or "")


@lru_cache(maxsize=8192)
def _kinds(attribute: str) -> frozenset[str]:
    return frozenset(re.sub(r"\d+$", "", name) for name in attribute.split() if not is_state(name))


@lru_cache(maxsize=8192)
def meaningful(names: frozenset[str]) -> frozenset[str]:
    """Those of an element's kinds that say what it is."""
    return frozenset(name for name in names if is_meaningful(name) and name[-1:].isalpha() and ":" not in name)


def share(one: frozenset[str], other: frozenset[str]) -> float:
    """How much two sets have in common, from 0 to 1."""
    if not one and not other:
        return 1.0
    return 2 * len(one & other) / (len(one) + len(other))


class Likeness:
    """Compares the elements of one snapshot, and remembers what it has worked out about them."""

    def __init__(self) -> None:
        self._children: dict[int, list[LexborNode]] = {}
        self._parts: dict[int, frozenset[str]] = {}
        self._positions: dict[int, int] = {}

    @staticmethod
    def of(document: Document) -> "Likeness":
        if "likeness" not in document.cache:
            document.cache["likeness"] = Likeness()
        known: Likeness = document.cache["likeness"]
        return known

    def children(self, node: LexborNode) -> list[LexborNode]:
        if node.mem_id not in self._children:
            self._children[node.mem_id] = children(node)
        return self._children[node.mem_id]

    def position(self, node: LexborNode) -> str:
        """Its place among its siblings of the same tag, as CSS."""
        if node.mem_id not in self._positions and node.parent:
            counts: Counter[str | None] = Counter()
            for sibling in node.parent.iter():
                counts[sibling.tag] += 1
                self._positions[sibling.mem_id] = counts[sibling.tag]
        return at_position(self._positions.get(node.mem_id, 1))

    def parts(self, node: LexborNode) -> frozenset[str]:
        """The tags and the leading classes of what it holds."""
        if node.mem_id not in self._parts:
            found = set()
            for part in first_parts(node, _PARTS_COMPARED):
                if (tag := part.tag) and tag not in _DECORATION:
                    found.add(tag)
                    found.add(_with_leading_class(tag, part.attrs.get("class") or ""))
            self._parts[node.mem_id] = frozenset(found)
        return self._parts[node.mem_id]

    def is_rich(self, node: LexborNode) -> bool:
        """Whether it is more than a wrapper around one value."""
        parts = self.parts(node)
        tags = sum("." not in part for part in parts)
        return tags >= 2 and len(parts) >= 3

    def twins(self, one: LexborNode, other: LexborNode) -> bool:
        """Whether they are two items of one list."""
        if one.tag != other.tag:
            return False
        common = share(self.parts(one), self.parts(other))
        if self._are_set_apart(one, other, common):
            return False
        if one.attrs.get("role") == other.attrs.get("role") == "row":
            return _heads_columns(one) == _heads_columns(other)
        mine = kinds(one)
        theirs = kinds(other)
        if self.is_rich(one) and self.is_rich(other) and _named_alike(mine, theirs):
            return common >= _IF_RICH_AND_NAMED_ALIKE
        if mine != theirs:
            return self._are_twins_by_other_names(one, other, common)
        if one.tag in _ENTRY_TAGS or meaningful(mine):
            return common >= _IF_EQUALLY_NAMED or _mostly_covers(self.parts(one), self.parts(other))
        return common >= _IF_EQUALLY_UNNAMED

    def _are_set_apart(self, one: LexborNode, other: LexborNode, common: float) -> bool:
        """Whether just one of them is an advert, a heading among the items, or an empty spacer."""
        mine = _apartness(kinds(one))
        theirs = _apartness(kinds(other))
        if mine.is_filler != theirs.is_filler:
            return True
        if mine.is_advert != theirs.is_advert and common < _IF_STRANGERS:
            return True
        if one.tag == "tr" and not self._same_columns(one, other):
            return True
        one_is_bare = bool(self.parts(one)) != bool(self.parts(other))
        return one_is_bare and not (one.text(strip=True) and other.text(strip=True))

    def _are_twins_by_other_names(self, one: LexborNode, other: LexborNode, common: float) -> bool:
        mine = kinds(one)
        theirs = kinds(other)
        share_a_name = bool(meaningful(mine & theirs))
        if not self.is_rich(one) and not self.is_rich(other):
            is_a_variant = share_a_name and (mine <= theirs or theirs <= mine)
            return common >= _IF_RELATED and (one.tag in ("li", "tr") or is_a_variant)
        if share_a_name or one.tag in ITEM_TAGS:
            return common >= _IF_RELATED
        if mine & theirs:
            return common >= _IF_SHARING_A_LOOK
        return common >= _IF_STRANGERS

    def _same_columns(self, one: LexborNode, other: LexborNode) -> bool:
        cells = self.children(one)
        others = self.children(other)
        if any(cell.tag == "td" for cell in cells) != any(cell.tag == "td" for cell in others):
            return False
        # Cells that span rows leave the later rows short; a single cell across the table is a heading or a note.
        fewer, more = sorted((len(cells), len(others)))
        return fewer == more or fewer > max(1, more / 2)


def _heads_columns(row: LexborNode) -> bool:
    return row.css_first('[role="columnheader"]') is not None


def _mostly_covers(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether the larger has most of the smaller."""
    if not one or not other:
        return True
    return len(one & other) / min(len(one), len(other)) >= _MOSTLY


@lru_cache(maxsize=8192)
def _apartness(names: frozenset[str]) -> _Apartness:
    own = (name for name in names if not name.startswith(("tag-", "category-", "with-", "no-")))
    said = words_in(" ".join(own))
    return _Apartness(is_advert=bool(said & _FOREIGN), is_filler=bool(said & _FILLER))


@lru_cache(maxsize=8192)
def _named_alike(mine: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether most of their classes agree. A generated class is no name to keep, but it does tell a template."""
    telling = [name for name in mine & theirs if ":" not in name and class_kind(name) is not ClassKind.LAYOUT]
    return share(mine, theirs) >= _MOSTLY and bool(telling)


@lru_cache(maxsize=8192)
def _with_leading_class(tag: str, attribute: str) -> str:
    for name in attribute.split():
        if not is_state(name):
            return f"{tag}.{name.rstrip('0123456789')}"
    return tag
