"""What a piece of JSON says about the list in it: its shape, the total that it states, and whether it is an error."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Path = tuple[str, ...]

_DEEPEST = 8
_MOST_KEYS = 60  # of one object; past them, keys are data
ERROR_KEYS = frozenset(("error", "errors", "exception", "fault", "errormessage", "errorcode"))
_SUCCESS_KEYS = frozenset(("ok", "success"))
_FAILED = frozenset(("error", "fail", "failed", "failure"))

# The likelier to be the list's own, the earlier: a filtered count goes before that of the whole table.
_TOTAL_KEYS = (
    *("recordsfiltered", "filteredtablerowscount", "totalcount", "totalresults", "totalitems", "totalelements"),
    *("totalrecords", "totalentries", "totalrows", "totalhits", "totalsize", "numfound", "nbhits", "odatacount"),
    *("hydratotalitems", "total", "count"),
)
_ABOUT_THE_LIST = re.compile(r"(response)?meta(data)?|pag(e|es|ing|ination|einfo|er)|info|links|searchinfo(rmation)?")
_INEXACT_KEYS = frozenset(("exhaustivenbhits", "numfoundexact", "exact"))
_TOTAL_HEADER = re.compile(r"(x-)?(wp-|pagination-)?total(-count|-items|-results|-records)?")
_PAGE_COUNT_KEYS = ("totalpages", "numpages", "nbpages")  # `pageCount` may count a page's items
_PAGE_COUNT_HEADER = re.compile(r"(x-)?(wp-|pagination-)?(total-?pages|page-count)")
_SAYS_MORE = re.compile(r"(has|is)?(more(results|items|data|pages|records|available)?|next(page)?)|istruncated")
_SAYS_LAST = re.compile(r"(is)?last(page)?|done")
_CURSOR_KEY = re.compile(r"next(page)?(cursor|token|marker)|continuation(token)?")
_MAY_BE_A_CURSOR = re.compile(r"cursor|next(page|key|id|offset)?")


class Flag(NamedTuple):
    """A boolean in JSON, and where it stands."""

    path: Path
    value: bool


def bare(key: str) -> str:
    """A key without what differs between `total_count`, `totalCount` and `Total-Count`."""
    return re.sub(r"[^a-z]", "", key.lower())


def members(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all that it holds outside of lists."""
    yield path, value
    if isinstance(value, dict) and len(path) < _DEEPEST and len(value) <= _MOST_KEYS:
        for key, inner in value.items():
            yield from members(inner, (*path, key))


def outline(value: Any) -> tuple[str, ...]:
    """The names of its members, with `[]` after those of lists."""
    names = (".".join(path) + "[]" * isinstance(inner, list) for path, inner in members(value) if len(path) <= 2)
    return tuple(name for name in names if name)


def is_error(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    for key, inner in value.items():
        name = bare(key)
        if name in ERROR_KEYS and inner not in (None, False, "", "0", [], {}):
            return True
        if name in _SUCCESS_KEYS and inner is False:
            return True
        if name == "status" and isinstance(inner, str) and inner.lower() in _FAILED:
            return True
    return False


def lists_in(value: Any) -> dict[Path, list[Any]]:
    return {path: inner for path, inner in members(value) if isinstance(inner, list)}


def stated_total(value: Any, list_path: Path, length: int) -> int | None:
    """The exact total that stands beside the list at that path, or in an object that describes it."""
    found: dict[str, int] = {}
    for path, inner in _members_about(value, list_path):
        name = bare(path[-1])
        if name in _INEXACT_KEYS and inner is False:
            return None
        if name in _TOTAL_KEYS and (number := _exact_number(inner)) is not None:
            found.setdefault(name, number)
    if found.get("count") == length:
        del found["count"]  # it may be this page's alone
    return next((found[name] for name in _TOTAL_KEYS if name in found), None)


def stated_pages(value: Any, list_path: Path) -> int | None:
    """The number of pages that stands beside the list."""
    about = _members_about(value, list_path)
    return next((_whole(inner) for path, inner in about if bare(path[-1]) in _PAGE_COUNT_KEYS), None)


def flag_of_more(value: Any, list_path: Path) -> Flag | None:
    """A flag beside the list that says that it goes on, such as `has_more: true` or `isLast: false`."""
    for path, inner in _members_about(value, list_path):
        if isinstance(inner, bool) and (_SAYS_MORE if inner else _SAYS_LAST).fullmatch(bare(path[-1])):
            return Flag(path, inner)
    return None


def cursor_beside(value: Any, list_path: Path, *, is_first: bool = False) -> Path | None:
    """Where the next page's cursor stands beside the list. Its name must say so, unless this is the first page."""
    for path, inner in _members_about(value, list_path):
        name = bare(path[-1])
        is_likely = is_first and isinstance(inner, str | int) and _MAY_BE_A_CURSOR.fullmatch(name)
        if inner and (is_likely or _CURSOR_KEY.fullmatch(name)):
            return path
    return None


def cursor_in_headers(headers: Mapping[str, str]) -> str | None:
    """The name of one that says that it holds the next page's cursor."""
    filled = (name for name, text in headers.items() if text)
    return next((name for name in filled if _CURSOR_KEY.fullmatch(bare(name.removeprefix("x-")))), None)


def _members_about(value: Any, list_path: Path) -> Iterator[tuple[Path, Any]]:
    """The members that may describe the list."""
    for path, inner in members(value):
        if path and _describes(path[:-1], list_path):
            yield path, inner


def _exact_number(value: Any) -> int | None:
    if isinstance(value, dict) and value.get("relation") == "eq":  # as Elasticsearch spells it
        return _whole(value.get("value"))
    return _whole(value)


def _describes(holder: Path, list_path: Path) -> bool:
    while holder and _ABOUT_THE_LIST.fullmatch(bare(holder[-1])) and holder != list_path[: len(holder)]:
        holder = holder[:-1]
    return holder == list_path[: len(holder)]


def _whole(value: Any) -> int | None:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,12}", value):
        return int(value)
    if type(value) is int and value >= 0:
        return value
    return None


def pages_in_headers(headers: Mapping[str, str]) -> int | None:
    return next((_whole(text.strip()) for name, text in headers.items() if _PAGE_COUNT_HEADER.fullmatch(name)), None)


def total_in_headers(headers: Mapping[str, str]) -> int | None:
    for name, text in headers.items():
        if _TOTAL_HEADER.fullmatch(name):
            return _whole(text.strip())
        if name == "content-range" and not text.startswith("bytes"):
            return _whole(text.rpartition("/")[2])
    return None
