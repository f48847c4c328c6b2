"""Changes single values inside `{ }` and `[ ]`, so that their neighbours keep their spelling and their order."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from pagemodel.model.yaml_writer import on_one_line


class Replacement(NamedTuple):
    """New text for a span of the old."""

    start: int
    end: int
    text: str


class _OtherShape(Exception):
    """More than single values has changed."""


def changed_values(node: Any, old: Any, new: Any) -> list[Replacement] | None:
    """What makes a flow list or mapping say the new data, from left to right. None if it has to be written anew."""
    if not getattr(node, "flow_style", False):
        return None
    try:
        return list(_changes(node, old, new))
    except _OtherShape:
        return None


def _changes(node: Any, old: Any, new: Any) -> Iterator[Replacement]:
    if isinstance(node, yaml.ScalarNode):
        spelled = on_one_line(new)
        if old is None or isinstance(new, dict | list) or "\\n" in spelled:
            raise _OtherShape
        yield Replacement(node.start_mark.index, node.end_mark.index, spelled)
        return
    position = node.start_mark.index
    for inner, before, after in _parts(node, old, new):
        is_alias = inner.start_mark.index < position
        if is_alias:
            raise _OtherShape
        if before != after:
            yield from _changes(inner, before, after)
        position = inner.end_mark.index


def _parts(node: Any, old: Any, new: Any) -> Iterator[tuple[Any, Any, Any]]:
    """Each key, value or item: its node, what it says, and what it is to say."""
    if not isinstance(new, type(old)) or not len(node.value) == len(old) == len(new):
        raise _OtherShape
    if isinstance(old, list):
        yield from zip(node.value, old, new, strict=True)
        return
    if [key.value for key, _ in node.value] != list(old):
        raise _OtherShape
    for (key, value), name, new_name in zip(node.value, old, _in_order_of(old, new), strict=True):
        yield key, name, new_name
        yield value, old[name], new[new_name]


def _in_order_of(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """The new keys. JavaScript moves those of digits to the front, so they go back to where they were."""
    unmoved = {key for key in old if key.isdecimal() and key in new}
    others = (key for key in new if key not in unmoved)
    for key in old:
        yield key if key in unmoved else next(others)
