"""Which items of a growing or recycling list have not been met yet."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from pagemodel.crawl.branches.bulk import Bulk, Trail
from pagemodel.page.errors import Hopeless

# An item: its key, its distance from the top where that is known, and its text without digits.
Met = tuple[str, int | None, str]

_MEMORY = 200  # items remembered beyond a recycling list's window
_LONG_LIST = 200  # items, from which only the end of a list that has merely grown is compared
_COMPARED = 30  # items at that end


class _Item(NamedTuple):
    """A `Met`, by name."""

    key: str
    top: int | None
    outline: str


class MetItems(NamedTuple):
    """The items of the earlier batches."""

    recent: Sequence[Met] = ()
    settled: Trail = Trail()  # those before them, in a long list that has only grown: a line for each

    def are_first_among(self, keys: list[str]) -> bool:
        own = list(chain.from_iterable(map(_keys_in, self.settled.parts)))
        own += map(_key_in, self.settled.recent)
        own += [key for key, _, _ in self.recent]
        return keys[: len(own)] == own

    def with_start_settled(self) -> "MetItems":
        if len(self.settled) + len(self.recent) <= _LONG_LIST:
            return self
        lines = (f"{key}|{json.dumps(top)}|{outline}" for key, top, outline in self.recent[:-_COMPARED])
        return MetItems(self.recent[-_COMPARED:], self.settled.then(lines))

    def unsettled(self) -> "MetItems":
        parts = (line.split("|") for line in self.settled)
        earlier = [(key, json.loads(top), outline) for key, top, outline in parts]
        return MetItems([*earlier, *self.recent])


def _key_in(line: str) -> str:
    return line.partition("|")[0]


@lru_cache(maxsize=64)
def _keys_in(part: Bulk) -> list[str]:
    return list(map(_key_in, part.value))


def unmet(earlier: Sequence[Any], window: list[Met]) -> tuple[list[int], list[Met]]:
    """The positions of the window's new items, and what to remember for the next batch."""
    if not earlier:
        return list(range(len(window))), window
    met = [_Item(*item) for item in earlier]
    items = [_Item(*item) for item in window]
    new = _by_distance(met, items)
    if new is None:
        new, holds_all = _by_keys(met, items)
        if holds_all:
            return new, window
    remembered: list[Met] = [*met, *(window[position] for position in new)]
    return new, remembered[-len(window) - _MEMORY :]


def _by_distance(met: list[_Item], window: list[_Item]) -> list[int] | None:
    """The new positions, exact even among equal items. None unless items keep their distance from the top."""
    if any(item.top is None for item in (*met, *window)):
        return None
    new = _beyond(_places(met), _places(window))
    if len(new) == len(window):
        return None
    keys = {item.key for item in met}
    lowest = max(item.top or 0 for item in met)
    if any(_is_out_of_place(window[position], keys, lowest) for position in new):
        return None
    if not _displaced(met, window).isdisjoint(window[position].key for position in new):
        return None
    return new


def _displaced(met: list[_Item], window: list[_Item]) -> set[str]:
    """The keys of the items that the window should show where they were, but does not. A late picture pushes some."""
    start = min(item.top or 0 for item in window)
    places = set(_places(window))
    return {item.key for item in met if (item.top or 0) >= start and (item.key, item.top) not in places}


def _places(items: list[_Item]) -> list[tuple[str, int | None]]:
    return [(item.key, item.top) for item in items]


def _is_out_of_place(item: _Item, known_keys: set[str], lowest: int) -> bool:
    """Whether an item that seems new lies among the old ones, so that it has rather moved or been rewritten."""
    top = item.top or 0
    return top < lowest or (top == lowest and item.key in known_keys)


def _by_keys(met: list[_Item], window: list[_Item]) -> tuple[list[int], bool]:
    """The new positions, and whether the window still holds all that was met."""
    old_keys = [item.key for item in met]
    keys = [item.key for item in window]
    if _has_only_grown(old_keys, keys):
        return list(range(len(met), len(window))), True
    new = _by_overlap(old_keys, keys)
    if len(new) == len(window) > len(met) and _differ_only_in_digits(met, window):
        raise Hopeless(
            "every item's digits changed with this batch, so old items cannot be told from new ones; "
            "point the array command at elements with a link, or with less text"
        )
    return new, set(old_keys) <= set(keys) and len(window) - len(new) == len(met)


def _differ_only_in_digits(met: list[_Item], window: list[_Item]) -> bool:
    return all(before.outline == now.outline != "" for before, now in zip(met, window, strict=False))


def _has_only_grown(old: list[str], keys: list[str]) -> bool:
    """Whether the list only got longer, though a few items may have changed in place."""
    if len(keys) < len(old):
        return False
    changed = [before for before, now in zip(old, keys, strict=False) if before != now]
    return len(changed) * 2 <= len(old) and set(changed).isdisjoint(keys)


def _by_overlap(old: list[str], keys: list[str]) -> list[int]:
    if not keys or "\0".join(keys) in "\0".join(old):
        return []
    for start, key in enumerate(old):
        overlap = len(old) - start
        if key == keys[0] and old[start:] == keys[:overlap]:
            return list(range(overlap, len(keys)))
    # New items came in at the top or in between. With little in common, the batch has replaced the list instead.
    new = _beyond(old, keys)
    in_common = len(keys) - len(new)
    if in_common * 2 < min(len(old), len(keys)):
        return list(range(len(keys)))
    return new


def _beyond(known: list[Any], items: list[Any]) -> list[int]:
    """The positions of the items that are left once each known one has been taken away once."""
    left = Counter(known)
    new = []
    for position, item in enumerate(items):
        left[item] -= 1
        if left[item] < 0:
            new.append(position)
    return new
