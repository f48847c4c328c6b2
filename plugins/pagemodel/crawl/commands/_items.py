"""What the array commands over a page's items have in common."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from pagemodel.crawl.branches.branch import Branch, digest
from pagemodel.crawl.branches.cursor import Cursor, ListPage, NothingListed
from pagemodel.crawl.branches.identity import Listing
from pagemodel.crawl.branches.novelty import listed_key, retried_key
from pagemodel.crawl.branches.outcome import Note, NoteKind, SkipReason
from pagemodel.crawl.fields.upgrade import note_page
from pagemodel.crawl.lists.batches import Met, MetItems, unmet
from pagemodel.crawl.lists.hidden import check_all_drawn
from pagemodel.crawl.lists.unwalked import note_extent, warn_of_more
from pagemodel.model.step import ListStep
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import NotArchived, PageError
from pagemodel.page.interface import Reach

Choice = TypeVar("Choice")


async def listed(
    step: ListStep,
    cursor: Cursor,
    choices_in: Callable[[Listing], Sequence[Choice]],
    what: str = "",
    items_in: Callable[[Listing], Sequence[Item]] = lambda matches: matches.items,
) -> Sequence[Choice]:
    """The choices, once there are some. None at all is a failure, unless the model or the page says otherwise.

    `items_in` gives the list's items, where those are not the matches themselves.
    """
    page = cursor.list_page

    async def items() -> Sequence[Item]:
        return items_in(await cursor.matches(step))

    await _wait_for_choices(step, cursor, choices_in, what, is_later_page=page is not None and page.later)
    await cursor.unroll(items, Reach.BATCH if page and page.scrolls else Reach.WHOLE)
    choices = choices_in(await cursor.matches(step))
    note_page(cursor)
    await check_all_drawn(cursor, await items(), partial=step.partial)
    if page:
        await _describe_list(page, step, cursor, await items())
        if page.later and not choices:
            raise NothingListed
    elif cursor.page:
        cursor.page.inner_items += len(choices)
    else:
        note_extent(cursor, await items(), len(choices))
        if not step.partial:
            await warn_of_more(step, cursor, await items())
    return choices


async def _describe_list(page: ListPage, step: ListStep, cursor: Cursor, items: Sequence[Item]) -> None:
    """Tell the `paginate` what its page's list is."""
    page.document = await cursor.document()
    page.place = cursor.place(step.within)
    page.selector = step.selector(cursor.lookup)
    page.empty = step.empty
    page.is_optional = step.optional
    page.matches = items


async def _wait_for_choices(
    step: ListStep, cursor: Cursor, choices_in: Callable[[Listing], Sequence[Choice]], what: str, *, is_later_page: bool
) -> None:
    """The walk judges a later page that has none."""
    if step.optional or (is_later_page and step.empty is None):
        return

    async def is_decided() -> bool:
        if choices_in(await cursor.matches(step)):
            return True
        return step.empty is not None and await cursor.shows(step.empty)

    if await cursor.until(is_decided) or is_later_page:
        return
    if (await cursor.matches(step)).items:
        problem = f"`{step.selector(cursor.lookup)}` has no {what}"
    else:
        problem = str(cursor.absent(step))
    if step.empty:
        problem += f", and the page does not show `{step.empty.written}`"
    raise PageError(problem)


async def not_met_yet(cursor: Cursor, items: Sequence[Item], keys: list[str]) -> Sequence[int]:
    """The positions to go on with: all of them, but in a growing list only those of this batch."""
    positions: Sequence[int] = range(len(items))
    if (page := cursor.list_page) is None:
        return positions
    if page.met is not None:
        positions = await _batch_in(items, keys, page, cursor)
        if page.later and not positions:
            raise NothingListed
    page.items = [keys[n] for n in positions]
    page.read = []
    return positions


