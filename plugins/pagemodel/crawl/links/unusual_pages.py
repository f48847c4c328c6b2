"""Keeps a login form, a robot check or an apology from being read as the page that a step has opened."""

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.crawl.engines.specimens import PageSpecimen
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists.looks import Barrier, barrier_in
from pagemodel.page.errors import PageError


async def check_usual(cursor: Cursor, *, linked_as: str | None = None) -> None:
    """Has a page opened again if it is unlike the step's others. With `linked_as`, a lasting barrier fails."""
    tab = await cursor.live()
    if tab.in_setup:
        return
    precedents = cursor.context.usual_pages
    source = cursor.node.id, tab.page.engine
    document = tab.view.document
    is_whole = any(known.ends_like(document) for known in precedents.proven(source))
    needs_no_look = precedents.gives_anything(source) or (is_whole and cursor.node.has_strict_readers)
    if needs_no_look and barrier_in(document) is None:
        return
    page = PageSpecimen(document, cursor.context.model.whole_text)
    precedents.judge(source, page, tab.branch)
    if linked_as is not None and page.barrier is not None:
        _check_barrier(page, linked_as, precedents.usual(source), tab, cursor)


def _check_barrier(page: PageSpecimen, linked_as: str, usual: list[PageSpecimen], tab: Tab, cursor: Cursor) -> None:
    """A barrier that every page shows, such as a login form in the header, keeps nobody out."""
    if all(known.barrier for known in usual):
        return
    if not page.stands_in_for(linked_as, usual):
        tab.warnings.append(f"line {cursor.node.step.line}: some pages show {page.barrier}, and were read all the same")
    elif page.barrier is Barrier.LOGIN and cursor.context.model.setup:
        raise LoggedOut(f"in place of the page came {page.barrier}, and `setup` did not help")
    else:
        raise PageError(f"in place of the page came {page.barrier}")
