"""Finds out by a scroll whether a list that shows no sign of more is endless."""

from dataclasses import replace

from pagemodel.crawl.branches.cursor import Cursor, ListPage
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists import endless
from pagemodel.page.browser.pointable import PointablePage
from pagemodel.page.document import Element
from pagemodel.selectors.tree import common_ancestor
from pagemodel.studio.editor._facts import Facts, Unwalked
from pagemodel.suggest.clicks import exactly


async def with_scrolling_tried(facts: Facts, listed: ListPage, cursor: Cursor) -> Facts:
    """The facts of a list, with what a scroll shows where nothing else says whether it goes on."""
    view = cursor.view
    if facts.unwalked is None or facts.unwalked.sign or facts.is_gathered:
        return facts
    if view is None or view.document.hidden is None or listed.selector is None:
        return facts
    shown = endless.ShownList(listed.place, listed.selector, listed.matches)
    tab = await cursor.live()
    rows = shown.rows_in(tab.view)
    if not rows:
        return facts
    scroller = await _scroller_of(rows, tab)
    has_grown = len(rows) > len(shown.rows_in(view))  # under the person's own wheel, perhaps to its very end
    if has_grown or await endless.grows_when_scrolled(tab, shown):
        tab.route = None  # the page is loaded again, to show what a run meets
        return replace(facts, unwalked=Unwalked(endless.SIGN, pager={"scroll": scroller}))
    return replace(facts, unwalked=replace(facts.unwalked, was_scrolled=True))


async def _scroller_of(rows: list[Element], tab: Tab) -> str:
    """`page`, or for a list in a pane the CSS of what holds its rows."""
    assert isinstance(tab.page, PointablePage)
    holder = Element(rows[0].document, common_ancestor([row.node for row in rows]))
    if await tab.page.is_in_a_pane(holder):
        return exactly(tab.view.document, [holder]).selector.text
    return "page"
