"""The errors that a JSON answer has in place of its data, or of a part of it."""

import json
import re
from typing import Any

from pagemodel.page.document import Document
from pagemodel.page.json import parse_json
from pagemodel.page.outlines import ERROR_KEYS, bare, is_error, lists_in

_WORDING_KEYS = ("message", "errormessage", "errordescription", "msg", "detail", "description", "reason", "title")
# What an answer says of itself. With any other member, it holds data.
_ENVELOPE = re.compile(
    r"(error|status|response|http)?(s|code|status|type|message|msg|details?|description|reason|title|uri|text|id)?"
    r"|ok|success|exception|fault|jsonrpc|extensions|meta(data)?|warnings?|path|time(stamp)?|(api)?version|retryafter"
    r"|(request|trace|correlation)id|documentationurl"
)
_HOLDS_DATA = ("data", "results", "result", "items", "records", "value", "rows", "hits")
_NAMES_A_RECORD = ("id", "uuid", "key", "slug", "sku", "name", "url")
_MOST_SHOWN = 3


def errors_in(value: Any) -> str | None:
    """Their text. A record that tells of something's failure, as a job's or a payment's does, has none."""
    if isinstance(value, list) and value and all(_is_graphql_answer(entry) for entry in value):
        return next(filter(None, map(errors_in, value)), None)  # a batch of queries
    if not is_error(value):
        return None
    filled = {bare(key): inner for key, inner in value.items() if inner not in (None, "", [], {})}
    if all(_ENVELOPE.fullmatch(name) for name in filled):
        is_record = "id" in filled and not filled.keys() & {"jsonrpc", *ERROR_KEYS}
        return None if is_record else wording_of(value)
    has_errors = any(isinstance(filled.get(name), str | list | dict) and filled[name] != "0" for name in ERROR_KEYS)
    is_record = any(name in filled for name in _NAMES_A_RECORD) and filled.keys().isdisjoint(_HOLDS_DATA)
    if has_errors and not is_record:
        return wording_of(value)
    if _has_nothing_listed(value) and filled.keys().isdisjoint(_NAMES_A_RECORD):
        return wording_of(value)
    return None


def _has_nothing_listed(answer: dict[str, Any]) -> bool:
    """Whether it has a place for items, and none in it. Beside any sign of failure, that is no list's end."""
    lists = [entries for path, entries in lists_in(answer).items() if not _ENVELOPE.fullmatch(bare(path[-1]))]
    return bool(lists) and not any(lists)


def _is_graphql_answer(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= {"data", "errors", "extensions"}


def wording_of(error: Any) -> str:
    """What an error says, for a person."""
    if isinstance(error, list):
        texts = list(dict.fromkeys(map(wording_of, error)))
        more = f"; and {len(texts) - _MOST_SHOWN} more" * (len(texts) > _MOST_SHOWN)
        return "; ".join(texts[:_MOST_SHOWN]) + more
    if isinstance(error, dict):
        members = {bare(key): inner for key, inner in error.items() if inner and inner is not True}
        errors = [members[name] for name in sorted(ERROR_KEYS) if name in members]
        words = [members[name] for name in _WORDING_KEYS if name in members]
        if said := errors + words[:1]:
            return ": ".join(dict.fromkeys(map(wording_of, said)))
    if isinstance(error, str):
        return " ".join(error.split())
    return json.dumps(error, ensure_ascii=False)


def said_with_status(document: Document) -> str | None:
    """What the JSON says that came with an error status."""
    try:
        value = parse_json(document.served or "")
    except ValueError:
        return None
    return wording_of(value) if value else None
