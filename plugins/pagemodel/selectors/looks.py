"""What an element says, and what its markup and surroundings suggest that it is."""

import re
from enum import StrEnum
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import UNREAD, Element, clean, text_of
from pagemodel.page.nodes import classes, words
from pagemodel.selectors.tree import upwards

# The signs of a former price.
FORMER_WORDS = frozenset(
    ("old", "was", "former", "previous", "original", "rrp", "msrp", "compare", "strike", "through", "crossed")
)
STRUCK_TAGS = ("del", "s", "strike")
_FORMER_LABEL = re.compile(r"(?i)\W*(was|before|previously|rrp|msrp|(old|list|original|previous) price)\b")

_LONGEST_LABEL = 40

# The weights of a resemblance, which add up to 1.
_SAME_LABEL = 0.4
_SAME_NAMES = 0.35
_SAME_OUTLINE = 0.2
_SAME_TAG = 0.05


class Suspicion(StrEnum):
    """What an element may be that only looks like the page's own, current value."""

    FORMER_VALUE = "a former value"
    OTHER_ITEM = "another item"


def kind(node: LexborNode) -> tuple[str | None, ...]:
    """Its tag and all its classes, to be compared with another's."""
    return node.tag, *sorted(classes(node))


def label(node: LexborNode) -> str | None:
    """The words that introduce it: a term, a row's heading, or a short text that ends in a colon."""
    for holder in upwards(node, 2):
        before = holder.prev
        while before is not None and not text_of(before):
            before = before.prev
        if before is not None:
            return _as_label(before)
    return None


def _as_label(node: LexborNode) -> str | None:
    text = text_of(node)
    if len(text) > _LONGEST_LABEL:
        return None
    if node.tag in ("dt", "th", "label") or text.endswith(":") or (node.is_element_node and "label" in words(node)):
        return text.rstrip(": ") or None
    return None


def suspicions(element: Element) -> set[Suspicion]:
    cache = element.document.cache
    key = ("suspicions", element.node.mem_id)
    if key not in cache:
        cache[key] = set()
        if _looks_former(element):
            cache[key].add(Suspicion.FORMER_VALUE)
        if any(map(opens_an_aside, upwards(element.node))):
            cache[key].add(Suspicion.OTHER_ITEM)
    return set(cache[key])


def _looks_former(element: Element) -> bool:
    node = element.node
    near = [*upwards(node, 2), *islice(node.css("*"), 8)]
    if any(part.tag in STRUCK_TAGS or FORMER_WORDS & words(part) for part in near):
        return True
    return bool(_FORMER_LABEL.match(label(node) or "") or _FORMER_LABEL.match(element.text))


def resemblance(old: Element, new: Element) -> float:
    """How alike two elements are in everything but the value itself, from 0 to 1."""
    was = label(old.node)
    now = label(new.node)
    names = words(old.node)
    kept_names = len(names & words(new.node)) / max(len(names), 1)
    return (
        _SAME_LABEL * bool(was and now and was.casefold() == now.casefold())
        + _SAME_NAMES * kept_names
        + _SAME_OUTLINE * (outline(old.text) == outline(new.text))
        + _SAME_TAG * (old.tag == new.tag)
    )


def outline(text: str) -> str | None:
    """The text with every number as 0. Texts without a number have none, and so are all alike."""
    if not re.search(r"\d", text):
        return None
    return re.sub(r"\d[\d.,]*", "0", text)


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
    key = ("tokens", element.node.mem_id)
    if key not in cache:
        found = set()
        for node in element.node.traverse(include_text=True):
            if node.is_element_node:
                found |= own_tokens(Element(element.document, node))
            elif node.is_text_node and node.parent is not None and node.parent.tag not in UNREAD:
                found.add(clean(node.text_content or ""))
        cache[key] = frozenset(found - {""})
    return frozenset(cache[key])
