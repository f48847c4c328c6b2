"""What an API's answer says of the next one: its cursor, its `while`, and its own word that there is more."""

import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import digest
from pagemodel.crawl.branches.bulk import Trail
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.fields.reader import Missing, read_field
from pagemodel.crawl.lists._endings import Stop, goes_by_value
from pagemodel.crawl.lists._shown import Shown
from pagemodel.model import steps
from pagemodel.model.fields import FieldSpec
from pagemodel.model.locators import MaybeLocator
from pagemodel.page.errors import PageError
from pagemodel.page.outlines import cursor_beside, cursor_in_headers, flag_of_more
from pagemodel.values import Unreadable, convert

_NO_CURSORS: tuple[Any, ...] = (None, "", [], {})
_ENDS_IN_A_FILTER = re.compile(r"\[\s*\?.*\]\s*$", re.DOTALL)


@dataclass
class Cursors:
    """What a walk by requests keeps from one answer to the next."""

    value: Any = None  # `${cursor}`
    has_while: bool = False  # whether an answer has had it. One that lacks it then means no
    more: str | None = None  # how the last answer said that there is more
    gap: str | None = None  # what shows that offsets have stepped over items


class Lead(NamedTuple):
    """Where an answer leads."""

    cursor: Any = None
    stop: Stop | None = None
    more: str | None = None  # how it says that there is more


def digest_of_cursor(cursor: Any) -> str:
    return digest(json.dumps(cursor, sort_keys=True))


async def lead_of(step: steps.Paginate, cursor: Cursor, shown: Shown, cursors: Cursors, used: Trail) -> Lead:
    """Reads the answer that the cursor is on. `used` has the digests of the earlier cursors."""
    goes_on = await _read_while(step, cursor, cursors)
    if goes_on is False:
        return Lead(stop=Stop.WHILE_FALSE, more=word_of_more(shown))
    more = "`while` is true" if goes_on else word_of_more(shown)
    if step.cursor is None:
        return Lead(more=more)
    value = await _read("cursor", step.cursor, cursor)
    if value is False or value in _NO_CURSORS:
        more = more or await _other_cursor(step.cursor, cursor, shown, is_first=not used)
        return Lead(stop=Stop.NO_CURSOR, more=more)
    if digest_of_cursor(value) in used:
        return Lead(stop=Stop.SAME_CURSOR, more=more)
    return Lead(value, more=more)


async def lead_without_control(step: steps.Paginate, cursor: Cursor, shown: Shown, stop: Stop, number: int) -> Lead:
    """Of a page whose Next or More does not lead on."""
    more = word_of_more(shown)
    if not more and number == 1 and step.control and goes_by_value(step):
        more = await _other_cursor(step.control, cursor, shown, is_first=False)
    return Lead(stop=stop, more=more)


def word_of_more(shown: Shown) -> str | None:
    """A flag beside the list in an answer's JSON that says that there is more, as a message quotes it."""
    data = shown.document.data
    if data is None or shown.kind is None or (flag := flag_of_more(data.value, shown.kind.path)) is None:
        return None
    return f"`$.{'.'.join(flag.path)}` is {json.dumps(flag.value)}"


def word_of_a_cursor(shown: Shown, *, is_first: bool = False) -> str | None:
    """Where an answer has the next one's cursor, as a message quotes it. In the first, any cursor is the next."""
    document = shown.document
    if document.data is None or shown.kind is None or not shown.keys:
        return None
    if path := cursor_beside(document.data.value, shown.kind.path, is_first=is_first):
        return f"`$.{'.'.join(path)}` holds a cursor"
    if header := cursor_in_headers(document.headers):
        return f"the header `{header}` holds a cursor"
    return None


async def _other_cursor(locator: MaybeLocator, cursor: Cursor, shown: Shown, *, is_first: bool) -> str | None:
    """Where the model's locator finds nothing at all, it may be mistyped, or the API may have renamed its cursor."""
    if (await cursor.matches(locator)).items:
        return None
    return word_of_a_cursor(shown, is_first=is_first)


async def _read(name: str, spec: FieldSpec, cursor: Cursor) -> Any:
    """Its value in the whole answer, or None where that has none."""
    try:
        return await read_field(name, spec, cursor, await cursor.document())
    except Missing as missing:
        if spec.regex or not spec.written or not await _has_a_value(spec, cursor):
            return None
        raise PageError(str(missing)) from None  # it is there, but cannot be read


async def _has_a_value(spec: FieldSpec, cursor: Cursor) -> bool:
    matches = (await cursor.matches(spec)).items
    return any(getattr(match, "value", True) not in (None, "") for match in matches)


async def _read_while(step: steps.Paginate, cursor: Cursor, cursors: Cursors) -> bool | None:
    """None where it decides nothing. A path that has never matched may be mistyped, so it ends no list."""
    spec = step.condition
    if spec is None:
        return None
    if _ENDS_IN_A_FILTER.search(spec.json_path or ""):
        return bool((await cursor.matches(spec)).items)  # it is a question, and what it matches is beside the point
    value = await _read("while", spec, cursor)
    is_absent = value is None and not spec.may_be_absent and not (await cursor.matches(spec)).items
    if is_absent and not cursors.has_while:
        return None
    cursors.has_while = True
    return _is_true(value)


def _is_true(value: Any) -> bool:
    """A word for yes or no means that. Any other text, such as the next page's URL, is a yes."""
    if not isinstance(value, str):
        return bool(value)
    try:
        return bool(convert(value, "bool", locale="en", timezone="UTC"))
    except Unreadable:
        return True
