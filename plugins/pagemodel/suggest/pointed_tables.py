"""What a click in a table or a grid means: one column by its heading, or all of them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.nodes import ancestors
from pagemodel.page.tables import Grid, read_table
from pagemodel.selectors.columns import cell_around, headed_table, heading_of
from pagemodel.selectors.matches import elements
from pagemodel.selectors.tree import closest, upwards
from pagemodel.suggest._columns import table_fields
from pagemodel.suggest._field_names import unused
from pagemodel.suggest._grids import aria_lists, has_headings, is_aria_row
from pagemodel.suggest._lists import list_of
from pagemodel.suggest.clicks import Selection, alike, exactly
from pagemodel.suggest.fields import Spec
from pagemodel.suggest.findings import Step


class Column(NamedTuple):
    """One entry of a `table`'s `columns`, and that table."""

    table: Selection
    grid: Grid
    name: str
    spec: Spec


def column_at(
    document: Document, element: Element, further: Sequence[Document], taken: Collection[str]
) -> Column | None:
    """None unless the element is all that a cell says, in a `<table>` with headings."""
    cell = cell_around(element.node)
    found = headed_table(element)
    if cell is None or found is None or text_of(cell) != element.text or not (heading := heading_of(element)):
        return None
    table, grid = found
    selection = exactly(document, [table])
    others = [read_table(other) for page in further for other in elements(page.root, selection.selector)[:1]]
    for name, spec in table_fields([grid, *others]).columns.items():
        if spec == heading or (isinstance(spec, dict) and spec["heading"] == heading):
            return Column(selection, grid, unused(name, taken), spec)
    return None


def rows_at(document: Document, element: Element) -> Selection | None:
    """The data rows of the table or grid with headings that the element is a value or a heading of."""
    if (found := headed_table(element)) and found[1].rows:
        return exactly(document, [Element(element.document, row.node) for row in found[1].rows.values()])
    row = next(filter(is_aria_row, upwards(element.node)), None) or closest(element.node, "tr")
    if row is not None and row.css_first("td, [role=gridcell], [role=cell]") and has_headings(element.document, row):
        return alike(document, [Element(element.document, row)])
    return _rows_under_heading(document, element)


def _rows_under_heading(document: Document, element: Element) -> Selection | None:
    if cell_around(element.node) is None:
        return None
    firsts = {above.mem_id: rows[0] for rows in aria_lists(element.document) for above in ancestors(rows[0])}
    for above in ancestors(element.node):
        if above.attrs.get("role") in ("grid", "treegrid", "table") and above.mem_id in firsts:
            return alike(document, [Element(element.document, firsts[above.mem_id])])
    return None


def steps_for_all_fields(items: Selection, document: Document, further: Sequence[Document]) -> list[Step]:
    """The list with every column or field that its items have, on this page or a further one."""
    return list_of(document, items).steps([document, *further])
