"""Reads the cells of a table's row."""

from typing import Any

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.engines.likeness import styles_in
from pagemodel.crawl.fields.branch_values import typed
from pagemodel.crawl.fields.conversion import Raw
from pagemodel.crawl.fields.upgrade import note_field, note_reread
from pagemodel.model.fields import Typed
from pagemodel.page.document import Element
from pagemodel.page.tables import Grid
from pagemodel.page.text import is_bare, joined, runs_in_cell

_AS_TEXT = Typed()


def read_cell(name: str, cell: Element, cursor: Cursor, column: Typed = _AS_TEXT) -> Any:
    """The value that a cell displays, which may be `ABSENT`."""
    if cell.document.hidden is None:
        cursor.runner.styled.update(styles_in(cell))
    if is_bare(cell):
        raw = Raw(cell.text)
    else:
        runs = runs_in_cell(cell)
        raw = Raw(joined(runs), runs)
    value = typed(name, raw, column, cell, cursor)
    note_field(name, column, cell, raw, value, cursor, is_as_shown=bool(raw.runs))
    return value


def column_names(grid: Grid, cursor: Cursor) -> list[str]:
    """The fields of a table without `columns`. A heading keeps what it does not display if the model names it so."""
    names = []
    for shown, in_markup in zip(grid.headings, grid.in_markup or grid.headings, strict=True):
        if shown == in_markup or in_markup in cursor.context.model.whole_text:
            names.append(in_markup)
        else:
            note_reread(shown, cursor)
            note_reread(in_markup, cursor)
            names.append(shown)
    return names
