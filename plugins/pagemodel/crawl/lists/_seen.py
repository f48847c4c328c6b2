"""`until: seen`: a list is walked up to a page that holds nothing new to an earlier run."""

from pagemodel.crawl.branches.cursor import Cursor, ListPage
from pagemodel.crawl.branches.novelty import gap_key, listed_key
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.lists._endings import Stop, Stopped
from pagemodel.crawl.lists.position import ListPosition


async def take_in(cursor: Cursor, position: ListPosition, page: ListPage) -> list[str]:
    """Gives the page's new items, without those that stand on every page, as in a box of the latest stories."""
    if page.is_new is None:
        return []
    unseen = [key for key, is_new in page.is_new.items() if is_new]
    standing: set[str] = set()
    if len(position.new) == 2 and len(unseen) < len(page.is_new):
        standing = set(position.new[0]).intersection(position.new[1])
    new = [key for key in unseen if key not in standing]
    if not new and not await cursor.context.seen([gap_key(cursor.branch.input)]):
        raise Stopped(Stop.SEEN)
    position.new = (*position.new[-1:], tuple(unseen))
    return new


async def warn_of_overflow(cursor: Cursor, page: ListPage, new: list[str]) -> None:
    is_mostly_new = 2 * len(new) > len(page.is_new or ())
    if page.list_name and is_mostly_new and await cursor.context.seen([listed_key(page.list_name, "")]):
        warning = "`max_pages` was reached among new items, so older ones may be missed; raise it, or run more often"
        cursor.outcome.notes.append(Note(NoteKind.WARNING, f"line {cursor.node.step.line}: {warning}"))
