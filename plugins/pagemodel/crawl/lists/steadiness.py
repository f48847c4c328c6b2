"""Whether a list held still while it was walked. If not, an item that was not met may be there all the same."""

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.lists.position import FirstPage, ListPosition, Unsteady
from pagemodel.crawl.lists.shown import Shown, shown_items
from pagemodel.page.errors import PageError


def note_walker(cursor: Cursor, position: ListPosition) -> None:
    """A list stays with its worker, so another one means that the first was interrupted."""
    known = position.walk
    if position.number > 1 and known.walker != cursor.context.id:
        known.unsteady = Unsteady.PAUSED
    known.walker = cursor.context.id


def note_page(cursor: Cursor, position: ListPosition, shown: Shown, *, grows: bool) -> None:
    known = position.walk
    if known.tally and not grows and known.tally.has_slipped(shown.keys):
        known.unsteady = Unsteady.MOVED
    route = cursor.branch.route
    if position.number == 1 and shown.kind and route and route.url and not route.moves and cursor.view:
        is_drawn_whole = not cursor.view.stitched and shown.document is cursor.view.document
        if is_drawn_whole and not known.in_session:
            known.first_page = FirstPage(route.url, shown.fingerprint)


async def verdict(cursor: Cursor, position: ListPosition) -> Unsteady | None:
    """Items that leave a list pull the later ones back, past the walk, and only its first page shows that."""
    known, context = position.walk, cursor.context
    may_remove = context.has_history and context.model.removes_missing and not cursor.nested
    has_pages = known.tally is not None and known.tally.pages > 1
    if known.unsteady or not (may_remove and has_pages and known.first_page):
        return known.unsteady
    again = Cursor(cursor.runner, cursor.branch.copy(), cursor.outcome)
    try:
        await again.open(known.first_page.url)
    except PageError as error:
        if error.is_ours:
            raise
        return None
    shown = shown_items(await again.document(), (), known.rows)
    return Unsteady.MOVED if shown.keys and shown.fingerprint != known.first_page.fingerprint else None
