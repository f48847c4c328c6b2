"""Suggest in the editor: its steps take the place of those that read the page's list so far."""

from collections.abc import Awaitable, Callable
from operator import contains
from typing import Any

from pagemodel.model import steps
from pagemodel.model.shape import listed
from pagemodel.studio.editor._preview import Shown
from pagemodel.studio.editor._walker import Walker
from pagemodel.studio.editor._way import own_part, written_sequence
from pagemodel.suggest.drafts import suggest_draft
from pagemodel.suggest.findings import Activity, DoubtKind, Draft, Progress

_LISTS = frozenset((steps.Paginate.command, steps.Each.command, steps.Table.command))
_OPENED_ITEM = (steps.Click.command, steps.Find.command, steps.Extract.command)
_ACTIVITIES = {
    Activity.READING: "Looking for the list and its fields",
    Activity.TURNING: "Trying the draft on the next pages",
    Activity.SCROLLING: "Scrolling for more items",
    Activity.OPENING: "Opening some items",
}
_DOUBTS = {
    DoubtKind.SHOWS_MORE: "The draft may miss items: {}. If the list has a Next or Load more button, point at it.",
    DoubtKind.BROKE_OFF: "The list could not be read to its end: {}.",
    DoubtKind.ITEMS_FAILED: "Some items could not be read: {}.",
    DoubtKind.ITEMS_LEFT_OUT: "Some things that look like items are left out, such as “{}”.",
    DoubtKind.SHORT_FIRST_PAGE: "The first page gave {}. A featured item may be left out.",
    DoubtKind.ODD_ITEMS: "“{}” is read too, and is unlike the other items.",
    DoubtKind.REPEATS: "The record “{}” came twice. If it is one item, choose a key when you save.",
    DoubtKind.MAY_BE_A_MENU: "The list that begins with “{}” may be only a menu. If so, open the page that you want.",
    DoubtKind.COLUMNS_LEFT_OUT: "These columns are left out: {}.",
    DoubtKind.VALUES_LEFT_OUT: "No field reads “{}”. If you want it, point at it.",
    DoubtKind.WARNED: "The trial gave a warning: {}.",
    DoubtKind.OTHER_LIST: "You may mean another list, which begins with “{}”. If so, choose Point again on the list.",
    DoubtKind.LOGIN_FORM: "The page has a login form, and may show more to someone who has logged in.",
    DoubtKind.UNFINISHED: "The site is slow, so the draft was tried on few pages.",
}


async def suggested_edit(
    data: dict[str, Any], shown: Shown, walker: Walker, tell: Callable[[str], Awaitable[None]]
) -> dict[str, Any]:
    """The draft's data with the suggestion in it, the place after that, and what there is to say of it."""
    *above, position = own_part(shown.walk.stuck_at or shown.place)
    sequence = written_sequence(data, tuple(above))
    span = span_of_list(sequence, position)
    start = shown.walk.before((*above, span.start)).last

    async def tell_progress(progress: Progress) -> None:
        await tell(f"{_ACTIVITIES[progress.activity]}… Records so far: {progress.records:,}")

    await tell_progress(Progress(Activity.READING))
    draft = await suggest_draft(walker.cursor_at(start), tell_progress)
    replaced = sequence[span]
    new = draft.steps
    if span.start and _opens_its_pages(sequence[span.start - 1]):
        new = [step for step in new if steps.Paginate.command not in step]
    sequence[span] = new
    doubts = [_DOUBTS[doubt.kind].format(doubt.detail) for doubt in draft.doubts]
    if not set(listed(data.get("key") or [])).isdisjoint(_fields_in(replaced) - _fields_in(new)):
        del data["key"]
        doubts.append("A field that told records apart is gone, so the model has no key. Choose one under Schedule.")
    return {
        "data": data,
        "part": above[0],
        "at": [*above[1:], span.start + len(new)],
        "suggestion": {
            "outcome": "Suggest replaced the list's steps." if replaced else "Suggest wrote a draft.",
            "trial": _about_trial(draft),
            "doubts": doubts,
        },
    }


def span_of_list(sequence: list[Any], position: int) -> slice:
    """The steps around a place that walk and read one page's list. Without any, the empty span at the place."""
    position = min(position, len(sequence))
    start = end = position
    while start > 0 and _reads_list(sequence[start - 1]):
        start -= 1
    while end < len(sequence) and _reads_list(sequence[end]):
        end += 1
    first_list = next((n for n in range(start, end) if not _LISTS.isdisjoint(sequence[n])), None)
    if first_list is not None:
        return slice(first_list, _end_of_opened_item(sequence, end))
    if start >= 2 and _end_of_opened_item(sequence, start - 2) > start:
        outer = span_of_list(sequence, start - 2)
        if outer.start < outer.stop:
            return outer
    return slice(position, position)


def _end_of_opened_item(sequence: list[Any], position: int) -> int:
    """The place after the steps with which Suggest opens an item and reads it, if those begin here."""
    following = sequence[position : position + len(_OPENED_ITEM)]
    if len(following) == len(_OPENED_ITEM) and all(map(contains, following, _OPENED_ITEM)):
        return position + len(_OPENED_ITEM)
    return position


def _reads_list(step: Any) -> bool:
    if not isinstance(step, dict) or _opens_its_pages(step):
        return False
    return steps.Extract.command in step or not _LISTS.isdisjoint(step)


def _opens_its_pages(step: Any) -> bool:
    """Whether it is a pager without which there would be no page."""
    if not isinstance(step, dict) or steps.Paginate.command not in step:
        return False
    return not {"url", "request"}.isdisjoint({*step, *(step[steps.Paginate.command] or ())})


def _fields_in(sequence: list[Any]) -> set[str]:
    names: set[str] = set()
    for step in sequence:
        table = step.get(steps.Table.command)
        keys = step | table if isinstance(table, dict) else step
        names.update(step.get(steps.Extract.command) or keys.get("columns") or ())
    return names


def _about_trial(draft: Draft) -> str:
    pages = "1 page" if draft.pages == 1 else f"{draft.pages:,} pages"
    extent = ", to the end of the list" if draft.has_ended else ""
    return f"Its trial read {draft.records:,} records on {pages}{extent}."
