"""`paginate`: a branch per page or batch. `crawl.lists` does the walking."""

from pagemodel.crawl.branches.branch import Branch, Move
from pagemodel.crawl.branches.choices import Choice, PageOfList
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.engines.tab import Tab
from pagemodel.crawl.lists import controls
from pagemodel.crawl.lists.position import Knowledge, ListPosition
from pagemodel.crawl.lists.sessions import numbered_pages_may_be_kept_in_session
from pagemodel.crawl.lists.tally import Tally
from pagemodel.crawl.lists.walk import Walk
from pagemodel.model import steps


class Paginate(Command[steps.Paginate]):
    """Makes the branch of the first page. Entering a page runs the later steps on it, and makes the next."""

    def acts(self, step: steps.Paginate, branch: Branch) -> bool:
        return branch.choice is not None

    def leaves(self, step: steps.Paginate, branch: Branch) -> bool:
        if not isinstance(branch.choice, PageOfList):
            return False
        position = ListPosition.from_choice(branch.choice)
        return bool(step.opened_url or position.open) and not position.walk.in_session

    async def run(self, step: steps.Paginate, cursor: Cursor) -> Children:
        known = Knowledge(in_session=numbered_pages_may_be_kept_in_session(step, cursor))
        first = ListPosition(number=1, list=cursor.branch.id, labels=cursor.branch.labels, walk=known)
        return [cursor.child(1, 0, "page 1", enter=first.as_choice())]

    async def enter(self, step: steps.Paginate, cursor: Cursor, choice: Choice) -> Children:
        assert isinstance(choice, PageOfList)
        position = ListPosition.from_choice(choice)
        if position.number == 1:
            position.walk.tally = Tally()
        walk = Walk(step, cursor, position)
        if position.walk.tally is None and step.total:
            # Format version 1 counted this list's first pages in another way, so the rest cannot be added to them.
            cursor.outcome.notes.append(Note(NoteKind.CUT, walk.list_id))
        await walk.take_step()
        return []

    async def play(self, step: steps.Paginate, tab: Tab, move: Move, timeout: float) -> object:
        return await controls.play(step, tab, move, timeout)
