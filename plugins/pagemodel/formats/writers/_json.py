"""JSON and JSON Lines, and the JSON text that other formats put in a cell."""

import json
from collections.abc import Iterable, Sequence
from datetime import date, time
from pathlib import Path
from typing import TextIO

from pagemodel.errors import UsageError
from pagemodel.formats.outputs import OutputFormat, Record


def _spell(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_spell)


def to_json(value: object) -> str:
    try:
        text = _ENCODER.encode(value)
    except ValueError as error:
        raise UsageError(f"a record holds a value that is not JSON ({error}); extract that field as text") from None
    # Legal in JSON, but line breaks to many readers of JSON Lines.
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def to_text(value: object) -> str:
    """A string as it is, and anything else as JSON."""
    if isinstance(value, str):
        return encodable(value)
    return encodable(to_json(value))


def encodable(text: str) -> str:
    """Half of a surrogate pair, as JavaScript leaves when it cuts an emoji, has no UTF-8 form and is spelled out."""
    if text.isascii():
        return text
    return text.encode(errors="backslashreplace").decode()


def open_json(path: Path) -> TextIO:
    # Python's escape for a lone surrogate is also JSON's.
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")


def write_json_lines(records: Iterable[Record], path: Path, columns: Sequence[str]) -> None:
    with open_json(path) as file:
        for record in records:
            file.write(to_json(_ordered(record, columns)) + "\n")


def write_json(records: Iterable[Record], path: Path, columns: Sequence[str]) -> None:
    separator = "\n"
    ending = "]\n"
    with open_json(path) as file:
        file.write("[")
        for record in records:
            file.write(separator + to_json(_ordered(record, columns)))
            separator = ",\n"
            ending = "\n]\n"
        file.write(ending)


def _ordered(record: Record, columns: Sequence[str]) -> Record:
    return {name: record[name] for name in columns if name in record} | record


JSON = OutputFormat(write_json, media_type="application/json")
JSON_LINES = OutputFormat(write_json_lines, media_type="application/jsonl")
