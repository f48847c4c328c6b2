"""Reads a field: from its locator to a typed value."""

from functools import lru_cache
from typing import Any

import regex

from pagemodel.crawl._commands._files import stored
from pagemodel.crawl._cursor import Cursor
from pagemodel.crawl._identity import listing
from pagemodel.crawl._outcome import Note
from pagemodel.crawl._types import Unreadable, convert
from pagemodel.model._locators import FieldSpec, Typed
from pagemodel.model._templates import Lookup, as_text, fill_regex, fill_value
from pagemodel.page._document import Document, Element, Item, Value
from pagemodel.page._errors import Hopeless
from pagemodel.page._images import image_url
from pagemodel.page._json import names_one_value, storable
from pagemodel.page._locating import locate
from pagemodel.page._page import File
from pagemodel.page._urls import absolute

MAX_REGEX_SECONDS = 2
_DECIMAL = regex.compile(r"-?\d+\.\d+")
ABSENT: Any = object()


class Missing(Exception):
    """A required value is not there, at least not yet."""


_compiled = lru_cache(maxsize=512)(regex.compile)


def search(pattern: str, text: str) -> Any:
    try:
        return _compiled(pattern).search(text, timeout=MAX_REGEX_SECONDS)
    except TimeoutError:
        raise Hopeless(f"the regex `{pattern}` took more than {MAX_REGEX_SECONDS}s; avoid nested repeats") from None


def filled(value: Any, lookup: Lookup) -> Any:
    if isinstance(value, list):
        return [filled(inner, lookup) for inner in value]
    if isinstance(value, dict):
        return {key: filled(inner, lookup) for key, inner in value.items()}
    return fill_value(value, lookup) if isinstance(value, str) else value


def warn(text: str, cursor: Cursor) -> None:
    cursor.outcome.notes.append(Note("warning", f"line {cursor.node.step.line}: {text}"))


async def read_field(name: str, spec: FieldSpec, cursor: Cursor, parent: Document | Item | None = None) -> Any:
    """`parent` is the scope of a field that names none itself. Raises `Missing`."""
    items = await _matches(spec, cursor, parent)
    if items and isinstance(items[0], Element):
        cursor.runner.note_element(name, items[0])
    if spec.all:
        return await _read_all(name, spec, items, cursor)
    value = await _read(name, spec, items[0], cursor) if items else ABSENT
    if value is not ABSENT:
        return value
    if spec.may_be_absent:
        return fallback(spec, cursor)
    raise _missing(name, spec, items[0] if items else None, cursor)


async def _matches(spec: FieldSpec, cursor: Cursor, parent: Document | Item | None) -> list[Item]:
    if spec.value is not None:
        value = filled(spec.value, cursor.lookup)
        return [Value(value, from_json=not isinstance(value, str))]
    if spec.get == "captured":
        moment = (await cursor.document()).captured or cursor.context.plan.started
        return [Value(moment.isoformat(timespec="seconds"), from_json=False)]
    if spec.get in ("url", "title", "source"):
        document = await cursor.document()
        text = document.url if spec.get == "url" else document.title if spec.get == "title" else document.markup
        return [Value(text.replace("\0", ""), from_json=False)]
    scope = parent if parent is not None and spec.within is None else await cursor.scope(spec.within)
    if isinstance(scope, Document) or (spec.within and isinstance(scope, Element)):
        # Every item of a list asks the same of the page, which is searched once.
        return listing(await cursor.document(), scope, spec.selector(cursor.lookup)).items
    return locate(scope, spec.selector(cursor.lookup))


async def _read_all(name: str, spec: FieldSpec, items: list[Item], cursor: Cursor) -> list[Any]:
    if len(items) == 1 and isinstance(only := items[0], Value) and isinstance(only.value, list | None):
        kind, path = spec.selector(cursor.lookup)
        if kind != "json" or names_one_value(path):
            items = [Value(value) for value in only.value or ()]
    values = []
    for item in items:
        if (value := await _read(name, spec, item, cursor)) is not ABSENT:
            values.append(value)
        elif spec.may_be_absent:
            values.append(fallback(spec, cursor))
        elif not _is_passed_over(spec, item):
            raise _missing(name, spec, item, cursor)
    return values


def _is_passed_over(spec: FieldSpec, item: Item) -> bool:
    """In a list, `attr` and `regex` also pick among the matches. A `type` does not."""
    lacks_attribute = isinstance(item, Element) and spec.attr is not None and item.attribute(spec.attr) is None
    return lacks_attribute or spec.regex is not None


