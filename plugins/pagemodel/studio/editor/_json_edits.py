"""Makes a JSON text say other data. What stays keeps its spelling and its place."""

import json
import re
from typing import Any, NamedTuple

from pagemodel.studio.editor._entries import Pair, are_of_a_kind, is_same, matches

_DECODER = json.JSONDecoder()
_NEXT_TOKEN = re.compile(r"[^\s,:\ufeff]")


class _Member(NamedTuple):
    """An item of a list, or a pair of an object, as it stands in the text."""

    key: str | None  # none in a list
    gap: str  # between it and the member or the bracket before it
    start: int
    key_end: int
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
    if is_same(old, new):
        return text[start:end]
    if not are_of_a_kind(old, new):
        return _spelled(new)
    members = _members(text, start)
    pieces = [text[start], members[0].gap]
    for position, match in enumerate(matches(old, new)):
        member = None if match.source is None else members[match.source]
        if position:
            pieces.append(member.gap if member and match.source else _usual_gap(members))
        pieces.append(_entry(text, member, match.new))
    return "".join(pieces) + text[members[-1].end : end]


def _entry(text: str, member: _Member | None, new: Pair) -> str:
    if member is None:
        return _spelled(new.value) if new.key is None else f"{_spelled(new.key)}: {_spelled(new.value)}"
    key = text[member.start : member.key_end] if member.key == new.key else _spelled(new.key)
    return key + text[member.key_end : member.value_start] + _respelled(text, member.value_start, new.value)


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _members(text: str, opening: int) -> list[_Member]:
    members = []
    end = opening + 1
    while text[start := _next_token(text, end)] not in "]}":
        gap = text[end:start]
        key = None
        key_end = value_start = start
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, start)
            value_start = _next_token(text, key_end)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(key, gap, start, key_end, value_start, end))
    return members


def _usual_gap(members: list[_Member]) -> str:
    if len(members) > 1:
        return members[1].gap
    return "," + (members[0].gap or " ")
