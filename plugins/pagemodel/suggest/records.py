"""Chooses the fields that make a record of an item."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from pagemodel.page.document import UNREAD, Element, elements_after, text_of
from pagemodel.page.images import image_url
from pagemodel.page.nodes import children, words
from pagemodel.selectors.descriptions import spread
from pagemodel.suggest.field_names import MONEY
from pagemodel.suggest.fields import Spec, field_selector, first_match, guess_field
from pagemodel.suggest.items import is_side_link, main_links

_MOST_FIELDS = 12
_PHRASING = {"b", "i", "em", "strong", "mark", "br", "sup", "sub", "code", "wbr", "abbr", "u"}


def link_field(items: list[Element]) -> dict[str, Spec]:
    links = main_links(spread(items, 24))
    for item in spread(items, 24):
        own = {node.mem_id for node in item.node.traverse()}
        for link in links:
            if link.node.mem_id in own or (link.document is not item.document and item is items[0]):
                selector = field_selector(item, link, spread(items, 24), only_css=True)
                matches = [first_match(other, selector) for other in items]
                found = [match.attribute("href") if isinstance(match, Element) else None for match in matches]
                spec: dict[str, Any] = ({} if selector.text == "." else {"css": selector.text}) | {"attr": "href"}
                if not all(found):
                    return {"url": spec | {"optional": True}}
                return {"url" if len(set(found)) == len(found) and not is_side_link(link.node) else "link": spec}
    return {}


def item_fields(items: list[Element]) -> dict[str, Spec]:
    fields: dict[str, Spec] = {}
    sample, own = spread(items, 24), {item.node.mem_id for item in items}
    columns: list[list[str | None]] = []
    read: set[int] = set()
    for item in spread(sample, 6):
        for part in islice(_values(item, own), 2 * _MOST_FIELDS):
            if part.node.mem_id in read or len(fields) >= _MOST_FIELDS:
                continue
            selector = field_selector(item, part, sample)
            matches = [first_match(other, selector) for other in sample]
            read.update(match.node.mem_id for match in matches if isinstance(match, Element))
            column = [(match.text or image_url(match)) if isinstance(match, Element) else None for match in matches]
            if _is_news(column, columns, part):
                columns.append(column)
                name, spec = guess_field(item, part, items, [*fields, "url", "link"])
                fields[name] = spec
    return (fields or {"text": "."}) | link_field(items)


def _is_news(column: list[str | None], columns: list[list[str | None]], part: Element) -> bool:
    """Not a caption that every item has, a rarity, or what another field already gives."""
    filled = [value for value in column if value]
    if not filled or len(filled) < len(column) / 8:
        return False
    may_vary = MONEY.search(filled[0]) or words(part.node) & {"stock", "availability", "status"}
    if len(set(filled)) == 1 and not may_vary and (len(filled) > len(column) / 2 or part.tag == "img"):
        return False
    return not any(all(not new or new == old for new, old in zip(column, known, strict=True)) for known in columns)


def _values(item: Element, items: set[int]) -> Iterator[Element]:
    """The parts that each hold one value, in the item and in the siblings that continue it."""
    following = list(islice(takewhile(lambda node: node.mem_id not in items, elements_after(item.node)), 3))
    continued = item.tag in ("dt", "tr", "h2", "h3", "h4") and len(following) < 3
    stack = [Element(item.document, node) for node in reversed([item.node, *(following if continued else [])])]
    while stack:
        part = stack.pop()
        node = part.node
        if node.tag in (*UNREAD, "button", "svg", "select", "dt", "label") and node.mem_id != item.node.mem_id:
            continue
        inner = [Element(part.document, child) for child in children(node)]
        if shadow := part.document.inner.get(node.mem_id):
            inner += [Element(shadow, child) for child in children(shadow.root.node)]
        said = " ".join(text_of(child) for child in node.iter(include_text=True) if child.is_text_node)
        worded = any(char.isalnum() for char in said) and not said.strip().endswith(":")
        if len(inner) > 1 and not worded and _is_one_price(part):
            yield part
            continue
        if part.visible and (node.tag == "img" or worded):
            yield part
        if not worded or len(said) < 40:
            stack += reversed([child for child in inner if not (worded and child.tag in _PHRASING)])


def _is_one_price(part: Element) -> bool:
    """Its sign, its whole part and its cents may each have an element."""
    return bool(re.fullmatch(r"\W{0,2}\d[\d\s.,]*\W{0,2}", text := part.text) and MONEY.search(text) and part.visible)
