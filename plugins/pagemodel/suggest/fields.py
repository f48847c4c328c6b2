"""Guesses a field's name, locator and type from an element."""

import math
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element, elements_after
from pagemodel.selectors import costs
from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.descriptions import describe
from pagemodel.selectors.frames import behind, entrance, is_host, root_of
from pagemodel.selectors.looks import label
from pagemodel.selectors.marks import marks, tag_of
from pagemodel.selectors.matches import first_match, matches
from pagemodel.selectors.peers import counterpart
from pagemodel.selectors.spelling import SCOPE, css_selector, is_class, is_positional, through
from pagemodel.selectors.tree import ids, spread, upwards
from pagemodel.suggest._field_names import name_for, unused
from pagemodel.suggest._field_types import reading

Spec = str | dict[str, Any]

ITEMS_COMPARED = 24
FURTHEST_SIBLING = 3  # in which an item can go on

_CHEAPEST_TRIED = 40
_POSITIONAL_TRIED = 8
_DESCRIPTION_SURCHARGE = 1
_SEVERAL_SURCHARGE = 1
_SEVERAL_UNCHECKED_SURCHARGE = 6
_ALL_WRONG_PENALTY = 60


class _Expected(NamedTuple):
    """An item, and the element in it that the field should read, if it has one."""

    item: Element
    node: LexborNode | None


def guess_field(
    scope: Document | Element, element: Element, others: Sequence[Element] = (), taken: Collection[str] = ()
) -> tuple[str, Spec]:
    """A name, and a SPEC that reads the element in the scope and the same thing in the other items."""
    root = root_of(scope)
    others = [other for other in others if other.node.mem_id != root.node.mem_id]
    selector = field_selector(root, element, spread(others, ITEMS_COMPARED))
    found = [first_match(item, selector) for item in (root, *others)]
    name, keys = reading(name_for(root, element), element, [match for match in found if match is not None])
    return unused(name, taken), _spec(selector, keys, optional=None in found)


def _spec(selector: Selector, keys: dict[str, Any], *, optional: bool) -> Spec:
    """The shortest way to write the field."""
    spec: dict[str, Any] = {}
    if selector != ITSELF or not keys:
        spec[selector.kind] = selector.text
    spec |= keys
    if optional:
        spec["optional"] = True
    if list(spec) == ["css"]:
        return selector.text
    return spec


def field_selector(scope: Element, element: Element, others: Sequence[Element], *, only_css: bool = False) -> Selector:
    """The selector whose first match is the element in the scope, and its counterpart in most of the other items."""
    if element.node.mem_id == scope.node.mem_id:
        return ITSELF
    if beside := _beside(scope, element, others):
        return beside
    host = entrance(scope, element)
    if host is not element:
        return _through_host(scope, host, element, others)
    own = _Expected(scope, element.node)
    expected = [_Expected(other, counterpart(scope, element.node, other)) for other in others]
    offers = _offers(scope, element.node)
    offers = _offers_of_others(own, expected, min(offers, key=offers.__getitem__)) | offers
    if only_css:
        offers = {selector: cost for selector, cost in offers.items() if selector.kind == "css"}
    return _best(offers, scope, expected)


def _through_host(scope: Element, host: Element, element: Element, others: Sequence[Element]) -> Selector:
    outer = field_selector(scope, host, others, only_css=True)
    roots = [behind(twin) for twin in _first_elements(others, outer) if is_host(twin)]
    inner = field_selector(behind(host), element, roots, only_css=True)
    return css_selector(through(outer.text, inner.text))


def _first_elements(items: Sequence[Element], selector: Selector) -> list[Element]:
    found = (first_match(item, selector) for item in items)
    return [match for match in found if isinstance(match, Element)]


def _offers(scope: Element, node: LexborNode) -> dict[Selector, float]:
    exact = describe(scope, [node])
    offers = {css_selector(exact.css): exact.cost + _DESCRIPTION_SURCHARGE}
    for selector, cost in selectors_for(Element(scope.document, node), scope).items():
        offers[selector] = cost + costs.of_coincidence(selector.text)
    return offers


def _offers_of_others(own: _Expected, others: list[_Expected], cheapest: Selector) -> dict[Selector, float]:
    """Selectors from the items that the cheapest misreads. Only they show what else it catches, such as old prices."""
    misread = ((other.item, other.node) for other in others if other.node is not None and not _reads(cheapest, other))
    offers: dict[Selector, float] = {}
    for item, node in islice(misread, 2):
        theirs = _offers(item, node).items()
        offers = {offer: cost for offer, cost in theirs if offer.kind == "css" and _reads(offer, own)} | offers
    return offers


def _best(offers: dict[Selector, float], scope: Element, others: list[_Expected]) -> Selector:
    ranked = sorted(offers, key=offers.__getitem__)
    positional = list(filter(is_positional, ranked[_CHEAPEST_TRIED:]))
    tried = {*ranked[:_CHEAPEST_TRIED], *positional[:_POSITIONAL_TRIED], ranked[-1]}
    best = ranked[0]
    least = math.inf
    for selector in sorted(tried, key=lambda selector: (offers[selector], selector)):
        if offers[selector] >= least:
            break
        total = offers[selector] + _ambiguity(selector, scope, others) + _misreading(selector, others)
        if total < least:
            best = selector
            least = total
    return best


def _ambiguity(selector: Selector, scope: Element, others: list[_Expected]) -> float:
    """The surcharge for having several matches."""
    if selector.kind == "label" or len(matches(scope, selector)) == 1:
        return 0
    # On a page of its own nothing shows whether a first match is the same thing on the next page.
    return _SEVERAL_SURCHARGE if others else _SEVERAL_UNCHECKED_SURCHARGE


def _misreading(selector: Selector, others: list[_Expected]) -> float:
    """The penalty for the items in which it reads something else."""
    wrong = sum(not _reads(selector, other) for other in others)
    if not wrong:
        return 0
    return costs.FRAGILE + _ALL_WRONG_PENALTY * wrong / len(others)


def _reads(selector: Selector, expected: _Expected) -> bool:
    match = first_match(expected.item, selector)
    node = expected.node
    if selector.kind == "label":  # it knows better than the place does
        return match is not None or node is None or label(node) != selector.text
    if node is None:
        return match is None
    return isinstance(match, Element) and match.node.mem_id == node.mem_id


def _beside(scope: Element, element: Element, others: Sequence[Element]) -> Selector | None:
    """For an element in the item's next siblings, where the item goes on as a term does in its definition."""
    line = ids(upwards(element.node))
    css = SCOPE
    for sibling in islice(elements_after(scope.node), FURTHEST_SIBLING):
        css += f" + {tag_of(sibling)}"
        if sibling.mem_id in line:
            start = css_selector(css + _meaningful_class(sibling))
            twins = _first_elements(others, start)
            inner = field_selector(Element(scope.document, sibling), element, twins, only_css=True)
            if inner == ITSELF:
                return start
            return css_selector(f"{start.text} {inner.text.removeprefix(f'{SCOPE} ')}")
    return None


def _meaningful_class(node: LexborNode) -> str:
    return next((css for css, cost in marks(node).items() if cost <= costs.MEANINGFUL_CLASS and is_class(css)), "")