def _missing(name: str, spec: FieldSpec, item: Item | None, cursor: Cursor) -> Missing:
    selector = spec.selector(cursor.lookup)
    if item is None:
        return Missing(f"field `{name}`: nothing matches `{selector}`")
    if isinstance(item, Value) and _needs_an_element(spec):
        return Missing(f"field `{name}`: `{selector}` matches a value, not an element that `attr` or `get` could read")
    text = (item.attribute(spec.attr) if spec.attr else item.text) if isinstance(item, Element) else as_text(item.value)
    if text is None or spec.get == "image":
        return Missing(f"field `{name}`: `{selector}` has no {f'attribute `{spec.attr}`' if spec.attr else 'image'}")
    wanted = f"match of `{spec.regex}`" if spec.regex else spec.type or "value"
    return Missing(f"field `{name}`: no {wanted} in “{text[:80]}” (`{selector}`)")


def _needs_an_element(spec: FieldSpec) -> bool:
    return spec.attr is not None or spec.get in ("html", "tag", "rect", "screenshot", "image")


async def _read(name: str, spec: FieldSpec, item: Item, cursor: Cursor) -> Any:
    if isinstance(item, Value) and item.value is None:
        return ABSENT if spec.type or spec.regex or spec.may_be_absent else None
    if spec.fields is not None:
        return {key: await read_field(f"{name}.{key}", inner, cursor, item) for key, inner in spec.fields.items()}
    if isinstance(item, Element):
        raw = await _from_element(name, spec, item, cursor)
    else:
        raw = ABSENT if _needs_an_element(spec) else item.value
    return raw if raw is ABSENT else typed(name, raw, spec, item, cursor)


def attribute_of(element: Element, name: str) -> Any:
    if (value := element.attribute(name)) is None:
        return ABSENT
    value = value.replace("\0", "")
    return (element.url(value) or value) if name.lower() in ("href", "src") else value


async def _from_element(name: str, spec: FieldSpec, element: Element, cursor: Cursor) -> Any:
    if spec.attr:
        return attribute_of(element, spec.attr)
    match spec.get:
        case None | "text":
            # The spaces inside a JSON string are data.
            return element.node.text() if spec.type == "json" and element.tag == "script" else element.text
        case "html":
            return element.markup
        case "tag":
            return element.tag
        case "image":
            return image_url(element) or ABSENT
    page = (await cursor.live()).page
    if spec.get == "visible_text":
        return await page.rendered_text(element)
    if spec.get == "rect":
        return (await page.boxes([element]))[0]
    picture = await page.picture(None if element.tag == "html" else element, cursor.context.secrets.texts)
    return await stored(File(f"{name}.png", picture), cursor)


def typed(name: str, raw: Any, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    """What `regex` and `type` make of a raw value, which may be `ABSENT`."""
    try:
        if spec.regex:
            raw = _kept_by(fill_regex(spec.regex, cursor.lookup), as_text(raw))
        value = raw if raw is None or spec.type is None else _converted(raw, spec, item, cursor)
    except (Hopeless, Unreadable) as error:
        raise Hopeless(f"field `{name}`: {error}") from None
    return ABSENT if value is None else value


def _kept_by(pattern: str, text: str) -> str | None:
    match = search(pattern, text)
    return match and next((group for group in match.groups() or [match[0]] if group is not None), None)


def _converted(raw: Any, spec: Typed, item: Item | None, cursor: Cursor) -> Any:
    text, page = as_text(raw), cursor.view and cursor.view.document
    match spec.type:
        case "text":
            return text
        case "url" if not text.strip():
            return None
        case "url":
            return item.url(text) if isinstance(item, Element) else absolute(text, page.base if page else None)
        case "json":
            return storable(convert(raw, "json", locale=None, timezone="UTC"), raw) if isinstance(raw, str) else raw
    model = cursor.context.model
    locale = model.locale or (isinstance(item, Element) and item.document.language) or (page.language if page else None)
    # Data that is meant for programs has a decimal point, whatever the page's language.
    for_programs = getattr(spec, "attr", None) == "content" or (isinstance(item, Value) and item.from_json)
    if spec.type in ("int", "number") and for_programs and _DECIMAL.fullmatch(text):
        locale = model.locale or "en" if isinstance(raw, str) else "en"
    return convert(text, str(spec.type), locale=locale, timezone=model.timezone)


def fallback(spec: Typed, cursor: Cursor) -> Any:
    """A default is text as typed, and is read as the field's type where it can be."""
    default = filled(spec.default, cursor.lookup)
    kind = spec.type or ("json" if getattr(spec, "json_path", None) and not spec.regex else "text")
    if not isinstance(default, str) or kind in ("text", "url"):
        return default
    try:
        value = convert(default, kind, locale="en", timezone=cursor.context.model.timezone)
    except Unreadable:
        value = None
    return default if value is None else value
