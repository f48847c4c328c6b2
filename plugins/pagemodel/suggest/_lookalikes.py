"""The siblings of a list's items that are built as they are, but have other classes."""

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import ASIDE
from pagemodel.page.document import Document
from pagemodel.page.nodes import parent_id, words
from pagemodel.selectors.likeness import Likeness, share
from pagemodel.selectors.tree import ids

_SAME_BUILD = 0.8  # the share of their parts that two siblings have in common
_NO_ITEM_WORDS = ASIDE | {"ads", "promo", "banner", "head", "header", "heading", "footer", "total", "totals"}
_FEWEST_BETWEEN = 2


def lookalikes(document: Document, item: LexborNode) -> list[LexborNode]:
    """The item and its siblings of the same build, unless their classes say that they are no items."""
    likeness = Likeness.of(document)
    parts = likeness.parts(item)
    if not parts or item.parent is None:
        return []

    def is_alike(other: LexborNode) -> bool:
        is_as_wide = len(likeness.children(other)) == len(likeness.children(item))
        return other.tag == item.tag and is_as_wide and share(parts, likeness.parts(other)) >= _SAME_BUILD

    return [other for other in likeness.children(item.parent) if is_alike(other) and not _NO_ITEM_WORDS & words(other)]


def with_stripes(document: Document, items: list[LexborNode]) -> list[LexborNode]:
    """The items with their lookalikes, if those stand among them. Their classes are then stripes or states."""
    likeness = Likeness.of(document)
    first = items[0]
    if first.parent is None or len(set(map(parent_id, items))) > 1 or len(likeness.children(first)) < 2:
        return items
    own = ids(items)
    wanted = own | ids(lookalikes(document, first))
    all_of_them = [node for node in likeness.children(first.parent) if node.mem_id in wanted]
    places = [place for place, node in enumerate(all_of_them) if node.mem_id in own]
    if places and places[-1] - places[0] + 1 - len(places) >= _FEWEST_BETWEEN:
        return all_of_them
    return items
