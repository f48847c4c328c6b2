"""Ways through a snapshot's tree, and samples of what they find.

Each step through the tree makes new node objects, so nodes are told apart by their `mem_id`.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice, takewhile
from typing import TypeVar

from selectolax.lexbor import LexborNode

from pagemodel.page.document import UNREAD, Element
from pagemodel.page.nodes import ancestors

Thing = TypeVar("Thing")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def ids(nodes: Iterable[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def element_ids(found: Iterable[Element]) -> set[int]:
    return {element.node.mem_id for element in found}


def distinct(nodes: Iterable[LexborNode]) -> list[LexborNode]:
    """Each of them once, in order."""
    return list({node.mem_id: node for node in nodes}.values())


def upwards(node: LexborNode, levels: int | None = None) -> list[LexborNode]:
    """The node and so many of its ancestors, or all."""
    return [node, *islice(ancestors(node), levels)]


def lineage(node: LexborNode, scope: LexborNode) -> list[LexborNode]:
    """The node and its ancestors below the scope."""
    return list(takewhile(lambda above: above.mem_id != scope.mem_id, upwards(node)))


def common_ancestor(nodes: Sequence[LexborNode]) -> LexborNode:
    """The nearest element that holds the first and the last of them."""
    around_last = ids(ancestors(nodes[-1]))
    return next(above for above in ancestors(nodes[0]) if above.mem_id in around_last)


def closest(node: LexborNode, tag: str) -> LexborNode | None:
    """The node if it has the tag, else its nearest ancestor that has."""
    return next((above for above in upwards(node) if above.tag == tag), None)


def lies_under(node: LexborNode, holders: Collection[int]) -> bool:
    """Whether one of these is its ancestor."""
    return any(above.mem_id in holders for above in ancestors(node))


def element_before(node: LexborNode) -> LexborNode | None:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


def first_parts(node: LexborNode, count: int) -> list[LexborNode]:
    """The elements among the first so many nodes of its subtree, but for itself."""
    return [part for part in islice(node.traverse(), 1, count) if part.is_element_node]


def inside(scope: Element) -> list[Element]:
    """All the elements in it that a reader may see."""
    nodes = (node for node in scope.node.css("*") if node.tag not in UNREAD and node.mem_id != scope.node.mem_id)
    return [Element(scope.document, node) for node in nodes]


def spread(things: Sequence[Thing], count: int = 8) -> list[Thing]:
    """An even sample that has the first and the last."""
    if len(things) <= count:
        return list(things)
    return [things[n * (len(things) - 1) // (count - 1)] for n in range(count)]
