"""A list's items as the site shows them, before the model's selector leaves any out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.crawl.branches.branch import digest
from pagemodel.page.document import Document, Element, Item, Value, text_of
from pagemodel.page.nodes import ancestors, children, classes, is_read
from pagemodel.page.outlines import Path, bare, lists_in
from pagemodel.page.rows import first_row

_ALWAYS_ROWS = ("li", "tr", "article")
_NAMING_KEYS = frozenset(("id", "uuid", "url", "sku", "key", "slug"))
_DIGITS = re.compile(r"[0-9]+")
_DEEPEST_MATCH = 3  # levels of JSON below its item


class RowKind(NamedTuple):
    """What a list's rows are like, to find them on a page where the model's selector matches none."""

    path: Path  # to what holds them: the kinds of its ancestors, or the keys in JSON
    tag: str = ""
    classes: tuple[str, ...] = ()
    opening: str = ""  # the kind of a row's first child

    def fits(self, node: LexborNode) -> bool:
        if node.tag != self.tag or (node.tag == "tr" and node.css_first("td") is None):
            return False
        own = classes(node)
        if self.tag in _ALWAYS_ROWS or not set(own).isdisjoint(self.classes) or not (own or self.classes):
            return True
        return self.opening != "" and _opening(node) == self.opening


@dataclass
class Shown:
    """The items on one page."""

    document: Document
    kind: RowKind | None = None
    keys: list[str] = field(default_factory=list)  # empty for an item that no link or id names
    holder: LexborNode | None = None
    rows: list[LexborNode] = field(default_factory=list)
    has_place: bool = False  # whether what holds the items is there, be it empty
    holders: list[LexborNode] = field(default_factory=list)  # of the rows, which may be in groups

    @cached_property
    def row_ids(self) -> frozenset[int]:
        return frozenset([row.mem_id for row in self.rows])

    @property
    def fingerprint(self) -> str:
        """By links where there are any, since text may hold a clock."""
        if not self.rows:
            return digest(self.keys)
        return digest(list(map(self.document.remembering(_links_or_text), self.rows)))


def kind_of(node: LexborNode) -> str:
    """A tag with its id or first class, without the digits that may differ from page to page."""
    name = node.attrs.get("id") or next(iter(classes(node)), "")
    return f"{node.tag}.{_DIGITS.sub('', name)}"


def _opening(row: LexborNode) -> str:
    return next((kind_of(child) for child in children(row)), "")


def _links(row: LexborNode) -> list[str]:
    return [href for link in row.css("[href]") if (href := link.attrs.get("href") or "").strip("#")]


def _links_or_text(row: LexborNode) -> list[str] | str:
    return _links(row) or text_of(row)


def shown_items(document: Document, matches: Sequence[Item], earlier: RowKind | None) -> Shown:
    shown = counted_items(document, matches, earlier)
    if shown.rows:
        shown.keys = list(map(shown.document.remembering(_row_key), shown.rows))
    return shown


def counted_items(document: Document, matches: Sequence[Item], earlier: RowKind | None = None) -> Shown:
    """The same with blank keys for a page's rows, which take long to work out."""
    elements = [match for match in matches if isinstance(match, Element)]
    if elements:
        row = first_row(elements)
        shown = _rows_of(elements[0].document, _kind_of_rows(row))
        shown.holder = row.parent
    elif document.data is not None:
        shown = _entries_of(document, matches, earlier)
    elif earlier and not matches:
        shown = _rows_of(document, earlier)
    else:
        shown = Shown(document)
    return shown


def _kind_of_rows(row: LexborNode) -> RowKind:
    below_root = list(ancestors(row))[:-1]
    path = tuple(_path_step(node) for node in reversed(below_root))
    return RowKind(path, tag=row.tag or "", classes=tuple(classes(row)), opening=_opening(row))


def _path_step(node: LexborNode) -> str:
    if node.tag == "body":
        return "body"  # its classes tell a page's state
    return kind_of(node)


def _rows_of(document: Document, kind: RowKind) -> Shown:
    holders = [document.root.node]
    for step in kind.path:
        holders = [child for holder in holders for child in children(holder) if step in (child.tag, kind_of(child))]
    fits = document.remembering(lambda node: is_read(node) and kind.fits(node), name=kind)
    groups = [list(filter(fits, holder.iter())) for holder in holders]
    rows = list(chain.from_iterable(groups))
    keys = [""] * len(rows)
    shown = Shown(document, kind, keys, holder=next(iter(holders), None), rows=rows, has_place=bool(holders))
    shown.holders = list(compress(holders, groups))
    return shown


def _row_key(row: LexborNode) -> str:
    if links := _links(row):
        return digest(links, text_of(row))
    return ""


def _entries_of(document: Document, matches: Sequence[Item], earlier: RowKind | None) -> Shown:
    assert document.data is not None
    lists = lists_in(document.data.value)
    path = earlier.path if earlier else None
    if matches and isinstance(first := matches[0], Value):
        path = next((path for path, entries in lists.items() if _holds(entries, first.value)), None)
    if path is None or path not in lists:
        return Shown(document, earlier)
    return Shown(document, RowKind(path), [_entry_key(entry) for entry in lists[path]], has_place=True)


def _holds(outer: Any, wanted: Any, depth: int = 0) -> bool:
    if depth > _DEEPEST_MATCH or not isinstance(outer, dict | list):
        return False
    inner = outer.values() if isinstance(outer, dict) else outer
    return any(value is wanted or _holds(value, wanted, depth + 1) for value in inner)


def _entry_key(entry: Any) -> str:
    is_named = isinstance(entry, dict) and any(bare(key) in _NAMING_KEYS for key in entry)
    if not is_named:
        return ""
    return digest(json.dumps(entry, sort_keys=True))
