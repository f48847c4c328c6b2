"""Which items of a growing or recycling list have not been met yet."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pagemodel.page.errors import Hopeless

# An item: its key, its distance from the top where that is known, and its text without digits.
Met = tuple[str, int | None, str]

_MEMORY = 200  # items remembered beyond a recycling list's window


def unmet(earlier: Sequence[Any], window: list[Met]) -> tuple[list[int], list[Met]]:
    """The positions of the window's new items, and what to remember for the next batch."""
    met: list[Met] = [(key, top, outline) for key, top, outline in earlier]
    if not met:
        return list(range(len(window))), window
    new = _by_distance(met, window)
    if new is None:
        old_keys, keys = [item[0] for item in met], [item[0] for item in window]
        if (new := _by_growth(old_keys, keys)) is not None:
            return new, window
        new = _by_overlap(old_keys, keys)
        if len(new) == len(window) > len(met) and all(a[2] == b[2] != "" for a, b in zip(met, window, strict=False)):
            raise Hopeless(
                "every item's digits changed with this batch, so old items cannot be told from new ones; "
                "point the array command at elements with a link, or with less text"
            )
        if set(old_keys) <= set(keys) and len(window) - len(new) == len(met):
            return new, window
    return new, [*met, *(window[n] for n in new)][-len(window) - _MEMORY :]


def _by_distance(met: list[Met], window: list[Met]) -> list[int] | None:
    """Exact even among equal items, as long as items keep their distance from the top."""
    if any(top is None for _, top, _ in (*met, *window)):
        return None
    known = Counter(item[:2] for item in met)
    tops, lowest = {key: top for key, top, _ in met}, max(top or 0 for _, top, _ in met)
    new = _beyond(known, [item[:2] for item in window])
    shifted = any(window[n][0] in tops and (window[n][1] or 0) <= lowest for n in new)
    rewritten = any((window[n][1] or 0) < lowest for n in new)
    return None if shifted or rewritten or len(new) == len(window) else new


def _by_growth(old: list[str], keys: list[str]) -> list[int] | None:
    """The list only got longer, though a few items may have changed in place."""
    if len(keys) < len(old):
        return None
    changed = [before for before, now in zip(old, keys, strict=False) if before != now]
    in_place = len(changed) * 2 <= len(old) and not {*changed} & {*keys}
    return list(range(len(old), len(keys))) if in_place else None


def _by_overlap(old: list[str], keys: list[str]) -> list[int]:
    if not keys or "\0".join(keys) in "\0".join(old):
        return []
    for start in (n for n, key in enumerate(old) if key == keys[0]):
        if old[start:] == keys[: len(old) - start]:
            return list(range(len(old) - start, len(keys)))
    # New items came in at the top or in between. With little in common, the batch has replaced the list instead.
    new = _beyond(Counter(old), keys)
    return new if (len(keys) - len(new)) * 2 >= min(len(old), len(keys)) else list(range(len(keys)))


def _beyond(known: Counter[Any], items: list[Any]) -> list[int]:
    new = []
    for position, item in enumerate(items):
        known[item] -= 1
        new += [position] if known[item] < 0 else []
    return new
