"""An element's relatives, and the names that a page's authors gave it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagemodel.page.document import UNREAD


def classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def words_in(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def words(node: LexborNode) -> set[str]:
    """The words in the names that the page's authors gave it."""
    given = node.attributes
    return words_in(" ".join(given.get(name) or "" for name in ("class", "id", "itemprop", "data-testid", "rel")))


def parent_id(node: LexborNode) -> int:
    """The `mem_id` of its parent, or 0 if it has none."""
    parent = node.parent
    return parent.mem_id if parent else 0


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node and child.tag not in UNREAD]


def is_read(node: LexborNode) -> bool:
    """Whether it is one of its parent's `children`."""
    return node.is_element_node and node.tag not in UNREAD


def children_backwards(node: LexborNode) -> Iterator[LexborNode]:
    child = node.last_child
    while child is not None:
        if is_read(child):
            yield child
        child = child.prev
