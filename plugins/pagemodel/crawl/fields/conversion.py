"""Makes a value of what was read: by `regex`, then by `type`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.fields.split_digits import respelled
from pagemodel.crawl.replayed_secrets import refuse_stand_in
from pagemodel.model.locators import Typed
from pagemodel.model.templates import as_text, fill_regex
from pagemodel.page.document import Document, Element, Item, Value
from pagemodel.page.errors import Hopeless
from pagemodel.page.json import storable
from pagemodel.page.text import Run
from pagemodel.page.urls import absolute
from pagemodel.values import Unreadable, convert

MAX_REGEX_SECONDS = 2
ABSENT: Any = object()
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


def is_numeric(spec: Typed) -> bool:
    return spec.type in ("int", "number")


def typed(name: str, raw: Raw, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    """The value, which may be `ABSENT`."""
    if spec.regex or spec.type:
        refuse_stand_in(f"field `{name}`", raw.value, cursor)  # the record would no longer show it
    try:
        value = _picked(raw, spec, item, cursor)
        if value is not None and spec.type is not None:
            value = _converted(value, spec, item, cursor)
    except (Hopeless, Unreadable) as error:
        raise Hopeless(f"field `{name}`: {error}") from None
    return ABSENT if value is None else value


def _picked(raw: Raw, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    """The part that `regex` keeps. For a number, with its digits as the markup sets them."""
    has_markup = len(raw.runs) > 1 and is_numeric(spec)
    if not spec.regex and not has_markup:
        return raw.value
    text = as_text(raw.value)
    span = _span_kept_by(fill_regex(spec.regex, cursor.lookup), text) if spec.regex else (0, len(text))
    if span is None:
        return None
    if has_markup:
        return respelled(text, span, raw.runs, item if isinstance(item, Element) else None)
    return text[span[0] : span[1]]


def _span_kept_by(pattern: str, text: str) -> tuple[int, int] | None:
    if (match := search(pattern, text)) is None:
        return None
    groups = range(1, len(match.groups()) + 1) or [0]
    return next((match.span(group) for group in groups if match[group] is not None), None)


def _converted(raw: Any, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    text = as_text(raw)
    page = cursor.view.document if cursor.view else None
    match spec.type:
        case "text":
            return text
        case "url" if not text.strip():
            return None
        case "url":
            return item.url(text) if isinstance(item, Element) else _url_on_page(text, page)
        case "json":
            return storable(convert(raw, "json", locale=None, timezone="UTC"), raw) if isinstance(raw, str) else raw
    model = cursor.context.model
    locale = model.locale or (isinstance(item, Element) and item.document.language) or (page.language if page else None)
    # Data that is meant for programs has a decimal point, whatever the page's language.
    for_programs = getattr(spec, "attr", None) == "content" or (isinstance(item, Value) and item.from_json)
    if is_numeric(spec) and for_programs and _DECIMAL.fullmatch(text):
        locale = model.locale or "en" if isinstance(raw, str) else "en"
    return convert(text, str(spec.type), locale=locale, timezone=model.timezone)


def _url_on_page(text: str, page: Document | None) -> str | None:
    return absolute(text, page.base, page.charset) if page else absolute(text)
