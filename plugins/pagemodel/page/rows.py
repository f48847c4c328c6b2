"""The rows that a list's matches stand in, whatever part of a row the selector picks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.page.document import UNREAD, Element
from pagemodel.page.nodes import ancestors, children_backwards, classes, is_read

_DEEPEST_MATCH = 6  # levels below its row
_LIKE_ROWS = 8  # neighbours that are looked at


def is_like(one: LexborNode, other: LexborNode) -> bool:
    """Whether two siblings could be rows of one list. Their states and stripes may differ."""
    mine = set(classes(one))
    theirs = set(classes(other))
    return one.tag == other.tag and (bool(mine & theirs) or not mine or not theirs)


def _has_like_sibling(node: LexborNode) -> bool:
    assert node.parent is not None
    others = (other for other in node.parent.iter() if other.is_element_node and other.mem_id != node.mem_id)
    return node.tag not in UNREAD and any(is_like(node, other) for other in islice(others, _LIKE_ROWS))


def _lineage(match: Element) -> list[LexborNode]:
    """The match and its ancestors, without the root."""
    return [match.node, *ancestors(match.node)][:-1]


def possible_rows(match: Element) -> list[LexborNode]:
    """The match and those of its near ancestors that have siblings like themselves, the innermost first."""
    return [node for node in _lineage(match)[:_DEEPEST_MATCH] if node.tag != "body" and _has_like_sibling(node)]


class _Rows:
    """The elements that are or hold matches."""

    def __init__(self) -> None:
        self.by_parent: defaultdict[int, list[LexborNode]] = defaultdict(list)
        self._passed: set[int] = set()

    def add(self, node: LexborNode) -> None:
        while node.mem_id not in self._passed and (parent := node.parent) is not None and parent.is_element_node:
            self._passed.add(node.mem_id)
            self.by_parent[parent.mem_id].append(node)
            node = parent


def first_row(matches: Sequence[Element]) -> LexborNode:
    """The first row in the element that has most rows with matches."""
    rows = _Rows()
    known = 0
    if memory := matches[0].document.memory:
        rows, known = memory.resumed(_Rows, [match.node.mem_id for match in matches], _Rows)
    for match in matches[known:]:
        rows.add(match.node)
    most = max(rows.by_parent.values(), key=len, default=[matches[0].node])
    if len(most) > 1:
        return most[0]
    return next(iter(possible_rows(matches[0])), matches[0].node)


def holders_that_may_hide_rows(matches: Sequence[Element]) -> list[Element]:
    """The elements around the matches that may draw only some of their rows.

    Only a script can draw a list in part, and it leaves sizes in `style` or empty rows that keep the room.
    """
    holders: dict[int, Element] = {}
    for match in (matches[0], matches[-1]):
        for row in possible_rows(match):
            holder = row.parent
            if holder is not None and match.document.frame == matches[0].document.frame and _keeps_room(holder, row):
                holders[holder.mem_id] = Element(match.document, holder)
    return [holder for holder in holders.values() if holder.node.mem_id != holder.document.root.node.mem_id]


def _keeps_room(holder: LexborNode, row: LexborNode) -> bool:
    first = next(filter(is_read, holder.iter()))
    last = next(children_backwards(holder))
    if last.tag == row.tag and not last.text().strip() and row.text().strip():
        return True
    return _has_size(row) or any(map(_has_size, _possible_spacers(holder, (first, last))))


def _possible_spacers(holder: LexborNode, ends: Sequence[LexborNode]) -> Iterator[LexborNode]:
    """The nodes where a script would keep the room: the list's two ends, and what is around and beside it."""
    for end in ends:
        yield from islice(end.traverse(), 2)
    around = [holder, *islice(ancestors(holder), 3)]
    yield from around
    for node in around[:3]:
        if node.parent:
            yield from islice(node.parent.iter(), _LIKE_ROWS)


def _has_size(node: LexborNode) -> bool:
    return node.is_element_node and any(map(str.isdigit, node.attrs.get("style") or ""))
