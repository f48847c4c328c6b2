"""Chooses the fields that make a record of an item."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

from pagemodel.model.locators import ITSELF, Selector
from pagemodel.page.document import UNREAD, Element, Item, elements_after, own_text
from pagemodel.page.images import image_url
from pagemodel.page.nodes import children, words
from pagemodel.selectors.frames import behind, is_host
from pagemodel.selectors.likeness import kinds, meaningful
from pagemodel.selectors.matches import first_match
from pagemodel.selectors.tree import element_ids, ids, spread, upwards
from pagemodel.suggest._actions import changes_its_item
from pagemodel.suggest._field_names import MONEY, UNNAMED, unused
from pagemodel.suggest._joined_values import LEAST_PROSE, PHRASING, field_of, pieces_of
from pagemodel.suggest._links import is_side_link, main_links
from pagemodel.suggest._repeats import Run, are_one_field, list_field, run_of
from pagemodel.suggest.fields import FURTHEST_SIBLING, ITEMS_COMPARED, Spec, field_selector, guess_field
from pagemodel.suggest.lasting import of_each_make

Column = list[str | None]  # what a field gives in each item of a sample

_MOST_FIELDS = 16
_MOST_PARTS_TRIED = 80
_ITEMS_SEARCHED = 6
_MOST_UNUSUAL = 8
_RAREST = 1 / 8  # the share of the items that must have a field that its markup does not name
_NO_VALUES = UNREAD | {"svg", "select", "dt"}
_CAPTIONS = ("button", "label")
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
    if are_one_field(_runs(spread(items, ITEMS_COMPARED), selector)):
        return {}  # the first of an item's tags
    spec: dict[str, Any] = {"attr": "href"}
    if selector != ITSELF:
        spec = {"css": selector.text} | spec
    hrefs = [_href(first_match(other, selector)) for other in items]
    if not all(hrefs):
        return {"url": spec | {"optional": True}}
    if len(set(hrefs)) < len(hrefs) or is_side_link(link.node):
        return {"link": spec}
    return {"url": spec}


def _runs(items: Sequence[Element], selector: Selector) -> list[Run]:
    """For each item, the selector's match and its like siblings."""
    found = ((item, first_match(item, selector)) for item in items)
    return [run_of(item, part) if isinstance(part, Element) else [] for item, part in found]


def _href(match: Item | None) -> str | None:
    return match.attribute("href") if isinstance(match, Element) else None


def item_fields(items: list[Element]) -> dict[str, Spec]:
    own = element_ids(items)
    parts = ((item, part) for item in _searched(items) for part in _values(item, own))
    return (_FieldSearch(items).fields_of(parts) or {UNNAMED: ITSELF.text}) | link_field(items)


def cell_fields(rows: Sequence[Element], cells: Sequence[Element]) -> dict[str, Spec]:
    """The fields of the texts in one column's cells, of which each row has one."""
    cell_of = {row.node.mem_id: cell for row, cell in zip(rows, cells, strict=True)}
    parts = ((row, part) for row in _searched(rows) for part in _values(cell_of[row.node.mem_id], set()))
    return _FieldSearch(rows).fields_of((row, part) for row, part in parts if part.text)


def _searched(items: Sequence[Element]) -> list[Element]:
    """A few of the items, the fullest, and those that are built otherwise."""
    sample = spread(items, ITEMS_COMPARED)
    fullest = max(sample, key=lambda item: len(item.node.css("*")))
    return _with_unusual([*spread(sample, _ITEMS_SEARCHED), fullest], items)


def _with_unusual(sample: Sequence[Element], items: Sequence[Element]) -> list[Element]:
    """The sample, and the items that have a part that none in it has, or lack one that all have."""
    makes = list(map(_kinds_of_parts, sample))
    in_any = set.union(*makes)
    in_all = set.intersection(*makes)
    unusual = []
    for item in of_each_make(items):
        own = _kinds_of_parts(item)
        if not in_all <= own <= in_any:
            in_any |= own
            in_all &= own
            unusual.append(item)
    return [*sample, *unusual[:_MOST_UNUSUAL]]


def _kinds_of_parts(item: Element) -> set[tuple[str | None, ...]]:
    """The tag and the classes of each part that has a text, and its parent's tag."""
    parts = (node for node in item.node.css("*") if own_text(node).strip())
    return {((node.parent or node).tag, node.tag, *sorted(kinds(node))) for node in parts}


