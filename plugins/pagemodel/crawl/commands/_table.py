"""`table`: a branch per data row, with a field per column."""

from typing import Any, NamedTuple

from pagemodel.crawl.branches.branch import Pick
from pagemodel.crawl.branches.choices import Choice, TableRow
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.identity import Listing, label_of, listing, resolve
from pagemodel.crawl.commands._elements import put_scope
from pagemodel.crawl.commands._items import item_key, listed, not_met_yet
from pagemodel.crawl.commands.base import Children, Command
from pagemodel.crawl.fields.cells import column_names, read_cell
from pagemodel.crawl.fields.conversion import ABSENT, Raw, typed
from pagemodel.crawl.fields.reader import attribute_of, fallback, warn
from pagemodel.model import steps
from pagemodel.model.fields import Column
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, clean
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.tables import Grid, read_table

_ROWS = Selector("css", "tr")
_SORT_SIGNS = " :▲▼△▽↑↓↕⇅⬆⬇▴▾"


class _Found(NamedTuple):
    """The table among a locator's matches."""

    position: int  # of the match that is, or holds, the table
    holder: Element
    grid: Grid


def _grid(holder: Element) -> Grid | None:
    """Of this table, or of the first one in it. Where that has only headings, its data is in the next."""
    cache = holder.document.cache
    key = ("grid", holder.node.mem_id)
    if key not in cache:
        grids = (read_table(Element(holder.document, node)) for node in holder.node.css("table"))
        first = next(grids, None)
        cache[key] = first
        if first and not first.rows:
            cache[key] = _continuation(first, next(grids, None)) or first
    grid: Grid | None = cache[key]
    return grid


def _continuation(head: Grid, following: Grid | None) -> Grid | None:
    if following and following.rows and list(head.headings)[: len(following.headings)] == list(following.headings):
        return following
    return None


def _find(matches: Listing) -> _Found | None:
    holders = [item for item in matches.items[:2] if isinstance(item, Element)]
    if not holders or (first := _grid(holders[0])) is None:
        return None
    if not first.rows and holders[1:] and (grid := _continuation(first, _grid(holders[1]))):
        return _Found(1, holders[1], grid)
    return _Found(0, holders[0], first)


def _rows(matches: Listing) -> list[Element]:
    if (found := _find(matches)) is None:
        return []
    return [Element(found.holder.document, row.node) for row in found.grid.rows.values()]


class Table(Command[steps.Table]):
    """Makes a branch per data row. Entering one reads its cells."""

    async def run(self, step: steps.Table, cursor: Cursor) -> Children:
        rows = await listed(step, cursor, _rows, "data rows", items_in=_rows)
        matches = await cursor.matches(step)
        if not rows or (found := _find(matches)) is None:
            return []
        _warn_of_omissions(found, matches, cursor)
        selector = step.selector(cursor.lookup)
        mark_of_table = matches.marks[found.position] if found.position else None
        table = Pick(selector, mark_of_table, str(selector))
        all_rows = listing(await cursor.document(), found.holder, _ROWS)
        marks = {
            row.node.mem_id: mark
            for row, mark in zip(all_rows.items, all_rows.marks, strict=True)
            if isinstance(row, Element)
        }
        keys = [item_key(marks[row.node.mem_id]) for row in rows]
        children = []
        for number, position in enumerate(await not_met_yet(cursor, rows, keys)):
            row = rows[position]
            mark = marks[row.node.mem_id]
            label = label_of(row)
            child = cursor.child((mark.content, mark.rank), number, label, enter=TableRow(number))
            put_scope(child, (*cursor.place(step.within), table, Pick(_ROWS, mark, label)), row, step.name)
            children.append(child)
        return children

    async def enter(self, step: steps.Table, cursor: Cursor, choice: Choice) -> None:
        """Each row reads its own cells, so that a bad one fails no other."""
        row = await cursor.scope()
        table = resolve(await cursor.document(), cursor.branch.scope[:-1])
        assert isinstance(row, Element) and isinstance(table, Element)
        if (grid := _grid(table)) is None or row.node.mem_id not in grid.rows:
            raise PageError("the row is no longer a data row of the table")
        elements = (Element(row.document, node) if node else None for node in grid.rows[row.node.mem_id].cells)
        cells = dict(zip(grid.headings, elements, strict=True))
        values = _values(step, grid, cells, cursor)
        cursor.set(values, fields=True)
        cursor.note_read(values)


def _values(step: steps.Table, grid: Grid, cells: dict[str, Element | None], cursor: Cursor) -> dict[str, Any]:
    """A row's fields, from its cells by their headings."""
    if not step.columns:
        named = zip(column_names(grid, cursor), cells.values(), strict=True)
        return {name: cell and read_cell(name, cell, cursor) for name, cell in named}
    return {
        name: _cell(name, column, cells.get(_heading(column, grid, cursor)), cursor)
        for name, column in step.columns.items()
    }


def _warn_of_omissions(found: _Found, matches: Listing, cursor: Cursor) -> None:
    for text in dict.fromkeys(found.grid.warnings):
        warn(text, cursor)
    for other in matches.items[found.position + 1 : found.position + 4]:
        grid = _grid(other) if isinstance(other, Element) else None
        if grid and _continuation(found.grid, grid) and grid.rows.keys() != found.grid.rows.keys():
            warn("only the first of several like tables is read; for all, use `each` and then `table: .`", cursor)
            return


def _heading(column: Column, grid: Grid, cursor: Cursor) -> str:
    wanted = clean(cursor.fill(column.heading))
    if wanted in grid.headings:
        return wanted
    found = _headings_like(wanted, grid)
    if len(found) == 1:
        return found[0]
    if column.may_be_absent and not found:
        return ""
    raise PageError(f"the table has no single column `{wanted}`; it has: {', '.join(grid.headings)}")


def _headings_like(wanted: str, grid: Grid) -> list[str]:
    def fits(heading: str) -> bool:
        return heading.strip(_SORT_SIGNS).casefold() == wanted.strip(_SORT_SIGNS).casefold()

    if found := list(filter(fits, grid.headings)):
        return found
    # A heading under a spanning one may be given alone.
    if found := [name for name, lowest in grid.headings.items() if fits(lowest)]:
        return found
    in_markup = zip(grid.headings, grid.in_markup.items(), strict=False)
    return [name for name, (whole, lowest) in in_markup if fits(whole) or fits(lowest)]


def _cell(name: str, column: Column, cell: Element | None, cursor: Cursor) -> Any:
    value = _read(name, column, cell, cursor) if cell else ABSENT
    if value is not ABSENT:
        return value
    if column.may_be_absent:
        return fallback(column, cursor)
    text = cell.text if cell else ""
    raise Hopeless(f"the column `{name}` has no value in “{text}”; add `optional: true` if that is fine")


def _read(name: str, column: Column, cell: Element, cursor: Cursor) -> Any:
    """An attribute is that of the first element in the cell that has it."""
    if not column.attr:
        return read_cell(name, cell, cursor, column)
    for node in cell.node.traverse():
        raw = attribute_of(Element(cell.document, node), column.attr)
        if raw is not ABSENT:
            return typed(name, Raw(raw), column, cell, cursor)
    return ABSENT
