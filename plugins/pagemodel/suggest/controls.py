"""Names one control, to be clicked or filled."""

from collections.abc import Iterator
from itertools import chain

from pagemodel.content.pagers import loads_more, onwardness
from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import Element
from pagemodel.selectors.candidates import elements, selectors_for
from pagemodel.selectors.descriptions import describe
from pagemodel.selectors.frames import behind, entrance
from pagemodel.selectors.peers import lineage
from pagemodel.suggest.pagers import after_current, lasting, same_control

_TAGS = ("a", "button", "input", "select", "textarea", "summary", "label")
_ROLES = ("button", "link", "tab", "menuitem", "checkbox", "radio", "option", "switch")
_SHARED = 8.0  # what it costs a selector to match other things too


def control_selector(scope: Element, element: Element, *, only_css: bool = False) -> Selector:
    host = entrance(scope, element)
    if host is not element:
        outer = "." if host.node.mem_id == scope.node.mem_id else describe(scope, [host.node]).css
        return Selector("css", f"{outer} >>> {control_selector(behind(host), element, only_css=True).text}")
    line = lineage(element.node, scope.node)
    if not line:
        return ITSELF
    node = next((n for n in line if n.tag in _TAGS or n.attrs.get("role") in _ROLES), element.node)
    control = Element(element.document, node)
    pages = onwardness(node) >= 2 or loads_more(node) or after_current(node)
    for selector in chain(lasting(scope, node) if pages else (), _by_cost(scope, control)):
        if (only_css and selector.kind != "css") or "${" in selector.text:
            continue
        shown = _shown(scope, selector, control)
        # Whatever else a pager's selector matches would be clicked on the last page.
        if shown and (all(same_control(control, s) for s in shown) if pages else shown[0].node.mem_id == node.mem_id):
            return selector
    return Selector("css", describe(scope, [node]).css)


def _shown(scope: Element, selector: Selector, control: Element) -> list[Element]:
    return [match for match in elements(scope, selector) if match.visible or not control.visible]


def _by_cost(scope: Element, control: Element) -> Iterator[Selector]:
    offers = selectors_for(control, scope, many=True, by_text=True)
    exact = describe(scope, [control.node])
    offers.setdefault(Selector("css", exact.css), exact.cost + 1)
    costs = {
        selector: cost + _SHARED * (len(_shown(scope, selector, control)) > 1) + 2 * (selector.kind == "label")
        for selector, cost in offers.items()
    }
    yield from sorted(costs, key=costs.__getitem__)
