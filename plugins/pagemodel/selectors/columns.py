"""The cells of tables, and of the grids that scripts build from other elements."""

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import ancestors
from pagemodel.page.tables import Grid, read_table
from pagemodel.page.text import cell_text
from pagemodel.selectors.names import names_a_column
from pagemodel.selectors.tree import closest, upwards

_CELL_ROLES = ("cell", "gridcell", "rowheader", "columnheader")
_HEADINGS = '[role="columnheader"]'


def is_cell(node: LexborNode) -> bool:
    return node.tag in ("td", "th") or node.attrs.get("role") in _CELL_ROLES


def cell_around(node: LexborNode) -> LexborNode | None:
    """The node if it is a cell, else the nearest that it lies in."""
    return next(filter(is_cell, upwards(node)), None)


def in_column_of(cell: LexborNode, among: list[LexborNode]) -> LexborNode | None:
    """The one that a grid says is in the cell's column. A grid may draw its cells in any order, or only some."""
    given = cell.attributes
    for name in (*filter(names_a_column, given), "aria-colindex"):
        same = [other for other in among if given.get(name) and other.attrs.get(name) == given[name]]
        if len(same) == 1:
            return same[0]
    return None


def headed_table(element: Element) -> tuple[Element, Grid] | None:
    """The table that it lies in, if that has headings above its columns."""
    node = closest(element.node, "table")
    if node is None or node.css_first("thead, th + th") is None:
        return None
    table = Element(element.document, node)
    cache = element.document.cache
    key = ("headed table", node.mem_id)
    if key not in cache:
        cache[key] = read_table(table)
    return table, cache[key]


def heading_of(element: Element) -> str:
    """The heading of the column that it stands in, or a blank."""
    cell = cell_around(element.node)
    if cell is None:
        return ""
    if cell.tag in ("td", "th"):
        return _heading_in_table(Element(element.document, cell))
    heading = _heading_in_grid(cell)
    if heading is None:
        return ""
    return cell_text(Element(element.document, heading)) or text_of(heading)


def _heading_in_table(cell: Element) -> str:
    found = headed_table(cell)
    if found is None or cell.node.parent is None:
        return ""
    _, grid = found
    if (row := grid.rows.get(cell.node.parent.mem_id)) is None:
        return ""
    for number, (heading, other) in enumerate(zip(grid.headings, row.cells, strict=False), 1):
        if other is not None and other.mem_id == cell.node.mem_id and heading != f"column {number}":
            return heading
    return ""


def _heading_in_grid(cell: LexborNode) -> LexborNode | None:
    headings = next(filter(None, (above.css(_HEADINGS) for above in ancestors(cell))), [])
    if (named := in_column_of(cell, headings)) is not None:
        return named
    assert cell.parent is not None
    cells = [other.mem_id for other in cell.parent.iter() if other.is_element_node and is_cell(other)]
    if len(cells) != len(headings):
        return None
    return headings[cells.index(cell.mem_id)]
