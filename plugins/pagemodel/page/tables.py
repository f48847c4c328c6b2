"""A table as it is displayed: a heading per column, and a cell per column in every data row."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.errors import Hopeless
from pagemodel.page.nodes import ancestors, children, is_read
from pagemodel.page.text import cell_text, heading_text

MAX_CELLS = 5_000_000
MAX_COLUMNS = 10_000
_MAX_COLSPAN = 1000  # as in HTML
_SPANS = frozenset(("colspan", "rowspan"))
_NEIGHBOURS = 3  # how far before its data a table of headings may lie, as behind a note that says "Loading"

Cells = list[LexborNode | None]


class Row(NamedTuple):
    """One row of a table, laid out in columns."""

    node: LexborNode
    cells: Cells  # one per column: a spanning cell stands in each of its places
    document: Document

    @property
    def shown(self) -> list[str]:
        """What each cell displays. One that displays nothing, as a heading for narrow screens does, gives its text."""
        return [self._shown_in(cell, cell_text) for cell in self.cells]

    @property
    def as_headings(self) -> list[str]:
        return [self._shown_in(cell, heading_text) for cell in self.cells]

    def _shown_in(self, cell: LexborNode | None, read: Callable[[Element], str]) -> str:
        if cell is None:
            return ""
        element = Element(self.document, cell)
        return read(element) or element.text

    @property
    def texts(self) -> list[str]:
        text_in = self.document.remembering(text_of)
        return [text_in(cell) if cell else "" for cell in self.cells]

    @property
    def is_banner(self) -> bool:
        """One cell across the table: a title, or a note such as "No results"."""
        return len(self.cells) > 1 and len({cell and cell.mem_id for cell in self.cells}) == 1

    @property
    def is_a_button(self) -> bool:
        """Whether all that it says is a button's caption, such as "Load more". One that unfolds a group names it."""
        button = self.node.css_first("button:not([aria-expanded])")
        return button is not None and text_of(button) == text_of(self.node)

    @property
    def is_headings(self) -> bool:
        cells = [cell for cell in self.cells if cell]
        return any(cell.tag == "th" for cell in cells) and all(cell.tag == "th" or not text_of(cell) for cell in cells)


@dataclass
class Grid:
    """A table that has been read: its headings and its data rows."""

    headings: dict[str, str]  # each column's name, and the lowest of the headings that make it
    rows: dict[int, Row]  # the data rows, by mem_id
    warnings: list[str]
    in_markup: dict[str, str] = field(default_factory=dict)  # the headings once more, with what they do not display


class _Parts(NamedTuple):
    """A table's rows, divided into head and body."""

    head: list[Row]
    body: list[Row]


@dataclass(slots=True)
class _Spanning:
    """A cell that fills a column, in this row and perhaps below."""

    cell: LexborNode
    rows_left: int


def read_table(table: Element) -> Grid:
    groups = _row_groups(table)
    shown = _shown_rows(table, groups)
    warnings = []
    if _count_rows(shown) < _count_rows(groups):
        warnings.append("the table's hidden rows were left out; `each` reads those too")
    rows = _laid_out(shown)
    parts = _divided(table, rows)
    head = _heading_rows(parts.head)
    head_texts = [row.texts for row in head]
    data = {}
    for row in parts.body:
        texts = row.texts
        if row.is_banner and row is parts.body[-1] and row.is_a_button:
            continue
        if row.is_banner and texts[0]:
            warnings.append("rows that are one cell across the table are not data, and were left out")
        elif texts not in head_texts and (any(texts) or _shows_more_than_text(row)):
            data[row.node.mem_id] = row
    if not data:
        warnings.clear()
    return Grid(
        headings=named_columns([row.as_headings for row in head], _width(rows)),
        rows=data,
        warnings=warnings,
        in_markup=named_columns(head_texts, _width(rows)),
    )


def _width(rows: list[Row]) -> int:
    return len(rows[0].cells) if rows else 0


def _shows_more_than_text(row: Row) -> bool:
    return row.node.css_first("img, a, input") is not None or any(row.shown)


def _divided(table: Element, rows: list[Row]) -> _Parts:
    size = _marked_head_size(rows)
    if not size and (head := _head_set_apart(table, rows)):
        return _Parts(head=head, body=rows)
    size = size or _unmarked_head_size(rows)
    return _Parts(head=rows[:size], body=rows[size:])


def _heading_rows(head: list[Row]) -> list[Row]:
    """The head without its titles, and without its rows of filters unless it has no others."""
    rows = [row for row in head if not row.is_banner]
    without_filters = [row for row in rows if not row.node.css_first("select, input:not([type=checkbox])")]
    return without_filters or rows


def _row_groups(table: Element) -> list[list[Element]]:
    """The rows, by row group. A `tfoot` holds totals, not data."""
    parts = list(table.node.iter())
    sections = [part for tag in ("thead", "tbody") for part in parts if part.tag == tag]
    return [
        [Element(table.document, row) for row in section.iter() if row.tag == "tr"]
        for section in (*sections, table.node)
    ]


def _shown_rows(table: Element, groups: list[list[Element]]) -> list[list[Element]]:
    """The rows that are displayed, or all those of a table that is hidden as a whole."""
    if not table.visible:
        return groups
    return [[row for row in group if row.visible] for group in groups]


def _count_rows(groups: list[list[Element]]) -> int:
    return sum(map(len, groups))


def _laid_out(groups: list[list[Element]]) -> list[Row]:
    """The rows, each with a place for every column."""
    rows = _placed(groups, hidden_cells=True)
    widths = {len(row.cells) for row in rows}
    if len(widths) > 1:
        # Scripts that merge cells hide the ones they cover, which then take no place.
        shown = _placed(groups, hidden_cells=False)
        shown_widths = {len(row.cells) for row in shown}
        if len(shown_widths) < len(widths) and 0 not in shown_widths:
            rows = shown
            widths = shown_widths
    if len(widths) < 2:
        return rows
    width = max(widths)
    return [row._replace(cells=row.cells + [None] * (width - len(row.cells))) for row in rows]


