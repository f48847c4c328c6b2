"""Offers many selectors for one element, so that other items or pages can choose among them."""

import re
from collections.abc import Iterator
from operator import itemgetter

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import ASIDE
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.nodes import classes, words_in
from pagemodel.selectors import costs
from pagemodel.selectors.likeness import Likeness
from pagemodel.selectors.looks import label
from pagemodel.selectors.marks import Mark, Marks, cheapest, class_mark, marks, tag_of
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import SCOPE, css_selector, is_identifier, is_literal, saying
from pagemodel.selectors.tree import lineage

_MOST_NAMES = 5
_MOST_ANCHORS = 4  # names of one ancestor
_MOST_EXCLUSIONS = 6
_MOST_COMPARED = 60  # other matches of a name
_MOST_LEVELS = 6
_LONGEST_CAPTION = 40

_HINT_DISCOUNT = 0.6
_TAG_SURCHARGE = 0.3
_DESCENDANT_SURCHARGE = 1
_CHILD_SURCHARGE = 1.1
_EXCLUSION_SURCHARGE = 1.5
_PATH_SURCHARGE = 2
_SCOPE_COST = 2.0


def selectors_for(
    element: Element, scope: Element, *, many: bool = False, hint: str = "", by_text: bool = False
) -> dict[Selector, float]:
    """Selectors that find the element inside the scope, with their costs, the cheapest first.

    With `many` they may match its like too; otherwise it is their first match. `hint` names what it is wanted for.
    `by_text` allows a link's own text, which suits a control and not a value.
    """
    offers = [
        (css_selector(css), cost + costs.of_length(css)) for css, cost in _by_markup(element, scope, hint, many=many)
    ]
    if text := label(element.node):
        offers.append((Selector("label", text), costs.LABEL))
    if by_text:
        offers += _by_caption(element)
    found: dict[Selector, float] = {}
    for selector, cost in sorted(offers, key=itemgetter(1)):
        if selector not in found and is_literal(selector.text) and _finds(selector, element, scope, many=many):
            found[selector] = cost
    return found


def _by_markup(element: Element, scope: Element, hint: str, *, many: bool) -> Iterator[tuple[str, float]]:
    own = _names(element.node, words_in(hint))
    own |= _exclusions(element, scope, own, many=many)
    above = lineage(element.node, scope.node)[1:]
    yield from own.items()
    yield from _anchored(own, above)
    yield from _paths(element, above, many=many)


def _by_caption(control: Element) -> Iterator[tuple[Selector, float]]:
    text = control.text
    if not 0 < len(text) <= _LONGEST_CAPTION:
        return
    if control.node.tag == "a":
        yield saying("a", text), costs.LINK_TEXT
    elif control.node.tag == "button" and not re.search(r"['\d]", text):
        yield saying("button", text), costs.BUTTON_TEXT


def _finds(selector: Selector, element: Element, scope: Element, *, many: bool) -> bool:
    found = elements(scope, selector)
    if not many:
        found = found[:1]
    # A label gives the cell, which may only wrap the element.
    if selector.kind == "label":
        return any(match.text == element.text for match in found)
    return any(match.node.mem_id == element.node.mem_id for match in found)


def _names(node: LexborNode, wanted: set[str]) -> Marks:
    """The best few things that the node can be called by itself. A name with a `wanted` word is preferred."""
    every = marks(node)
    for css in every:
        if wanted & words_in(css):
            every[css] -= _HINT_DISCOUNT
    best = cheapest(every, _MOST_NAMES)
    best |= {css: cost for css, cost in every.items() if css.startswith('[class="')}
    tag = tag_of(node)
    best |= {f"{tag}{css}": cost + _TAG_SURCHARGE for css, cost in best.items()}
    return best | {tag: costs.of_tag(tag)}


def _exclusions(element: Element, scope: Element, names: Marks, *, many: bool) -> Marks:
    """Names with `:not()`, where one also fits an element with one more class, such as `price old`."""
    found = {}
    for css, cost in names.items():
        if "." not in css and "class" not in css:
            continue
        extra = _classes_of_others(element, scope, css)
        if many:  # the items of a list may differ in anything but being adverts
            extra = [name for name in extra if ASIDE & words_in(name)]
        for unwanted in map(class_mark, extra[:2]):
            found[f"{css}:not({unwanted.css})"] = max(cost, unwanted.cost) + _EXCLUSION_SURCHARGE
    return cheapest(found, _MOST_EXCLUSIONS)


def _classes_of_others(element: Element, scope: Element, css: str) -> list[str]:
    """The classes that other matches have and the element lacks."""
    others = elements(scope, css_selector(css))[:_MOST_COMPARED]
    theirs = {name for other in others for name in classes(other.node) if is_identifier(name)}
    return sorted(theirs.difference(classes(element.node)))


def _anchors(node: LexborNode) -> list[Mark]:
    """The best names of an ancestor. Its tag is one only by itself."""
    names = cheapest(_names(node, set())).items()
    usable = [Mark(css, cost) for css, cost in names if css == node.tag or not css.startswith(node.tag or "*")]
    return usable[:_MOST_ANCHORS]


def _anchored(own: Marks, above: list[LexborNode]) -> Iterator[Mark]:
    """Each of its own names under each name of an ancestor."""
    if not above:
        yield from (Mark(f"{SCOPE} > {css}", cost + _SCOPE_COST) for css, cost in own.items())
    for distance, parent in enumerate(above[:_MOST_LEVELS]):
        if parent.tag == "body":
            continue
        for anchor in _anchors(parent):
            for css, cost in own.items():
                both = _cost_together(cost, anchor.cost)
                yield Mark(f"{anchor.css} {css}", both + _DESCENDANT_SURCHARGE + costs.of_distance(distance))
                if distance == 0:
                    yield Mark(f"{anchor.css} > {css}", both + _CHILD_SURCHARGE)


def _cost_together(one: float, other: float) -> float:
    """Under a meaningful name a bare tag is no risk, but nothing makes up for a fragile part."""
    worst = max(one, other)
    if worst > costs.PLAIN_TAG:
        return worst
    return (one + other) / 2


def _paths(element: Element, above: list[LexborNode], *, many: bool) -> Iterator[Mark]:
    """Down from a named ancestor or the scope, child by child: by tags alone, and with positions."""
    likeness = Likeness.of(element.document)
    plain = counted = ""
    for distance, child in enumerate([element.node, *above[:_MOST_LEVELS]]):
        plain = f" > {child.tag}{plain}"
        counted = f" > {child.tag}{_position_if_needed(child, likeness)}{counted}"
        anchors = [Mark(SCOPE, _SCOPE_COST)]
        if distance < len(above):
            anchors = _anchors(above[distance])
        for anchor in anchors:
            yield Mark(anchor.css + plain, max(anchor.cost, costs.PLAIN_TAG) + _PATH_SURCHARGE + distance)
            if not many and counted != plain:
                yield Mark(anchor.css + counted, costs.POSITION + _PATH_SURCHARGE + anchor.cost / 4 + distance)


def _position_if_needed(node: LexborNode, likeness: Likeness) -> str:
    if node.parent is None or sum(other.tag == node.tag for other in likeness.children(node.parent)) < 2:
        return ""
    return likeness.position(node)
