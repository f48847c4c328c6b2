"""A table of text, and finding its header in a grid that people have put titles and gaps in."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, Self

from pagemodel.errors import UsageError

MEGABYTE = 1024 * 1024
MOST_CELLS = 10_000_000
HEADER_WITHIN = 30

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt:?", re.IGNORECASE)


class UnclearHeader(UsageError):
    """Which row is the header cannot be told without the name of a column."""

    def __init__(self, doubt: str, repair: str) -> None:
        super().__init__(doubt, repair)
        self.doubt = doubt
        self.repair = repair

    def __str__(self) -> str:
        return f"{self.doubt}; set `column` to the heading, or {self.repair}"


class Row(NamedTuple):
    """The cells of a row that is not blank, and its number in the file, from one."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("# ") and self.filled == 1


@dataclass
class Table:
    """What an input file holds, as text."""

    headings: list[str]
    """Empty for a plain list of values."""
    rows: list[list[str]]
    where: str = ""
    """The place of the header, for messages."""
    heading_is_assumed: bool = False
    """The format does not tell a heading from a first value."""
    faults: dict[int, str] = field(default_factory=dict)
    """For each column that has one, the message about its first cell that cannot be read."""
    short_line: int | None = None
    """The first line with fewer cells than the header, in a format that writes empty ones too."""
    rows_above: int = 0
    """How many were taken for a title above the header."""

    @classmethod
    def of_values(cls, values: Iterable[str]) -> Self:
        """A plain list of those that are not empty."""
        return cls(headings=[], rows=[[value] for value in values if value])

    @property
    def is_empty(self) -> bool:
        return not self.headings and not self.rows

    @property
    def may_end_with_a_sum(self) -> bool:
        return bool(self.headings and self.rows and _TOTAL.fullmatch(self.rows[-1][0]))

    def require_readable(self, places: Iterable[int]) -> None:
        for place in places:
            if place in self.faults:
                raise UsageError(self.faults[place])


def heading_key(heading: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", heading).casefold().strip())


def check_size(rows: int, columns: int, where: object) -> None:
    if rows * columns > MOST_CELLS:
        raise UsageError(
            f"{where}: {rows:,} rows of {columns:,} columns are more than {MOST_CELLS:,} cells; "
            "delete stray cells and unused columns, or split the file"
        )


def names_found(row: Row, wanted: Sequence[str]) -> int:
    keys = set(map(heading_key, row.cells))
    return sum(heading_key(name) in keys for name in wanted)


def find_header(rows: Sequence[Row], wanted: Sequence[str]) -> int:
    """The index of the header among rows that are not blank."""
    top = rows[:HEADER_WITHIN]
    widest = max(row.filled for row in top)
    by_shape = next((index for index in range(len(top)) if not _is_title(top, index, widest)), 0)
    if not wanted:
        return by_shape
    # A title may repeat a column's name, so among equals the row that looks like a header wins.
    return max(range(len(top)), key=lambda index: (names_found(top[index], wanted), index == by_shape, -index))


def _is_title(rows: Sequence[Row], index: int, widest: int) -> bool:
    row = rows[index]
    if row.is_comment:
        return True
    if row.filled == widest or index + 1 == len(rows):
        return False
    first = next(filter(None, row.cells))
    stands_apart = rows[index + 1].line > row.line + 1 and rows[index + 1].filled > row.filled + 1
    return row.filled == 1 or stands_apart or first.startswith("#") or first.endswith(":")


def make_table(rows: Sequence[Row], header: int, where: str) -> tuple[Table, list[int]]:
    """The table under a header, and for each of its columns the place that it has in the grid."""
    grid = [row.cells for row in rows[header:]]
    width = max(map(len, grid))
    check_size(len(grid) - 1, width, where)
    for cells in grid:
        cells.extend([""] * (width - len(cells)))
    places = [place for place in range(width) if any(cells[place] for cells in grid)]
    headings, *body = _only_columns(grid, places)
    if len(places) > 1:
        # Files that were joined repeat their header.
        body = [cells for cells in body if cells != headings]
    return Table(headings=headings, rows=body, where=where, heading_is_assumed=True, rows_above=header), places


def _only_columns(grid: list[list[str]], places: list[int]) -> list[list[str]]:
    if len(places) == len(grid[0]):
        return grid
    return [[cells[place] for place in places] for cells in grid]


def require_clear_header(rows: Sequence[Row], header: int, wanted: Sequence[str], where: str) -> None:
    """With no name to look for, a wrong choice of header would lose rows or add some."""
    if wanted:
        return
    if rows[header].filled > 1 and any("://" in cell for cell in rows[header].cells):
        raise UsageError(f"{where}: the first row holds a URL, so it is no header; add a row of headings")
    has_one_column = all(row.filled <= 1 for row in rows[:HEADER_WITHIN])
    if has_one_column and _may_open_with_a_title(rows[header : header + HEADER_WITHIN]):
        doubt = f"{where}: the rows above the blank one may be a title or values"
        raise UnclearHeader(doubt, "remove the title or the blank row")


def _may_open_with_a_title(top: Sequence[Row]) -> bool:
    """Whether a blank line sets the first row or two of a single column apart, and they read like a title."""
    if len(top) < 3:
        return False
    texts = ["".join(row.cells) for row in top]
    distances = [below.line - row.line for row, below in pairwise(top)]
    usual = min(distances)  # some programs write a blank line after every row
    return any(distances[count - 1] > usual and _reads_like_a_title(texts[:count], texts[count:]) for count in (1, 2))


def _reads_like_a_title(above: list[str], below: list[str]) -> bool:
    """Whether a row would be taken for a value, and is none, if the blank line between these meant nothing."""
    if " " not in above[-1] or _has_the_form_of(above[-1], below):
        return False
    if len(above) == 1:
        return not looks_like_a_value(below[0], below[1:])
    # One word above a name of several is a heading, unless the values further down are codes or addresses.
    return " " in above[0] or looks_like_a_value(below[-1], below[:-1])


def looks_like_a_value(first: str, values: list[str]) -> bool:
    """Whether the first cell of a single column is like those below it, and so no heading."""
    return "://" in first or _has_the_form_of(first, values or [first])


def _has_the_form_of(text: str, values: list[str]) -> bool:
    """Words alone have no form that would tell a value from a heading."""
    return bool(re.search(r"[\d.@]", text)) and _form(text) in map(_form, values[:100])


def _form(value: str) -> str:
    """`AB-1234` and `C-56` have the same form."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", value))
