"""Makes selectors for an element, and prices each by how likely the next change of the site is to break it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import ASIDE
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element
from pagemodel.page.errors import PageError
from pagemodel.page.locators import locate
from pagemodel.page.nodes import ancestors, children, classes, words_in
from pagemodel.selectors.looks import label

FRAGILE = 12.0  # from this cost on, a selector rests on a generated name or a position
_PLAIN_TAG, UTILITY, _POSITION = 6.0, 7.0, 18.0
_MEANINGFUL = ("itemprop", "property", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "name", "rel")
_DESCRIPTIVE = ("itemtype", "role", "aria-label", "data-label", "data-role", "placeholder", "type")
_TELLING_TAGS = re.compile(r"h[1-6]|article|main|nav|time|address|img|table|tbody|tr|li|dl|a|button|select|textarea")
IDENTIFIER = re.compile(r"-?[A-Za-z_][A-Za-z0-9_-]*")
_PLAIN_VALUE = re.compile(r"(?!.*\d{2})[\w :/.\[\]-]{1,50}")
_DATA_NAME = re.compile(r"data-(?!v-)[a-z-]+")
_MODULE = re.compile(r"([A-Za-z][\w-]*?[A-Za-z]__)(?=[\w-]*(?:\d|[a-z][A-Z]))[\w-]{5,8}|([A-Z]\w*_[a-z]\w*__)[\w-]{5}")
_GENERATED = re.compile(
    r"^(css|sc|jsx|jss|svelte|emotion|astro|ng|ember|radix|mui)-|^_|\d{3}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]{2}"
    r"|^(?=[a-zA-Z]{5,8}$)(.*[A-Z]){3}|[b-df-hj-np-tv-xz]{6}|^e[a-z\d]{7,8}\d$|[a-z][A-Z]{2}[a-z]?[A-Z]{2}"
    r"|^(?=.*[a-z])(?:.*?[a-z][A-Z](?![a-z]{2})){3}"
)
_LAYOUT = re.compile(
    r"(-?[mp][trblxyse]?|[whz]|gap|space|col|row|text|font|bg|border|rounded|shadow|flex|grid|items|justify|leading|"
    r"tracking|d|align|float|pull|m(in|ax)-[wh])-(\d.*|[a-z]+-\d+|[sx]*[sml]|xs|sm|md|lg|base|auto|full|bold|semibold|"
    r"medium|center|left|right|start|end|between|col|row|wrap|flex|block|none|white|black|muted)"
    r"|flex|grid|block|inline|relative|absolute|rounded|border|shadow|clearfix|truncate|container|row|col|wrap|inner|.|group"
    r"|(border|rounded)-[trblxy](-\w+)?|-?[mp]-[trblxya](\d|x?[sml]|md|lg|xl)|col-(xs|sm|md|lg|xl|span)(-.*)?|grid-cols-.*|[wh]-(screen|fit)"
    r"|(overflow|cursor|object|transition|duration|ease|opacity|whitespace|aspect|line-clamp|divide|shrink|grow)-[\w-]+"
    r"|(bg|font|shadow|rounded|justify|leading|tracking|inline|flex)-[a-z\d-]+|text-(primary|secondary|dark|light)"
    r"|underline|uppercase|italic|transition|sticky|fixed|antialiased"
)
STATE = re.compile(r"(is|has)-.*|active|selected|current|odd|even|first|last|open|hover|focus|loaded|disabled|hidden")


def selectors_for(
    element: Element, scope: Element, *, many: bool = False, hint: str = "", by_text: bool = False
) -> dict[Selector, float]:
    """Selectors that find the element inside the scope, with their costs, the cheapest first.

    With `many` they may match its like too; otherwise it is their first match. `hint` names what it is wanted for.
    `by_text` allows a link's own text, which suits a control and not a value.
    """
    node, wanted = element.node, words_in(hint)
    own = _names(node, wanted)
    own |= _exclusions(element, scope, own, many=many)
    above = list(takewhile(lambda parent: parent.mem_id != scope.node.mem_id, ancestors(node)))
    written = [*own.items(), *_anchored(own, above), *_paths(node, above, many=many)]
    offers = [(Selector("css", css), cost + len(css) / 100) for css, cost in written]
    if text := label(node):
        offers.append((Selector("label", text), 2.6))
    if by_text and node.tag == "a" and 0 < len(element.text) <= 40:
        offers.append((Selector("link_text", element.text), 3.5))
    elif by_text and node.tag == "button" and re.fullmatch(r"[^'\d]{1,40}", element.text):
        offers.append((Selector("xpath", f"//button[normalize-space()='{element.text}']"), 4.0))
    found: dict[Selector, float] = {}
    for selector, cost in sorted(offers, key=lambda offer: offer[1]):
        if selector not in found and "${" not in selector.text and _finds(selector, element, scope, many=many):
            found[selector] = cost
    return found


def elements(scope: Element, selector: Selector) -> list[Element]:
    try:
        return [item for item in locate(scope, selector) if isinstance(item, Element)]
    except PageError:
        return []


def is_positional(selector: Selector) -> bool:
    return bool(re.search(r":(nth|first|last)-|\[\d+\]", selector.text))


def _finds(selector: Selector, element: Element, scope: Element, *, many: bool) -> bool:
    matches = elements(scope, selector)
    for match in matches if many else matches[:1]:
        # A label gives the cell, which may only wrap the element.
        if match.node.mem_id == element.node.mem_id or (selector.kind == "label" and match.text == element.text):
            return True
    return False


def marks(node: LexborNode) -> dict[str, float]:
    """The simple selectors that its classes and attributes give, with their costs."""
    given = node.attributes
    names = dict(_class_names(given.get("class") or ""))
    for name, value in given.items():
        if name in (*_MEANINGFUL, *_DESCRIPTIVE) and _PLAIN_VALUE.fullmatch(value or ""):
            names[f'[{name}="{value}"]'] = 1.0 if name in _MEANINGFUL else 3.5
        elif name == "id" and value and IDENTIFIER.fullmatch(value):
            names[f"#{value}"] = FRAGILE + 2 if _GENERATED.search(value) or re.search(r"\d", value) else 1.5
        elif _DATA_NAME.fullmatch(name):
            names[f"[{name}]"] = 4.0
        elif name == "href" and (folder := re.match(r"(?:https?://[^/]+)?(/[A-Za-z_-]+/)", value or "")):
            names[f'[href*="{folder[1]}"]'] = 4.5
    return names


def tag_mark(node: LexborNode) -> tuple[str, float]:
    tag = node.tag if node.tag and IDENTIFIER.fullmatch(node.tag) else "*"
    if "-" in tag:  # a custom element is named by its author
        return tag, 2.5
    return tag, 2.0 if tag == "h1" else 5.0 if _TELLING_TAGS.fullmatch(tag) else _PLAIN_TAG


def _names(node: LexborNode, wanted: set[str]) -> dict[str, float]:
    """What the node can be called by itself. The best few."""
    tag, tag_cost = tag_mark(node)
    names = {name: cost - 0.6 * bool(wanted & words_in(name)) for name, cost in marks(node).items()}
    best = dict(sorted(names.items(), key=lambda entry: entry[1])[:5])
    best |= {name: cost for name, cost in names.items() if name.startswith('[class="')}
    best |= {f"{tag}{name}": cost + 0.3 for name, cost in best.items()}
    return best | {tag: tag_cost}


@lru_cache(maxsize=8192)
def _class_names(given: str) -> tuple[tuple[str, float], ...]:
    return tuple(_priced_classes(given))


def _priced_classes(given: str) -> Iterator[tuple[str, float]]:
    costs = {name: class_cost(name) for name in given.split() if IDENTIFIER.fullmatch(name)}
    for name, cost in costs.items():
        if module := _MODULE.fullmatch(name):
            yield f'[class*="{module[1] or module[2]}"]', 3.0
        yield f".{name}", cost
    for group in dict.fromkeys((tuple(costs)[:2], tuple(costs)[:4])) if len(costs) > 1 else ():
        worst = max(costs[name] for name in group)
        # One layout class says nothing; together they at least tell elements apart.
        yield "." + ".".join(group), worst - 0.3 if worst == UTILITY else worst + 1
    if len(costs) > 1 and " ".join(costs) == given and min(costs.values()) >= UTILITY:
        yield f'[class="{" ".join(costs)}"]', max(costs.values()) + 2


@lru_cache(maxsize=8192)
def class_cost(name: str) -> float:
    if _LAYOUT.fullmatch(name):
        return UTILITY
    if STATE.fullmatch(name):
        return FRAGILE + 3
    return FRAGILE + 1 if _MODULE.fullmatch(name) or _GENERATED.search(name) else 2.0


def _exclusions(element: Element, scope: Element, names: dict[str, float], *, many: bool) -> dict[str, float]:
    """Where a name also fits an element with one more class, such as `price old`."""
    own, found = set(classes(element.node)), {}
    for name, cost in names.items():
        others = elements(scope, Selector("css", name)) if "." in name or "class" in name else []
        extra = {other for match in others[:60] for other in classes(match.node) if IDENTIFIER.fullmatch(other)} - own
        for other in sorted(other for other in extra if not many or ASIDE & words_in(other))[:2]:
            module = _MODULE.fullmatch(other)
            spelled = f'[class*="{module[1] or module[2]}"]' if module else f".{other}"
            found[f"{name}:not({spelled})"] = max(cost, 3.0 if module else class_cost(other)) + 1.5
    return dict(sorted(found.items(), key=lambda entry: entry[1])[:6])


def _anchors(node: LexborNode) -> list[tuple[str, float]]:
    names = sorted(_names(node, set()).items(), key=lambda entry: entry[1])
    return [entry for entry in names if entry[0] == node.tag or not entry[0].startswith(node.tag or "*")][:4]


def _anchored(own: dict[str, float], above: list[LexborNode]) -> Iterator[tuple[str, float]]:
    if not above:
        yield from ((f":scope > {name}", cost + 2) for name, cost in own.items())
    for distance, parent in enumerate(above[:6]):
        for anchor, anchor_cost in _anchors(parent) if parent.tag != "body" else ():
            for name, cost in own.items():
                # Under a meaningful name, a bare tag is no risk.
                both = max(cost, anchor_cost) if max(cost, anchor_cost) > _PLAIN_TAG else (cost + anchor_cost) / 2
                yield f"{anchor} {name}", both + 1 + distance / 10
                if distance == 0:
                    yield f"{anchor} > {name}", both + 1.1


def _paths(node: LexborNode, above: list[LexborNode], *, many: bool) -> Iterator[tuple[str, float]]:
    """Down from a named ancestor or the scope, child by child."""
    plain, counted = "", ""
    for distance, (child, parent) in enumerate(zip([node, *above[:6]], [*above, None], strict=False)):
        twins = [other.mem_id for other in children(child.parent or child) if other.tag == child.tag]
        place = f":nth-of-type({twins.index(child.mem_id) + 1})" if len(twins) > 1 and child.mem_id in twins else ""
        plain, counted = f" > {child.tag}{plain}", f" > {child.tag}{place}{counted}"
        for anchor, cost in [(":scope", 2.0)] if parent is None else _anchors(parent):
            yield anchor + plain, max(cost, _PLAIN_TAG) + 2 + distance
            if not many and counted != plain:
                yield anchor + counted, _POSITION + cost / 4 + distance
