"""From parts of items to the items, and from items to their links."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import ancestors, words
from pagemodel.selectors.candidates import FRAGILE, marks, tag_mark
from pagemodel.selectors.descriptions import spread
from pagemodel.selectors.frames import hosts
from pagemodel.selectors.likeness import HEADINGS, Likeness, kinds
from pagemodel.selectors.peers import lineage, peers

_TITLE_WORDS = {"title", "name", "headline", "heading", "subject", "titleline"}
_SIDE_WORDS = {"author", "user", "username", "avatar", "tag", "category", "cart", "vote", "comments", "brand", "vendor"}


def containers(scope: Element, nodes: list[LexborNode]) -> list[LexborNode]:
    """Around each node, the largest element that holds no other; and the like of those that lack such a node."""
    lines = [lineage(node, scope.node) for node in nodes]
    held = Counter(above.mem_id for line in lines for above in line)
    if len(nodes) < 2:
        return next(([above] for above in lines[0] if len(peers(scope, above)) > 1), nodes)
    tops = [[above for above in line if held[above.mem_id] == 1] or line[:1] for line in lines]
    # The only card of the last row would climb to that row.
    depths = [len(line) - len(top) for line, top in zip(lines, tops, strict=True)]
    depth = max(depth for depth, count in Counter(depths).items() if count >= min(2, len(nodes) - 1))
    items = [top[max(len(top) - 1 - max(depth - own, 0), 0)] for top, own in zip(tops, depths, strict=True)]
    usual = {node.mem_id for node in peers(scope, nodes[0])}
    bare = [
        item
        for item in peers(scope, items[0])
        if item.mem_id not in held and not any(part.mem_id in usual for part in item.traverse())
    ]
    return unwrapped(scope, items + bare, {node.mem_id for node in nodes})


def unwrapped(scope: Element, items: list[LexborNode], floor: set[int]) -> list[LexborNode]:
    """The card rather than the grid cell around it, where the card has the better name."""
    likeness, best = Likeness.of(scope.document), items
    while all(len(likeness.children(item)) == 1 and item.mem_id not in floor for item in items):
        inner = [likeness.children(item)[0] for item in items]
        if any(text_of(a) != text_of(b) for a, b in spread(list(zip(items, inner, strict=True)))):
            break
        items = inner
        if likeness.is_rich(items[0]) and _name_cost(items) < _name_cost(best) - 1:
            best = items
    return best


def _name_cost(nodes: list[LexborNode]) -> float:
    first, *others = (dict([tag_mark(node)]) | marks(node) for node in spread(nodes))
    return min((cost for text, cost in first.items() if all(text in other for other in others)), default=FRAGILE)


def without_like(
    scope: Element, nodes: list[LexborNode], examples: list[LexborNode], shunned: Sequence[LexborNode]
) -> list[LexborNode]:
    """Drops the shunned, and with each those that share what sets it apart from the examples."""
    if not shunned:
        return nodes
    held = Counter(above.mem_id for node in nodes for above in lineage(node, scope.node))

    def signs(node: LexborNode) -> set[str]:
        line = lineage(node, scope.node)
        item = [above for above in line if held[above.mem_id] <= 1][-1:]
        inner = [part for top in item for part in islice(top.traverse(), 40) if part.is_element_node]
        return {name for part in (*line, *inner) for name in kinds(part)}

    usual = {name for example in examples for name in signs(example)}
    known = {node.mem_id: signs(node) - usual for node in nodes}
    counts = Counter(name for names in known.values() for name in names)
    dropped = set()
    for node in shunned:
        own = known.get(node.mem_id, set())
        # Its own class says more than a badge in it, and a rare sign more than a common one.
        if named := own & {name for above in lineage(node, scope.node) for name in kinds(above)} or own:
            dropped.add(min(named, key=lambda name: (counts[name] == 1, counts[name], name)))
    gone = {node.mem_id for node in shunned} - {example.mem_id for example in examples}
    return [node for node in nodes if node.mem_id not in gone and not known[node.mem_id] & dropped]


def leads_somewhere(node: LexborNode) -> bool:
    href = (node.attrs.get("href") or "").strip() if node.tag == "a" else ""
    return bool(href) and href != "#" and not href.lower().startswith(("javascript:", "mailto:", "tel:"))


def main_links(found: list[Element]) -> list[Element]:
    """For each element the link that it is or lies in, else the one in it that is most its own."""
    offered = [_links(element) for element in found]
    uses = Counter(href for links in offered for href in {link.node.attrs.get("href") for link in links})
    chosen = []
    for links in filter(None, offered):
        repeats = Counter(link.node.attrs.get("href") for link in links)
        scores = [
            _prominence(link.node) + min(repeats[href := link.node.attrs.get("href")], 2) - 3 * (uses[href] > 1)
            for link in links
        ]
        chosen.append(links[scores.index(max(scores))])
    return list({link.node.mem_id: link for link in _of_one_kind(chosen, list(filter(None, offered)))}.values())


def _of_one_kind(chosen: list[Element], offered: list[list[Element]]) -> list[Element]:
    """The same link of every item, so that one selector finds them."""

    def kind(link: Element) -> tuple[object, ...]:
        return tuple((node.tag, kinds(node)) for node in (link.node, *islice(ancestors(link.node), 1)))

    if not chosen:
        return []
    usual = Counter(map(kind, chosen)).most_common(1)[0][0]
    return [
        next((other for other in (link, *links) if kind(other) == usual), link)
        for link, links in zip(chosen, offered, strict=True)
    ]


def _links(element: Element) -> list[Element]:
    document = element.document
    if around := next(filter(leads_somewhere, (element.node, *ancestors(element.node))), None):
        return [Element(document, around)]
    found = [Element(document, node) for node in element.node.css("a[href]")[:20] if leads_somewhere(node)]
    if not found and document.inner:
        inner = (document.inner[n.mem_id] for n in element.node.traverse() if n.mem_id in hosts(document))
        return [link for shown in inner for link in _links(shown.root)]
    return found


def is_side_link(link: LexborNode) -> bool:
    """To an author or a category, which two items may share."""
    return any(_SIDE_WORDS & words(node) for node in (link, *islice(ancestors(link), 1)))


def _prominence(link: LexborNode) -> float:
    near = [link, *islice(ancestors(link), 2), *(p for p in islice(link.traverse(), 1, 6) if p.is_element_node)]
    said, text = {word for node in near[:2] for word in words(node)}, text_of(link)
    titled = any(node.tag in HEADINGS for node in near) or bool(_TITLE_WORDS & said)
    nested = sum(node.tag in ("ul", "ol") for node in ancestors(link))
    return 3 * titled - 4 * is_side_link(link) + bool(text) + (len(text) > 15) / 2 - 2 * nested
