"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pagemodel.errors import UsageError
from pagemodel.formats.readers._table import (
    Row,
    Table,
    UnclearHeader,
    find_header,
    make_table,
    names_found,
    require_clear_header,
)

# In order of preference: a comma is more often part of a value than a tab or a semicolon is.
_DELIMITERS = "\t;,|"
_STATED_DELIMITER = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n]|\Z)', re.IGNORECASE)
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 120_000


class _Fit(NamedTuple):
    """How well a delimiter explains a file. Larger is better, and an earlier field counts before a later one."""

    names_found: int
    splits: bool
    rows_well_quoted: int
    regular_share: float
    rows: int


def read_delimited(text: str, path: Path, wanted: Sequence[str], delimiter: str | None = None) -> Table:
    """Without a `delimiter`, it is the one that the text states, or that fits it best."""
    if stated := _STATED_DELIMITER.match(text):
        delimiter = stated[1]
        text = text[stated.end() :]
    elif delimiter is None:
        sample = text[:_SAMPLE_CHARACTERS]
        delimiter = max(_DELIMITERS, key=lambda candidate: _fit(sample, candidate, path, wanted))
    rows = list(_rows(text, delimiter, path, strict=True))
    if not rows:
        return Table(headings=[], rows=[])
    header = find_header(rows, wanted)
    where = f"{path}, line {rows[header].line}"
    if names_found(rows[header], wanted) == len(wanted):
        _require_no_extra_cells(rows[header], rows[header + 1 :], delimiter, path)
    if not wanted and header and _may_be_heading(rows[header - 1], rows[header]):
        doubt = f"{where}: this may be a header under a title, or a value that holds {delimiter!r}"
        raise UnclearHeader(doubt, "leave a blank line under the title")
    require_clear_header(rows, header, wanted, where)
    width = len(rows[header].cells) - (rows[header].cells[-1] == "")
    short_line = next((row.line for row in rows[header + 1 :] if len(row.cells) < width), None)
    table, _ = make_table(rows, header, where)
    table.short_line = short_line
    return table


def _require_no_extra_cells(header: Row, body: list[Row], delimiter: str, path: Path) -> None:
    width = len(header.cells)
    for row in body:
        if any(row.cells[width:]):
            raise UsageError(
                f"{path}, line {row.line}: more cells than the {width} of the header on line {header.line}; "
                f"put quotes around a value that holds {delimiter!r}, or add the missing heading"
            )


def _may_be_heading(title: Row, below: Row) -> bool:
    return len(title.cells) == 1 and title.line + 1 == below.line and not title.is_comment


def _rows(text: str, delimiter: str, path: Path, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed):
                yield Row(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {line}: a quoted value does not end where its cell does ({error}); "
            'close the quote, and write a quote inside a value as ""'
        ) from None


def _fit(sample: str, delimiter: str, path: Path, wanted: Sequence[str]) -> _Fit:
    """How well a delimiter explains a file. `csv.Sniffer` is misled by titles and by one column."""
    rows = list(islice(_rows(sample, delimiter, path, strict=False), _SAMPLE_ROWS))
    if not rows:
        # Nothing but delimiters: an empty table.
        return _Fit(names_found=0, splits=True, rows_well_quoted=_SAMPLE_ROWS, regular_share=1, rows=0)
    table = rows[find_header(rows, wanted) :]
    width = len(table[0].cells)
    holds_most_split_rows = len(table) * 2 >= sum(len(row.cells) > 1 for row in rows)
    return _Fit(
        names_found=names_found(table[0], wanted),
        splits=width > 1 and holds_most_split_rows and _is_header(table[0], rows),
        rows_well_quoted=_rows_well_quoted(sample, delimiter, path),
        regular_share=sum(len(row.cells) == width for row in table) / len(table),
        rows=len(table),
    )


def _rows_well_quoted(sample: str, delimiter: str, path: Path) -> int:
    """Quotes that close in the middle of a cell belong to another delimiter. Those that meet none are equal."""
    count = 0
    try:
        for _ in islice(_rows(sample, delimiter, path, strict=True), _SAMPLE_ROWS):
            count += 1
    except UsageError:
        return count
    return _SAMPLE_ROWS


def _is_header(row: Row, rows: Sequence[Row]) -> bool:
    """Not a value of a single column that happens to hold the delimiter, as URLs and addresses do."""
    if any("://" in cell for cell in row.cells):
        return all(len(other.cells) == len(row.cells) for other in rows)
    below = [other for other in rows if other.line > row.line][:3]
    split = [len(other.cells) > 1 for other in below]
    if row is rows[0]:
        return not below or any(split) or below[0].line == row.line + 1
    return all(split)
