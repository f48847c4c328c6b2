"""What the array commands over a page's items have in common."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from pagemodel.crawl.branches.branch import Branch, Mark, digest
from pagemodel.crawl.branches.cursor import Cursor, NothingListed
from pagemodel.crawl.branches.identity import Listing
from pagemodel.crawl.branches.novelty import listed_key, retried_key
from pagemodel.crawl.branches.outcome import Note
from pagemodel.crawl.fields.upgrade import note_page
from pagemodel.crawl.lists.batches import Met, unmet
from pagemodel.crawl.lists.hidden import check_all_drawn
from pagemodel.crawl.lists.unwalked import warn_of_more
from pagemodel.model import steps
from pagemodel.page.document import Element, Item
from pagemodel.page.errors import PageError
from pagemodel.page.interface import Reach

Choice = TypeVar("Choice")
ListStep = steps.Each | steps.Table | steps.Follow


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
    page = cursor.page if cursor.page and cursor.page.items is None else None

    async def items() -> Sequence[Item]:
        return items_in(await cursor.matches(step))

    await _wait_for_choices(step, cursor, choices_in, what, is_later_page=page is not None and page.later)
    await cursor.unroll(items, Reach.WINDOW if page and page.scrolls else Reach.WHOLE)
    choices = choices_in(await cursor.matches(step))
    note_page(cursor)
    await check_all_drawn(cursor, await items(), partial=step.partial)
    if page:
        page.document = await cursor.document()
        page.place = cursor.place(step.within)
        page.selector = step.selector(cursor.lookup)
        page.empty = step.empty
        page.is_optional = step.optional
        page.matches = await items()
        if page.later and not choices:
            raise NothingListed
    elif cursor.page:
        cursor.page.inner_items += len(choices)
    elif not step.partial:
        await warn_of_more(cursor, await items())
    return choices


async def _wait_for_choices(
    step: ListStep, cursor: Cursor, choices_in: Callable[[Listing], Sequence[Choice]], what: str, *, is_later_page: bool
) -> None:
    """The walk judges a later page that has none."""
    if step.optional or (is_later_page and step.empty is None):
        return

    async def is_decided() -> bool:
        return bool(choices_in(await cursor.matches(step))) or (
            step.empty is not None and await cursor.shows(step.empty)
        )

    if await cursor.until(is_decided) or is_later_page:
        return
    selector = step.selector(cursor.lookup)
    problem = f"`{selector}` has no {what}" if (await cursor.matches(step)).items else str(cursor.absent(step))
    raise PageError(problem + (f", and the page does not show `{step.empty.written}`" if step.empty else ""))


def item_key(mark: Mark) -> str:
    """A link names an item better than its text, which may hold an age or a count."""
    return (
        f"link {mark.links}"
        if "l" in mark.unique
        else f"link {mark.ids}"
        if "i" in mark.unique
        else mark.text + mark.links
    )


async def not_met_yet(cursor: Cursor, items: Sequence[Item], keys: list[str]) -> list[int]:
    """The positions to go on with: all of them, but in a growing list only those of this batch."""
    page, positions = cursor.page, list(range(len(items)))
    if page is None or page.items is not None:
        return positions
    if page.met is not None:
        tops: list[int | None] = [None] * len(items)
        elements = [item for item in items if isinstance(item, Element)]
        if page.scrolls and elements:
            # A recycling list keeps its elements in any order, so they are taken as they are shown.
            boxes = await (await cursor.live()).page.boxes(elements, page.scroller)
            if all(box["height"] for box in boxes):
                tops = [round(box["y"]) for box in boxes]
                if keys[: len(page.met)] != [key for key, _, _ in page.met]:
                    positions.sort(key=lambda n: tops[n] or 0)
        window: list[Met] = [(keys[n], tops[n], _outline(items[n], keys[n])) for n in positions]
        new, page.met = unmet(page.met, window)
        positions = [positions[n] for n in new]
        if page.later and not positions:
            raise NothingListed
    page.items, page.read = [keys[n] for n in positions], []
    return positions


def _outline(item: Item, key: str) -> str:
    plain = isinstance(item, Element) and not key.startswith("link ")
    return digest(re.sub(r"\d+", "", item.text))[:6] if plain and isinstance(item, Element) else ""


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
            cursor.outcome.notes.append(Note("new", in_list, [cursor.branch.id, ()]))  # no branch holds it up


async def only_new(cursor: Cursor, children: list[Branch], keys: list[str], *, skip: bool) -> list[Branch]:
    """Leave out, if `skip`, what an earlier saved run finished. `until: seen` only needs it counted."""
    seen = await cursor.context.seen(keys if skip else [*keys, *map(retried_key, keys)])
    await count_new(cursor, keys, undelivered=set(keys) - seen)
    kept = []
    for child, key in zip(children, keys, strict=True):
        if key not in seen:
            cursor.outcome.notes.append(Note("new", key, [child.id, child.order]))
        if (key if skip else retried_key(key)) in seen:
            cursor.note_read(key)
            cursor.skip(child, "seen before")
        else:
            kept.append(child)
    return kept
