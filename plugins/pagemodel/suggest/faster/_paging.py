"""How each request of a list follows from the one before it: by a next URL, a cursor, a number or an offset."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from pagemodel.model.templates import as_text
from pagemodel.page.fetched import Fetched
from pagemodel.page.outlines import cursor_beside, flag_of_more, members, stated_pages, stated_total
from pagemodel.page.urls import absolute
from pagemodel.suggest.faster._calls import name_of, slots_of
from pagemodel.suggest.faster._feeds import Feed
from pagemodel.suggest.faster._outline import NoOffer
from pagemodel.suggest.faster._sources import Path, Spec, json_path, leaves, literal

_MOST_ANSWERS = 3  # that the paging is learnt from. The later ones are for the check
_NAMES_A_CURSOR = re.compile(r"cursor|after|before|since|last|token|marker|id$", re.IGNORECASE)
_NAMES_A_PLACE = re.compile(r"(page.?(no|num|number|index)?|p|offset|start|skip|from|cursor|after)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Paging:
    """One way to ask for a list's answers."""

    keys: Spec = field(default_factory=dict)  # of `paginate`; none where one answer holds the whole list
    slots: dict[Path, str] = field(default_factory=dict)  # of the request, with their templates
    states_its_end: bool = True  # whether its answers say where the list ends, so that it need not be walked there

    @property
    def slot(self) -> Path:
        """Where the number or the cursor goes."""
        [slot] = self.slots
        return slot


def pagings_of(feed: Feed, pages: int | None) -> list[Paging]:
    """The ways that agree with the page's requests, the likeliest first.

    `pages` is how many the model's `paginate` has shown, if it has one.
    """
    if len(feed.answers) == 1 and not feed.skipped:
        _require_whole(feed)
        if pages is not None:
            _require_turning_in_place(feed, pages)
        return [Paging()]
    answers = feed.answers[:_MOST_ANSWERS]
    requests = [slots_of(answer) for answer in answers]
    moving = [slot for slot, value in requests[-1].items() if requests[0].get(slot) != value]
    cursors = [paging for slot in moving for paging in _by_cursor(feed, answers, slot)]
    # Ids that count up look like offsets, so only the name tells them apart.
    named = [paging for paging in cursors if _NAMES_A_CURSOR.search(name_of(paging.slot))]
    unnamed = [paging for paging in cursors if paging not in named]
    numbers = [paging for slot in moving if (paging := _by_number(feed, requests, slot))]
    numbers.sort(key=_is_a_mere_counter)
    pagings = [*_by_next_url(feed, answers), *named, *numbers, *unnamed]
    if not pagings:
        raise NoOffer("the list's requests do not follow from each other by a number, a cursor or a next URL")
    return pagings


def _require_whole(feed: Feed) -> None:
    [answer] = feed.answers
    size = len(feed.entries_in(answer))
    value = answer.value
    is_counted_higher = (stated_total(value, feed.path, size) or 0) > size or (stated_pages(value, feed.path) or 0) > 1
    if is_counted_higher or flag_of_more(value, feed.path) or cursor_beside(value, feed.path, is_first=True):
        advice = "add the `paginate` that makes the page fetch more, such as `{scroll: page}`"
        raise NoOffer(f"the list's answer says that there is more, and the page fetched only one; {advice}")


def _require_turning_in_place(feed: Feed, pages: int) -> None:
    """One request will do for a longer list too only if the page was seen to turn without another."""
    names = [name_of(slot) for slot in slots_of(feed.answers[0])]
    if name := next(filter(_NAMES_A_PLACE.fullmatch, names), None):
        raise NoOffer(f"the list's request has a `{name}`, but one answer does not show how that goes on")
    if pages < 2:
        advice = "give an input with a longer list, or remove `paginate` if there is never more"
        raise NoOffer(f"the list has only one page, which does not show how the next is requested; {advice}")


def _beside_list(answer: Fetched) -> dict[Path, Any]:
    return {path: value for path, value in members(answer.value) if isinstance(value, str | int)}


def _by_next_url(feed: Feed, answers: Sequence[Fetched]) -> Iterator[Paging]:
    if feed.skipped or answers[-1].method != "GET":
        return
    for path in _beside_list(answers[0]):
        leads = ((as_text(_beside_list(one).get(path)), one.url, later.url) for one, later in pairwise(answers))
        if all(link and absolute(link, base) == url for link, base, url in leads):
            yield Paging(keys={"next": {"json": json_path(path)}})


def _by_cursor(feed: Feed, answers: Sequence[Fetched], slot: Path) -> Iterator[Paging]:
    sent = [as_text(slots_of(answer).get(slot)) for answer in answers[1:]]
    if slot[0] == "path":
        sent = [unquote(text) for text in sent]
    last_entry: Path = (*feed.path, -1)
    offered = [_beside_list(one) | dict(leaves(feed.entries_in(one)[-1], last_entry)) for one in answers[:-1]]
    for path in offered[0]:
        if all(sent) and [as_text(values.get(path)) for values in offered] == sent:
            keys = {"cursor": {"json": json_path(path)}} | _while(feed)
            states_its_end = -1 not in path or _states_its_end(feed)
            yield Paging(keys=keys, slots={slot: "${cursor}"}, states_its_end=states_its_end)


def _by_number(feed: Feed, requests: list[dict[Path, Any]], slot: Path) -> Paging | None:
    """The first request may leave its number out."""
    texts = [as_text(request.get(slot)) for request in requests]
    lacking = int(not texts[0])
    before, after = _around_number(texts[lacking:])
    digits = [text.removeprefix(before).removesuffix(after) for text in texts[lacking:]]
    if not (digits and all(map(str.isdecimal, digits))):
        return None
    numbers = [int(text) for text in digits]
    size = len(feed.entries_in(feed.answers[0]))
    steps = {later - earlier for earlier, later in pairwise(numbers)} or {size if numbers[0] >= size else 1}
    if steps not in ({1}, {size}):
        return None
    [step] = steps
    start = numbers[0] - lacking * step
    if feed.skipped:
        start -= feed.skipped if step > 1 else 1
    keys = {name: number for name, number in {"start": start, "step": step}.items() if number != 1} | _while(feed)
    template = f"{literal(before)}${{page}}{literal(after)}"
    return Paging(keys=keys, slots={slot: template}, states_its_end=_states_its_end(feed))


def _around_number(texts: Sequence[str]) -> tuple[str, str]:
    """What stands before and after the number in each, as in `page-2.json`."""
    pieces = [re.split(r"(\d+)", text) for text in texts]
    first = pieces[0]
    differing = (place for place, alike in enumerate(zip(*pieces, strict=False)) if len(set(alike)) > 1)
    place = next(differing, 1)
    return "".join(first[:place]), "".join(first[place + 1 :])


def _is_a_mere_counter(paging: Paging) -> bool:
    """Some pages also number their requests, as DataTables does in `draw`."""
    return "step" not in paging.keys and not _NAMES_A_PLACE.fullmatch(name_of(paging.slot))


def _while(feed: Feed) -> Spec:
    flag = flag_of_more(feed.answers[0].value, feed.path)
    if flag is None:
        return {}
    spec: Spec = {"json": json_path(flag.path)}
    if not flag.value:
        spec["map"] = {"true": False, "false": True}
    return {"while": spec}


def _states_its_end(feed: Feed) -> bool:
    """A run finds the count by itself."""
    first = feed.answers[0]
    total = stated_total(first.value, feed.path, len(feed.entries_in(first)))
    return bool(_while(feed) or total or stated_pages(first.value, feed.path))
