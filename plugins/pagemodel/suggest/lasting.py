"""Chooses a list's selector so that it stays right on other pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Element
from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.matches import elements
from pagemodel.selectors.peers import counterpart, peers
from pagemodel.selectors.spelling import is_positional
from pagemodel.selectors.tree import element_ids, first_parts, ids, spread
from pagemodel.suggest.clicks import Selection, exactly, without

_MOST_MAKES = 60
_LEAST_SAMPLE = 12
_PARTS_OF_A_MAKE = 200
_MOST_CANDIDATES = 30
_MOST_LEARNT_FROM = 3


def of_each_make(items: Sequence[Element]) -> list[Element]:
    """A sample with an item for every way in which they are built, however rare."""
    if len(items) <= _LEAST_SAMPLE:
        return list(items)
    makes = {_make(item): item for item in items}
    sample = [*spread(list(makes.values()), _MOST_MAKES), *spread(items, _LEAST_SAMPLE)]
    return list({item.node.mem_id: item for item in sample}.values())


def most_usual(items: Sequence[Element]) -> Element:
    """The first that is built as most are."""
    counts = Counter(map(_make, items))
    return max(items, key=lambda item: counts[_make(item)])


def _make(item: Element) -> int:
    cache = item.document.cache
    key = ("make", item.node.mem_id)
    if key not in cache:
        cache[key] = hash(tuple((part.tag, kinds(part)) for part in first_parts(item.node, _PARTS_OF_A_MAKE)))
    return int(cache[key])


def lasting(scope: Element, selection: Selection, others: Sequence[Element]) -> Selection:
    """The same elements, by the selector that best finds their like in the other scopes too."""
    if left_out := selection.left_out:
        return without(scope, lasting(scope, left_out.whole, others), left_out.kept, left_out.excluded)
    if not others or not _is_plain(scope, selection):
        return selection
    lists = [(other, like_in(other, scope, selection)) for other in of_each_make(others)]
    misread = [(other, nodes) for other, nodes in lists if nodes and _errors(selection.selector, other, nodes)]
    if not misread:
        return selection
    own = [element.node for element in selection.elements]
    offers = (offer for offer in _offers(scope, selection, misread) if not _errors(offer, scope, own))

    def errors_elsewhere(selector: Selector) -> int:
        return sum(_errors(selector, other, nodes) for other, nodes in lists)

    return replace(selection, selector=min((selection.selector, *offers), key=errors_elsewhere))


def like_in(other: Element, scope: Element, selection: Selection) -> list[LexborNode]:
    """What stands in another scope for the selected elements, judged by its structure."""
    seeds = [match.node for match in spread(elements(other, selection.selector), 3)]
    if not seeds and (twin := counterpart(scope, selection.elements[0].node, other)) is not None:
        seeds = [twin]
    return max((peers(other, seed) for seed in seeds), key=len, default=[])


def _is_plain(scope: Element, selection: Selection) -> bool:
    """Whether its elements lie inside the scope, in the scope's own document."""
    are_here = all(element.document is scope.document for element in selection.elements)
    return are_here and bool(selection.elements) and selection.selector != ITSELF


def _errors(selector: Selector, scope: Element, wanted: list[LexborNode]) -> int:
    return len(element_ids(elements(scope, selector)) ^ ids(wanted))


def _offers(scope: Element, own: Selection, misread: list[tuple[Element, list[LexborNode]]]) -> Iterator[Selector]:
    theirs = [
        exactly(other, [Element(other.document, node) for node in nodes]).selector
        for other, nodes in misread[:_MOST_LEARNT_FROM]
    ]
    ours = list(selectors_for(own.elements[0], scope, many=True))[:_MOST_CANDIDATES]
    return (offer for offer in (*theirs, *ours) if offer.kind == "css" and not is_positional(offer))
