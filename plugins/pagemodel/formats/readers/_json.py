"""JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from pagemodel.errors import UsageError
from pagemodel.formats.readers._table import Table, check_size, heading_key


class _Number(str):
    """A number as it was typed, so that 1.50 and a 30-digit id stay as they are."""


class _Item(NamedTuple):
    """One input, and its place in the file for messages."""

    where: str
    value: Any


def read_json(text: str, path: Path, *, lines: bool) -> Table:
    read_items = _line_items if lines else _document_items
    try:
        return _tabulate(read_items(text, path), path)
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply; give a list of values, or of flat objects") from None


def _line_items(text: str, path: Path) -> list[_Item]:
    numbered = enumerate(re.split("\r\n|\r|\n", text), 1)
    return [_Item(f"line {number}", _parse(line, path, number)) for number, line in numbered if line.strip()]


def _document_items(text: str, path: Path) -> list[_Item]:
    values = _inputs_in(_parse(text, path, None), path)
    return [_Item(f"item {number}", value) for number, value in enumerate(values, 1)]


def _inputs_in(document: Any, path: Path) -> list[Any]:
    """The document's list, the one list that it wraps, or else the document as one input."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if not lists:
        return [document]
    first, *others = lists.values()
    if others or (len(document) > 1 and not _holds_rows(first)):
        raise UsageError(
            f"{path}: it is not clear whether the inputs are this object or its {' or '.join(lists)}; "
            "make the file one list"
        )
    return first


def _holds_rows(items: list[Any]) -> bool:
    return all(isinstance(item, dict) for item in items)


def _parse(text: str, path: Path, line: int | None) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        repair = "correct it"
        if line:
            repair += ", or name the file .json if it is one document"
        elif error.msg == "Extra data":
            repair += ", or name the file .jsonl if it has a value on each line"
        where = f"{path}, line {line or error.lineno}, column {error.colno}"
        raise UsageError(f"{where}: this is not JSON ({error.msg}); {repair}") from None
    except ValueError as error:
        if line:
            raise UsageError(f"{path}, line {line}: {error}") from None
        raise UsageError(f"{path}: {error}") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise ValueError(f'an object has the key "{key}" twice; remove one')
    return members


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value; write null, or put it in quotes")


_DECODER = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=_refuse_constant, object_pairs_hook=_object
)


def _tabulate(items: list[_Item], path: Path) -> Table:
    items = [item for item in items if item.value is not None]
    are_objects = bool(items) and isinstance(items[0].value, dict)
    for item in items:
        if isinstance(item.value, list) or isinstance(item.value, dict) != are_objects:
            raise UsageError(f"{path}, {item.where}: the items must all be objects, or all be plain values")
    if are_objects:
        return _table_of_objects(items, path)
    return Table.of_values(_text(item.value) for item in items)


def _table_of_objects(items: list[_Item], path: Path) -> Table:
    headings, places = _columns_of(items)
    check_size(len(items), len(headings), path)
    table = Table(headings=headings, rows=[], where=str(path))
    for item in items:
        row = [""] * len(headings)
        for name, value in item.value.items():
            place = places[name]
            if row[place]:
                table.faults.setdefault(place, f'{path}, {item.where}: two keys are spelled like "{name}"; rename one')
            row[place] = _text(value)
        if any(row):
            table.rows.append(row)
    return table


def _columns_of(items: list[_Item]) -> tuple[list[str], dict[str, int]]:
    """The headings, and the column of each key. Keys that are spelled alike share one."""
    headings: list[str] = []
    by_key: dict[str, int] = {}
    places: dict[str, int] = {}
    for name in dict.fromkeys(name for item in items for name in item.value):
        key = heading_key(name)
        if key not in by_key:
            by_key[key] = len(headings)
            headings.append(name.strip())
        places[name] = by_key[key]
    return headings, places


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return str(value).strip()
    return _as_json(value)


def _as_json(value: Any) -> str:
    if isinstance(value, _Number):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
