"""Makes a field of each column of a table or a grid, named by its heading."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pagemodel.page.document import Element
from pagemodel.page.tables import Grid
from pagemodel.page.text import cell_text, runs_in, shown_text
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import is_literal
from pagemodel.selectors.tree import spread
from pagemodel.suggest._actions import holds_an_action, is_column_of_controls
from pagemodel.suggest._field_names import UNNAMED, snake_case, unused
from pagemodel.suggest._field_types import Keys, typed
from pagemodel.suggest._grids import GridColumn
from pagemodel.suggest._records import cell_fields
from pagemodel.suggest.fields import ITEMS_COMPARED, Spec

_STAND_IN = re.compile(r"column \d+")  # what a table calls a column without a heading
_SAYING_ATTRIBUTES = ("alt", "aria-label", "title", "src")
_SETS_APART = "a, br, div, p, li, small"
_TYPED_IN = "input:not([type=hidden]), select, textarea"


class TableFields(NamedTuple):
    """What is read of a table's rows."""

    columns: dict[str, Spec]
    parts: dict[str, Spec]  # of the cells that hold several values, for an `extract`


def table_fields(tables: Sequence[Grid]) -> TableFields:
    """From a table's readings on several pages."""
    fields = TableFields(columns={}, parts={})
    widest = max(tables, key=lambda table: len(table.headings))
    for place, heading in enumerate(widest.headings):
        headed = [table for table in tables if heading in table.headings]
        rows = [Element(row.document, row.node) for table in headed for row in table.rows.values()]
        cells = [cell for table in headed for cell in _cells_under(heading, table)]
        caption = "" if _STAND_IN.fullmatch(heading) else heading
        if not is_literal(heading) or not _holds_values(caption, cells):
            continue
        taken = fields.columns | fields.parts
        name = _name_of(caption, place, taken)
        if parts := _parts_of_cells(name, rows, cells, taken):
            fields.parts.update(parts)
            continue
        keys = _as_icon(cells) or _as_text(name, cells)
        if len(headed) < len(tables) or None in cells:
            keys["optional"] = True
        fields.columns[name] = {"heading": heading} | keys if keys else heading
    return fields


def grid_fields(rows: Sequence[Element], columns: Sequence[GridColumn]) -> dict[str, Spec]:
    fields: dict[str, Spec] = {}
    for place, (heading, selector) in enumerate(columns):
        if selector is None:
            continue
        cells = [next(iter(elements(row, selector)), None) for row in rows]
        if not _holds_values(heading, cells):
            continue
        name = _name_of(heading, place, fields)
        fields |= _parts_of_cells(name, rows, cells, fields) or {name: _grid_field(name, selector.text, cells)}
    return fields


def _grid_field(name: str, css: str, cells: Sequence[Element | None]) -> Spec:
    spec = _inner_reading(css, cells)
    if not spec:
        spec = {"css": css} | _as_text(name, cells)
        if any(cell and cell_text(cell) != shown_text(cell) for cell in cells):
            spec["get"] = "visible_text"
    if None in cells:
        spec["optional"] = True
    return spec if len(spec) > 1 else css


def _parts_of_cells(
    name: str, rows: Sequence[Element], cells: Sequence[Element | None], taken: Collection[str]
) -> dict[str, Spec]:
    """The fields of cells that hold tags, several lines, or a value and its row's actions. None for one value."""
    found = list(filter(None, cells))
    sample = spread(found, ITEMS_COMPARED)
    if len(found) < len(rows) or not any(map(_has_several_texts, sample)):
        return {}
    parts = cell_fields(rows, found)
    has_a_list = any(isinstance(spec, dict) and spec.get("all") for spec in parts.values())
    has_lines = len(parts) > 1 and any(cell.node.css_first(_SETS_APART) for cell in sample)
    if not (has_a_list or has_lines or any(map(holds_an_action, sample))):
        return {}
    fields: dict[str, Spec] = {}
    for own_name, spec in parts.items():
        is_telling = fields and not own_name.startswith((name, UNNAMED))
        fields[unused(f"{name}_{own_name}" if is_telling else name, [*taken, *fields])] = spec
    return fields


def _has_several_texts(cell: Element) -> bool:
    return sum(bool(run.text.strip()) for run in runs_in(cell)) > 1


def _cells_under(heading: str, table: Grid) -> list[Element | None]:
    place = list(table.headings).index(heading)
    return [Element(row.document, node) if (node := row.cells[place]) else None for row in table.rows.values()]


def _name_of(heading: str, place: int, taken: dict[str, Spec]) -> str:
    return unused(snake_case(heading) or f"column_{place + 1}", [*taken, "url"])


def _holds_values(heading: str, cells: Sequence[Element | None]) -> bool:
    """A column with a heading counts even while it is empty, since later rows may fill it."""
    found = list(filter(None, cells))
    if not found or is_column_of_controls(heading, found):
        return False
    return bool(heading) or any(map(cell_text, found))


def _as_text(name: str, cells: Sequence[Element | None]) -> Keys:
    found = list(filter(None, cells))
    return typed(name, list(map(cell_text, found)), found[0].document.language)


def _as_icon(cells: Sequence[Element | None]) -> Keys:
    """The attribute in which cells without text have their value, such as a tick's `alt`."""
    found = list(filter(None, cells))
    if any(map(cell_text, found)):
        return {}
    for attribute in _SAYING_ATTRIBUTES:
        holders = [cell.node.css_first(f"[{attribute}]") for cell in found]
        if any(holder and holder.attrs.get(attribute) for holder in holders):
            return {"attr": attribute, "optional": True}
    return {}


def _inner_reading(css: str, cells: Sequence[Element | None]) -> Keys:
    """How to read a grid's cells that have their value in a form control or an icon."""
    found = list(filter(None, cells))
    if all(cell.node.css_first(_TYPED_IN) for cell in found):
        return {"css": f"{css} :is({_TYPED_IN})", "get": "value"}
    if keys := _as_icon(found):
        is_own = found[0].attribute(keys["attr"]) is not None
        return {"css": css if is_own else f"{css} [{keys['attr']}]"} | keys
    return {}
