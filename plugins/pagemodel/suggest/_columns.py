"""Makes a field of each column of a table or a grid, named by its heading."""

import re
from collections.abc import Sequence

from pagemodel.page.document import Element
from pagemodel.page.tables import Grid
from pagemodel.page.text import cell_text
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import is_literal
from pagemodel.suggest._actions import is_column_of_controls
from pagemodel.suggest._field_names import snake_case, unused
from pagemodel.suggest._field_types import Keys, typed
from pagemodel.suggest._grids import GridColumn
from pagemodel.suggest.fields import Spec

_STAND_IN = re.compile(r"column \d+")  # what a table calls a column without a heading
_SAYING_ATTRIBUTES = ("alt", "aria-label", "title", "src")
_TYPED_IN = "input:not([type=hidden]), select, textarea"


def table_fields(tables: Sequence[Grid]) -> dict[str, Spec]:
    """The `columns` of a table, from its readings on several pages."""
    fields: dict[str, Spec] = {}
    for place, heading in enumerate(max((table.headings for table in tables), key=len)):
        cells = [cell for table in tables for cell in _cells_under(heading, table)]
        caption = "" if _STAND_IN.fullmatch(heading) else heading
        if not is_literal(heading) or not _holds_values(caption, cells):
            continue
        name = _name_of(caption, place, fields)
        keys = _as_icon(cells) or _as_text(name, cells)
        if not all(heading in table.headings for table in tables) or None in cells:
            keys["optional"] = True
        fields[name] = {"heading": heading} | keys if keys else heading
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
        spec = _inner_reading(selector.text, cells) or {"css": selector.text} | _as_text(name, cells)
        if None in cells:
            spec["optional"] = True
        fields[name] = spec if len(spec) > 1 else selector.text
    return fields


def _cells_under(heading: str, table: Grid) -> list[Element | None]:
    if heading not in table.headings:
        return []
    place = list(table.headings).index(heading)
    return [(node := row.cells[place]) and Element(row.document, node) for row in table.rows.values()]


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