def _span(cell: LexborNode, name: str) -> int:
    given = re.match(r"\s*([0-9]{1,9})", cell.attrs.get(name) or "1")
    return int(given[1]) if given else 1


def _placed(groups: list[list[Element]], *, hidden_cells: bool) -> list[Row]:
    most_columns = min(MAX_CELLS // max(_count_rows(groups), 1), MAX_COLUMNS)
    rows = []
    for group in groups:
        columns: dict[int, _Spanning] = {}
        for row in group:
            cells, has_spans = row.document.remembering(_own_cells)(row.node)
            if not hidden_cells:
                cells = [cell for cell in cells if Element(row.document, cell).visible]
            if not (has_spans or columns or len(cells) > most_columns):
                rows.append(Row(row.node, list(cells), row.document))
                continue
            _place(cells, columns, group_size=len(group), most_columns=most_columns)
            rows.append(Row(row.node, _in_order(columns), row.document))
            columns = _reaching_below(columns)
    return rows


def _own_cells(row: LexborNode) -> tuple[list[LexborNode], bool]:
    """Its cells, and whether any of them may take more than one place."""
    cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
    return cells, any(not _SPANS.isdisjoint(cell.attributes) for cell in cells)


def _place(cells: list[LexborNode], columns: dict[int, _Spanning], *, group_size: int, most_columns: int) -> None:
    """Put a row's cells into the columns that the rows above have left free."""
    column = 0
    for cell in cells:
        while column in columns:
            column += 1
        end = column + min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
        if end > most_columns:
            raise Hopeless(f"the table has more than {MAX_CELLS:,} cells or {MAX_COLUMNS:,} columns")
        columns |= dict.fromkeys(range(column, end), _Spanning(cell, _span(cell, "rowspan") or group_size))
        column = end


def _in_order(columns: dict[int, _Spanning]) -> Cells:
    cells: Cells = [None] * (max(columns, default=-1) + 1)
    for column, spanning in columns.items():
        cells[column] = spanning.cell
    return cells


def _reaching_below(columns: dict[int, _Spanning]) -> dict[int, _Spanning]:
    return {
        column: _Spanning(spanning.cell, spanning.rows_left - 1)
        for column, spanning in columns.items()
        if spanning.rows_left > 1
    }


def _count_titles(rows: list[Row]) -> int:
    return sum(1 for _ in takewhile(lambda row: row.is_banner or not any(row.cells), rows))


def _marked_head_size(rows: list[Row]) -> int:
    """The rows in `thead`, and the rows of `th` that the table starts with."""
    in_thead = sum(row.node.parent is not None and row.node.parent.tag == "thead" for row in rows)
    size = titles = _count_titles(rows)
    if in_thead > titles:
        return in_thead
    # A row header beside empty cells is data; only the first row may have a blank corner.
    while size < len(rows) and rows[size].is_headings and (size == titles or _has_no_blank_td(rows[size])):
        size += 1
    if size == titles:
        return 0
    return size


def _has_no_blank_td(row: Row) -> bool:
    return all(cell and cell.tag == "th" for cell in row.cells[1:])


def _unmarked_head_size(rows: list[Row]) -> int:
    """A first row of plain cells is the head, with those that its cells span. One with a row header is data."""
    titles = _count_titles(rows)
    if titles == len(rows) or any(cell and cell.tag == "th" for cell in rows[titles].cells):
        return 0
    return titles + max(_span(cell, "rowspan") or 1 for cell in rows[titles].cells if cell)


def _head_set_apart(table: Element, rows: list[Row]) -> list[Row]:
    """The headings that a scrolling widget keeps in a table of their own, before the one with the data."""
    other = _table_before(table)
    if other is None:
        return []
    head = _laid_out(_shown_rows(other, _row_groups(other)))
    spare_columns = _width(head) - _width(rows)  # there may be one above the scroll bar
    if not rows or spare_columns not in (0, 1) or _marked_head_size(head) != len(head):
        return []
    return [row._replace(cells=row.cells[: _width(rows)]) for row in head]


def _table_before(table: Element) -> Element | None:
    """The nearest table before this one. Wrappers and empty elements set no distance: widgets have any number."""
    levels = chain([table.node], ancestors(table.node))
    neighbours = filter(None, map(_content_before, levels))
    for neighbour in islice(neighbours, _NEIGHBOURS):
        if last := _last_table_in(neighbour):
            return Element(table.document, last)
    return None


def _content_before(node: LexborNode) -> LexborNode | None:
    """The nearest element before it, among its siblings, that holds a table or text."""
    before = node.prev
    while before is not None:
        if is_read(before) and (before.css_first("table") or text_of(before)):
            return before
        before = before.prev
    return None


def _last_table_in(node: LexborNode) -> LexborNode | None:
    """A table in another's cell does not count."""
    pending = [node]
    while pending:
        candidate = pending.pop()
        if candidate.tag == "table":
            return candidate
        pending += [child for child in children(candidate) if child.css_first("table")]
    return None


def named_columns(head: list[list[str]], width: int) -> dict[str, str]:
    headings: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for column in range(width):
        parts = list(dict.fromkeys(texts[column] for texts in head if texts[column])) or [f"column {column + 1}"]
        name = candidate = " ".join(parts)
        while candidate in headings:
            copies[name] += 1
            candidate = f"{name} {copies[name] + 1}"
        headings[candidate] = parts[-1]
    return headings
