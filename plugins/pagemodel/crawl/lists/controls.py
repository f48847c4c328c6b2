"""A list's own Next or More: whether it is live, and the moves that turn a page."""

from contextlib import nullcontext
from enum import StrEnum
from typing import NamedTuple

from pagemodel.crawl.branches.branch import Move
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import listing, resolve
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists._endings import Stop
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.document import Element, Item, Value
from pagemodel.page.errors import Covered
from pagemodel.page.headers import next_in_link
from pagemodel.page.http.page import link_target
from pagemodel.page.interface import View
from pagemodel.page.rows import first_row


class Gesture(StrEnum):
    """A move's argument. Any other is a distance to scroll, in screens."""

    CLICK = ""
    WAKE_AND_CLICK = "wake"  # for a control that gets its handler only once it is in view
    SCROLL_PAST = "past"  # the list that the move's selector matches


class Live(NamedTuple):
    """A control that leads on."""

    url: str | None  # where it leads, if that can be read off it
    needs_click: bool


async def state_of(control: Locator, cursor: Cursor) -> Live | Stop:
    """The first match of the control that leads on, or why there is none."""
    matches = (await cursor.matches(control)).items
    if (control.header or "").lower() == "link":
        matches = [Value(next_in_link(match.value)) for match in matches if isinstance(match, Value)]
    for item in matches:
        if live := _if_live(item, cursor):
            return live
    elements = [item for item in matches if isinstance(item, Element)]
    if not elements:
        return Stop.GONE
    if any(element.visible for element in elements):
        return Stop.DISABLED
    return Stop.HIDDEN


def _if_live(item: Item, cursor: Cursor) -> Live | None:
    if not isinstance(item, Element):
        if item.value not in (None, "", False):
            return Live(cursor.resolve_url(str(item.value)), needs_click=False)
    elif item.document.kind != "html" or item.node.tag == "link":
        if reference := item.attribute("href") or item.text:
            return Live(item.url(reference), needs_click=False)
    elif cursor.visible(item) and not item.disabled:
        return Live(link_target(item), needs_click=True)
    return None


async def play(step: steps.Paginate, tab: Tab, move: Move, timeout: float) -> bool:
    """Makes a move, and tells whether it moved the page."""
    if move.argument == Gesture.SCROLL_PAST:
        return await _scroll_past(tab, move, timeout)
    if move.argument not in (Gesture.CLICK, Gesture.WAKE_AND_CLICK):
        return await _scroll(tab, move, timeout)
    turning = tab.page.growing if step.grows else nullcontext

    async def hover(control: Element) -> View:
        with turning():
            return await tab.page.hover(control, timeout)

    async def click(control: Element) -> View:
        try:
            with turning():
                return await tab.page.click(control, timeout)
        except Covered:
            url = link_target(control)
            if step.next is None or url in (None, tab.view.url):
                raise
            return await tab.page.open(str(url), tab.view.state, timeout, tab.view.url)

    if move.argument == Gesture.WAKE_AND_CLICK:
        await tab.act_on(move, timeout, hover, spaced=False, enabled=True)
    await tab.act_on(move, timeout, click, enabled=True)
    return True


async def _scroll(tab: Tab, move: Move, timeout: float) -> bool:
    moved = False

    async def scroll(element: Element | None) -> View:
        nonlocal moved
        with tab.page.growing():
            moved, view = await tab.page.scroll(element, float(move.argument), timeout)
        return view

    if move.selector:
        await tab.act_on(move, timeout, scroll, spaced=False)
    else:
        await tab.dismiss(timeout)
        await tab.act(lambda: scroll(None), spaced=False)
    return moved


async def _scroll_past(tab: Tab, move: Move, timeout: float) -> bool:
    document = tab.view.document
    scope = resolve(document, move.place)
    assert move.selector is not None
    if not scope:
        return False
    matches = listing(document, scope, move.selector).items
    elements = [match for match in matches if isinstance(match, Element)]
    if not elements or (holder := first_row(elements).parent) is None:
        return False
    return await tab.act_if_needed(lambda: tab.page.scroll_past(Element(elements[0].document, holder), timeout))
