"""Keeps `5` and `"5"` apart on their way through the editor, under the few keys where they differ.

The page holds such a value as `{"$yaml": TEXT}`, so that JavaScript cannot round a long number either.
"""

import json
from collections.abc import Callable
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.model import source
from pagemodel.model.source import Literal, reads_as_literal
from pagemodel.model.yaml_writer import Quoted

TYPED_KEYS = ("body", "with", "map")
_OF_FREE_NAMES = ("extract", "fields", "columns", "query", "form", "min_fill")
_MARK = "$yaml"

_Change = Callable[[Any], Any]


def _changed(data: Any, typed: _Change, other: _Change = lambda value: value, *, above: str = "") -> Any:
    """A copy, with one change made to each scalar under a typed key, and another to the rest."""
    if isinstance(data, list):
        return [_changed(inner, typed, other) for inner in data]
    if not isinstance(data, dict):
        return other(data)
    copy = {}
    for key, inner in data.items():
        if above in _OF_FREE_NAMES:  # a field is often called `body`
            copy[key] = _changed(inner, typed, other)
        else:
            copy[key] = _changed(inner, typed, typed if key in TYPED_KEYS else other, above=key)
    return copy


def marked(data: Any, *, is_json: bool) -> Any:
    """The data of a text, for the page."""
    return _changed(data, _marked, source.typed if is_json else _as_text)


def _marked(value: Any) -> Any:
    if isinstance(value, Literal):
        return {_MARK: str(value)}
    if isinstance(value, str) and reads_as_literal(value):
        return {_MARK: json.dumps(value)}
    return value


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, str) else value


def unmarked(value: Any, depth: int = 0) -> Any:
    """The data that the page means. It also marks any YAML that a person has typed into a form."""
    if depth > source.MAX_DEPTH:
        raise UsageError(f"A model is nested {source.MAX_DEPTH} deep at most.")
    if isinstance(value, list):
        return [unmarked(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    if _MARK not in value:
        return {key: unmarked(inner, depth + 1) for key, inner in value.items()}
    try:
        return source.parse(str(value[_MARK]))
    except source.SourceError as error:
        raise UsageError(f"`{value[_MARK]}` cannot be read: {error}") from None


def for_json(data: Any) -> Any:
    return _changed(data, source.typed)


def for_yaml(data: Any) -> Any:
    return _changed(data, _quoted)


def _quoted(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Literal) and reads_as_literal(value):
        return Quoted(value)
    return value
