"""Chooses the fields that make a record of an item."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from pagemodel.model.locators import ITSELF
from pagemodel.page.document import UNREAD, Element, Item, elements_after, text_of
from pagemodel.page.images import image_url
from pagemodel.page.nodes import children, words
from pagemodel.selectors.frames import behind, is_host
from pagemodel.selectors.matches import first_match
from pagemodel.selectors.tree import element_ids, ids, spread
from pagemodel.suggest._actions import changes_its_item
from pagemodel.suggest._field_names import MONEY, UNNAMED
from pagemodel.suggest._links import is_side_link, main_links
from pagemodel.suggest.fields import FURTHEST_SIBLING, ITEMS_COMPARED, Spec, field_selector, guess_field

Column = list[str | None]  # what a field gives in each item of a sample

_MOST_FIELDS = 12
_ITEMS_SEARCHED = 6
_RAREST = 1 / 8  # the share of the items that must have a field
_LEAST_PROSE = 40  # characters of its own, from which the elements in a text are only parts of it
_PHRASING = {"b", "i", "em", "strong", "mark", "br", "sup", "sub", "code", "wbr", "abbr", "u"}
_NO_VALUES = UNREAD | {"button", "svg", "select", "dt", "label"}
_OPENERS = ("dt", "tr", "h2", "h3", "h4")
_STATUS_WORDS = {"stock", "availability", "status"}


def link_field(items: list[Element]) -> dict[str, Spec]:
    """The field of the items' main link, if they have one. It is named `url` unless items share a link."""
    sample = spread(items, ITEMS_COMPARED)
    links = [link for link in main_links(sample) if not changes_its_item(link)]
    for item in sample:
        own = ids(item.node.traverse())
        for link in links:
            if link.node.mem_id in own or (link.document is not item.document and item is items[0]):
                return _link_field(item, link, items)
    return {}


def _link_field(item: Element, link: Element, items: list[Element]) -> dict[str, Spec]:
    selector = field_selector(item, link, spread(items, ITEMS_COMPARED), only_css=True)
    spec: dict[str, Any] = {"attr": "href"}
    if selector != ITSELF:
        spec = {"css": selector.text} | spec
    hrefs = [_href(first_match(other, selector)) for other in items]
    if not all(hrefs):
        return {"url": spec | {"optional": True}}
    if len(set(hrefs)) < len(hrefs) or is_side_link(link.node):
        return {"link": spec}
    return {"url": spec}


def _href(match: Item | None) -> str | None:
    return match.attribute("href") if isinstance(match, Element) else None


def item_fields(items: list[Element]) -> dict[str, Spec]:
    fields: dict[str, Spec] = {}
    for item, part in islice(_telling_parts(items), _MOST_FIELDS):
        name, spec = guess_field(item, part, items, [*fields, "url", "link"])
        fields[name] = spec
    return (fields or {UNNAMED: ITSELF.text}) | link_field(items)


def _telling_parts(items: list[Element]) -> Iterator[tuple[Element, Element]]:
    """For each field that is worth having, an item and the part of it that shows the field."""
    sample = spread(items, ITEMS_COMPARED)
    own = element_ids(items)
    columns: list[Column] = []
    read: set[int] = set()
    for item in spread(sample, _ITEMS_SEARCHED):
        for part in islice(_values(item, own), 2 * _MOST_FIELDS):
            if part.node.mem_id in read:
                continue
            selector = field_selector(item, part, sample)
            found = [first_match(other, selector) for other in sample]
            read |= element_ids(match for match in found if isinstance(match, Element))
            column = list(map(_shown, found))
            if _varies(column, part) and not any(_repeats(column, known) for known in columns):
                columns.append(column)
                yield item, part


def _shown(match: Item | None) -> str | None:
    if not isinstance(match, Element):
        return None
    return match.text or image_url(match)


def _varies(column: Column, part: Element) -> bool:
    """Whether it is more than a rarity, or a caption or icon that every item has."""
    filled = list(filter(None, column))
    if not filled or len(filled) < _RAREST * len(column):
        return False
    if len(set(filled)) > 1 or MONEY.search(filled[0]) or words(part.node) & _STATUS_WORDS:
        return True
    # A badge says the same everywhere, but only some items have it.
    return len(filled) <= len(column) / 2 and part.tag != "img"


def _repeats(column: Column, known: Column) -> bool:
    return all(not new or new == old for new, old in zip(column, known, strict=True))


def _values(item: Element, items: set[int]) -> Iterator[Element]:
    """The parts that each hold one value, in the item and in the siblings that continue it."""
    stack = [*reversed(_continuation(item, items)), item]
    while stack:
        part = stack.pop()
        if part is not item and (part.node.tag in _NO_VALUES or changes_its_item(part)):
            continue
        text = _own_text(part)
        inner = _children(part)
        if _is_a_value(text):
            if part.visible:
                yield part
            stack += reversed(_set_in(text, inner))
        elif len(inner) > 1 and _is_one_price(part):
            yield part
        else:
            if part.node.tag == "img" and part.visible:
                yield part
            stack += reversed(inner)


def _continuation(item: Element, items: set[int]) -> list[Element]:
    """The few siblings between a term, a heading or a title row and the next item."""
    if item.tag not in _OPENERS:
        return []
    between = takewhile(lambda node: node.mem_id not in items, elements_after(item.node))
    following = [Element(item.document, node) for node in islice(between, FURTHEST_SIBLING)]
    return following if len(following) < FURTHEST_SIBLING else []


def _children(part: Element) -> list[Element]:
    """Its own, and those of its shadow root."""
    holders = [part]
    if is_host(part):
        holders.append(behind(part))
    return [Element(holder.document, child) for holder in holders for child in children(holder.node)]


def _own_text(part: Element) -> str:
    return " ".join(text_of(child) for child in part.node.iter(include_text=True) if child.is_text_node)


def _is_a_value(text: str) -> bool:
    return any(char.isalnum() for char in text) and not text.strip().endswith(":")


def _set_in(text: str, inner: list[Element]) -> list[Element]:
    """Those of the elements amid a text that may be values of their own."""
    if len(text) >= _LEAST_PROSE:
        return []
    return [child for child in inner if child.tag not in _PHRASING]


def _is_one_price(part: Element) -> bool:
    """Its sign, its whole part and its cents may each have an element."""
    text = part.text
    return bool(re.fullmatch(r"\W{0,2}\d[\d\s.,]*\W{0,2}", text) and MONEY.search(text) and part.visible)