async def _batch_in(items: Sequence[Item], keys: list[str], page: ListPage, cursor: Cursor) -> list[int]:
    """The positions of the items that were not met. They count as met from now on."""
    met = page.met
    assert met is not None
    goes_on_from_met = met.are_first_among(keys)
    tops = None
    if goes_on_from_met and met.settled:
        tops = await _tops_of_end(cursor, page, items, met)
    if tops is None:
        met = met.unsettled()
        tops = await _tops(cursor, page, items)
    placed = list(enumerate(tops, len(met.settled)))
    if not goes_on_from_met:
        # A recycling list keeps its elements in any order, so they are taken as they are shown.
        placed.sort(key=lambda pair: pair[1] or 0)
    window: list[Met] = [(keys[n], top, _outline(items[n], keys[n])) for n, top in placed]
    new, recent = unmet(met.recent, window)
    page.met = MetItems(recent, met.settled)
    if goes_on_from_met:
        page.met = page.met.with_start_settled()
    return [placed[n][0] for n in new]


async def _tops_of_end(
    cursor: Cursor, page: ListPage, items: Sequence[Item], met: MetItems
) -> Sequence[int | None] | None:
    """The tops of the items after the settled ones. None if the first has moved, since those may have as well."""
    try:
        tops = await _tops(cursor, page, items[len(met.settled) :])
    except NotArchived:  # format version 1 measured all items
        return None
    _, top_before, _ = met.recent[0]
    if tops[0] == top_before or None in (tops[0], top_before):
        return tops
    return None


async def _tops(cursor: Cursor, page: ListPage, items: Sequence[Item]) -> Sequence[int | None]:
    """How far down each item lies, where the list is scrolled and all of them are drawn."""
    elements = [item for item in items if isinstance(item, Element)]
    if page.scrolls and elements:
        boxes = await (await cursor.live()).page.boxes(elements, page.scroller)
        if all(box["height"] for box in boxes):
            return [round(box["y"]) for box in boxes]
    return [None] * len(items)


def _outline(item: Item, key: str) -> str:
    """For an item that no link names: its text without the numbers, which may change while it is shown."""
    if not isinstance(item, Element) or key.startswith("link "):
        return ""
    return digest(re.sub(r"\d+", "", item.text))[:6]


def asks_what_is_new(step: ListStep, cursor: Cursor) -> bool:
    """Whether `only_new` or `until: seen` needs this list's items looked up. Ask before `not_met_yet` lists them."""
    page = cursor.list_page
    return step.skips_seen or (page is not None and page.until_seen)


async def count_new(cursor: Cursor, keys: list[str], *, undelivered: Collection[str]) -> None:
    """For `until: seen`. An item that came by another list is new to this one: unseen ones may lie behind it."""
    if (page := cursor.page) is None or page.list_name is None:
        return
    here = {key: listed_key(page.list_name, key) for key in keys}
    known = await cursor.context.seen(list(here.values()))
    page.is_new = page.is_new or {}
    for key, in_list in here.items():
        page.is_new[key] = key in undelivered or in_list not in known
        if in_list not in known:
            cursor.outcome.notes.append(Note(NoteKind.NEW, in_list, [cursor.branch.id, ()]))  # no branch holds it up


async def only_new(cursor: Cursor, children: list[Branch], keys: list[str], *, skip: bool) -> list[Branch]:
    """Leave out, if `skip`, what an earlier saved run finished. `until: seen` only needs it counted."""
    asked = list(keys)
    if not skip:
        asked += map(retried_key, keys)
    seen = await cursor.context.seen(asked)
    await count_new(cursor, keys, undelivered=set(keys) - seen)
    kept = []
    for child, key in zip(children, keys, strict=True):
        if key not in seen:
            cursor.note_new(key, child)
        # Even without `skip`, a link that another branch of this run tries again is left to that branch.
        is_left_out = key in seen if skip else retried_key(key) in seen
        if is_left_out:
            cursor.note_read(key)
            cursor.skip(child, SkipReason.SEEN_BEFORE)
        else:
            kept.append(child)
    return kept
