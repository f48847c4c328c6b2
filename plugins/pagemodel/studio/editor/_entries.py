"""Tells which entries of a list or a mapping are still the same ones after a change."""

from collections.abc import Callable
from typing import Any, NamedTuple

_LARGEST_IN_JAVASCRIPT = 2**53


class Pair(NamedTuple):
    """The data of one entry of a list or a mapping."""

    key: str | None  # none in a list
    value: Any

    @property
    def name(self) -> Any:
        """What it is still known by after a change: its key, a step's command, or else its type."""
        if self.key is not None:
            return self.key
        if isinstance(self.value, dict):
            return next(iter(self.value), None)
        return list if isinstance(self.value, list) else str


class Match(NamedTuple):
    """An entry of the new data, with the old one that it is."""

    new: Pair
    source: int | None  # the old one's position; none if the entry is added
    old: Any  # the old one's value


def is_same(old: Any, new: Any) -> bool:
    """Equality that minds the order of keys, tells `true` from `1`, and knows that the page holds long ids as text."""
    if isinstance(old, dict) and isinstance(new, dict):
        return list(old) == _keys_in_old_order(old, new) and all(is_same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_same, old, new))
    if isinstance(old, int) and abs(old) >= _LARGEST_IN_JAVASCRIPT:
        return str(old) == str(new)
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def are_of_a_kind(old: Any, new: Any) -> bool:
    """Whether both are lists with entries, or both mappings, so that the one can be edited into the other."""
    return any(isinstance(old, kind) and isinstance(new, kind) for kind in (dict, list)) and bool(old and new)


def matches(old: Any, new: Any) -> list[Match]:
    """For each new entry, the old one that it is: the same, or else changed, or else renamed or replaced."""
    if isinstance(new, dict):
        before = [Pair(key, value) for key, value in old.items()]
        after = [Pair(key, new[key]) for key in _keys_in_old_order(old, new)]
    else:
        before = [Pair(None, value) for value in old]
        after = [Pair(None, value) for value in new]
    sources = _sources(before, after)
    return [
        Match(pair, sources.get(position), before[sources[position]].value if position in sources else None)
        for position, pair in enumerate(after)
    ]


def _keys_in_old_order(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """The new keys. JavaScript moves those of digits to the front, so they go back to where they were."""
    is_shorter = len(new) < len(old)
    remaining = [key for key in old if key in new or not is_shorter]
    moved = {key: position for position, key in enumerate(remaining) if key.isdecimal() and key in new}
    keys = [key for key in new if key not in moved]
    for key, position in moved.items():
        keys.insert(position, key)
    return keys


def _sources(before: list[Pair], after: list[Pair]) -> dict[int, int]:
    """Old positions by new ones."""

    def is_unchanged(old: int, new: int) -> bool:
        return before[old].key == after[new].key and is_same(before[old].value, after[new].value)

    # Both ends first, so that of two equal entries the untouched one stays where it is.
    sources = {}
    olds = list(range(len(before)))
    news = list(range(len(after)))
    for end in (0, -1):
        while olds and news and is_unchanged(olds[end], news[end]):
            sources[news.pop(end)] = olds.pop(end)
    likenesses: tuple[Callable[[int, int], bool], ...] = (
        is_unchanged,
        lambda old, new: before[old].name == after[new].name,
        lambda old, new: old == new and len(before) == len(after),
    )
    for alike in likenesses:
        for new in (new for new in news if new not in sources):
            if (found := next((old for old in olds if alike(old, new)), None)) is not None:
                sources[new] = found
                olds.remove(found)
    return sources
