"""Finds out whether a list that no `paginate` walks gets more items when it is scrolled to its end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pagemodel.crawl.branches.branch import Place, Route
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists._shown import RowKind, counted_items
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, Item
from pagemodel.page.errors import BrowserLost, PageError
from pagemodel.page.interface import View
from pagemodel.page.nodes import ancestors

SIGN = "more items come when the list is scrolled"
_ADVICE = (
    "only the first are read; add `paginate: {scroll: page}` before it (for a list in a box of its own, "
    "that box's selector in place of `page`), or `partial: true` if that is meant"
)
_MOST_TRIES = 5  # for each step


@dataclass(frozen=True)
class ShownList:
    """What a step looked for on a page, and the items that it found."""

    place: Place
    selector: Selector
    items: Sequence[Item]

    @cached_property
    def _kind(self) -> RowKind | None:
        elements = [item for item in self.items if isinstance(item, Element)]
        if not elements:
            return None
        return counted_items(elements[0].document, elements).kind

    def rows_in(self, view: View) -> list[Element]:
        """The rows that the step would read there, without those of other lists that its selector matches too."""
        scope = resolve(view.document, self.place)
        if scope is None or self._kind is None:
            return []
        matches = [item for item in listing(view.document, scope, self.selector).items if isinstance(item, Element)]
        if not matches:
            return []
        document = matches[0].document
        matched = {match.node.mem_id for match in matches}
        holding = matched | {node.mem_id for match in matches for node in ancestors(match.node)}
        return [
            Element(document, row)
            for row in counted_items(document, [], self._kind).rows
            if row.mem_id in holding or any(node.mem_id in matched for node in ancestors(row))
        ]


class UnwalkedList(NamedTuple):
    """A list whose page shows neither its end nor a way on."""

    step: int
    line: int
    route: Route | None
    shown: ShownList


async def warn_of_endless_lists(tab: Tab, lists: Sequence[UnwalkedList]) -> None:
    """For the end of a branch's turn, when all that it gives is decided."""
    here = [one for one in lists if one.route and one.route == tab.route]
    views: list[View] = []
    for one in here:
        # An endless list starts with a full batch, so one that is no longer than a finite one is not worth a try.
        lengths = tab.context.scrolled_lengths[one.step]
        length = len(one.shown.items)
        if len(lengths) < _MOST_TRIES and length > max(lengths, default=0):
            lengths.append(length)
            views += await _views_when_scrolled(tab, one.shown)
    tab.warnings += [f"line {one.line}: {SIGN}, and {_ADVICE}" for one in here if _has_grown(one.shown, tab, views)]


async def grows_when_scrolled(tab: Tab, shown: ShownList) -> bool:
    """Tries a list of the tab's page. The tab keeps its view, and leaves its route if the page has changed."""
    return _has_grown(shown, tab, await _views_when_scrolled(tab, shown))


def _has_grown(shown: ShownList, tab: Tab, views: list[View]) -> bool:
    return any(len(shown.rows_in(view)) > len(shown.rows_in(tab.view)) for view in views)


async def _views_when_scrolled(tab: Tab, shown: ShownList) -> list[View]:
    """The page at the list's end, and back where it was. What goes wrong there is no fault of the branch."""
    route = tab.route
    if route is None or not tab.can_change or tab.view.stitched:
        return []
    last = next((row for row in reversed(shown.rows_in(tab.view)) if row.visible), None)
    if last is None:
        return []
    tab.route = None
    try:
        async with tab.context.gate.turn(tab.view.url, spaced=False):
            glance = await tab.page.glance_past(last)
    except PageError as error:
        if isinstance(error, BrowserLost):
            tab.login = None
        return []
    if glance is None or _is_unchanged(tab.view, glance.afterwards):
        tab.route = route
    return [view for view in glance or () if view]


def _is_unchanged(before: View, after: View | None) -> bool:
    """Whether the earlier snapshot still stands for the page."""
    if after is None or after.answers or after.troubles:
        return False
    return _essence(after) == _essence(before)


def _essence(view: View) -> object:
    return view.history, view.restless, view.state.cookies, view.state.storage, _content(view.document)


def _content(document: Document) -> object:
    return document.url, document.markup, len(document.handles), [_content(inner) for inner in document.inner.values()]
