"""Items that are plain links. Each is really clicked, but its page is opened by URL, so the list is never left."""

import re
from collections.abc import Awaitable, Callable

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import Listing, list_around
from pagemodel.model import steps
from pagemodel.page.document import Element, Item
from pagemodel.page.http.page import link_target
from pagemodel.page.interface import View
from pagemodel.page.nodes import ancestors

_SAME_TAB = ("", "_self", "_top", "_parent")


async def link_to_hold(step: steps.Click, cursor: Cursor) -> str | None:
    """The URL of the current item, if it looks like a link whose page can be opened without the list."""
    context = cursor.context
    if not cursor.is_inside_an_item:
        return None
    item = await cursor.scope(step.within)
    if not isinstance(item, Element) or (url := link_target(item)) is None:
        return None
    cursor.runner.note_element(f"click {step.line}", item)
    if not (cursor.runner.may_hold_links and context.surroundings.shortcuts):
        return None
    tab = await cursor.live()
    if not (tab.can_change and context.ways_back.may_hold_links(cursor.node.id)):
        return None
    if url.partition("#")[0] == tab.view.url.partition("#")[0] or not _opens_as_a_url_does(item, tab.view):
        return None
    if tab.view.state.cookies and _goes_by_session(list_around(tab.view.document, cursor.branch.scope)):
        return None
    return url


async def is_held(url: str, cursor: Cursor, click: Callable[[], Awaitable[None]]) -> bool:
    """Clicks. True if that only asked for the URL, which is then not opened; else the click has had its way."""
    tab = await cursor.live()
    route = tab.route
    tab.journey.link_to_hold = url
    try:
        await click()
    finally:
        tab.journey.link_to_hold = None
    is_plain = tab.route == route
    cursor.context.ways_back.note_link(cursor.node.id, is_plain=is_plain)
    return is_plain


def _opens_as_a_url_does(item: Element, view: View) -> bool:
    """Whether the link's page would get the referrer and the storage that a branch opens it with."""
    link = next((node for node in (item.node, *ancestors(item.node)) if node.tag == "a"), None)
    if link is None or item.document.frame is not None:
        return False
    keys = link.attributes
    if "referrerpolicy" in keys or "noreferrer" in (keys.get("rel") or "").lower():
        return False
    base = view.document.tree.css_first("base[target]")
    target = (keys.get("target") or (base and base.attrs.get("target")) or "").lower()
    if target == "_blank":
        return all(entry.area != "sessionStorage" for entry in view.state.storage)
    return target in _SAME_TAB


def _goes_by_session(rows: Listing | None) -> bool:
    """Whether a list's links say no more than a row's number, so that the site may know the page by its cookie."""
    if rows is None:
        return True
    links = [_first_link(item) for item in rows.items]
    if len(links) > 1 and len(set(links)) == 1:
        return True
    return any(all(map(_holds_number, links, range(first, first + len(links)))) for first in (0, 1))


def _first_link(item: Item) -> str:
    if not isinstance(item, Element):
        return ""
    link = item.node.css_first("a[href]")
    return (link and link.attrs.get("href")) or link_target(item) or ""


def _holds_number(link: str, number: int) -> bool:
    return re.search(rf"(?<!\d)0*{number}(?!\d)", link) is not None
