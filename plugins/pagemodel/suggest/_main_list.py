"""Finds the lists of a page, and ranks them by which of them the page is about."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import children
from pagemodel.selectors.frames import behind, hosts
from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.peers import peers
from pagemodel.selectors.tree import HEADINGS, element_before, ids, lies_under, spread
from pagemodel.suggest._grids import aria_lists, has_headings
from pagemodel.suggest._list_scores import list_score, text_length
from pagemodel.suggest._lookalikes import with_stripes

_NEVER_ITEMS = frozenset(
    ("head", "option", "optgroup", "br", "hr", "path", "g", "svg", "meta", "link", "input", "th", "col", "source")
)
_OPENERS = ("dt", "tr", *HEADINGS)
_CONTENDERS = 12
_MOST_KINDS = 12  # of children of one element
_JUST_BELOW = 0.9  # of the winner's score
_NEARLY_ALL = 0.8
_CLEARLY_LONGER = 1.3
_FEWEST_ROWS = 4


@dataclass
class Candidate:
    """A list that the page may be about."""

    document: Document
    items: list[LexborNode]
    score: float


def ranked_lists(document: Document) -> list[Candidate]:
    """The lists of the page and its frames and shadow roots, the likeliest first."""
    found = [Candidate(document, _openers(document, items), list_score(document, items)) for items in _lists(document)]
    contenders = _ranked(found)[:_CONTENDERS]
    for outer in contenders:
        _settle_nesting(outer, contenders)
    for host in hosts(document).values():
        if host.visible:
            found += ranked_lists(behind(host).document)
    return [candidate for candidate in _ranked(found) if candidate.score > 0]


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _lists(document: Document) -> Iterator[list[LexborNode]]:
    likeness = Likeness.of(document)
    met: set[int] = set()
    for rows in aria_lists(document):
        met.update(ids(part for row in rows for part in row.traverse()))
        yield rows
    for siblings in _families(document):
        fresh = (node for node in siblings if node.mem_id not in met and Element(document, node).visible)
        for node in islice(fresh, _MOST_KINDS):
            if _has_a_twin(node, siblings, likeness):
                items = with_stripes(document, peers(document.root, node))
                met.update(ids(items))
                if len(items) > 1 and (node.tag != "td" or _are_cells_items(items)):
                    yield items


def _families(document: Document) -> Iterator[list[LexborNode]]:
    """Each element's children that could be items or hold some, in document order."""
    likeness = Likeness.of(document)
    stack = [document.root.node]
    while stack:
        inner = [node for node in likeness.children(stack.pop()) if node.tag not in _NEVER_ITEMS]
        inner = [node for node in inner if Element(document, node).visible or likeness.children(node)]
        stack += reversed(inner)
        yield inner


def _has_a_twin(node: LexborNode, siblings: list[LexborNode], likeness: Likeness) -> bool:
    return any(other.mem_id != node.mem_id and likeness.twins(node, other) for other in siblings)


def _are_cells_items(cells: list[LexborNode]) -> bool:
    """Whether a row has several of them. One from each row is a column."""
    return len({cell.parent.mem_id for cell in cells if cell.parent}) < len(cells)


def _openers(document: Document, items: list[LexborNode]) -> list[LexborNode]:
    """Where the records begin: at a term, a heading or a title row if each item follows one, else at the items."""
    own = ids(items)
    found: list[LexborNode] = []
    for item in items:
        before = element_before(item)
        if before is not None and item.tag == before.tag == "dd":
            continue
        if before is None or not _may_open(before) or before.mem_id in own:
            return items
        found.append(before)
    if found and _are_twins(document, found):
        return peers(document.root, found[0])
    return items


def _may_open(node: LexborNode) -> bool:
    return node.tag in _OPENERS and bool(text_of(node))


def _are_twins(document: Document, nodes: list[LexborNode]) -> bool:
    return all(Likeness.of(document).twins(nodes[0], other) for other in spread(nodes))


def _settle_nesting(outer: Candidate, contenders: list[Candidate]) -> None:
    """Rows and sections that only hold a longer list are not the list, and neither are the tags or replies in items."""
    own = ids(outer.items)
    best_heir = 0.0
    for inner in contenders:
        held = [item for item in inner.items if lies_under(item, own)]
        if len(held) < len(inner.items) / 2:
            continue
        if _only_groups(outer.items, held) and not has_headings(outer.document, outer.items[0]):
            best_heir = max(best_heir, inner.score)
        elif len(own) > 2 and outer.score > inner.score / 2:
            inner.score = min(inner.score, outer.score * _JUST_BELOW)
    if best_heir > outer.score / 4:
        outer.score = min(outer.score, best_heir * _JUST_BELOW)


def _only_groups(outer: list[LexborNode], held: list[LexborNode]) -> bool:
    """Whether the outer items do little but hold a longer list."""
    if outer[0].tag in ("li", "article") or len(held) <= _CLEARLY_LONGER * len(outer):
        return False
    return text_length(held) >= _NEARLY_ALL * text_length(outer) and not _are_cells(held, len(outer))


def _are_cells(held: list[LexborNode], rows: int) -> bool:
    """Whether they are single values that stand in columns of different kinds, such as a name and a price."""
    width, rest = divmod(len(held), rows)
    if rest or rows < _FEWEST_ROWS or any(len(children(node)) > 1 for node in spread(held)):
        return False
    columns = ([text_of(node) for node in held[place::width]] for place in range(width))
    return len(set(map(_look_of_column, columns))) > 1


def _look_of_column(texts: list[str]) -> tuple[bool, ...]:
    have_digits = all(any(map(str.isdigit, text)) for text in texts)
    have_letters = any(any(map(str.isalpha, text)) for text in texts)
    return have_digits, have_letters, len(set(texts)) < len(texts)
