"""From the parts of items to the items."""

from collections import Counter

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.selectors import costs
from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.marks import shared, tag_and_marks
from pagemodel.selectors.peers import peers
from pagemodel.selectors.tree import ids, lineage, spread

_CLEARLY_CHEAPER = 1


def containers(scope: Element, nodes: list[LexborNode]) -> list[LexborNode]:
    """Around each node, the largest element that holds no other; and the like of those that lack such a node."""
    lines = [lineage(node, scope.node) for node in nodes]
    if len(nodes) < 2:
        return next(([above] for above in lines[0] if len(peers(scope, above)) > 1), nodes)
    held = _held(lines)
    items = _largest_holders(lines, held)
    usual = ids(peers(scope, nodes[0]))
    bare = [item for item in peers(scope, items[0]) if item.mem_id not in held and not usual & ids(item.traverse())]
    return unwrapped(scope, items + bare, ids(nodes))


def holders_of(scope: Element, nodes: list[LexborNode]) -> list[LexborNode]:
    """Around each node, the largest element that holds no other."""
    if len(nodes) < 2:
        return nodes
    lines = [lineage(node, scope.node) for node in nodes]
    return _largest_holders(lines, _held(lines))


def _held(lines: list[list[LexborNode]]) -> Counter[int]:
    """In how many of the lineages each element stands."""
    return Counter(above.mem_id for line in lines for above in line)


def _largest_holders(lines: list[list[LexborNode]], held: Counter[int]) -> list[LexborNode]:
    own_parts = [[above for above in line if held[above.mem_id] == 1] or line[:1] for line in lines]
    depths = [len(line) - len(own) for line, own in zip(lines, own_parts, strict=True)]
    # The only card of the last row would climb to that row, so none climbs above the usual depth.
    usual = max(depth for depth, count in Counter(depths).items() if count >= min(2, len(lines) - 1))
    holders = []
    for own, depth in zip(own_parts, depths, strict=True):
        too_high = max(usual - depth, 0)
        holders.append(own[max(len(own) - 1 - too_high, 0)])
    return holders


def unwrapped(scope: Element, items: list[LexborNode], floor: set[int]) -> list[LexborNode]:
    """The card rather than the grid cell around it, where the card has the better name. Nothing below the `floor`."""
    likeness = Likeness.of(scope.document)
    best = items
    while all(len(likeness.children(item)) == 1 and item.mem_id not in floor for item in items):
        if any(text_of(item) != text_of(likeness.children(item)[0]) for item in spread(items)):
            break
        items = [likeness.children(item)[0] for item in items]
        if likeness.is_rich(items[0]) and _name_cost(items) < _name_cost(best) - _CLEARLY_CHEAPER:
            best = items
    return best


def _name_cost(nodes: list[LexborNode]) -> float:
    return min(shared(map(tag_and_marks, spread(nodes))).values(), default=costs.FRAGILE)
