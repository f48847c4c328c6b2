"""Reads the file of an `input: {file: PATH}` source."""

import logging
import re
from collections.abc import Collection
from pathlib import Path

from pagemodel.errors import UsageError
from pagemodel.formats.readers import (
    MEGABYTE,
    Table,
    heading_key,
    looks_like_a_value,
    read_delimited,
    read_json,
    read_workbook,
)

LARGEST_FILE = 32 * MEGABYTE

_DELIMITED = (".csv", ".tsv", ".tab")
WORKBOOKS = (".xlsx", ".xlsm")
_JSON_LINES = (".jsonl", ".ndjson")
_TEXT = (".txt", ".text", ".list", ".lst", "")
_SUFFIXES = (*_DELIMITED, *WORKBOOKS, ".json", *_JSON_LINES, *_TEXT)

log = logging.getLogger(__name__)


def read_input_file(
    path: Path, *, column: str | None = None, needed: Collection[str] = (), sheet: str | None = None
) -> list[str] | list[dict[str, str]]:
    """The rows of a file as text, or the non-empty values of its `column`.

    `needed` names the columns that the model uses; rows have them under that spelling. With neither `column` nor
    `needed`, a list or a table of one column gives plain values. Raises `UsageError`.
    """
    if column is not None:
        return _read_column(path, column, sheet)
    wanted = sorted(needed)
    table = read_table(path, wanted, sheet)
    if table.is_empty:
        return []
    places = {name: _place_of(name, table, path) for name in wanted}
    _warn_of_doubtful_rows(table, places, path)
    if not wanted and len(table.headings) <= 1:
        return _plain_values(table, path)
    table.require_readable(places.values() or range(len(table.headings)))
    names = name_columns(table.headings, places)
    return [{name: row[place] for name, place in names.items()} for row in table.rows]


def _read_column(path: Path, column: str, sheet: str | None) -> list[str]:
    table = read_table(path, [column], sheet)
    if table.is_empty:
        return []
    place = _place_of(column, table, path)
    _warn_of_doubtful_rows(table, {column: place}, path)
    table.require_readable([place])
    return [row[place] for row in table.rows if row[place]]


def read_table(path: Path, wanted: list[str], sheet: str | None) -> Table:
    """All that a file holds. The `wanted` headings help to find its header."""
    suffix = path.suffix.lower()
    if suffix not in _SUFFIXES:
        raise UsageError(f"{path}: {suffix} files are not read; save it as .csv, .tsv, .xlsx, .json, .jsonl or .txt")
    if suffix in WORKBOOKS:
        return read_workbook(_read_bytes(path), path, wanted, sheet)
    if sheet is not None:
        raise UsageError(f"{path}: only a workbook has sheets; remove `sheet`")
    text = decode(_read_bytes(path), path)
    if not text.strip():
        raise UsageError(f"{path} is empty; check whatever writes it")
    if suffix in (".json", *_JSON_LINES):
        return read_json(text, path, lines=suffix in _JSON_LINES)
    if suffix in _DELIMITED or wanted:
        return read_delimited(text, path, wanted)
    return Table.of_values(line.strip() for line in re.split("[\r\n]", text))


def _read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file; check the path in `input`")
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; check the path in `input`") from None
    if len(content) > LARGEST_FILE:
        raise UsageError(f"{path} is larger than {LARGEST_FILE // MEGABYTE} MB; split it, or use an `sql` input")
    return content


def decode(content: bytes, path: Path) -> str:
    """The text of a file, which must be UTF-8."""
    repair = 'save the file as UTF-8 (in Excel, "CSV UTF-8" or .xlsx)'
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8 text; {repair}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(f"{path}, line {line}: a NUL character shows that this is not UTF-8 text; {repair}")
    return _unfence(text)


def _unfence(text: str) -> str:
    """Drops the Markdown fence around a file pasted from a chat or a README, and keeps its line numbers."""
    opening = re.match(r"```\w*(?=[\r\n])", text)
    if opening is None:
        return text
    return text[opening.end() :].rstrip().removesuffix("```")


def _warn_of_doubtful_rows(table: Table, places: dict[str, int], path: Path) -> None:
    if table.may_end_with_a_sum:
        log.warning('%s: the last row, "%s", is used as an input; delete it if it is a sum', path, table.rows[-1][0])
    for name, place in places.items():
        if empty := sum(not row[place] for row in table.rows):
            log.warning('%s: "%s" is empty in %d of %d rows', path, name, empty, len(table.rows))


def _place_of(name: str, table: Table, path: Path) -> int:
    if not table.headings:
        raise UsageError(f'{path} is a list of values with no column "{name}"; use ${{input}}, without `column`')
    places = [place for place, heading in enumerate(table.headings) if heading_key(heading) == heading_key(name)]
    if len(places) > 1:
        raise UsageError(f'{table.where}: {len(places)} columns are headed "{name}"; rename all but one')
    if not places:
        found = ", ".join(f'"{heading[:60]}"' for heading in table.headings[:50] if heading)
        raise UsageError(f'{table.where}: no column "{name}"; the headings are {found}. Use one of them, or add it')
    return places[0]


def name_columns(headings: list[str], places: dict[str, int]) -> dict[str, int]:
    """A name for every column, in the file's order. A column that the model spells in two ways has both."""
    names: dict[str, int] = {}
    for place, heading in enumerate(headings):
        spellings = [name for name in places if places[name] == place]
        if spellings:
            names.update(dict.fromkeys(spellings, place))
        elif heading and heading not in names:
            names[heading] = place
        else:
            names[f"{heading or 'column'} ({place + 1})"] = place
    return names


def _plain_values(table: Table, path: Path) -> list[str]:
    table.require_readable([0])
    values = [row[0] for row in table.rows if row[0]]
    if not table.heading_is_assumed:
        return values
    first = table.headings[0]
    if looks_like_a_value(first, values):
        return [first, *values]
    log.warning('%s: "%s" is taken as a heading, not a value; set `column` to confirm, or add a heading', path, first)
    return values
