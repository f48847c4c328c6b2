"""Runs the steps after a `paginate` on one page, and tells whether they met anything new."""

from dataclasses import dataclass

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.cursor import Cursor, ListPage, NothingListed
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.lists._endings import Stop
from pagemodel.crawl.lists._shown import Shown, shown_items
from pagemodel.crawl.lists.batches import MetItems
from pagemodel.crawl.lists.position import ListPosition
from pagemodel.model import steps
from pagemodel.model.locators import Locator
from pagemodel.page.document import Document, Element


@dataclass
class Reading:
    """One page or batch of a list."""

    page: ListPage
    shown: Shown
    signature: str  # of what was read
    is_here: bool  # whether the items are on the page that was turned to, and not on one opened from it
    stop: Stop | None = None  # why it is no news; what the later steps made of it is undone

    @property
    def matched(self) -> int:
        return len(self.page.items or ())


def _has_only_new(node: Node | None) -> bool:
    """Whether a later step says what is new. Without one, the list's own items do."""
    while node and not (node.step.forks and getattr(node.step, "only_new", False)):
        node = node.next
    return node is not None


async def _blank_page(step: steps.Paginate, cursor: Cursor, position: ListPosition) -> ListPage:
    page = ListPage(later=position.number > 1, scrolls=step.scroll is not None)
    page.until_seen = step.until is not None and not _has_only_new(cursor.node.next)
    page.answers_met = position.walk.answers_met
    page.answers = position.answers
    if step.grows:
        page.met = MetItems(position.met, position.settled)
    if step.until:
        page.list_name = position.name or _name_of_list(cursor)
    if step.scroll not in (None, "page"):
        boxes = await cursor.matches(Locator.of_css(str(step.scroll)))
        page.scroller = next((box for box in boxes.items if isinstance(box, Element)), None)
    return page


def _name_of_list(cursor: Cursor) -> str:
    """What other runs know it by. Lists that are posted for may share their URL."""
    branch = cursor.branch
    if branch.route and branch.route.request:
        return digest(branch.input, branch.url, branch.route.request.values)
    return digest(branch.input, branch.url)


async def read_page(step: steps.Paginate, cursor: Cursor, position: ListPosition) -> Reading:
    document = await cursor.document()
    page = await _blank_page(step, cursor, position)
    start = cursor.outcome.position()
    branch = cursor.branch.copy()
    branch.node = cursor.node.following
    branch.scope = ()
    rest = Cursor(cursor.runner, branch, cursor.outcome, cursor.view, nested=cursor.nested, page=page)
    try:
        await cursor.runner.advance(rest)
        is_empty = False
    except NothingListed:
        is_empty = True
    is_here = branch.route == cursor.branch.route
    if is_here:
        cursor.view = rest.view  # it may have waited for the list
    shown = shown_items(page.document or document, page.matches, position.walk.rows)
    signature = "" if is_empty else _signature(page, document)
    if step.cursor:
        signature = digest(signature, page.items)  # other items may well give the same records
    reading = Reading(page, shown, signature, is_here)
    if is_empty:
        _judge_empty(step, position, reading)
    elif signature in position.read and not (step.grows and _may_be_equal(page)):
        reading.stop = Stop.REPEATED
    if is_empty or reading.stop:
        cursor.outcome.rewind(start)
    return reading


def _signature(page: ListPage, document: Document) -> str:
    """A digest of what the later steps read, or else of the items, or else of the page's text."""
    if any(page.read):
        return digest(page.read)
    return digest(page.items or document.root.text)


def _may_be_equal(page: ListPage) -> bool:
    """Whether a batch that reads like an earlier one may be new: its items have no links that say otherwise."""
    return not all(key.startswith("link ") for key in page.items or ())


def _judge_empty(step: steps.Paginate, position: ListPosition, reading: Reading) -> None:
    """Set the stop of a reading without items. A page on which the model wants none of the items is not empty."""
    shown = reading.shown
    tally = position.walk.tally
    reading.page.items = []
    if step.grows and (tally is None or len(shown.keys) <= tally.shown + 1):
        reading.stop = Stop.NOTHING_NEW
        return
    reading.signature = shown.fingerprint
    if step.grows:
        return
    if reading.page.is_repeated:
        reading.stop = Stop.REPEATED
    elif len(shown.keys) < 2:  # one row may be the words for "nothing"
        reading.stop = Stop.EMPTY
    elif reading.signature in position.read:
        reading.stop = Stop.REPEATED
