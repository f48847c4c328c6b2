"""Keeps a login form, a robot check or an apology from being read as the page that a step has opened."""

from pagemodel.crawl._cursor import Cursor
from pagemodel.crawl._specimens import PageSpecimen
from pagemodel.page._errors import PageError


async def check_usual(cursor: Cursor, *, linked_as: str | None = None) -> None:
    """Has a page opened again if it is unlike the step's others. With `linked_as`, a lasting barrier fails."""
    tab = await cursor.live()
    if tab.in_setup:
        return
    precedents = cursor.context.usual_pages
    source = cursor.node.id, tab.page.engine
    page = PageSpecimen(tab.view.document, cursor.context.model.text)
    precedents.judge(source, page, tab.branch)
    if linked_as and page.stands_in_for(linked_as, precedents.usual(source)):
        raise PageError(f"in place of the page came {page}; if the login expires, set `logged_out`")
