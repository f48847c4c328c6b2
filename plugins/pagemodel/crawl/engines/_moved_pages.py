"""Goes on from a notice that a page has moved, without waiting out its refresh."""

from dataclasses import replace

from pagemodel.crawl.context import Context
from pagemodel.page.errors import NotArchived, Refused
from pagemodel.page.interface import Page, View
from pagemodel.page.refresh import new_address

_MOST_NOTICES = 3  # in a row; a longer chain is a slide show, or a page that reloads itself under new URLs


async def past_notices(page: Page, first: View, context: Context, timeout: float) -> View:
    """The page that a visitor ends up on. `first` is what the tab shows."""
    if first.loaded_from is None or first.status >= 400 or (target := new_address(first.document)) is None:
        return first
    try:
        await context.gate.admit(target, "page")
    except Refused:
        return first
    view = await _end_of_notices(page, first, context, timeout)
    if view is None:
        async with context.gate.turn(first.url, opens=True):
            view = await page.open(first.url, first.state, timeout)
    return replace(view, loaded_from=first.loaded_from)


async def _end_of_notices(page: Page, view: View, context: Context, timeout: float) -> View | None:
    target = new_address(view.document)
    for _ in range(_MOST_NOTICES):
        assert target is not None
        try:
            async with context.gate.turn(target, opens=True):
                view = await page.open(target, view.state, timeout, view.url)
        except NotArchived:
            return None
        if view.status >= 400 or (target := new_address(view.document)) is None:
            view.document.forwarded = True
            return view
    return None
