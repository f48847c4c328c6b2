"""What a piece of JSON says about the list in it: its shape, the total that it states, and whether it is an error."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

Path = tuple[str, ...]

_DEEPEST = 4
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
_ABOUT_THE_LIST = re.compile(r"meta(data)?|pag(e|es|ing|ination|einfo|er)|info|links|searchinfo(rmation)?")
_INEXACT_KEYS = frozenset(("exhaustivenbhits", "numfoundexact", "exact"))
_TOTAL_HEADER = re.compile(r"(x-)?(wp-|pagination-)?total(-count|-items|-results|-records)?")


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
    for name, inner in _members_about(value, list_path):
        if name in _INEXACT_KEYS and inner is False:
            return None
        if name in _TOTAL_KEYS and (number := _exact_number(inner)) is not None:
            found.setdefault(name, number)
    if found.get("count") == length:
        del found["count"]  # it may be this page's alone
    return next((found[name] for name in _TOTAL_KEYS if name in found), None)


def _members_about(value: Any, list_path: Path) -> Iterator[tuple[str, Any]]:
    """The bare names and the values of the members that may describe the list."""
    for path, inner in members(value):
        if path and _describes(path[:-1], list_path):
            yield bare(path[-1]), inner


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


def total_in_headers(headers: Mapping[str, str]) -> int | None:
    for name, text in headers.items():
        if _TOTAL_HEADER.fullmatch(name):
            return _whole(text.strip())
        if name == "content-range" and not text.startswith("bytes"):
            return _whole(text.rpartition("/")[2])
    return None
