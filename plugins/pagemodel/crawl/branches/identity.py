"""Finds an item again by what it is, not by where it stands."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from pagemodel.crawl.branches.branch import Mark, Place, digest
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, Item, Value
from pagemodel.page.locators import as_first_parsed, locate
from pagemodel.page.urls import without_anchor

_ID_ATTRIBUTE = re.compile(r"data-(.*[-_])?(id|sku|key|uuid)|data-(product|item|post|user)id")
_NAMING_ATTRIBUTE = re.compile(r"data-(?!v-).*|id|value|name|onclick|title|alt|aria-label")
_FOR_TESTS = re.compile(r"test|qa|cy|automation|component")
_LONGEST_LABEL = 60
_PARTS = ("text", "links", "attributes", "ids")  # of a mark


def label_of(item: Item) -> str:
    text = item.text if isinstance(item, Element) else str(item.value)
    if len(text) > _LONGEST_LABEL:
        return f"{text[: _LONGEST_LABEL - 1]}…"
    return text


def _mark(item: Item) -> Mark:
    """An item's mark, before it is compared with the others'."""
    if isinstance(item, Value):
        return Mark(text=digest(json.dumps(item.value, sort_keys=True)), links="", attributes="", ids="")
    item = as_first_parsed(item)
    links, pictures, naming = _attributes_in(item)
    ids = [value for name, value in naming if _ID_ATTRIBUTE.fullmatch(name)]
    # Lazy loading changes pictures, so they name an item only where nothing else does.
    return Mark(
        digest(item.text or (not links and pictures)),
        digest(links) if links else "",
        digest(naming, pictures),
        digest(ids) if ids else "",
    )


def _attributes_in(item: Element) -> tuple[list[str], list[str | None], list[tuple[str, str | None]]]:
    """Its links, its pictures, and the other attributes that may name it."""
    links = []
    pictures = []
    naming = []
    for node in item.node.traverse():
        for name, value in node.attributes.items():
            if name == "href" and value and without_anchor(value) and not value.startswith("javascript:"):
                links.append(value)
            elif name == "src":
                pictures.append(value)
            elif name == "href" or _NAMING_ATTRIBUTE.fullmatch(name):
                naming.append((name, value))
    return links, pictures, naming


def _has_id_with_a_digit(item: Element) -> bool:
    for node in item.node.traverse():
        for name, value in node.attributes.items():
            is_id = _ID_ATTRIBUTE.fullmatch(name) and not _FOR_TESTS.search(name)
            if is_id and any(map(str.isdigit, value or "")):
                return True
    return False


@dataclass(eq=False)
class Listing:
    """The matches of a selector in one snapshot."""

    items: list[Item]

    @cached_property
    def marks(self) -> list[Mark]:
        plain = [_mark(item) for item in self.items]
        contents = [mark.content for mark in plain]
        twins = Counter(contents)
        ranks: Counter[tuple[str, str]] = Counter()
        marks = []
        for mark, content, unique in zip(plain, contents, _unique_parts(plain), strict=True):
            marks.append(Mark(mark.text, mark.links, mark.attributes, mark.ids, ranks[content], twins[content], unique))
            ranks[content] += 1
        return marks

    @cached_property
    def _by_content(self) -> dict[tuple[str, str], list[int]]:
        positions: dict[tuple[str, str], list[int]] = {}
        for position, mark in enumerate(self.marks):
            positions.setdefault(mark.content, []).append(position)
        return positions

    def is_named_by_id(self, position: int) -> bool:
        """Whether the item's `data-…id` is its own, and not one that all such items share."""
        item = self.items[position]
        ids = self.marks[position].ids
        if not ids or not isinstance(item, Element):
            return False
        if len(self._by_content) > 1:
            return self._contents_by_id[ids] == 1
        return _has_id_with_a_digit(item)  # with nothing to compare, it has to look like one

    @cached_property
    def _contents_by_id(self) -> Counter[str]:
        return Counter(ids for ids, _ in {(mark.ids, mark.content) for mark in self.marks})

    def holds(self, wanted: Mark) -> bool:
        """Whether the item is there just as it was."""
        return len(self._by_content.get(wanted.content, ())) == wanted.twins

    def position_of(self, wanted: Mark | None) -> int | None:
        """Where the item with that mark is now. Without a mark, the first is meant."""
        if wanted is None:
            return 0 if self.items else None
        same = self._by_content.get(wanted.content, [])
        if len(same) == wanted.twins == 1:
            return same[0]
        if not same:
            # Its text has changed (a price, an age), or its links have (a session token).
            return self._told_apart(wanted, range(len(self.marks)), by=("links", "ids", "text"))
        if (position := self._told_apart(wanted, same, by=("ids", "attributes"))) is not None:
            return position
        # Equal items go by their rank, which means nothing once one has come or gone.
        if len(same) == wanted.twins and not wanted.is_unique_by("ids"):
            return same[wanted.rank]
        return None

    def _told_apart(self, wanted: Mark, among: Sequence[int], by: tuple[str, ...]) -> int | None:
        """The only item that has a part which was the wanted one's alone."""
        for part in filter(wanted.is_unique_by, by):
            part_of = attrgetter(part)
            alike = [position for position in among if part_of(self.marks[position]) == part_of(wanted)]
            if len(alike) == 1:
                return alike[0]
        return None


def _unique_parts(marks: list[Mark]) -> list[str]:
    """For each mark, the initials of the parts that no other shares. A lone item has none, as nothing was compared."""
    initials = [""] * len(marks)
    if len(marks) < 2:
        return initials
    for part in _PARTS:
        values = list(map(attrgetter(part), marks))
        counts = Counter(values)
        for position, value in enumerate(values):
            if value and counts[value] == 1:
                initials[position] += part[0]
    return initials


def listing(document: Document, scope: Document | Item, selector: Selector) -> Listing:
    """`document` is the page's own, which keeps each listing for the siblings that ask next."""
    key = (scope.node.mem_id if isinstance(scope, Element) else scope), selector
    if (found := document.cache.get(key)) is None:
        found = document.cache[key] = Listing(locate(scope, selector))
    assert isinstance(found, Listing)
    return found


def resolve(document: Document, place: Place) -> Document | Item | None:
    scope: Document | Item = document
    for pick in place:
        matches = listing(document, scope, pick.selector)
        if (position := matches.position_of(pick.mark)) is None:
            return None
        scope = matches.items[position]
    return scope


def carried_over(place: Place, before: Document, after: Document) -> Place | None:
    """The same element after an action, which may have changed its content; None if that took it away."""
    old_scope: Document | Item = before
    new_scope: Document | Item = after
    picks = []
    for pick in place:
        old = listing(before, old_scope, pick.selector)
        new = listing(after, new_scope, pick.selector)
        if (was := old.position_of(pick.mark)) is None:
            return None
        now = was if _same_list(old, new, was) else new.position_of(old.marks[was])
        if now is None:
            return None
        if pick.mark is None and now == 0:
            picks.append(pick)  # it is still the first match
        else:
            picks.append(pick._replace(mark=new.marks[now]))
        old_scope = old.items[was]
        new_scope = new.items[now]
    return tuple(picks)


def _same_list(old: Listing, new: Listing, position: int) -> bool:
    """Whether the list stands as it did, but for changes inside a few items."""
    if len(old.items) != len(new.items):
        return False
    changed = {n for n, (a, b) in enumerate(zip(old.marks, new.marks, strict=True)) if a.content != b.content}
    moved = position in changed and new.position_of(old.marks[position]) not in (None, position)
    return len(changed - {position}) <= len(old.items) // 2 and not (moved and old.marks[position].twins == 1)
