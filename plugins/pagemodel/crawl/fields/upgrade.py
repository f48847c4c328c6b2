"""Notes the fields that are read otherwise than older format versions read them, so that an upgrade makes no news."""

import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborNode

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.outcome import Note, NoteKind
from pagemodel.crawl.fields.branch_values import typed
from pagemodel.crawl.fields.cleaning import Lacking
from pagemodel.crawl.fields.conversion import Raw
from pagemodel.model.fields import FieldSpec, Typed
from pagemodel.model.locators import shapes_in
from pagemodel.model.step import Step
from pagemodel.model.steps import Table
from pagemodel.model.usage import own_references
from pagemodel.page.controls import is_control
from pagemodel.page.document import Element, Item, Value
from pagemodel.page.errors import Hopeless
from pagemodel.page.text import descendants_of
from pagemodel.page.urls import in_utf_8, is_web
from pagemodel.values.times import names_the_hour_in_words

EVERY_FIELD = ""
SECOND_FORMAT = 2
THIRD_FORMAT = 3
# The formats since which `blocks` and `article` read as they do now.
BLOCKS_SINCE = THIRD_FORMAT
ARTICLES_SINCE = 4
_TIME_OR_DATE = re.compile(r"\d[:h]\d\d|\d ?[ap]\.?m\b|\d[./-]\d\d?[./-]\d|\b\d\d?\b.{1,16}\b20\d\d\b", re.IGNORECASE)
_ESCAPED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F]|%26%23)+")


def note_reread(field: str, cursor: Cursor, since: int = SECOND_FORMAT) -> None:
    """Notes a field, which may be nested as in `offer.price`, and every field that is made from it."""
    note = Note(NoteKind.REREAD, _in_the_record(field, cursor), since)
    if note in reversed(cursor.outcome.notes):
        return
    cursor.outcome.notes.append(note)
    for name in _fields_made_from(note.text, cursor):
        note_reread(name, cursor, since)


def _fields_made_from(field: str, cursor: Cursor) -> Iterator[str]:
    for step in cursor.context.model.parts:
        if not isinstance(step, Step):
            continue
        specs: dict[str, Typed] = {**step.field_specs}
        if isinstance(step, Table):
            specs |= step.columns or {}
        for name, spec in specs.items():
            used = {reference.partition(".")[0] for part in shapes_in(spec) for reference in own_references(part)}
            if field in used:
                yield name


def note_uncovered(cursor: Cursor) -> None:
    note = Note(NoteKind.UNCOVERED, "")
    if note not in reversed(cursor.outcome.notes):
        cursor.outcome.notes.append(note)


def note_page(cursor: Cursor) -> None:
    """For a command that reads the page: whether format version 1 would have had another page, or less of it."""
    document = cursor.view and cursor.view.document
    if document and document.forwarded:
        note_reread(EVERY_FIELD, cursor)
    if document and document.conduct.grew_late:
        note_uncovered(cursor)


def note_matches(name: str, spec: FieldSpec, items: list[Item], former: list[Item], cursor: Cursor) -> None:
    """Whether a field's locator finds something else."""
    if not spec.all:
        items = items[:1]
        former = former[:1]
    if [_said(item, spec) for item in items] != [_said(item, spec) for item in former]:
        note_reread(name, cursor)


def note_field(name: str, spec: Typed, item: Item, raw: Raw, value: Any, cursor: Cursor, *, is_as_shown: bool) -> None:
    """Whether the same match gives another value. `is_as_shown`: it is a text that need not be the markup's."""
    former = raw.value
    if is_as_shown and isinstance(item, Element):
        former = item.text
    may_differ = bool(raw.runs) or former != raw.value
    was_otherwise = may_differ and value != _former_value(former, spec, item, cursor)
    has_hour_in_words = spec.type == "datetime" and names_the_hour_in_words(str(raw.value))
    if was_otherwise or has_hour_in_words or _page_gave_it_otherwise(item, raw, spec, value):
        note_reread(name, cursor)


def _page_gave_it_otherwise(item: Item, raw: Raw, spec: Typed, value: Any) -> bool:
    parts = [item] if isinstance(item, Element) else item.parts
    may_have_escapes = isinstance(value, str) and "%" in value
    for part in parts:
        if may_have_escapes and is_spelled_anew(value, part):
            return True
        is_rendered = part.document.hidden is not None
        if is_rendered and (_came_late(part) or _is_local_time(raw, spec, part)):
            return True
    return False


def is_spelled_anew(url: Any, link: Element) -> bool:
    """Whether it is a URL that has the link's letters in the page's charset, and not in UTF-8."""
    if not isinstance(url, str) or "%" not in url or link.document.charset.startswith("utf") or not is_web(url):
        return False
    escapes = _ESCAPED_LETTERS.findall(url.partition("?")[2].partition("#")[0])
    return any(escape not in link.markup for escape in escapes)


def former_url(url: str, link: Item) -> str:
    """The URL that format version 1 made of a link, by which earlier runs know it."""
    if isinstance(link, Element) and is_spelled_anew(url, link):
        return in_utf_8(url, link.document.charset) or url
    return url


def _said(item: Item, spec: FieldSpec) -> object:
    if isinstance(item, Value):
        return item.value
    if spec.attr:
        return item.attribute(spec.attr)
    return item.text, is_control(item)


def _former_value(text: Any, spec: Typed, item: Item, cursor: Cursor) -> Any:
    try:
        return typed("", Raw(text), spec, item, cursor)
    except (Hopeless, Lacking):
        return None


def _came_late(element: Element) -> bool:
    """Whether it, something in it, or what it stands in came only when it was waited for or scrolled to."""
    outer: Element | None = element
    while outer is not None:
        if outer.document.live and any(part.live.late for part in _line_of(outer)):
            return True
        outer = outer.document.host or outer.document.owner
    return bool(element.document.live) and any(part.live.late for part in descendants_of(element))


def _line_of(element: Element) -> Iterator[Element]:
    node: LexborNode | None = element.node
    while node is not None:
        yield Element(element.document, node)
        node = node.parent


def _is_local_time(raw: Raw, spec: Typed, element: Element) -> bool:
    if not element.document.conduct.told_local_time:
        return False
    return spec.type in ("date", "datetime") or bool(_TIME_OR_DATE.search(str(raw.value)))


def _in_the_record(field: str, cursor: Cursor) -> str:
    """The field of the record that holds this one."""
    step = cursor.node.step
    if cursor.nested and (collected := _field_collecting(step, cursor)):
        return collected
    if step.field_specs and field not in step.field_specs:
        return field.partition(".")[0]
    return field


def _field_collecting(step: Step, cursor: Cursor) -> str | None:
    """The field of the outermost step that runs this one among its inner steps."""
    for outer in cursor.context.model.parts:
        if isinstance(outer, Step) and any(part is step for part in shapes_in(outer.inner_steps)):
            return next(iter(outer.sets_fields), None)
    return None
