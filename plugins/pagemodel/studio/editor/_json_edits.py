"""Makes a JSON text say other data. What stays keeps its spelling and its place."""

import json
import re
from typing import Any, NamedTuple

from pagemodel.studio.editor._typed_values import in_old_order

_DECODER = json.JSONDecoder()
_NEXT_TOKEN = re.compile(r"[^\s,:\ufeff]")
_LARGEST_IN_JAVASCRIPT = 2**53


class _Member(NamedTuple):
    """An item of a list, or a pair of an object, as it stands in the text."""

    key: str | None  # none in a list
    value: Any
    gap: str  # between it and the member or the bracket before it
    start: int
    value_start: int
    end: int


def rewritten_json(text: str, data: Any) -> str:
    """Gives a valid JSON text, changed to say this data."""
    start = _next_token(text, 0)
    _, end = _DECODER.raw_decode(text, start)
    return text[:start] + _respelled(text, start, data) + text[end:]


def _next_token(text: str, position: int) -> int:
    token = _NEXT_TOKEN.search(text, position)
    assert token is not None
    return token.start()


def _respelled(text: str, start: int, new: Any) -> str:
    """The new text of the value that starts there."""
    old, end = _DECODER.raw_decode(text, start)
    if _is_same(old, new):
        return text[start:end]
    if not (isinstance(old, dict | list) and isinstance(new, type(old)) and old and new):
        return _spelled(new)
    members = _members(text, start)
    usual_gap = _usual_gap(members)
    pieces = [text[start], members[0].gap]
    for position, (member, key, value) in enumerate(_paired(members, old, new)):
        if position:
            pieces.append(member.gap if member and "," in member.gap else usual_gap)
        if member:
            pieces += [text[member.start : member.value_start], _respelled(text, member.value_start, value)]
        elif key is None:
            pieces.append(_spelled(value))
        else:
            pieces.append(f"{_spelled(key)}: {_spelled(value)}")
    return "".join(pieces) + text[members[-1].end : end]


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_same(old: Any, new: Any) -> bool:
    """Equality that tells `true` from `1`, and knows that the page holds a very long number as text."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same, old, new))
    if isinstance(old, int) and abs(old) >= _LARGEST_IN_JAVASCRIPT:
        return str(old) == str(new)
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _members(text: str, opening: int) -> list[_Member]:
    members = []
    end = opening + 1
    while text[start := _next_token(text, end)] not in "]}":
        gap = text[end:start]
        key = None
        value_start = start
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _next_token(text, key_end)
        value, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, value, gap, start, value_start, end))
    return members


def _usual_gap(members: list[_Member]) -> str:
    if len(members) > 1:
        return members[1].gap
    return "," + (members[0].gap or " ")


def _paired(members: list[_Member], old: Any, new: Any) -> list[tuple[_Member | None, str | None, Any]]:
    """For each new entry: the member that it was, its key and its value."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(by_key.get(key), key, value) for key, value in in_old_order(old, new).items()]
    unused = list(members)
    sources: list[_Member | None] = []
    for value in new:
        same = next((member for member in unused if _is_same(member.value, value)), None)
        sources.append(same)
        if same:
            unused.remove(same)
    changed = iter(unused)
    return [(source or next(changed, None), None, value) for source, value in zip(sources, new, strict=True)]
