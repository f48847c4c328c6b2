"""Finds, among all that a page has fetched, the answers that hold its list and those that hold an item's details."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from pagemodel.model.templates import as_text
from pagemodel.page.fetched import Fetched, fingerprint
from pagemodel.page.outlines import lists_in
from pagemodel.suggest.faster._calls import kind_of, slots_of
from pagemodel.suggest.faster._samples import Item, Listed
from pagemodel.suggest.faster._sources import Stage, leaves, sources_in

_MOST_FALSE_STARTS = 5  # answers that a page may fetch for a list before its search or filter is set
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Feed:
    """The answers whose entries are a list's items, in their order."""

    answers: Sequence[Fetched]
    path: tuple[str, ...]  # of the list in each
    skipped: int  # items before the first entry, which came in the page's own markup

    def entries_in(self, answer: Fetched) -> list[Any]:
        return lists_in(answer.value)[self.path]

    @cached_property
    def by_place(self) -> dict[int, tuple[Fetched, Any]]:
        """The answer and the entry of the item at each place in the list."""
        entries = ((answer, entry) for answer in self.answers for entry in self.entries_in(answer))
        return dict(enumerate(entries, self.skipped))


def feed_of(listed: Listed, places: Sequence[int]) -> Feed | None:
    """The feed whose entries say the most about the items at those places."""
    items = listed.items
    words = {place: _words_about(items[place], listed) for place in places}
    scored = [(_agreement(feed, words), feed) for feed in _candidates(listed)]
    agreement, best = max(scored, key=lambda pair: pair[0], default=(0, None))
    return best if agreement else None


def _candidates(listed: Listed) -> Iterator[Feed]:
    """The likelier first."""
    series: defaultdict[tuple[Any, ...], dict[str, Fetched]] = defaultdict(dict)
    for answer in listed.answers:
        endpoint = re.sub(r"[^/]*\d[^/]*", "*", urlsplit(answer.url).path)
        for path, entries in lists_in(answer.value).items():
            if entries:
                same = series[path, endpoint, kind_of(answer)]
                same.setdefault(fingerprint(entries), answer)
    for skipped in (0, listed.first_page):
        for (path, *_), distinct in series.items():
            answers = list(distinct.values())
            for start in reversed(range(min(len(answers), _MOST_FALSE_STARTS))):
                yield Feed(answers[start:], path, skipped)


def _words(value: Any) -> set[str]:
    return {word for _, leaf in leaves(value) for word in _WORD.findall(unquote(as_text(leaf)).casefold())}


def _words_about(item: Item, listed: Listed) -> set[str]:
    own = [[answer.url, answer.body] for answer in item.answers if answer not in listed.answers]
    return _words([item.variables, own])


def _agreement(feed: Feed, words: dict[int, set[str]]) -> int:
    """How many of the entries' values differ from item to item, and are found in each item's record or requests."""
    places = [place for place in words if place >= feed.skipped]
    if not places or any(place not in feed.by_place for place in places):
        return 0
    entries = [feed.by_place[place][1] for place in places]
    telling = (source for source in sources_in(entries, Stage.ENTRY) if source.tells_apart)
    return sum(_is_found(source.texts, [words[place] for place in places]) for source in telling)


def _is_found(texts: Sequence[str], words: Sequence[set[str]]) -> bool:
    """Whether each example has the words that are its text's own. A link may share the rest with all."""
    own = [_words(text) for text in texts]
    shared = set.intersection(*own)
    return any(mine - shared for mine in own) and all(
        mine - shared <= found for mine, found in zip(own, words, strict=True)
    )


def details_of(items: Sequence[Item], of_lists: Sequence[Fetched]) -> list[list[Fetched]]:
    """For each kind of request that every item makes in its own way: each item's answer."""
    known = {answer.request for answer in of_lists}
    own = []
    for item in items:
        own.append([answer for answer in item.answers if answer.request not in known])
        known.update(answer.request for answer in item.answers)
    details = []
    for pattern in own[-1]:
        alike = [answer for answers in own if (answer := _likest(pattern, answers))]
        if len(alike) == len(items):
            details.append(alike)
    return details


def _likest(pattern: Fetched, answers: Sequence[Fetched]) -> Fetched | None:
    slots = slots_of(pattern)

    def likeness(answer: Fetched) -> int:
        return sum(slots.get(slot) == value for slot, value in slots_of(answer).items())

    return max((answer for answer in answers if kind_of(answer) == kind_of(pattern)), key=likeness, default=None)
