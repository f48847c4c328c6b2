"""JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any

from pagemodel.errors import UsageError
from pagemodel.formats.readers.table import Table, check_size, heading_key


class _Number(str):
    """A number as it was typed, so that 1.50 and a 30-digit id stay as they are."""


def read_json(text: str, path: Path, *, lines: bool) -> Table:
    try:
        return _tabulate(_line_items(text, path) if lines else _document_items(text, path), path)
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply; give a list of values, or of flat objects") from None


def _line_items(text: str, path: Path) -> list[tuple[str, Any]]:
    numbered = enumerate(re.split("\r\n|\r|\n", text), 1)
    return [(f"line {number}", _parse(line, path, number)) for number, line in numbered if line.strip()]


def _document_items(text: str, path: Path) -> list[tuple[str, Any]]:
    document = _parse(text, path, None)
    if isinstance(document, dict):
        lists = [key for key, value in document.items() if isinstance(value, list)]
        if len(lists) > 1 or (lists and len(document) > 1 and not _holds_rows(document[lists[0]])):
            raise UsageError(
                f"{path}: it is not clear whether the inputs are this object or its {' or '.join(lists)}; "
                "make the file one list"
            )
        document = document[lists[0]] if lists else document
    items = document if isinstance(document, list) else [document]
    return [(f"item {number}", item) for number, item in enumerate(items, 1)]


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
        raise UsageError(f"{path}, line {line}: {error}" if line else f"{path}: {error}") from None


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


def _tabulate(items: list[tuple[str, Any]], path: Path) -> Table:
    items = [(where, item) for where, item in items if item is not None]
    objects = bool(items) and isinstance(items[0][1], dict)
    for where, item in items:
        if isinstance(item, list) or isinstance(item, dict) != objects:
            raise UsageError(f"{path}, {where}: the items must all be objects, or all be plain values")
    if not objects:
        return Table([], [[value] for _, item in items if (value := _text(item))])

    headings: dict[str, str] = {}
    keys = {name: heading_key(name) for name in dict.fromkeys(name for _, item in items for name in item)}
    for name, key in keys.items():
        headings.setdefault(key, name.strip())
    check_size(len(items), len(headings), path)
    table = Table(list(headings.values()), [], str(path))
    places = {key: place for place, key in enumerate(headings)}
    for where, item in items:
        row = [""] * len(headings)
        for name, value in item.items():
            place = places[keys[name]]
            if row[place]:
                table.faults.setdefault(place, f'{path}, {where}: two keys are spelled like "{name}"; rename one')
            row[place] = _text(value)
        if any(row):
            table.rows.append(row)
    return table


def _text(value: Any) -> str:
    if value is None:
        return ""
    return str(value).strip() if isinstance(value, str) else _as_json(value)


def _as_json(value: Any) -> str:
    if isinstance(value, _Number):
        return str(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_as_json, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
