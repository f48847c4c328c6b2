"""The steps of cleaning that search a text, or read it as a `type`."""

import json
import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

from pagemodel.crawl.fields._split_digits import respelled
from pagemodel.model.fields import Typed
from pagemodel.model.templates import Lookup, as_text, fill_regex, fill_text
from pagemodel.page.document import Document, Element, Item, Value
from pagemodel.page.errors import Hopeless
from pagemodel.page.json import storable
from pagemodel.page.text import Run
from pagemodel.page.urls import absolute
from pagemodel.values import FIELD_TYPES

MAX_REGEX_SECONDS = 2
MAX_REPLACED = 10_000_000  # characters that `replace` may lengthen a text to
ABSENT: Any = object()
_NEED_NO_LOCALE = frozenset({"text", "url", "json"})
_ALWAYS_JSON = (str, int, type(None))
_DECIMAL = regex.compile(r"-?\d+\.\d+")


class Raw(NamedTuple):
    """What was read, and the markup that its text stood in."""

    value: Any
    runs: Sequence[Run] = ()


class Setting(NamedTuple):
    """What a value depends on besides its text: the model's settings and variables, and where it was read."""

    lookup: Lookup
    locale: str | None = None
    timezone: str = "UTC"
    item: Item | None = None
    page: Document | None = None


_compiled = lru_cache(maxsize=512)(regex.compile)


def search(pattern: str, text: str) -> Any:
    try:
        return _compiled(pattern).search(text, timeout=MAX_REGEX_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None


def replaced(pattern: str, replacement: str, text: str, lookup: Lookup) -> str:
    """The text with every match replaced. A variable's value is plain text on either side."""
    template = fill_text(replacement, lambda name: as_text(lookup(name)).replace("\\", "\\\\"))
    growth = 0

    def expanded(match: Any) -> str:
        nonlocal growth
        piece: str = match.expand(template)
        growth += len(piece) - len(match[0])
        if len(text) + growth > max(len(text), MAX_REPLACED):
            raise Hopeless(f"replacing `{pattern}` makes the text longer than {MAX_REPLACED:,} characters")
        return piece

    try:
        result: str = _compiled(fill_regex(pattern, lookup)).sub(expanded, text, timeout=MAX_REGEX_SECONDS)
    except TimeoutError:
        raise _too_slow(pattern) from None
    return result


def _too_slow(pattern: str) -> Hopeless:
    return Hopeless(f"the regex `{pattern}` took more than {MAX_REGEX_SECONDS}s; avoid nested repeats")


@cache
def is_numeric(type_name: str | None) -> bool:
    return type_name is not None and FIELD_TYPES[type_name].is_numeric


@cache
def _reader_of(type_name: str) -> Callable[[str, str | None, str], object]:
    """Cached, since it is asked for every value."""
    return FIELD_TYPES[type_name].read


def picked(raw: Raw, spec: Typed, setting: Setting) -> Any:
    """The part that `regex` keeps. For a number, with its digits as the markup sets them."""
    has_markup = len(raw.runs) > 1 and is_numeric(spec.type)
    if not spec.regex and not has_markup:
        return raw.value
    text = as_text(raw.value)
    span: tuple[int, int] | None = (0, len(text))
    if spec.regex:
        span = _span_kept_by(fill_regex(spec.regex, setting.lookup), text)
    if span is None:
        return None
    if has_markup:
        around = setting.item if isinstance(setting.item, Element) else None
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


def converted(raw: Any, type_name: str, spec: Typed, setting: Setting) -> Any:
    if type_name in _NEED_NO_LOCALE:
        return _converted_plainly(raw, type_name, setting)
    text = as_text(raw)
    locale = setting.locale or _language_of(setting)
    if spec.format:
        from pagemodel.values.date_formats import read_by_format

        return read_by_format(text, spec.format, locale, setting.timezone, with_time=type_name == "datetime")
    model_decides = setting.locale and isinstance(raw, str)
    is_decimal = is_numeric(type_name) and _is_for_programs(spec, setting.item) and _DECIMAL.fullmatch(text)
    if is_decimal and not model_decides:
        locale = "en"  # data that is meant for programs has a decimal point, whatever the page's language
    value = _reader_of(type_name)(text, locale, setting.timezone)
    is_plainly_json = isinstance(value, _ALWAYS_JSON) or (isinstance(value, float) and math.isfinite(value))
    if not is_plainly_json:
        _require_json(value, type_name)
    return value


def _converted_plainly(raw: Any, type_name: str, setting: Setting) -> Any:
    """For the types that keep what was read, or finish it with what only the page knows."""
    if type_name == "json" and not isinstance(raw, str):
        return raw
    value = _reader_of(type_name)(as_text(raw), None, "UTC")
    if type_name == "json":
        return storable(value, raw)
    if type_name == "url" and isinstance(value, str):
        return _absolute_url(value, setting)
    return value


def _language_of(setting: Setting) -> str | None:
    if isinstance(setting.item, Element) and (language := setting.item.document.language):
        return language
    if setting.page:
        return setting.page.language
    return None


def _is_for_programs(spec: Typed, item: Item | None) -> bool:
    return getattr(spec, "attr", None) == "content" or (isinstance(item, Value) and item.from_json)


def _require_json(value: object, type_name: str) -> None:
    """A type from another distribution may give what no record can hold."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Hopeless(f"the type `{type_name}` gave a value that is not JSON ({error}); mend that type") from None


def _absolute_url(text: str, setting: Setting) -> str | None:
    if isinstance(setting.item, Element):
        return setting.item.url(text)
    if page := setting.page:
        return absolute(text, page.base, page.charset)
    return absolute(text)