class _FieldSearch:
    """Makes a field of each part that says something new about its item."""

    def __init__(self, items: Sequence[Element]) -> None:
        self._items = items
        self._sample = _with_unusual(spread(items, ITEMS_COMPARED), items)
        self._fields: dict[str, Spec] = {}
        self._columns: list[Column] = []
        self._read: set[int] = set()

    @property
    def _taken(self) -> list[str]:
        return [*self._fields, "url", "link"]

    def fields_of(self, parts: Iterable[tuple[Element, Element]]) -> dict[str, Spec]:
        """Each part comes after its item."""
        unread = ((item, part) for item, part in parts if part.node.mem_id not in self._read)
        for item, part in islice(unread, _MOST_PARTS_TRIED):
            self._take(item, part)
            if len(self._fields) >= _MOST_FIELDS:
                break
        return self._fields

    def _take(self, item: Element, part: Element) -> None:
        selector = field_selector(item, part, self._sample)
        found = [first_match(other, selector) for other in self._sample]
        self._read |= element_ids(match for match in found if isinstance(match, Element))
        if are_one_field(runs := _runs(self._sample, selector)):
            self._take_list(selector, runs)
            return
        if _only_introduces(found):
            for inner in _children(part):
                self.fields_of((item, value) for value in _values(inner, set()))
            return
        column = list(map(_shown, found))
        if not _varies(column, part) or not self._is_new(column):
            return
        name, spec = guess_field(item, part, self._items)
        pieces = pieces_of(self._items, selector) if _reads_text(spec) else []
        if not pieces:
            self._add(name, spec, column)
        for piece in pieces:
            text_of_item = dict(zip((other.node.mem_id for other in self._items), piece.texts, strict=True))
            texts: Column = [text_of_item[other.node.mem_id] for other in self._sample]
            if len(set(piece.texts)) > 1 and self._is_new(texts):
                self._add(*field_of(piece, name, item.document.language), texts)

    def _take_list(self, first: Selector, runs: list[Run]) -> None:
        name, spec = list_field(self._sample, first, runs)
        self._fields[unused(name, self._taken)] = spec
        self._read |= ids(inner for run in runs for node in run for inner in node.traverse())

    def _is_new(self, column: Column) -> bool:
        return not any(_repeats(column, known) for known in self._columns)

    def _add(self, name: str, spec: Spec, column: Column) -> None:
        self._fields[unused(name, self._taken)] = spec
        self._columns.append(column)


def _only_introduces(found: list[Item | None]) -> bool:
    """Whether the parts have the same words of their own in every item, around the values: `by <a>Ann</a>`."""
    parts = [part for part in found if isinstance(part, Element)]
    wordings = {" ".join(re.findall(r"\w+", own_text(part.node))) for part in parts}
    return len(wordings) == 1 < len(parts) and "" not in wordings and any(children(part.node) for part in parts)


def _reads_text(spec: Spec) -> bool:
    return isinstance(spec, str) or spec.keys().isdisjoint(("get", "attr", "label"))


def _shown(match: Item | None) -> str | None:
    if not isinstance(match, Element):
        return None
    return match.text or image_url(match)


def _varies(column: Column, part: Element) -> bool:
    """Whether it is more than a rarity, or a caption or icon that every item has."""
    filled = list(filter(None, column))
    is_named = bool(part.text and meaningful(kinds(part.node)))
    if not filled or (len(filled) < _RAREST * len(column) and not is_named):
        return False
    if any(node.tag in _CAPTIONS for node in upwards(part.node, 2)):
        return len(set(filled)) > len(column) / 2
    if len(set(filled)) > 1 or MONEY.search(filled[0]) or words(part.node) & _STATUS_WORDS:
        return True
    # A badge says the same everywhere, but only some items have it.
    if is_named and part.tag != "a":
        return len(filled) < len(column)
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
        text = own_text(part.node)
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
    following = [Element(item.document, node) for node in islice(between, FURTHEST_SIBLING + 1)]
    if any(other.text for other in following[FURTHEST_SIBLING:]):
        return []
    return following[:FURTHEST_SIBLING]


def _children(part: Element) -> list[Element]:
    """Its own, and those of its shadow root."""
    holders = [part]
    if is_host(part):
        holders.append(behind(part))
    return [Element(holder.document, child) for holder in holders for child in children(holder.node)]


def _is_a_value(text: str) -> bool:
    return any(char.isalnum() for char in text) and not text.strip().endswith(":")


def _set_in(text: str, inner: list[Element]) -> list[Element]:
    """Those of the elements amid a text that may be values of their own."""
    if len(text) >= LEAST_PROSE:
        return []
    return [child for child in inner if child.tag not in PHRASING or child.node.prev is None]


def _is_one_price(part: Element) -> bool:
    """Its sign, its whole part and its cents may each have an element."""
    text = part.text
    return bool(re.fullmatch(r"\W{0,2}\d[\d\s.,]*\W{0,2}", text) and MONEY.search(text) and part.visible)
