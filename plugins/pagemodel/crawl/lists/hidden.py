"""Lists that draw only the rows and columns in view."""

from collections.abc import Sequence

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.outcome import Extent, ListEnd, Note, NoteKind
from pagemodel.crawl.lists._counts import by_aria
from pagemodel.crawl.lists._endings import ShowsMore
from pagemodel.crawl.lists._shown import counted_items
from pagemodel.page.document import Item


async def check_all_drawn(cursor: Cursor, matches: Sequence[Item], *, partial: bool) -> None:
    """Fails where scrolling has left room in the list that it never filled."""
    view = cursor.view
    notes = cursor.outcome.notes
    assert view is not None
    if view.stitched:
        notes.append(Note(NoteKind.UNCOVERED, ""))
    if view.gained_columns:
        notes.append(Note(NoteKind.REREAD, ""))
    if view.undrawn is None or not matches:
        return
    if not view.stitched:
        # Blank room that draws nothing may be just that, unless ARIA knows better.
        shown = counted_items(view.document, matches)
        if (count := by_aria(shown)) is None or count.total <= len(shown.rows):
            return
    if not partial:
        raise ShowsMore(view.undrawn)
    notes.append(Note(NoteKind.CUT, cursor.branch.id))
    ending = "some rows were never drawn, which `partial` accepts"
    notes.append(Note(NoteKind.LIST, f"line {cursor.node.step.line}: {ending}"))
    extent = Extent(end=ListEnd.CUT, sign="some rows never appeared, and the model accepts that", pages=0, items=0)
    notes.append(Note(NoteKind.EXTENT, str(cursor.node.step.line), extent))
