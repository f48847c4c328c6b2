"""What an element says, and what its markup and surroundings suggest that it is."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import UNREAD, Element, clean, text_of
from pagemodel.page.nodes import ancestors, classes, words

_FORMER = {"old", "was", "former", "previous", "original", "rrp", "msrp", "compare", "strike", "through", "crossed"}
_FORMER_LABEL = re.compile(r"(?i)\W*(was|before|previously|rrp|msrp|(old|list|original|previous) price)\b")


def kind(node: LexborNode) -> tuple[str | None, ...]:
    return node.tag, *sorted(classes(node))


def inside(scope: Element) -> list[Element]:
    nodes = (node for node in scope.node.css("*") if node.tag not in UNREAD and node.mem_id != scope.node.mem_id)
    return [Element(scope.document, node) for node in nodes]


def label(node: LexborNode) -> str | None:
    """The words that introduce it: a term, a row's heading, or a short text that ends in a colon."""
    for holder in (node, *islice(ancestors(node), 2)):
        before = holder.prev
        while before is not None and not text_of(before):
            before = before.prev
        if before is not None:
            text = text_of(before)
            marked = before.tag in ("dt", "th", "label") or text.endswith(":") or "label" in _words_of(before)
            return text.rstrip(": ") or None if marked and len(text) <= 40 else None
    return None


def _words_of(node: LexborNode) -> set[str]:
    return words(node) if node.is_element_node else set()


def warnings(element: Element) -> set[str]:
    """Signs that it only looks like the page's own, current value."""
    node, cache = element.node, element.document.cache
    if (key := ("warnings", node.mem_id)) not in cache:
        near = [node, *islice(ancestors(node), 2), *islice(node.css("*"), 8)]
        struck = any(part.tag in ("del", "s", "strike") or _FORMER & words(part) for part in near)
        struck = struck or bool(_FORMER_LABEL.match(label(node) or "") or _FORMER_LABEL.match(element.text))
        aside = any(map(opens_an_aside, (node, *ancestors(node))))
        cache[key] = {name for name, holds in (("a former value", struck), ("another item", aside)) if holds}
    return set(cache[key])


def resemblance(old: Element, new: Element) -> float:
    """From 0 to 1, by everything but the value itself."""
    was, now = label(old.node), label(new.node)
    names, shared = words(old.node), words(old.node) & words(new.node)
    return (
        0.4 * bool(was and now and was.casefold() == now.casefold())
        + 0.35 * (len(shared) / len(names) if names else 0)
        + 0.2 * (_outline(old.text) == _outline(new.text))
        + 0.05 * (old.tag == new.tag)
    )


def _outline(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "0", text) if re.search(r"\d", text) else "words"


def own_tokens(element: Element) -> set[str]:
    """The links and identifiers in its own attributes."""
    found = set()
    for name, value in element.node.attributes.items():
        if value and name in ("href", "src"):
            found.add(element.url(value) or value)
        elif value and (name in ("id", "datetime", "value") or name.startswith("data-")):
            found.add(f"{name}={value}")
    return found


def tokens(element: Element) -> frozenset[str]:
    """The texts, links and identifiers in it: what stays when only the design changes."""
    cache = element.document.cache
    if (key := ("tokens", element.node.mem_id)) not in cache:
        found = set()
        for node in element.node.traverse(include_text=True):
            if node.is_element_node:
                found |= own_tokens(Element(element.document, node))
            elif node.is_text_node and node.parent is not None and node.parent.tag not in UNREAD:
                found.add(clean(node.text_content or ""))
        cache[key] = frozenset(found - {""})
    return frozenset(cache[key])
