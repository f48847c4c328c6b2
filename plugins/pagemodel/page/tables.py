"""A table as it is displayed: a heading per column, and a cell per column in every data row."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.errors import Hopeless
from pagemodel.page.text import cell_text

MAX_CELLS = 5_000_000
MAX_COLUMNS = 10_000
_MAX_COLSPAN = 1000  # as in HTML
_WRAPPERS = 3  # how deep in its widget a table of headings lies

Cells = list[LexborNode | None]


class Row(NamedTuple):
    node: LexborNode
    cells: Cells  # one per column: a spanning cell stands in each of its places
    document: Document

    @property
    def shown(self) -> list[str]:
        """A cell that displays nothing, such as a heading for narrow screens only, still has its text."""
        cells = (cell and Element(self.document, cell) for cell in self.cells)
        return [(cell_text(cell) or cell.text) if cell else "" for cell in cells]

    @property
    def texts(self) -> list[str]:
        return [text_of(cell) if cell else "" for cell in self.cells]

    @property
    def is_banner(self) -> bool:
        """One cell across the table: a title, or a note such as "No results"."""
        return len(self.cells) > 1 and len({cell and cell.mem_id for cell in self.cells}) == 1

    @property
    def is_headings(self) -> bool:
        cells = [cell for cell in self.cells if cell]
        return any(cell.tag == "th" for cell in cells) and all(cell.tag == "th" or not text_of(cell) for cell in cells)


@dataclass
class Grid:
    headings: dict[str, str]  # each column's name, and the lowest of the headings that make it
    rows: dict[int, Row]  # the data rows, by mem_id
    warnings: list[str]
    in_markup: dict[str, str] = field(default_factory=dict)  # the headings once more, with what they do not display


def read_table(table: Element) -> Grid:
    groups, warnings = _shown_rows(table)
    rows = _laid_out(groups)
    size = _marked_head_size(rows)
    head, body = rows[:size], rows[size:]
    if not head and not (head := _head_set_apart(table, rows)) and (size := _unmarked_head_size(rows)):
        head, body = rows[:size], rows[size:]
    head = [row for row in head if not row.is_banner]
    head = [row for row in head if not row.node.css_first("select, input:not([type=checkbox])")] or head  # filters
    head_texts = [row.texts for row in head]
    data = {}
    for row in body:
        texts = row.texts
        if row.is_banner and texts[0]:
            warnings.append("rows that are one cell across the table are not data, and were left out")
        elif texts not in head_texts and (any(texts) or row.node.css_first("img, a, input") or any(row.shown)):
            data[row.node.mem_id] = row
    width = len(rows[0].cells) if rows else 0
    headings = _headings([row.shown for row in head], width)
    return Grid(headings, data, warnings if data else [], _headings(head_texts, width))


def _shown_rows(table: Element) -> tuple[list[list[Element]], list[str]]:
    """By row group. A `tfoot` holds totals, not data."""
    children = list(table.node.iter())
    sections = [list(child.iter()) for tag in ("thead", "tbody") for child in children if child.tag == tag]
    groups = [[Element(table.document, row) for row in rows if row.tag == "tr"] for rows in (*sections, children)]
    shown = [[row for row in group if row.visible] for group in groups] if table.visible else groups
    all_shown = sum(map(len, shown)) == sum(map(len, groups))
    return shown, [] if all_shown else ["the table's hidden rows were left out; `each` reads those too"]


def _laid_out(groups: list[list[Element]]) -> list[Row]:
    rows = _placed(groups, hidden_cells=True)
    widths = {len(row.cells) for row in rows}
    if len(widths) > 1:
        # Scripts that merge cells hide the ones they cover, which then take no place.
        shown = _placed(groups, hidden_cells=False)
        if len(shown_widths := {len(row.cells) for row in shown}) < len(widths) and 0 not in shown_widths:
            rows, widths = shown, shown_widths
    width = max(widths, default=0)
    return [row._replace(cells=row.cells + [None] * (width - len(row.cells))) for row in rows]


def _span(cell: LexborNode, name: str) -> int:
    given = re.match(r"\s*([0-9]{1,9})", cell.attrs.get(name) or "1")
    return int(given[1]) if given else 1


def _placed(groups: list[list[Element]], *, hidden_cells: bool) -> list[Row]:
    rows, most_columns = [], MAX_CELLS // max(sum(map(len, groups)), 1)
    for group in groups:
        placed: dict[int, tuple[LexborNode, int]] = {}  # by column: its cell, and how many rows that has left
        for row in group:
            column = 0
            for cell in row.node.iter():
                if cell.tag not in ("td", "th") or not (hidden_cells or Element(row.document, cell).visible):
                    continue
                while column in placed:
                    column += 1
                end = column + min(_span(cell, "colspan") or 1, _MAX_COLSPAN)
                if end > min(most_columns, MAX_COLUMNS):
                    raise Hopeless(f"the table has more than {MAX_CELLS:,} cells or {MAX_COLUMNS:,} columns")
                placed |= dict.fromkeys(range(column, end), (cell, _span(cell, "rowspan") or len(group)))
                column = end
            width = max(placed, default=-1) + 1
            rows.append(Row(row.node, [placed[n][0] if n in placed else None for n in range(width)], row.document))
            placed = {n: (cell, left - 1) for n, (cell, left) in placed.items() if left > 1}
    return rows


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
    return size if size > titles else 0


def _has_no_blank_td(row: Row) -> bool:
    return all(cell and cell.tag == "th" for cell in row.cells[1:])


def _unmarked_head_size(rows: list[Row]) -> int:
    """A first row of plain cells is the head, with those that its cells span. One with a row header is data."""
    titles = _count_titles(rows)
    if titles == len(rows) or any(cell and cell.tag == "th" for cell in rows[titles].cells):
        return 0
    return titles + max(_span(cell, "rowspan") or 1 for cell in rows[titles].cells if cell)


def _head_set_apart(table: Element, rows: list[Row]) -> list[Row]:
    """Widgets that scroll keep their headings in a table of their own, before the one with the data."""
    node = table.node
    for _ in range(_WRAPPERS):
        before = node.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is not None and (other := before.css_first("table")):
            head = _laid_out(_shown_rows(Element(table.document, other))[0])
            # It may have a spare column above the scroll bar.
            fits = head and rows and len(head[0].cells) - len(rows[0].cells) in (0, 1)
            if not fits or _marked_head_size(head) != len(head):
                return []
            return [row._replace(cells=row.cells[: len(rows[0].cells)]) for row in head]
        node = node.parent or node
    return []


def _headings(head: list[list[str]], width: int) -> dict[str, str]:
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
