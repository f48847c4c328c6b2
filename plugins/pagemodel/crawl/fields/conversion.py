"""Makes a value of what was read: by `regex`, then by `type`."""

import json
import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

from pagemodel.crawl._replayed_secrets import refuse_stand_in
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.fields._split_digits import respelled
from pagemodel.model.fields import Typed
from pagemodel.model.templates import as_text, fill_regex
from pagemodel.page.document import Element, Item, Value
from pagemodel.page.errors import Hopeless
from pagemodel.page.json import storable
from pagemodel.page.text import Run
from pagemodel.page.urls import absolute
from pagemodel.values import FIELD_TYPES, Unreadable

MAX_REGEX_SECONDS = 2
ABSENT: Any = object()
_NEED_NO_LOCALE = frozenset({"text", "url", "json"})
_ALWAYS_JSON = (str, int, type(None))
_DECIMAL = regex.compile(r"-?\d+\.\d+")


class Raw(NamedTuple):
    """What was read, and the markup that its text stood in."""

    value: Any
    runs: Sequence[Run] = ()


_compiled = lru_cache(maxsize=512)(regex.compile)


def search(pattern: str, text: str) -> Any:
    try:
        return _compiled(pattern).search(text, timeout=MAX_REGEX_SECONDS)
    except TimeoutError:
        raise Hopeless(f"the regex `{pattern}` took more than {MAX_REGEX_SECONDS}s; avoid nested repeats") from None


@cache
def is_numeric(type_name: str | None) -> bool:
    return type_name is not None and FIELD_TYPES[type_name].is_numeric


@cache
def _reader_of(type_name: str) -> Callable[[str, str | None, str], object]:
    """Cached, since it is asked for every value."""
    return FIELD_TYPES[type_name].read


def typed(name: str, raw: Raw, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    """The value, which may be `ABSENT`."""
    if spec.regex or spec.type:
        refuse_stand_in(f"field `{name}`", raw.value, cursor)  # the record would no longer show it
    try:
        value = _picked(raw, spec, item, cursor)
        if value is not None and spec.type is not None:
            value = _converted(value, spec.type, spec, item, cursor)
    except (Hopeless, Unreadable) as error:
        raise Hopeless(f"field `{name}`: {error}") from None
    return ABSENT if value is None else value


def _picked(raw: Raw, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    """The part that `regex` keeps. For a number, with its digits as the markup sets them."""
    has_markup = len(raw.runs) > 1 and is_numeric(spec.type)
    if not spec.regex and not has_markup:
        return raw.value
    text = as_text(raw.value)
    span: tuple[int, int] | None = (0, len(text))
    if spec.regex:
        span = _span_kept_by(fill_regex(spec.regex, cursor.lookup), text)
    if span is None:
        return None
    if has_markup:
        around = item if isinstance(item, Element) else None
        return respelled(text, span, raw.runs, around)
    start, end = span
    return text[start:end]


def _span_kept_by(pattern: str, text: str) -> tuple[int, int] | None:
    """That of the first group that took part in the match, or of the whole match if the pattern has no group."""
    match = search(pattern, text)
    if match is None:
        return None
    groups = range(1, len(match.groups()) + 1) or [0]
    return next((match.span(group) for group in groups if match[group] is not None), None)


def _converted(raw: Any, type_name: str, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    if type_name in _NEED_NO_LOCALE:
        return _converted_plainly(raw, type_name, item, cursor)
    text = as_text(raw)
    model = cursor.context.model
    locale = model.locale or _language_of(item, cursor)
    model_decides = model.locale and isinstance(raw, str)
    if not model_decides and is_numeric(type_name) and _is_for_programs(spec, item) and _DECIMAL.fullmatch(text):
        locale = "en"  # data that is meant for programs has a decimal point, whatever the page's language
    value = _reader_of(type_name)(text, locale, model.timezone)
    is_plainly_json = isinstance(value, _ALWAYS_JSON) or (isinstance(value, float) and math.isfinite(value))
    if not is_plainly_json:
        _require_json(value, type_name)
    return value


def _converted_plainly(raw: Any, type_name: str, item: Item | None, cursor: Cursor) -> Any:
    """For the types that keep what was read, or finish it with what only the page knows."""
    if type_name == "json" and not isinstance(raw, str):
        return raw
    value = _reader_of(type_name)(as_text(raw), None, "UTC")
    if type_name == "json":
        return storable(value, raw)
    if type_name == "url" and isinstance(value, str):
        return _absolute_url(value, item, cursor)
    return value


def _language_of(item: Item | None, cursor: Cursor) -> str | None:
    if isinstance(item, Element) and (language := item.document.language):
        return language
    if cursor.view and cursor.view.document:
        return cursor.view.document.language
    return None


def _is_for_programs(spec: Typed, item: Item | None) -> bool:
    return getattr(spec, "attr", None) == "content" or (isinstance(item, Value) and item.from_json)


def _require_json(value: object, type_name: str) -> None:
    """A type from another distribution may give what no record can hold."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Hopeless(f"the type `{type_name}` gave a value that is not JSON ({error}); mend that type") from None


def _absolute_url(text: str, item: Item | None, cursor: Cursor) -> str | None:
    if isinstance(item, Element):
        return item.url(text)
    if cursor.view and cursor.view.document:
        page = cursor.view.document
        return absolute(text, page.base, page.charset)
    return absolute(text)
