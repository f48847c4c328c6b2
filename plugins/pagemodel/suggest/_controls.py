"""Names one control, to be clicked or filled."""

from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Element
from pagemodel.selectors.candidates import selectors_for
from pagemodel.selectors.descriptions import describe
from pagemodel.selectors.frames import behind, entrance
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import css_selector, is_literal, through
from pagemodel.selectors.tree import lineage
from pagemodel.suggest._pagers import lasting, same_control, turns_the_page

_TAGS = ("a", "button", "input", "select", "textarea", "summary", "label")
_ROLES = ("button", "link", "tab", "menuitem", "checkbox", "radio", "option", "switch")
_SHARED_SURCHARGE = 8.0  # of a selector that matches other things too
_LABEL_SURCHARGE = 2
_DESCRIPTION_SURCHARGE = 1


def control_selector(scope: Element, element: Element, *, only_css: bool = False) -> Selector:
    host = entrance(scope, element)
    if host is not element:
        inner = control_selector(behind(host), element, only_css=True)
        return css_selector(through(_host_css(scope, host), inner.text))
    line = lineage(element.node, scope.node)
    if not line:
        return ITSELF
    control = Element(element.document, next(filter(is_control, line), element.node))
    for selector in _fitting(scope, control):
        if is_literal(selector.text) and (selector.kind == "css" or not only_css):
            return selector
    return css_selector(describe(scope, [control.node]).css)


def _host_css(scope: Element, host: Element) -> str:
    if host.node.mem_id == scope.node.mem_id:
        return ITSELF.text
    return describe(scope, [host.node]).css


def is_control(node: LexborNode) -> bool:
    return node.tag in _TAGS or node.attrs.get("role") in _ROLES


def _fitting(scope: Element, control: Element) -> Iterator[Selector]:
    """The selectors that lead to the control, the best first."""
    if turns_the_page(control.node):
        # Whatever else a pager's selector matches would be clicked on the last page.
        yield from (offer for offer in lasting(scope, control.node) if _finds_only(scope, offer, control))
        yield from (offer for offer in _by_cost(scope, control) if _finds_only(scope, offer, control))
    else:
        yield from (offer for offer in _by_cost(scope, control) if _finds_first(scope, offer, control))


def _finds_only(scope: Element, selector: Selector, control: Element) -> bool:
    shown = _shown(scope, selector, control)
    return bool(shown) and all(same_control(control, match) for match in shown)


def _finds_first(scope: Element, selector: Selector, control: Element) -> bool:
    shown = _shown(scope, selector, control)
    return bool(shown) and shown[0].node.mem_id == control.node.mem_id


def _shown(scope: Element, selector: Selector, control: Element) -> list[Element]:
    return [match for match in elements(scope, selector) if match.visible or not control.visible]


def _by_cost(scope: Element, control: Element) -> list[Selector]:
    offers = selectors_for(control, scope, many=True, by_text=True)
    exact = describe(scope, [control.node])
    offers.setdefault(css_selector(exact.css), exact.cost + _DESCRIPTION_SURCHARGE)

    def price(selector: Selector) -> float:
        is_shared = len(_shown(scope, selector, control)) > 1
        return offers[selector] + _SHARED_SURCHARGE * is_shared + _LABEL_SURCHARGE * (selector.kind == "label")

    return sorted(offers, key=price)
