"""What the steps after a link would read on a page, so that two pages can be compared without running them."""

from collections.abc import Iterator

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.program import Node
from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import ITSELF, MaybeLocator, Selector
from pagemodel.model.usage import parts_of
from pagemodel.page.document import Document, Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.locators import locate
from pagemodel.page.text import shown_text

Reading = dict[Selector, tuple[object, ...]]

_BODY = Selector("css", "body")
_TITLE = Selector("css", "title")


def reading_of(document: Document, cursor: Cursor) -> Reading:
    """What each later locator matches. A model with none reads the page as a whole."""
    reading: Reading = {}
    for part in _locators(cursor.node.next):
        if (selector := _fixed_selector(part)) is None:
            continue
        try:
            matches = locate(document, selector)
        except PageError:
            continue
        reading[selector] = (*reading.get(selector, ()), *(_said(item, part) for item in matches))
    return reading or {_BODY: tuple(item.text for item in locate(document, _BODY) if isinstance(item, Element))}


def _fixed_selector(part: MaybeLocator) -> Selector | None:
    """What a locator asks of the page, if that depends on no branch."""
    if isinstance(part, FieldSpec) and part.get == "title":
        return _TITLE
    if part.written is None or part.written == ITSELF or "${" in part.written.text:
        return None
    return part.written


def _locators(start: Node | None) -> Iterator[MaybeLocator]:
    """Those that are asked on this page, from a step on."""
    if start is None:
        return
    for node in start.onwards():
        yield from (part for part in parts_of(node.step) if isinstance(part, MaybeLocator))
        if node.step.opens_page:
            return
        for path in node.paths:
            yield from _locators(path)
        if node.step.ways:
            return  # each way has gone on through the rest


def _said(item: Item, part: MaybeLocator) -> object:
    if not isinstance(item, Element):
        return repr(item.value)
    if isinstance(part, FieldSpec) and part.attr:
        return item.attribute(part.attr)
    if isinstance(part, FieldSpec) and part.get in (None, "text"):
        return shown_text(item)
    return shown_text(item), item.visible, *map(item.attribute, ("href", "src", "value"))
