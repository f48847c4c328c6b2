"""Guesses a field's name, locator and type from an element."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Document, Element, Item, elements_after, text_of
from pagemodel.selectors import costs
from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.columns import cell_around, heading_of
from pagemodel.selectors.descriptions import describe
from pagemodel.selectors.frames import behind, entrance, is_host, root_of
from pagemodel.selectors.looks import label
from pagemodel.selectors.marks import cheapest, marks, tag_and_marks, tag_of
from pagemodel.selectors.matches import first_match, matches
from pagemodel.selectors.peers import counterpart
from pagemodel.selectors.spelling import SCOPE, css_selector, is_class, is_positional, through
from pagemodel.selectors.tree import HEADINGS, element_before, ids, upwards
from pagemodel.suggest._field_names import name_for, plural, snake_case, unused
from pagemodel.suggest._field_types import reading
from pagemodel.suggest.lasting import of_each_make
from pagemodel.suggest.oddities import odd_ones

Spec = str | dict[str, Any]

ITEMS_COMPARED = 24
FURTHEST_SIBLING = 3  # in which an item can go on
VAGUE_TAGS = ("span", "div", "p")

_CHEAPEST_TRIED = 40
_POSITIONAL_TRIED = 8
_UNNAMED_COST = 7.5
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
    """A name, and a SPEC that reads the element in the scope and the same thing in the other items or pages."""
    root = root_of(scope)
    others = [other for other in others if other.node.mem_id != root.node.mem_id]
    selector = field_selector(root, element, others)
    found = [first_match(item, selector) for item in (root, *others)]
    name, keys = reading(_name(root, element), element, [match for match in found if match is not None])
    return unused(name, taken), _spec(selector, keys, optional=None in found)


def guess_list_field(
    scope: Element, element: Element, selector: Selector, others: Sequence[Element], taken: Collection[str]
) -> tuple[str, Spec]:
    """One field for all matches of the element's selector, such as an item's tags."""
    found = [matches(item, selector) for item in (scope, *others)]
    name, keys = reading(_name(scope, element), element, [match for some in found for match in some])
    return unused(plural(name), taken), _spec(selector, keys | {"all": True}, optional=False)


def _name(scope: Element, element: Element) -> str:
    cell = cell_around(element.node)
    fills_its_cell = cell is not None and text_of(cell) == element.text
    if fills_its_cell and (name := snake_case(heading_of(element))):
        return name
    return name_for(scope, element)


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
    expected = [_Expected(other, counterpart(scope, element.node, other)) for other in of_each_make(others)]
    offers = _all_offers(scope, element.node, expected)
    if only_css or heading_of(element):  # the cell before it is no label
        offers = {selector: cost for selector, cost in offers.items() if selector.kind == "css"}
    return _tightened(_best(offers, scope, expected), element.node, [own, *expected])


def corrected_selector(scope: Element, element: Element, others: Sequence[Element], old: Selector) -> Selector:
    """A field's selector, once the user has pointed at what it should read in this item.

    Where the old one reads nothing here, or an odd value, it is kept for the items that it reads well.
    """
    new = field_selector(scope, element, others)
    items = [scope, *(other for other in others if other.node.mem_id != scope.node.mem_id)]
    found = [first_match(item, old) for item in items]
    odd = odd_ones(found)
    good = [
        _Expected(item, match.node)
        for n, (item, match) in enumerate(zip(items, found, strict=True))
        if isinstance(match, Element) and n not in odd
    ]
    was_right_here = found[0] is not None and 0 not in odd
    if was_right_here or all(_reads(new, one) for one in good) or not _can_be_listed(old, new):
        return new
    offers = _all_offers(scope, element.node, good)
    own = _Expected(scope, element.node)
    offers |= dict.fromkeys(filter(lambda one: _reads(one, own), _either(old, new, good[0])), costs.FRAGILE)
    return _best(offers, scope, good)


def _can_be_listed(*selectors: Selector) -> bool:
    return all(one.kind == "css" and one != ITSELF and ">>>" not in one.text for one in selectors)


def _either(old: Selector, new: Selector, good: _Expected) -> Iterator[Selector]:
    """Lists of two selectors, for items that have the value in one of two places."""
    assert good.node is not None
    for other in (old, _tightened(old, good.node, [good]), *_cheapest_first(_offers(good.item, good.node))):
        if other.kind == "css":
            yield css_selector(f"{other.text}, {new.text}")


def _tightened(selector: Selector, node: LexborNode, expected: list[_Expected]) -> Selector:
    """A bare `span` would read any badge before the value, and a bare `a` a banner. This fails there, or passes by."""
    if selector.kind != "css":
        return selector
    for tighter in map(css_selector, _tighter(selector.text, node)):
        if all(_reads(tighter, one) for one in expected if _reads(selector, one)):
            return tighter
    return selector


def _tighter(css: str, node: LexborNode) -> list[str]:
    if css == "a":
        return [f"{above.tag} a" for above in upwards(node) if above.tag in HEADINGS]
    if node.tag in VAGUE_TAGS and css.split()[-1] == node.tag:
        return [css + condition for condition in _plain_conditions(node)]
    return []


def _plain_conditions(node: LexborNode) -> list[str]:
    """What can be said of an element that has no name."""
    if "class" not in node.attributes:
        return [":not([class])"]
    return [css for css, cost in cheapest(marks(node)).items() if is_class(css) and cost < costs.FRAGILE]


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
    for css, cost in _by_neighbours(scope, node):
        if _reads(css_selector(css), _Expected(scope, node)):
            offers.setdefault(css_selector(css), cost)
    return offers


def _by_neighbours(scope: Element, node: LexborNode) -> Iterator[tuple[str, float]]:
    """For an element without a name, among others of its tag that come and go."""
    tag = tag_of(node)
    parent = SCOPE
    if node.parent is not None and node.parent.mem_id != scope.node.mem_id:
        parent = _meaningful_class(node.parent) or tag_of(node.parent)
    for start in (tag, f"{parent} > {tag}"):
        yield from (
            (start + condition, _UNNAMED_COST + costs.of_length(start)) for condition in _plain_conditions(node)
        )
    if (before := element_before(node)) is not None and before.tag != node.tag:
        yield f"{_meaningful_class(before) or tag_of(before)} + {tag}", costs.FRAGILE
    yield f"{parent} > {tag}:last-of-type", costs.POSITION


def _all_offers(scope: Element, node: LexborNode, expected: list[_Expected]) -> dict[Selector, float]:
    offers = _offers(scope, node)
    return _offers_of_others(_Expected(scope, node), expected, _cheapest_first(offers)[0]) | offers


def _cheapest_first(offers: dict[Selector, float]) -> list[Selector]:
    return sorted(offers, key=offers.__getitem__)


def _offers_of_others(own: _Expected, others: list[_Expected], first: Selector) -> dict[Selector, float]:
    """Selectors from the items that the first misreads. Only they show what else it catches, such as old prices."""
    misread = ((other.item, other.node) for other in others if other.node is not None and not _reads(first, other))
    offers: dict[Selector, float] = {}
    for item, node in islice(misread, 2):
        theirs = _offers(item, node).items()
        offers = {offer: cost for offer, cost in theirs if offer.kind == "css" and _reads(offer, own)} | offers
    return offers


def _best(offers: dict[Selector, float], scope: Element, others: list[_Expected]) -> Selector:
    ranked = _cheapest_first(offers)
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
        return match is None or (expected.item.tag == "html" and _is_named(match))
    return isinstance(match, Element) and match.node.mem_id == node.mem_id


def _is_named(match: Item) -> bool:
    """On a page that is laid out otherwise, a name knows better than the place does."""
    return isinstance(match, Element) and min(tag_and_marks(match.node).values()) <= costs.MODULE_STEM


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
