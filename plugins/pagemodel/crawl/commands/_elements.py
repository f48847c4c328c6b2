"""`find` and `each`: the commands that set the current element."""

from collections.abc import Sequence

from pagemodel.crawl.branches.branch import Branch, Pick, Place, digest
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import Listing, label_of
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.commands._items import asks_what_is_new, listed, not_met_yet, only_new
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.model import steps
from pagemodel.page.document import Element, Item, Value
from pagemodel.page.locators import itself
from pagemodel.page.text import shown_text


def put_scope(branch: Branch, place: Place, item: Item, name: str | None) -> None:
    branch.scope = place
    if name:
        branch.named = branch.named | {name: place}
        value = shown_text(item) if isinstance(item, Element) else item.value
        branch.set({name: value})


def _place_of(item: Item, pick: Pick, within: str | None, cursor: Cursor) -> Place:
    if isinstance(item, Value) and within not in (None, "page", *cursor.branch.named):
        return (Pick(itself(item), None, pick.label),)  # it comes from a variable, not from the page
    return (*cursor.place(within), pick)


class Find(Command[steps.Find]):
    """Narrows the scope to the first match."""

    async def run(self, step: steps.Find, cursor: Cursor) -> None:
        matches = await cursor.find(step)
        if matches.items:
            selector = step.selector(cursor.lookup)
            place = _place_of(matches.items[0], Pick(selector, None, str(selector)), step.within, cursor)
            put_scope(cursor.branch, place, matches.items[0], step.name)


class Each(Command[steps.Each]):
    """Makes a branch per match, with that match as its scope."""

    async def run(self, step: steps.Each, cursor: Cursor) -> Children:
        await listed(step, cursor, lambda matches: matches.items)
        matches = await cursor.matches(step)
        selector = step.selector(cursor.lookup)
        needs_novelty = asks_what_is_new(step, cursor)
        keys = matches.marks.keys
        positions = await not_met_yet(cursor, matches.items, keys)
        children = []
        for number, position in enumerate(positions):
            item = matches.items[position]
            mark = matches.marks[position]
            label = label_of(item)
            child = cursor.child((mark.content, mark.rank), number, label)
            put_scope(child, _place_of(item, Pick(selector, mark, label), step.within, cursor), item, step.name)
            children.append(child)
        if needs_novelty:
            return await only_new(cursor, children, _seen_keys(matches, positions, cursor), skip=step.only_new)
        return children


def _seen_keys(matches: Listing, positions: Sequence[int], cursor: Cursor) -> list[str]:
    """What other runs know these items by."""
    keys = []
    shares_ids = False
    for position in positions:
        mark = matches.marks[position]
        is_named = matches.is_named_by_id(position)
        shares_ids |= bool(mark.ids) and not is_named
        name = mark.ids if is_named else mark.content
        keys.append(digest(cursor.branch.input, name, mark.rank))
    if shares_ids:
        cursor.outcome.notes.append(Note(NoteKind.UNCOVERED, ""))
    return keys
