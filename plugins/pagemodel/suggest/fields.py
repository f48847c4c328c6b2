"""Guesses a field's name, locator and type from an element."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element, Item, elements_after
from pagemodel.page.errors import PageError
from pagemodel.page.locators import locate
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.candidates import FRAGILE, marks, selectors_for, tag_mark
from pagemodel.selectors.descriptions import describe, risk, spread
from pagemodel.selectors.frames import behind, entrance, root_of
from pagemodel.selectors.looks import label
from pagemodel.selectors.peers import counterpart
from pagemodel.suggest.field_names import name_for, unused
from pagemodel.suggest.field_types import reading

Spec = str | dict[str, Any]
_COMPARED, _OFFERS, _FURTHEST = 24, 40, 3


def guess_field(
    scope: Document | Element, element: Element, others: Sequence[Element] = (), taken: Collection[str] = ()
) -> tuple[str, Spec]:
    """A name, and a SPEC that reads the element in the scope and the same thing in the other items."""
    root = root_of(scope)
    others = [other for other in others if other.node.mem_id != root.node.mem_id]
    selector = field_selector(root, element, spread(others, _COMPARED))
    found = [first_match(item, selector) for item in (root, *others)]
    name = name_for(root, element)
    name, how = reading(name, element, [match for match in found if match is not None])
    spec: dict[str, Any] = ({} if selector == ITSELF and how else {selector.kind: selector.text}) | how
    if None in found:
        spec["optional"] = True
    return unused(name, taken), spec["css"] if list(spec) == ["css"] else spec


def first_match(scope: Element, selector: Selector) -> Item | None:
    try:
        return next(iter(locate(scope, selector)), None)
    except PageError:
        return None


def field_selector(scope: Element, element: Element, others: Sequence[Element], *, only_css: bool = False) -> Selector:
    if element.node.mem_id == scope.node.mem_id:
        return ITSELF
    if beside := _beside(scope, element, others):
        return beside
    host = entrance(scope, element)
    if host is not element:
        outer = field_selector(scope, host, others, only_css=True)
        twins = (first_match(other, outer) for other in others)
        roots = [
            behind(twin) for twin in twins if isinstance(twin, Element) and twin.node.mem_id in twin.document.inner
        ]
        return Selector("css", f"{outer.text} >>> {field_selector(behind(host), element, roots, only_css=True).text}")
    offers = _offers(scope, element.node)
    expected = [counterpart(scope, element.node, other) for other in others]
    # Only another item may show what else a selector catches, such as a former price.
    cheapest = min(offers, key=offers.__getitem__)
    misread = (
        (other, twin)
        for other, twin in zip(others, expected, strict=True)
        if twin is not None and not _is_same(first_match(other, cheapest), Element(other.document, twin), cheapest)
    )
    for other, twin in islice(misread, 2):
        found = _offers(other, twin).items()
        offers = {
            s: cost for s, cost in found if s.kind == "css" and _is_same(first_match(scope, s), element, s)
        } | offers

    def price(selector: Selector) -> float:
        wrong = 0
        for other, twin in zip(others, expected, strict=True):
            match = first_match(other, selector)
            wrong += not _is_same(match, None if twin is None else Element(other.document, twin), selector)
        # On a page of its own nothing shows whether a first match is the same thing on the next page.
        shared = 0 if selector.kind == "label" or len(locate(scope, selector)) == 1 else 1 if others else 6
        return offers[selector] + shared + (FRAGILE + 60 * wrong / len(others) if wrong else 0)

    usable = sorted((selector for selector in offers if selector.kind == "css" or not only_css), key=offers.__getitem__)
    placed = [selector for selector in usable[_OFFERS:] if ":nth" in selector.text]
    best, least = usable[0], float("inf")
    for selector in sorted({*usable[:_OFFERS], *placed[:8], usable[-1]}, key=lambda s: (offers[s], s)):
        if offers[selector] < least and (total := price(selector)) < least:
            best, least = selector, total
    return best


def _offers(scope: Element, node: LexborNode) -> dict[Selector, float]:
    priced = selectors_for(Element(scope.document, node), scope).items()
    exact = describe(scope, [node])
    return {Selector("css", exact.css): exact.cost + 1} | {found: cost + risk(found.text) for found, cost in priced}


def _is_same(match: Item | None, twin: Element | None, selector: Selector) -> bool:
    if selector.kind == "label":  # it knows better than the place does
        return match is not None or twin is None or label(twin.node) != selector.text
    if not isinstance(match, Element) or twin is None:
        return match is None and twin is None
    return match.node.mem_id == twin.node.mem_id


def _beside(scope: Element, element: Element, others: Sequence[Element]) -> Selector | None:
    """An item can go on in its next siblings, as a term does in its definition."""
    line = {node.mem_id for node in (element.node, *ancestors(element.node))}
    css = ":scope"
    for _, sibling in zip(range(_FURTHEST), elements_after(scope.node), strict=False):
        css += f" + {tag_mark(sibling)[0]}"
        if sibling.mem_id in line:
            names = [text for text, cost in marks(sibling).items() if cost <= 2 and text[0] == "."]
            start = Selector("css", css + "".join(names[:1]))
            twins = [twin for other in others if isinstance(twin := first_match(other, start), Element)]
            inner = field_selector(Element(scope.document, sibling), element, twins, only_css=True)
            return start if inner == ITSELF else Selector("css", f"{start.text} {inner.text.removeprefix(':scope ')}")
    return None
