"""Finds an item again by what it is, not by where it stands."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from pagemodel.crawl.branches.branch import Mark, Pick, Place, digest
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, Item, Value
from pagemodel.page.locators import as_first_parsed, locate
from pagemodel.page.urls import without_anchor

_ID_ATTRIBUTE = re.compile(r"data-(.*[-_])?(id|sku|key|uuid)|data-(product|item|post|user)id")
_NAMING_ATTRIBUTE = re.compile(r"data-(?!v-).*|id|value|name|onclick|title|alt|aria-label")
_FOR_TESTS = re.compile(r"test|qa|cy|automation|component")


def label_of(item: Item) -> str:
    text = item.text if isinstance(item, Element) else str(item.value)
    return text if len(text) <= 60 else f"{text[:59]}…"


def _mark(item: Item) -> Mark:
    if isinstance(item, Value):
        return Mark(digest(json.dumps(item.value, sort_keys=True)), "", "", "")
    item = as_first_parsed(item)
    links, pictures, naming, ids = [], [], [], []
    for node in item.node.traverse():
        for name, value in node.attributes.items():
            if name == "href" and without_anchor(value or "") and not (value or "").startswith("javascript:"):
                links.append(value)
            elif name == "src":
                pictures.append(value)
            elif name == "href" or _NAMING_ATTRIBUTE.fullmatch(name):
                naming.append((name, value))
                ids += [value] if _ID_ATTRIBUTE.fullmatch(name) else []
    # Lazy loading changes pictures, so they name an item only where nothing else does.
    text = item.text
    return Mark(
        digest(text or (not links and pictures)),
        digest(links) if links else "",
        digest(naming, pictures),
        digest(ids) if ids else "",
    )


@dataclass(eq=False)
class Listing:
    """The matches of a selector in one snapshot."""

    items: list[Item]

    @cached_property
    def marks(self) -> list[Mark]:
        plain = [_mark(item) for item in self.items]
        twins = Counter(mark[:2] for mark in plain)
        counts = [Counter(mark[part] for mark in plain) for part in range(4)]
        ranks: Counter[tuple[str, str]] = Counter()
        marks = []
        for mark in plain:
            unique = "".join(name for n, name in enumerate("tlai") if mark[n] and counts[n][mark[n]] == 1)
            marks.append(Mark(*mark[:4], ranks[mark[:2]], twins[mark[:2]], unique if len(plain) > 1 else ""))
            ranks[mark[:2]] += 1
        return marks

    @cached_property
    def _by_content(self) -> dict[tuple[str, str], list[int]]:
        positions: dict[tuple[str, str], list[int]] = {}
        for position, mark in enumerate(self.marks):
            positions.setdefault(mark[:2], []).append(position)
        return positions

    def is_named_by_id(self, position: int) -> bool:
        """Whether the item's `data-…id` is its own, and not one that all such items share."""
        item, mark = self.items[position], self.marks[position]
        if not mark.ids or not isinstance(item, Element):
            return False
        if len(self._by_content) > 1:
            return self._contents_by_id[mark.ids] == 1
        # With nothing to compare, it has to look like one.
        given = (pair for node in item.node.traverse() for pair in node.attributes.items())
        ids = (value or "" for name, value in given if _ID_ATTRIBUTE.fullmatch(name) and not _FOR_TESTS.search(name))
        return any(character.isdigit() for value in ids for character in value)

    @cached_property
    def _contents_by_id(self) -> Counter[str]:
        return Counter(ids for ids, _ in {(mark.ids, mark[:2]) for mark in self.marks})

    def holds(self, wanted: Mark) -> bool:
        """Whether the item is there just as it was."""
        return len(self._by_content.get(wanted[:2], ())) == wanted.twins

    def position_of(self, wanted: Mark | None) -> int | None:
        if wanted is None:
            return 0 if self.items else None
        same = self._by_content.get(wanted[:2], [])
        if len(same) == wanted.twins == 1:
            return same[0]
        for part, name in ((3, "i"), (2, "a")):
            told_apart = [n for n in same if self.marks[n][part] == wanted[part]] if name in wanted.unique else []
            if len(told_apart) == 1:
                return told_apart[0]
        if same:
            # Equal items go by their rank, which means nothing once one has come or gone.
            return same[wanted.rank] if len(same) == wanted.twins and "i" not in wanted.unique else None
        # Its text has changed (a price, an age), or its links have (a session token).
        for part, name in ((1, "l"), (3, "i"), (0, "t")):
            alike = [n for n, mark in enumerate(self.marks) if mark[part] == wanted[part]]
            if name in wanted.unique and len(alike) == 1:
                return alike[0]
        return None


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
        old, new = listing(before, old_scope, pick.selector), listing(after, new_scope, pick.selector)
        if (was := old.position_of(pick.mark)) is None:
            return None
        now = was if _same_list(old, new, was) else new.position_of(old.marks[was])
        if now is None:
            return None
        picks.append(Pick(pick.selector, None if pick.mark is None and now == 0 else new.marks[now], pick.label))
        old_scope, new_scope = old.items[was], new.items[now]
    return tuple(picks)


def _same_list(old: Listing, new: Listing, position: int) -> bool:
    """Whether the list stands as it did, but for changes inside a few items."""
    if len(old.items) != len(new.items):
        return False
    changed = {n for n, (a, b) in enumerate(zip(old.marks, new.marks, strict=True)) if a[:2] != b[:2]}
    moved = position in changed and new.position_of(old.marks[position]) not in (None, position)
    return len(changed - {position}) <= len(old.items) // 2 and not (moved and old.marks[position].twins == 1)
