"""Pairs the cells of rows with the headings above them, where no one `<table>` does."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import ancestors, children, parent_id, words
from pagemodel.page.text import cell_text
from pagemodel.selectors.spelling import css_selector, is_identifier, with_value
from pagemodel.selectors.tree import element_before, first_parts, spread
from pagemodel.suggest.fields import ITEMS_COMPARED, field_selector

_GRIDS = "[role=grid], [role=treegrid], [role=table]"
_CELLS = "[role=gridcell], [role=cell], [role=rowheader]"
_HEADINGS = "[role=columnheader], th:not([scope=row])"
_HEAD_WORDS = {"head", "header", "headers", "heading", "headings", "thead"}
_NAMES_NO_COLUMN = ("class", "style", "id", "title", "width", "aria-label")
_COLUMN_NAME = re.compile(r"[\w .:-]{1,60}")
_LEVELS_TO_HEADINGS = 8
_LEVELS_TO_PLAIN_HEAD = 3
_PARTS_OF_A_HEAD = 20
_LONGEST_HEADING = 40


class GridColumn(NamedTuple):
    """A heading, and what finds its cell in a row."""

    heading: str
    selector: Selector | None  # none where the rows have no such cell


def aria_lists(document: Document) -> Iterator[list[LexborNode]]:
    """The data rows of each grid that names its parts by ARIA. Of rows that are drawn in pieces, the largest piece."""
    for grid in document.tree.css(_GRIDS):
        if grid.tag == "table" or grid.css_first("[role=columnheader]") is None:
            continue
        pieces = _by_parent([row for row in grid.css("[role=row]") if is_aria_row(row) and text_of(row)])
        if pieces:
            yield max(pieces, key=lambda rows: sum(len(text_of(row)) for row in rows))


def is_aria_row(node: LexborNode) -> bool:
    if node.attrs.get("role") != "row" or node.css_first("[role=columnheader]"):
        return False
    return node.css_first(_CELLS) is not None


def has_headings(document: Document, row: LexborNode) -> bool:
    return bool(_heading_rows(document, row))


def grid_columns(rows: Sequence[Element]) -> list[GridColumn]:
    """The columns of these rows, or none if they stand under no headings."""
    row = max(spread(rows), key=lambda row: len(_cells_of(row.node)))
    heading_rows = _heading_rows(row.document, row.node)
    if not heading_rows:
        return []
    headings = [Element(row.document, node) for nodes in heading_rows for node in nodes]
    return _paired_by_attribute(_cells_of(row.node), headings) or _paired_by_place(row, rows, heading_rows)


def _by_parent(nodes: list[LexborNode]) -> list[list[LexborNode]]:
    groups = defaultdict(list)
    for node in nodes:
        groups[parent_id(node)].append(node)
    return list(groups.values())


def _cells_of(row: LexborNode) -> list[LexborNode]:
    if row.tag != "tr" and (cells := row.css(_CELLS)):
        return cells
    cells = children(row)
    while len(cells) == 1:
        cells = children(cells[0])
    return cells


def _heading_rows(document: Document, row: LexborNode) -> list[list[LexborNode]]:
    if row.tag == "tr" or row.attrs.get("role") == "row":
        return _marked_headings(row)
    return [cells for cells in _plain_heads(row) if Element(document, cells[0]).visible][:1]


def _marked_headings(row: LexborNode) -> list[list[LexborNode]]:
    """The nearest heading cells that the markup calls so. A row with data has row headers, which are none."""
    for above in islice(ancestors(row), _LEVELS_TO_HEADINGS):
        groups = _by_parent(above.css(_HEADINGS))
        if groups := [cells for cells in groups if len(cells) > 1 or cells[0].tag != "th"]:
            return groups
        if above.tag != "table" and above.attrs.get("role") in ("grid", "treegrid", "table"):
            break
    return []


def _plain_heads(row: LexborNode) -> Iterator[list[LexborNode]]:
    """The cells of each element before the rows that is named as their head, and has a short text for most cells."""
    width = len(_cells_of(row))
    if width < 2 or row.parent is None:
        return
    around = islice(ancestors(row), _LEVELS_TO_PLAIN_HEAD)
    for block in filter(None, (children(row.parent)[0], *map(element_before, around))):
        if block.mem_id != row.mem_id and _HEAD_WORDS & words(block):
            inner = (children(part) for part in (block, *first_parts(block, _PARTS_OF_A_HEAD)))
            yield from (cells for cells in inner if len(cells) == width and _are_captions(cells))


def _are_captions(cells: list[LexborNode]) -> bool:
    texts = [text for text in map(text_of, cells) if text]
    is_one_kind = len({cell.tag for cell in cells}) == 1
    return is_one_kind and len(texts) > len(cells) / 2 and max(map(len, texts)) <= _LONGEST_HEADING


def _paired_by_attribute(cells: list[LexborNode], headings: list[Element]) -> list[GridColumn]:
    """By an attribute that has one value in a heading and its cells. A name outlasts a move of the column."""
    shared = [name for name in cells[-1].attributes if _tells_columns(name, cells, headings)] if cells else []
    if not shared:
        return []
    name = min(shared, key=lambda name: (cells[-1].attrs.get(name) or "").isdecimal())
    in_row = [cell.attrs.get(name) or "" for cell in cells]
    columns: dict[str, GridColumn] = {}
    for heading in headings:
        value = heading.attribute(name) or ""
        is_group = (heading.attribute("aria-colspan") or heading.attribute("colspan") or "1") != "1"
        if _COLUMN_NAME.fullmatch(value) and not is_group and (value not in columns or cell_text(heading)):
            selector = css_selector(with_value(name, value)) if value in in_row else None
            columns[value] = GridColumn(cell_text(heading), selector)
    # A wide grid draws only the headings that are in view.
    for value in in_row:
        if _COLUMN_NAME.fullmatch(value) and value not in columns:
            columns[value] = GridColumn(_as_heading(value), css_selector(with_value(name, value)))
    return list(columns.values())


def _as_heading(value: str) -> str:
    return f"column {value}" if value.isdecimal() else value


def _tells_columns(name: str, cells: list[LexborNode], headings: list[Element]) -> bool:
    if name in _NAMES_NO_COLUMN or not is_identifier(name):
        return False
    values = [value for cell in cells if (value := cell.attrs.get(name))]
    above = {value for heading in headings if (value := heading.attribute(name))}
    are_paired = above.issuperset(values) or (len(above) > 1 and above.issubset(values))
    return len(set(values)) == len(values) > max(len(cells) / 2, 1) and are_paired


def _paired_by_place(row: Element, rows: Sequence[Element], heading_rows: list[list[LexborNode]]) -> list[GridColumn]:
    cells = [Element(row.document, node) for node in _cells_of(row.node)]
    texts = [[cell_text(Element(row.document, node)) for node in nodes] for nodes in heading_rows]
    # Above a scroll bar there may be one more heading, which is blank.
    fitting = [own for own in texts if any(own) and len(own) >= len(cells) and not any(own[len(cells) :])]
    if not fitting:
        is_grid = row.attribute("role") == "row"
        return [GridColumn(text, None) for text in texts[-1] if is_grid]
    sample = spread(rows, ITEMS_COMPARED)
    pairs = zip(fitting[-1], cells, strict=False)
    return [GridColumn(heading, field_selector(row, cell, sample, only_css=True)) for heading, cell in pairs]
